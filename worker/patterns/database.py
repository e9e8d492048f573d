"""A puzzle's pattern database: its patterns, bound to their tables, in arrays for kernels."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Shape
from tilesweep.worker.patterns import store
from tilesweep.worker.patterns.frame import frame_of, mask_of, table_for
from tilesweep.worker.patterns.numbering import SECTION, Numbering, numbering_from, sections_from
from tilesweep.worker.patterns.partitions import Partition, default_partitions, parse_partition
from tilesweep.worker.patterns.sizes import affordable_partitions, check_size, table_keys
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


class Stock(NamedTuple):
    """Partitions whose tables are loaded. There may be more than one search can follow."""

    numbering: Numbering
    bits: NDArray[np.uint64]
    patterns: NDArray[np.void]
    members: NDArray[np.bool_]  # For each partition, which patterns it has.
    shape: Shape

    def database(self, partitions: Iterable[int]) -> Database:
        """Of some partitions. The patterns of the first come first."""
        members = self.members[list(partitions)]
        used = list(dict.fromkeys(np.nonzero(members)[1].tolist()))
        patterns = self.patterns[used]
        patterns["partitions"] = (1 << np.arange(len(members))) @ members[:, used]
        by_tile = _patterns_of_tile(patterns, self.shape.cells)
        return Database(self.numbering, self.bits, patterns, by_tile, len(members), self.shape)


def is_built(puzzle: Puzzle) -> bool:
    """Whether the default tables lie ready."""
    keys = table_keys(puzzle, affordable_partitions(puzzle))
    return store.is_stored(table_name(frame_of(puzzle.shape), keys))


def load_database(
    puzzle: Puzzle, partition: str | None = None, on_build: OnBuild | None = None
) -> Database:
    """The default database, or that of a user's partition. Missing tables are built."""
    if partition is None:
        stock = load_stock(puzzle, affordable_partitions(puzzle), on_build)
        return stock.database(range(len(default_partitions(puzzle))))
    chosen = parse_partition(puzzle, partition)
    check_size(puzzle, chosen)
    return load_stock(puzzle, [chosen], on_build).database([0])


def load_stock(puzzle: Puzzle, partitions: list[Partition], on_build: OnBuild | None) -> Stock:
    frame, keys = frame_of(puzzle.shape), table_keys(puzzle, partitions)
    arrays = load_tables(frame, keys, on_build)
    sections = sections_from(arrays)
    row_bits = (sections["blocks"].astype(np.int64) + 63) // 64 * 64
    sizes = [key.homes.bit_count() for key in keys]
    starts = np.cumsum([0] + [row_bits[size] * math.factorial(size) for size in sizes])

    all_homes = sorted(frozenset().union(*partitions), key=sorted)
    patterns = np.zeros(len(all_homes), PATTERN)
    patterns["label_of"] = ABSENT
    patterns["black_cells"] = mask_of(np.flatnonzero(np.indices(frame).sum(axis=0) % 2))
    for pattern, homes in zip(patterns, all_homes, strict=True):
        key, cell_of = table_for(puzzle.shape, homes, puzzle.goal.index(0))
        tiles = [puzzle.goal[home] for home in sorted(homes, key=cell_of.__getitem__)]
        size = len(tiles)
        pattern["cell_of"][: frame.cells] = cell_of
        pattern["label_of"][tiles] = range(size)
        pattern["table_at"], pattern["row_bits"] = starts[keys.index(key)], row_bits[size]
        pattern["size"], pattern["homes"] = size, key.homes
        for name in SECTION.names or ():
            pattern[name] = sections[size][name]
    members = np.array([[homes in one for homes in all_homes] for one in partitions])
    return Stock(numbering_from(frame, arrays), arrays["bits"], patterns, members, puzzle.shape)


def _patterns_of_tile(patterns: NDArray[np.void], cells: int) -> NDArray[np.uint8]:
    having = [np.flatnonzero(patterns["label_of"][:, tile] != ABSENT) for tile in range(1, cells)]
    lanes = max(map(len, having))
    rows = [np.pad(row, (0, lanes - len(row)), constant_values=len(patterns)) for row in having]
    return np.array([np.zeros(lanes), *rows], np.uint8)
