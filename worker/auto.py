"""The algorithm `auto`: the quickest way to a proven shortest solution for one puzzle."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.vocabulary import Status
from tilesweep.shared.work.answers import Answers
from tilesweep.worker.budget import Budget
from tilesweep.worker.engine import Probes, ProvingEngine
from tilesweep.worker.native import now
from tilesweep.worker.patterns.database import is_built, load_database, load_stock
from tilesweep.worker.patterns.numbering import MOST_TABLE_CELLS
from tilesweep.worker.patterns.sizes import affordable_partitions
from tilesweep.worker.patterns.store import OnBuild
from tilesweep.worker.search.engine import PatternEngine
from tilesweep.worker.search.tailoring import TailoringEngine
from tilesweep.worker.search.walking import WalkingEngine


class AutoEngine:
    """Searches with tables, unless the puzzle is too large for them or they are not worth building.

    While they are unbuilt, boards go to the search that needs none, until that has used up an
    allowance that is shorter than building them.
    """

    def __init__(self, puzzle: Puzzle, on_build: OnBuild) -> None:
        self._puzzle, self._on_build = puzzle, on_build
        cells = puzzle.shape.cells
        self.has_tables = cells <= MOST_TABLE_CELLS
        self._allowance = 0.0
        if 10 < cells <= MOST_TABLE_CELLS and not is_built(puzzle):
            self._allowance = 1.0 if cells <= 16 else 10.0

    @cached_property
    def tabled(self) -> PatternEngine | WalkingEngine:
        puzzle = self._puzzle
        database = load_database(puzzle, on_build=self._on_build)
        if len(database.patterns) == 1:
            return WalkingEngine(puzzle, database)
        partitions = affordable_partitions(puzzle)
        if len(partitions) == database.partitions:
            return PatternEngine(puzzle, database)
        return TailoringEngine(puzzle, database, load_stock(puzzle, partitions, None))

    @cached_property
    def _shallow(self) -> ProvingEngine:
        from tilesweep.worker.strategies import shallow_engine

        return shallow_engine(self._puzzle)

    def search(
        self, boards: Boards, budget: Budget, proven: NDArray[np.int16] | None = None
    ) -> Answers:
        if not self.has_tables:
            return self._shallow.search(boards, budget)
        if self._allowance > 0:
            answers = self._try_shallow(budget, lambda some: self._shallow.search(boards, some))
            if len(answers.where(Status.SOLVED)) == len(boards) or budget.stop[0]:
                return answers
            self._allowance = 0
        if isinstance(self.tabled, PatternEngine):
            return self.tabled.search(boards, budget, proven)
        return self.tabled.search(boards, budget)

    def probe(self, boards: Boards, probes: Probes, budget: Budget) -> Answers:
        if not self.has_tables:
            return self._shallow.probe(boards, probes, budget)
        if self._allowance > 0:
            answers = self._try_shallow(
                budget, lambda some: self._shallow.probe(boards, probes, some)
            )
            if probes.decided(answers).all() or budget.stop[0]:
                return answers
            self._allowance = 0
        return self.tabled.probe(boards, probes, budget)

    def _try_shallow(self, budget: Budget, run: Callable[[Budget], Answers]) -> Answers:
        # Compiling comes first, so that it is not charged to the allowance.
        self._shallow.search(self._puzzle.goal_board[np.newaxis], budget)
        started = now()
        answers = run(budget._replace(patience=self._allowance, deadline=started + self._allowance))
        self._allowance -= now() - started
        return answers
