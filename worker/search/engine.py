"""The tuned search as an engine, with the means to suspend a search and to go on with it."""

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.moves import MOVES_PER_BYTE, PackedMoves, packed_width, unpack
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.settings import load_settings
from tilesweep.shared.vocabulary import Status
from tilesweep.shared.work.answers import Answers
from tilesweep.shared.work.chunks import BoardChunk, Fringe, PartChunk, Slice
from tilesweep.worker.budget import Budget
from tilesweep.worker.engine import Probes
from tilesweep.worker.native import now
from tilesweep.worker.patterns.database import Database
from tilesweep.worker.patterns.hops import CODES
from tilesweep.worker.search import fringe
from tilesweep.worker.search.bounded import EXHAUSTED, FOUND, NODES_BETWEEN_POLLS
from tilesweep.worker.search.deepening import solve_boards
from tilesweep.worker.search.nodes import DEEPER, LARGEST_BATCH, longest_path, make_workspace
from tilesweep.worker.search.pruning import AFTER_MOVE, START, load_pruning
from tilesweep.worker.search.resuming import search_paths
from tilesweep.worker.search.rules import cell_steps, make_rules

_PRUNING_DEPTH = 14


class PatternEngine:
    def __init__(self, puzzle: Puzzle, database: Database) -> None:
        shape = puzzle.shape
        self._longest = longest_path(shape)
        self._rules = make_rules(database, load_pruning(shape, _PRUNING_DEPTH))
        self._work = make_workspace(shape, self._rules, load_settings().search_memory)

    def search(
        self, boards: Boards, budget: Budget, proven: NDArray[np.int16] | None = None
    ) -> Answers:
        return self._solve(boards, budget, np.full(len(boards), START, np.uint8), proven)

    def probe(self, boards: Boards, probes: Probes, budget: Budget) -> Answers:
        return self._solve(boards, budget, AFTER_MOVE[probes.came_by], probes.lengths)

    def suspend(self, board: BoardChunk, record: np.void) -> Slice:
        """The slice of the board whose search has just been interrupted."""
        bound, left = int(record["lower_bound"]), None
        if self._work.state["bound"][0] == bound:
            left = _trimmed(*self._unsearched())
        return Slice(PartChunk(board, bound, left), int(record["nodes"]), float(record["seconds"]))

    def resume(self, part: PartChunk, budget: Budget) -> Slice:
        if part.fringe is None:
            return self._restart(part, budget)
        state = self._work.state[0]
        state["bound"], state["generated"], state["started"] = part.bound, 0, 0.0
        state["next_poll"] = NODES_BETWEEN_POLLS  # So that every slice makes progress.
        paths = np.zeros((len(part.fringe), packed_width(self._longest)), np.uint8)
        paths[:, : part.fringe.paths.shape[1]] = part.fringe.paths
        depths, board, verdict = part.fringe.depths, part.board.boards[0], EXHAUSTED
        while verdict == EXHAUSTED and len(depths):
            # Paths are restored a batch at a time, so those that a slice never reaches are free.
            batch = np.arange(min(len(depths), LARGEST_BATCH))[::-1]
            codes = self._codes(board, paths[batch])
            verdict = search_paths(self._rules, self._work, budget, board, codes, depths[batch])
            paths, depths = paths[LARGEST_BATCH:], depths[LARGEST_BATCH:]

        begun_paths, begun_depths = self._unsearched()
        left = _trimmed(
            np.concatenate([begun_paths, paths]), np.concatenate([begun_depths, depths])
        )
        share_left = part.share * min(1, len(left) / len(part.fringe))
        return Slice(
            PartChunk(part.board, part.bound, left, share_left),
            nodes=int(state["generated"]),
            seconds=now() - float(state["started"]),
            share_done=part.share - share_left,
            solution=self._work.nodes["path"][state["free"]].copy() if verdict == FOUND else None,
        )

    def sample_fringe(self, count: int) -> Fringe:
        """Evenly spaced paths from the fringe of the last search, or all if it has few."""
        edges = fringe.edges_of(self._work)
        return Fringe(*self._paths(edges[:: len(edges) // count + 1]))

    def _restart(self, part: PartChunk, budget: Budget) -> Slice:
        answers = self.search(part.board.boards, budget, np.array([part.bound], np.int16))
        record = answers.records[0]
        if record["nodes"] == 0 and record["status"] == Status.PENDING:
            # Stopped before it began, so the workspace is another search's.
            return Slice(part, nodes=0, seconds=0.0)
        turn = self.suspend(part.board, record)
        if record["status"] == Status.SOLVED:
            turn.solution = answers.moves[0]
        return turn

    def _solve(
        self,
        boards: Boards,
        budget: Budget,
        first_states: NDArray[np.uint8],
        proven: NDArray[np.int16] | None,
    ) -> Answers:
        answers = Answers.pending(len(boards), self._longest)
        if proven is not None:
            answers.records["lower_bound"] = proven
        solve_boards(
            self._rules, self._work, budget, boards, first_states, answers.records, answers.moves
        )
        return answers

    def _codes(self, board: NDArray[np.uint8], paths: PackedMoves) -> NDArray[np.uint8]:
        moves = unpack(paths)
        cells = board.argmin() + cell_steps(self._rules.database.shape)[moves].cumsum(axis=1)
        codes: NDArray[np.uint8] = (4 * cells + moves).astype(np.uint8)
        return codes

    def _unsearched(self) -> tuple[PackedMoves, NDArray[np.uint8]]:
        """The paths and depths of the edges still to be followed, most promising first."""
        work, state = self._work, self._work.state[0]
        waiting, stacked = fringe.edges_of(work)[: state["waiting"]], work.stack[: state["top"]]
        return self._paths(np.concatenate([waiting, stacked])[::-1])

    def _paths(self, edges: NDArray[np.uint32]) -> tuple[PackedMoves, NDArray[np.uint8]]:
        parents, codes = np.divmod(edges % DEEPER, CODES)
        paths, depths = self._work.nodes["path"][parents], (edges // DEEPER).astype(np.uint8)
        byte, place = np.divmod(depths, MOVES_PER_BYTE)
        paths[np.arange(len(paths)), byte] |= codes.astype(np.uint8) % 4 << 2 * place
        return paths, depths + 1


def _trimmed(paths: PackedMoves, depths: NDArray[np.uint8]) -> Fringe:
    return Fringe(paths[:, : packed_width(int(depths.max(initial=0)))], depths)
