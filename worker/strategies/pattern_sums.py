"""The `pdb` heuristic: the largest sum of pattern distances over a database's partitions.

A node's memo is one word for each partition, its sum, and then each pattern's placement.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.worker.native import inline
from tilesweep.worker.patterns import lookup
from tilesweep.worker.patterns.database import Database
from tilesweep.worker.patterns.hops import CODES, code_of, make_hops
from tilesweep.worker.strategies.heuristics import Board, Memos, Slide


class PatternSums(NamedTuple):
    database: Database
    hops: NDArray[np.void]
    trail: Board  # Scratch for walking downhill.

    @classmethod
    def of(cls, database: Database) -> "PatternSums":
        return cls(database, make_hops(database), np.empty(lookup.LONGEST_DESCENT, np.uint8))

    def memos(self, nodes: int) -> Memos:
        return np.empty((nodes, self.database.partitions + len(self.database.patterns)), np.int64)

    def place(self, board: Board, memos: Memos, node: int) -> int:
        database, memo = self.database, memos[node]
        for partition in range(database.partitions):
            memo[partition] = 0
        for number in range(len(database.patterns)):
            pattern = database.patterns[number]
            placement = lookup.place(database, pattern, board, self.trail)
            memo[database.partitions + number] = placement
            _add_to_sums(database, pattern, memo, lookup.distance_of(placement))
        return _largest_sum(database, memo)

    def change(self, board: Board, slide: Slide, memos: Memos, parent: int, child: int) -> int:
        database, before, after = self.database, memos[parent], memos[child]
        for word in range(len(before)):
            after[word] = before[word]
        code = code_of(slide.source, slide.target)
        for lane in range(database.patterns_of_tile.shape[1]):
            number = database.patterns_of_tile[slide.tile, lane]
            if number == len(database.patterns):
                break
            hop, word = self.hops[number * CODES + code], database.partitions + number
            placement, key, shift = lookup.slide(database, hop, before[word], False)
            placement, row = lookup.reorder(database, hop, placement, shift, False)
            entry = lookup.fetch(database, key, row)
            after[word], risen = lookup.correct(database, placement, entry)
            _add_to_sums(database, database.patterns[number], after, 1 if risen else -1)
        return _largest_sum(database, after) - _largest_sum(database, before)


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
