"""The tuned search as an engine, with the means to suspend a search and go on with it."""

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.moves import packed_width
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.vocabulary import Status
from tilesweep.shared.work.answers import Answers
from tilesweep.shared.work.chunks import BoardChunk, Fringe, PartChunk, Slice
from tilesweep.worker.budget import Budget
from tilesweep.worker.engine import Probes
from tilesweep.worker.native import now
from tilesweep.worker.patterns.database import Database
from tilesweep.worker.search.bounded import EXHAUSTED, FOUND
from tilesweep.worker.search.deepening import solve_boards
from tilesweep.worker.search.nodes import longest_path, make_rules, make_workspace
from tilesweep.worker.search.pruning import AFTER_MOVE, START, load_pruning
from tilesweep.worker.search.resuming import search_paths

_PATHS_AT_ONCE = 256  # Restored together; those that a slice never reaches cost nothing.


class PatternEngine:
    def __init__(self, puzzle: Puzzle, database: Database) -> None:
        shape = puzzle.shape
        self._longest = longest_path(shape)
        self._rules = make_rules(shape, database, load_pruning(shape, 12))
        self._work = make_workspace(shape, self._rules, 2**16)

    def search(
        self, boards: Boards, budget: Budget, proven: NDArray[np.int16] | None = None
    ) -> Answers:
        return self._solve(boards, budget, np.full(len(boards), START, np.uint8), proven)

    def probe(self, boards: Boards, probes: Probes, budget: Budget) -> Answers:
        return self._solve(boards, budget, AFTER_MOVE + probes.came_by, probes.lengths)

    def suspend(self, board: BoardChunk, record: np.void) -> Slice:
        """The slice of the board whose search has just been interrupted."""
        bound = int(record["lower_bound"])
        fringe = self._unsearched() if self._work.state["bound"][0] == bound else None
        part = PartChunk(board, bound, fringe)
        return Slice(part, int(record["nodes"]), float(record["seconds"]))

    def resume(self, part: PartChunk, budget: Budget) -> Slice:
        if part.fringe is None:
            return self._restart(part, budget)
        state = self._work.state[0]
        state["bound"], state["generated"], state["started"] = part.bound, 0, now()
        paths = np.zeros((len(part.fringe), packed_width(self._longest)), np.uint8)
        paths[:, : part.fringe.paths.shape[1]] = part.fringe.paths
        depths, verdict = part.fringe.depths.copy(), EXHAUSTED
        while verdict == EXHAUSTED and len(depths):
            some = slice(_PATHS_AT_ONCE)
            verdict = search_paths(
                self._rules, self._work, budget, part.board.boards[0], paths[some], depths[some]
            )
            paths, depths = paths[_PATHS_AT_ONCE:], depths[_PATHS_AT_ONCE:]
        left = self._unsearched()
        width = packed_width(int(max(left.depths.max(initial=0), depths.max(initial=0))))
        left = Fringe(
            np.concatenate(
                [np.pad(left.paths, ((0, 0), (0, width - left.paths.shape[1]))), paths[:, :width]]
            ),
            np.concatenate([left.depths, depths]),
        )
        share_left = part.share * min(1, len(left) / len(part.fringe))
        return Slice(
            PartChunk(part.board, part.bound, left, share_left),
            nodes=int(state["generated"]),
            seconds=now() - float(state["started"]),
            share_done=part.share - share_left,
            solution=self._work.nodes["path"][state["top"]].copy() if verdict == FOUND else None,
        )

    def _restart(self, part: PartChunk, budget: Budget) -> Slice:
        answers = self.search(part.board.boards, budget, np.array([part.bound], np.int16))
        turn = self.suspend(part.board, answers.records[0])
        if answers.records["status"][0] == Status.SOLVED:
            turn.solution = answers.moves[0]
        return turn

    def _solve(self, boards, budget, first_states, proven):  # type: ignore[no-untyped-def]
        answers = Answers.pending(len(boards), self._longest)
        if proven is not None:
            answers.records["lower_bound"] = proven
        solve_boards(
            self._rules, self._work, budget, boards, first_states, answers.records, answers.moves
        )
        return answers

    def _unsearched(self) -> Fringe:
        work, state = self._work, self._work.state[0]
        stack = np.arange(int(state["top"]))[::-1]
        positions = np.concatenate([stack, work.ranking[state["taken"] : state["ranked"]]])
        depths = work.nodes["depth"][positions]
        width = packed_width(int(depths.max(initial=0)))
        return Fringe(work.nodes["path"][positions, :width], depths)
