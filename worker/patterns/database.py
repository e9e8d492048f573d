"""A puzzle's pattern database: its patterns, bound to their tables, in arrays for kernels."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Shape
from tilesweep.shared.errors import InputError, TooLargeError
from tilesweep.shared.settings import load_settings
from tilesweep.worker.patterns import store
from tilesweep.worker.patterns.frame import TableKey, frame_of, mask_of, table_for
from tilesweep.worker.patterns.numbering import (
    MOST_TABLE_CELLS,
    SECTION,
    Numbering,
    numbering_from,
    sections_from,
)
from tilesweep.worker.patterns.partitions import (
    Partition,
    Pattern,
    default_partitions,
    parse_partition,
)
from tilesweep.worker.patterns.store import OnBuild
from tilesweep.worker.patterns.tables import load_tables, table_name

ABSENT = 255

PATTERN = np.dtype(
    [
        ("cell_of", "u1", 32),  # The frame's cell for each cell of the board.
        ("table_at", "u8"),  # In bits, as is the next.
        ("row_bits", "u4"),
        ("partitions", "u4"),  # A bit for each partition that has this pattern.
        *SECTION.descr,
        ("label_of", "u1", 32),  # For each tile, its place in the goal's order, or `ABSENT`.
        ("size", "u4"),
        ("homes", "u4"),
        ("black_cells", "u4"),  # Of a chequerboard laid on the frame.
    ],
    align=True,
)


class Database(NamedTuple):
    numbering: Numbering
    bits: NDArray[np.uint64]  # Bit 1 of each distance. Bit 0 follows from the covered cells.
    patterns: NDArray[np.void]
    # For each tile, the patterns that have it. Short rows are filled with `len(patterns)`.
    patterns_of_tile: NDArray[np.uint8]
    partitions: int
    shape: Shape


def is_built(puzzle: Puzzle) -> bool:
    """Whether the default tables lie ready."""
    keys = _keys(_tables_of(puzzle, default_partitions(puzzle)))
    return store.is_stored(table_name(frame_of(puzzle.shape), keys))


def load_database(
    puzzle: Puzzle, partition: str | None = None, on_build: OnBuild | None = None
) -> Database:
    """The default database, or that of a user's partition. Missing tables are built."""
    if puzzle.shape.cells > MOST_TABLE_CELLS:
        raise InputError(
            f"pattern databases go up to {MOST_TABLE_CELLS} cells, and {puzzle.shape} has more"
        )
    if partition is None:
        return assemble(puzzle, default_partitions(puzzle), on_build)
    chosen = parse_partition(puzzle, partition)
    _check_size(puzzle, chosen)
    return assemble(puzzle, [chosen], on_build)


def assemble(puzzle: Puzzle, partitions: list[Partition], on_build: OnBuild | None) -> Database:
    frame, tables = frame_of(puzzle.shape), _tables_of(puzzle, partitions)
    keys = _keys(tables)
    arrays = load_tables(frame, keys, on_build)
    sections = sections_from(arrays)
    row_bits = (sections["blocks"].astype(np.int64) + 63) // 64 * 64
    sizes = [key.homes.bit_count() for key in keys]
    starts = np.cumsum([0] + [row_bits[size] * math.factorial(size) for size in sizes])

    patterns = np.zeros(len(tables), PATTERN)
    patterns["label_of"] = ABSENT
    patterns["black_cells"] = mask_of(np.flatnonzero(np.indices(frame).sum(axis=0) % 2))
    for pattern, (homes, (key, cell_of)) in zip(patterns, tables.items(), strict=True):
        tiles = [puzzle.goal[home] for home in sorted(homes, key=cell_of.__getitem__)]
        size = len(tiles)
        pattern["cell_of"][: frame.cells] = cell_of
        pattern["label_of"][tiles] = range(size)
        pattern["table_at"], pattern["row_bits"] = starts[keys.index(key)], row_bits[size]
        pattern["size"], pattern["homes"] = size, key.homes
        pattern["partitions"] = mask_of(at for at, one in enumerate(partitions) if homes in one)
        for name in SECTION.names or ():
            pattern[name] = sections[size][name]
    by_tile = _patterns_of_tile(patterns, frame.cells)
    return Database(
        numbering_from(frame, arrays),
        arrays["bits"],
        patterns,
        by_tile,
        len(partitions),
        puzzle.shape,
    )


def _tables_of(
    puzzle: Puzzle, partitions: list[Partition]
) -> dict[Pattern, tuple[TableKey, list[int]]]:
    patterns = sorted(frozenset().union(*partitions), key=sorted)
    return {homes: table_for(puzzle.shape, homes, puzzle.goal.index(0)) for homes in patterns}


def _keys(tables: dict[Pattern, tuple[TableKey, Any]]) -> list[TableKey]:
    """Largest first, so that threads which build them end together."""
    keys = {key for key, _ in tables.values()}
    return sorted(keys, key=lambda key: (-key.homes.bit_count(), key))


def _patterns_of_tile(patterns: NDArray[np.void], cells: int) -> NDArray[np.uint8]:
    having = [np.flatnonzero(patterns["label_of"][:, tile] != ABSENT) for tile in range(1, cells)]
    lanes = max(map(len, having))
    rows = [np.pad(row, (0, lanes - len(row)), constant_values=len(patterns)) for row in having]
    return np.array([np.zeros(lanes), *rows], np.uint8)


def _check_size(puzzle: Puzzle, partition: Partition) -> None:
    regions = 3  # To a placement, generously.
    placements = sum(math.perm(puzzle.shape.cells, len(pattern)) for pattern in partition)
    needed, allowed = placements * regions // 8, load_settings().table_memory
    if needed > allowed:
        raise TooLargeError(
            f"--partition needs up to {needed / 1e6:,.0f} MB of tables, and "
            f"TILESWEEP_TABLE_MEMORY allows {allowed / 1e6:,.0f} MB"
        )
