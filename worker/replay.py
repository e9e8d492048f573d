"""Plays moves on boards. It shares nothing with the searches, whose solutions it checks."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.moves import MOVES_PER_BYTE, PackedMoves
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards, neighbours
from tilesweep.worker.native import kernel


class Replay(NamedTuple):
    boards: Boards  # As they stand after the legal moves.
    steps: NDArray[np.int64]  # Moves made before the end, or before one that leaves the board.
    tiles: NDArray[np.uint8]  # The tile that each move slid.
    solved: int  # How many solutions were legal throughout and ended at the goal.


def replay(
    puzzle: Puzzle, boards: Boards, moves: PackedMoves, lengths: NDArray[np.integer]
) -> Replay:
    """Play `lengths[i]` moves on board i; a negative length plays none and solves nothing."""
    count, width = moves.shape
    reached, steps = boards.copy(), lengths.astype(np.int64)
    tiles = np.zeros((count, width * MOVES_PER_BYTE), np.uint8)
    solved = _play(neighbours(puzzle.shape), puzzle.goal_board, reached, moves.copy(), steps, tiles)
    return Replay(reached, steps, tiles, solved)


@kernel
def _play(
    lands_on: NDArray[np.int16],
    goal: NDArray[np.uint8],
    boards: Boards,
    moves: PackedMoves,
    steps: NDArray[np.int64],
    tiles: NDArray[np.uint8],
) -> int:
    solved = 0
    for at in range(len(boards)):
        board, blank, made = boards[at], 0, 0
        for cell in range(len(board)):
            blank = cell if board[cell] == 0 else blank
        while made < min(steps[at], tiles.shape[1]):
            move = moves[at, made // MOVES_PER_BYTE] >> 2 * (made % MOVES_PER_BYTE) & 3
            cell = lands_on[blank, move]
            if cell < 0:
                break
            board[blank] = tiles[at, made] = board[cell]
            board[cell], blank = 0, cell
            made += 1
        complete = made == steps[at]
        for cell in range(len(board)):
            complete &= board[cell] == goal[cell]
        steps[at] = made
        solved += complete
    return solved
