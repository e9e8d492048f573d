"""Gives a hard board the partitions that suit it.

Which tiles are in each other's way differs from board to board, and changes little in the course
of a search. So the partitions that rate a sample of its fringe highest cut off the most.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.work.answers import Answers
from tilesweep.shared.work.chunks import PartChunk, Slice
from tilesweep.worker.budget import Budget, stop_flag
from tilesweep.worker.engine import Probes
from tilesweep.worker.native import kernel
from tilesweep.worker.patterns.database import Database, Stock
from tilesweep.worker.patterns.descent import new_walk, place
from tilesweep.worker.patterns.partitions import MOST_PARTITIONS
from tilesweep.worker.replay import replay
from tilesweep.worker.search.engine import PatternEngine

_PILOT_NODES = 150_000  # Enough to fill the fringe.
_SAMPLES = 512
_MOST_LOOKUPS = 6  # For one move.
_GROWTH_PER_MOVE = 2.0  # Of the search below a node, for each move that its estimate is lower.
_NODES_OF_AN_EASY_PROBE = 2_000_000


class TailoringEngine(PatternEngine):
    """Starts every search on the default database. Only one that grows long gets its own."""

    def __init__(self, puzzle: Puzzle, database: Database, stock: Stock) -> None:
        super().__init__(puzzle, database)
        self._puzzle, self._stock = puzzle, stock
        self._pilot_cost = 0, 0.0  # In nodes and seconds, until a slice reports it.
        # A choice is slow to make and small, and an engine is the opposite.
        self._choice = lru_cache(maxsize=256)(self._choose)
        self._tailored = lru_cache(maxsize=2)(
            lambda board: PatternEngine(puzzle, stock.database(self._choice(board)))
        )

    def resume(self, part: PartChunk, budget: Budget) -> Slice:
        self._pilot_cost = 0, 0.0
        turn = self._tailored(part.board.boards.tobytes()).resume(part, budget)
        turn.nodes += self._pilot_cost[0]
        turn.seconds += self._pilot_cost[1]
        return turn

    def probe(self, boards: Boards, probes: Probes, budget: Budget) -> Answers:
        if budget.node_limit <= _NODES_OF_AN_EASY_PROBE:
            return super().probe(boards, probes, budget)
        answers = super().probe(boards, probes, budget._replace(node_limit=_NODES_OF_AN_EASY_PROBE))
        spent = answers.records.copy()
        for at in np.flatnonzero(
            (spent["nodes"] >= _NODES_OF_AN_EASY_PROBE) & ~probes.decided(answers)
        ):
            hard, left = (
                np.array([at]),
                budget._replace(
                    node_limit=budget.node_limit - int(spent["nodes"][at]),
                    time_limit=budget.time_limit - float(spent["seconds"][at]),
                ),
            )
            engine = self._tailored(boards[hard].tobytes())
            one = Probes(probes.lengths[hard], probes.came_by[hard])
            answers.put(hard, engine.probe(boards[hard], one, left))
        return answers

    def _choose(self, tiles: bytes) -> list[int]:
        """Workers choose for themselves: any choice keeps a part's search complete."""
        board = np.frombuffer(tiles, np.uint8)[np.newaxis].copy()
        pilot = self.search(board, Budget(stop_flag(), node_limit=_PILOT_NODES)).records[0]
        self._pilot_cost = int(pilot["nodes"]), float(pilot["seconds"])
        fringe = self.sample_fringe(_SAMPLES)
        if not len(fringe):
            return list(range(self._rules.database.partitions))
        depths = fringe.depths.astype(np.int64)
        samples = replay(self._puzzle, board.repeat(len(depths), 0), fringe.paths, depths).boards
        distances = np.empty((len(self._stock.patterns), len(samples)), np.float32)
        _measure(self._rules.database, self._stock.patterns, samples, distances, new_walk())
        costs = self._stock.members @ distances + depths
        return _smallest_search(self._stock, _GROWTH_PER_MOVE ** (costs.mean() - costs))


def _smallest_search(stock: Stock, sizes: NDArray[np.float64]) -> list[int]:
    """Partitions chosen greedily, given the size of each one's search below each sample."""
    tiles_of = stock.patterns["has_tile"].astype(np.float32)
    chosen: list[int] = []
    smallest = np.full(sizes.shape[1], np.inf)
    while len(chosen) < MOST_PARTITIONS:
        lookups = (stock.members | stock.members[chosen].any(axis=0)) @ tiles_of
        totals = np.minimum(sizes, smallest).sum(axis=1)
        totals[lookups.max(axis=1) > _MOST_LOOKUPS] = np.inf
        best = int(totals.argmin())
        if not (sizes[best] < smallest).any():
            break
        chosen.append(best)
        smallest = np.minimum(smallest, sizes[best])
    return chosen


@kernel
def _measure(
    database: Database,
    patterns: NDArray[np.void],
    boards: Boards,
    distances: NDArray[np.float32],
    walk: NDArray[np.void],
) -> None:
    for pattern in range(len(patterns)):
        for board in range(len(boards)):
            distances[pattern, board] = place(database, patterns[pattern], boards[board], walk)[1]
