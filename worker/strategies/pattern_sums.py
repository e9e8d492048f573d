"""The `pdb` heuristic: the largest sum of pattern distances over a database's partitions.

A node's memo is one word for each partition, its sum, and then one for each pattern:

    bit    63 ... 48   47 ... 32   31 ....... 0
           distance      order     covered cells
"""

from typing import Any, NamedTuple

import numpy as np

from tilesweep.worker.native import inline
from tilesweep.worker.patterns import lookup
from tilesweep.worker.patterns.database import Database
from tilesweep.worker.strategies.heuristics import Board, Memos, Slide


class PatternSums(NamedTuple):
    database: Database
    trail: Board  # Scratch for walking downhill.

    @classmethod
    def of(cls, database: Database) -> "PatternSums":
        return cls(database, np.empty(lookup.LONGEST_DESCENT, np.uint8))

    def memos(self, nodes: int) -> Memos:
        return np.empty((nodes, self.database.partitions + len(self.database.patterns)), np.int64)

    def place(self, board: Board, memos: Memos, node: int) -> int:
        database, memo = self.database, memos[node]
        for partition in range(database.partitions):
            memo[partition] = 0
        for number in range(len(database.patterns)):
            pattern = database.patterns[number]
            covered, order, block = lookup.place(database, pattern, board)
            distance = lookup.descend(database, pattern, covered, order, block, self.trail)
            memo[database.partitions + number] = _packed(covered, order, distance)
            _add_to_sums(database, pattern, memo, distance)
        return _largest_sum(database, memo)

    def change(self, board: Board, slide: Slide, memos: Memos, parent: int, child: int) -> int:
        database, before, after = self.database, memos[parent], memos[child]
        for word in range(len(before)):
            after[word] = before[word]
        for lane in range(database.patterns_of_tile.shape[1]):
            number = database.patterns_of_tile[slide.tile, lane]
            pattern, word = database.patterns[number], database.partitions + number
            if after[word] != before[word]:
                break  # A tile in fewer patterns than others has its last one repeated.
            covered, order, distance = _unpacked(before[word])
            covered, order, entry = lookup.slide(
                database, pattern, covered, order, slide.source, slide.target
            )
            step = 1 if lookup.rises(database, entry, distance) else -1
            after[word] = _packed(covered, order, distance + step)
            _add_to_sums(database, pattern, after, step)
        return _largest_sum(database, after) - _largest_sum(database, before)


@inline
def _packed(covered: Any, order: Any, distance: int) -> np.int64:
    return np.int64(covered) | np.int64(order) << 32 | distance << 48


@inline
def _unpacked(word: int) -> tuple[np.uint64, np.uint64, int]:
    return np.uint64(word & 0xFFFF_FFFF), np.uint64(word >> 32 & 0xFFFF), word >> 48


@inline
def _add_to_sums(database: Database, pattern: Any, memo: Memos, moves: int) -> None:
    for partition in range(database.partitions):
        memo[partition] += moves * (np.int64(pattern.partitions) >> partition & 1)


@inline
def _largest_sum(database: Database, memo: Memos) -> int:
    largest = 0
    for partition in range(database.partitions):
        largest = max(largest, memo[partition])
    return largest
