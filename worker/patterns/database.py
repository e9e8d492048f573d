"""A puzzle's pattern database: its patterns, bound to their tables, in arrays for kernels."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Shape
from tilesweep.worker.patterns import store
from tilesweep.worker.patterns.frame import frame_of, table_for
from tilesweep.worker.patterns.numbering import (
    MOST_TABLE_CELLS,
    SECTION,
    Numbering,
    numbering_from,
    passing_changes,
    sections_from,
    whole_words,
)
from tilesweep.worker.patterns.partitions import Partition, default_partitions, parse_partition
from tilesweep.worker.patterns.sizes import affordable_partitions, check_size, table_keys
from tilesweep.worker.patterns.store import OnBuild
from tilesweep.worker.patterns.tables import load_tables, table_name

PATTERN = np.dtype(
    [
        # For two tiles, how the order changes when the first passes the second, going forward.
        # A tile's row fills a cache line.
        ("passing", "i2", (MOST_TABLE_CELLS, 32)),
        ("cell_of", "u1", MOST_TABLE_CELLS),  # The frame's cell for each cell of the board.
        ("has_tile", "u1", MOST_TABLE_CELLS),
        ("goal_row", "u8"),  # Where the table starts, in words, and how long its rows are.
        ("row_words", "i8"),
        ("partitions", "u4"),  # A bit for each partition that has this pattern.
        *SECTION.descr,
    ],
    align=True,
)


class Database(NamedTuple):
    numbering: Numbering
    bits: NDArray[np.uint64]
    patterns: NDArray[np.void]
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
        return Database(self.numbering, self.bits, patterns, len(members), self.shape)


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
    row_words = whole_words(sections["blocks"].astype(np.int64))
    sizes = [key.homes.bit_count() for key in keys]
    starts = np.cumsum([0] + [row_words[size] * math.factorial(size) for size in sizes])

    all_homes = sorted(frozenset().union(*partitions), key=sorted)
    patterns = np.zeros(len(all_homes), PATTERN)
    for pattern, homes in zip(patterns, all_homes, strict=True):
        key, cell_of = table_for(puzzle.shape, homes, puzzle.goal.index(0))
        tiles = [puzzle.goal[home] for home in sorted(homes, key=cell_of.__getitem__)]
        size = len(tiles)
        pattern["cell_of"][: frame.cells] = cell_of
        pattern["has_tile"][tiles] = True
        pattern["passing"][np.ix_(tiles, tiles)] = passing_changes(size)
        pattern["goal_row"], pattern["row_words"] = starts[keys.index(key)], row_words[size]
        for name in SECTION.names or ():
            pattern[name] = sections[size][name]
    members = np.array([[homes in one for homes in all_homes] for one in partitions])
    return Stock(numbering_from(frame, arrays), arrays["bits"], patterns, members, puzzle.shape)
