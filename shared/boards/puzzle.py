"""A puzzle is a shape and a goal. It decides which boards can be solved."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.ranks import odd_permutations
from tilesweep.shared.boards.shape import Boards, Shape
from tilesweep.shared.vocabulary import DEFAULT_GOAL


def _blank_last(shape: Shape) -> bytes:
    return bytes([*range(1, shape.cells), 0])


def _blank_first(shape: Shape) -> bytes:
    return bytes(range(shape.cells))


def _snail(shape: Shape) -> bytes:
    """Tiles spiral clockwise from the top left corner, and the blank ends the spiral."""
    spiral: list[int] = []
    rest = np.arange(shape.cells).reshape(shape)
    while rest.size:
        spiral.extend(rest[0])
        rest = np.rot90(rest[1:])
    tiles = _blank_last(shape)
    return bytes(tiles[turn] for turn in np.argsort(spiral))


NAMED_GOALS = {DEFAULT_GOAL: _blank_last, "blank-first": _blank_first, "snail": _snail}


@dataclass(frozen=True)
class Puzzle:
    shape: Shape
    goal: bytes  # The goal's tiles; two spellings of one goal are the same puzzle.

    @staticmethod
    @lru_cache(maxsize=1024)
    def named(shape: Shape, goal: str = DEFAULT_GOAL) -> "Puzzle":
        return Puzzle(shape, NAMED_GOALS[goal](shape))

    @cached_property
    def goal_board(self) -> NDArray[np.uint8]:
        return np.frombuffer(self.goal, np.uint8).copy()

    @cached_property
    def goal_name(self) -> str:
        """The goal's name if it has one, or else its tiles."""
        names = (name for name, tiles in NAMED_GOALS.items() if tiles(self.shape) == self.goal)
        return next(names, board_text(self.goal))

    def solvable(self, boards: Boards) -> NDArray[np.bool_]:
        # A move is one swap and changes the colour of the blank's cell on a chequerboard, so the
        # parity of the permutation and that colour change together, whatever the width.
        solvable: NDArray[np.bool_] = odd_permutations(boards) == self._odd_at[boards.argmin(1)]
        return solvable

    @cached_property
    def _odd_at(self) -> NDArray[np.bool_]:
        """For each cell, whether the solvable boards that have the blank there are odd."""
        colours = np.indices(self.shape).sum(axis=0).ravel()
        changes_colour = (colours + colours[self.goal.index(0)]) % 2 == 1
        odd: NDArray[np.bool_] = changes_colour ^ odd_permutations(self.goal_board[np.newaxis])
        return odd


def board_text(tiles: bytes | NDArray[np.uint8]) -> str:
    return " ".join(map(str, bytes(tiles)))
