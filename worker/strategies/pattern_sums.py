"""The `pdb` heuristic: the largest sum of pattern distances over a database's partitions.

A node's memo is one word for each partition, its sum, and then each pattern's placement.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.worker.native import inline
from tilesweep.worker.patterns import lookup
from tilesweep.worker.patterns.database import Database
from tilesweep.worker.patterns.descent import new_walk, place
from tilesweep.worker.patterns.hops import CODES, Hops, code_of, make_hops
from tilesweep.worker.strategies.heuristics import Board, Memos, Slide


class PatternSums(NamedTuple):
    database: Database
    hops: Hops
    walk: NDArray[np.void]

    @classmethod
    def of(cls, database: Database) -> "PatternSums":
        return cls(database, make_hops(database), new_walk())

    def memos(self, nodes: int) -> Memos:
        return np.empty((nodes, self.database.partitions + len(self.database.patterns)), np.int64)

    def place(self, board: Board, memos: Memos, node: int) -> int:
        database, memo = self.database, memos[node]
        for partition in range(database.partitions):
            memo[partition] = 0
        for number in range(len(database.patterns)):
            pattern = database.patterns[number]
            placement, distance = place(database, pattern, board, self.walk)
            memo[database.partitions + number] = placement
            _add_to_sums(database, pattern, memo, distance)
        return _largest_sum(database, memo)

    def change(self, board: Board, slide: Slide, memos: Memos, parent: int, child: int) -> int:
        database, before, after = self.database, memos[parent], memos[child]
        for word in range(len(before)):
            after[word] = before[word]
        code = code_of(slide.source, slide.target)
        for lane in self.hops.lanes[4 * slide.tile + code % 4]:
            number = int(lane.pattern)
            if number == len(database.patterns):
                break
            hop, word = self.hops.hops[number * CODES + code], database.partitions + number
            placement, key = lookup.slide(database, hop, before[word])
            placement = lookup.reorder(self.hops.passing, lane, hop, placement, board)
            entry_at, bit = lookup.fetch(database, key, placement)
            after[word], risen = lookup.correct(database, placement, entry_at, bit)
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
