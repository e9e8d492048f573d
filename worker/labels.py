"""Best moves and all shortest solutions, found by asking an engine about neighbouring boards.

A board's neighbour is one move nearer to the goal or one move further, so a single search at the
nearer length decides it. The main search stays free to drop equally short solutions.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.moves import LETTERS
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards, neighbours
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.vocabulary import Status
from tilesweep.shared.work.answers import NO_LENGTH, Answered
from tilesweep.worker.budget import Budget
from tilesweep.worker.engine import Probes, ProvingEngine
from tilesweep.worker.replay import replay


class Labeller(NamedTuple):
    puzzle: Puzzle
    engine: ProvingEngine
    budget: Budget

    def label(self, answered: Answered, options: SolveOptions) -> None:
        """Add the labels that were asked for to each solved row, or else make it `limit`."""
        answers = answered.answers
        records = answers.records
        solved = answers.where(Status.SOLVED)
        undecided = np.zeros(len(solved), np.bool_)
        if options.best_moves:
            moving = records["length"][solved] > 0
            rows = solved[moving]
            best = np.arange(4) == answers.moves[rows, :1].reshape(-1, 1) & 3
            undecided[moving] = self._add_best(answered.boards[rows], records["length"][rows], best)
            records["best_moves"][rows] = np.packbits(best, axis=1, bitorder="little").ravel()
        if options.all_solutions:
            for at, row in enumerate(solved.tolist()):
                most = options.max_solutions
                found = self._solutions(answered.boards[row], records["length"][row], most + 1)
                undecided[at] |= not found
                answers.solutions[row] = found[:most]
                if len(found) > most:
                    answers.messages[row] = f"only the first {most:,} shortest solutions are listed"

        for row in solved[undecided].tolist():
            answers.solutions.pop(row, None)
            answers.messages[row] = "a limit was reached before every move was decided"
            record = records[row]
            record["lower_bound"], record["status"] = record["length"], Status.LIMIT
            record["length"], record["best_moves"] = NO_LENGTH, 0

    def _add_best(
        self, boards: Boards, lengths: NDArray[np.int16], best: NDArray[np.bool_]
    ) -> NDArray[np.bool_]:
        """Complete `best`, which has the moves known so far. Returns the undecided boards."""
        legal = neighbours(self.puzzle.shape)[boards.argmin(axis=1)] >= 0
        parents, moves = np.nonzero(legal & ~best)
        undecided = np.zeros(len(boards), np.bool_)
        if len(parents):
            probes = Probes(lengths[parents] - 1, moves.astype(np.uint8))
            answers = self.engine.probe(self._moved(boards[parents], moves), probes, self.budget)
            best[parents, moves] = answers.records["status"] == Status.SOLVED.value
            undecided[parents[~probes.decided(answers)]] = True
        return undecided

    def _solutions(self, board: NDArray[np.uint8], length: int, most: int) -> list[str]:
        """The first shortest solutions in `udlr` order, grown a move at a time; none at a limit."""
        boards, paths = board[np.newaxis], [""]
        for left in range(length, 0, -1):
            distinct, twin = np.unique(boards, axis=0, return_inverse=True)
            best = np.zeros((len(distinct), 4), np.bool_)
            if self._add_best(distinct, np.full(len(distinct), left, np.int16), best).any():
                return []
            parents, moves = (places[:most] for places in np.nonzero(best[twin]))
            boards = self._moved(boards[parents], moves)
            paths = [paths[at] + LETTERS[move] for at, move in zip(parents, moves, strict=True)]
        return paths

    def _moved(self, boards: Boards, moves: NDArray[np.intp]) -> Boards:
        packed = moves.astype(np.uint8)[:, np.newaxis]
        return replay(self.puzzle, boards, packed, np.ones(len(moves), np.int64)).boards
