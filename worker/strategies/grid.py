"""The board and its moves, as every strategy's kernel sees them.

A turn is a move's place in the order in which moves are tried, so turn `3 - t` undoes turn `t`.
Choices are a set of turns, one bit each.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.moves import LETTERS
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import neighbours
from tilesweep.worker.native import inline, trailing_zeros
from tilesweep.worker.strategies.heuristics import Board

MOVE_ORDER = "ulrd"  # Korf's, so that node counts can be held against published ones.
MOVE_OF_TURN = np.array([LETTERS.index(letter) for letter in MOVE_ORDER], np.uint8)
TURN_OF_MOVE = MOVE_OF_TURN.argsort().astype(np.uint8)
NO_TURN = 4


class Grid(NamedTuple):
    goal: Board
    steps: NDArray[np.uint8]  # By cell and turn: where the blank lands.
    choices: NDArray[np.uint8]  # By cell: the turns that stay on the board.

    @classmethod
    def of(cls, puzzle: Puzzle) -> "Grid":
        steps = neighbours(puzzle.shape).take(MOVE_OF_TURN, axis=1)
        choices = np.packbits(steps >= 0, axis=1, bitorder="little").ravel()
        return cls(puzzle.goal_board, steps.astype(np.uint8), choices)


@inline
def onward(grid: Grid, blank: int, came_by: int) -> int:
    """The choices of a node: no strategy undoes the turn that led to it."""
    return int(grid.choices[blank] & ~(0b1000 >> came_by))


@inline
def first_turn(choices: int) -> int:
    return int(np.int64(trailing_zeros(choices)))


@inline
def cell_of(board: Board, tile: int) -> int:
    cell = 0
    while board[cell] != tile:
        cell += 1
    return np.uint8(cell)  # type: ignore[return-value]  # Unsigned, it indexes faster.


@inline
def is_goal(grid: Grid, board: Board) -> bool:
    cell = 0
    while cell < len(grid.goal) and board[cell] == grid.goal[cell]:
        cell += 1
    return cell == len(grid.goal)


@inline
def copy_board(grid: Grid, source: Board, target: Board) -> None:
    for cell in range(len(grid.goal)):
        target[cell] = source[cell]


@inline
def undoing(turn: int) -> int:
    return 3 - turn


@inline
def reverse_path(turns: NDArray[np.uint8], length: int) -> None:
    """Make a path lead from its end to its start."""
    for step in range((length + 1) // 2):
        mirror = length - 1 - step
        turns[step], turns[mirror] = undoing(turns[mirror]), undoing(turns[step])
