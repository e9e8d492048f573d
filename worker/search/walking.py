"""Solves boards so small that one pattern holds every tile: walking downhill is the solution."""

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.moves import MOVES_PER_BYTE, PackedMoves
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards, neighbours
from tilesweep.shared.vocabulary import Status
from tilesweep.shared.work.answers import NO_LENGTH, Answers
from tilesweep.worker.budget import Budget
from tilesweep.worker.engine import Probes
from tilesweep.worker.native import clock, kernel
from tilesweep.worker.patterns.database import Database
from tilesweep.worker.patterns.descent import new_walk, place

_LONGEST = 40  # Above any solution of up to nine cells.
_SOLVED, _LIMIT = Status.SOLVED.value, Status.LIMIT.value


class WalkingEngine:
    def __init__(self, puzzle: Puzzle, database: Database) -> None:
        self._database = database
        self._walk = new_walk()
        # The move that takes the blank from one cell of the frame to another.
        cell_of = database.patterns["cell_of"][0]
        self._move_between = np.zeros((puzzle.shape.cells,) * 2, np.uint8)
        for (cell, move), target in np.ndenumerate(neighbours(puzzle.shape)):
            if target >= 0:
                self._move_between[cell_of[cell], cell_of[target]] = move

    def search(self, boards: Boards, budget: Budget) -> Answers:
        answers = Answers.pending(len(boards), _LONGEST)
        _walk(
            self._database,
            self._move_between,
            self._walk,
            budget.node_limit,
            boards,
            answers.records,
            answers.moves,
        )
        return answers

    def probe(self, boards: Boards, probes: Probes, budget: Budget) -> Answers:
        answers = self.search(boards, budget)
        longer = answers.records["length"] > probes.lengths
        answers.records["status"][longer], answers.records["length"][longer] = _LIMIT, NO_LENGTH
        return answers


@kernel
def _walk(
    database: Database,
    move_between: NDArray[np.uint8],
    walk: NDArray[np.void],
    node_limit: int,
    boards: Boards,
    records: NDArray[np.void],
    moves: PackedMoves,
) -> None:
    pattern, trail, started = database.patterns[0], walk[0].vacated, clock()
    for at in range(len(boards)):
        board, record = boards[at], records[at]
        length = place(database, pattern, board, walk)[1]
        record.nodes, record.lower_bound = length, length
        if length > node_limit:
            record.status = _LIMIT
            continue
        record.status, record.length = _SOLVED, length
        blank = np.uint8(0)
        for cell in range(len(board)):
            blank = pattern.cell_of[cell] if board[cell] == 0 else blank
        for step in range(length):
            move, blank = move_between[blank, trail[step]], trail[step]
            moves[at, step // MOVES_PER_BYTE] |= move << 2 * (step % MOVES_PER_BYTE)
    # Reading the clock for each board would add a tenth to its time.
    seconds = (clock() - started) / len(boards)
    for at in range(len(boards)):
        records[at].seconds = seconds
