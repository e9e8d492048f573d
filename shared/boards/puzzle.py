"""A puzzle is a shape and a goal. It decides which boards can be solved."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.ranks import lehmer_digits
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
        return np.equal(self._parity(boards), self._goal_parity)

    def _parity(self, boards: Boards) -> NDArray[np.uint8]:
        # A move is one swap and changes the colour of the blank's cell on a chequerboard, so
        # their joint parity never changes, whatever the width.
        inversions = np.add.reduce(lehmer_digits(boards), axis=0, dtype=np.uint8)
        parity: NDArray[np.uint8] = (inversions ^ self._colours[boards.argmin(axis=1)]) & 1
        return parity

    @cached_property
    def _colours(self) -> NDArray[np.uint8]:
        colours: NDArray[np.uint8] = np.indices(self.shape).sum(axis=0).astype(np.uint8).ravel()
        return colours

    @cached_property
    def _goal_parity(self) -> NDArray[np.uint8]:
        return self._parity(self.goal_board[np.newaxis])


def board_text(tiles: bytes | NDArray[np.uint8]) -> str:
    return " ".join(map(str, bytes(tiles)))
