"""The size of a board, and how its cells adjoin."""

import re
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.errors import InputError, TooLargeError

MOST_CELLS = 256

# One board a row, its tiles in reading order; 0 is the blank.
Boards: TypeAlias = NDArray[np.uint8]


class Shape(NamedTuple):
    rows: int
    columns: int

    @classmethod
    def checked(cls, rows: int, columns: int) -> "Shape":
        if min(rows, columns) < 2:
            raise InputError(f"a board is at least 2x2, and this is {rows}x{columns}")
        if rows * columns > MOST_CELLS:
            raise TooLargeError(f"a board has at most {MOST_CELLS} cells: {rows}x{columns}")
        return cls(rows, columns)

    @classmethod
    def parse(cls, text: str) -> "Shape":
        match = re.fullmatch(r"\s*([0-9]{1,6})\s*[xX\u00d7]\s*([0-9]{1,6})\s*", text)
        if match is None:
            raise InputError(f"a shape is ROWSxCOLUMNS, such as 4x4, not {text[:40]!r}")
        return cls.checked(int(match[1]), int(match[2]))

    @property
    def cells(self) -> int:
        return self.rows * self.columns

    def __str__(self) -> str:
        return f"{self.rows}x{self.columns}"


@cache
def neighbours(shape: Shape) -> NDArray[np.int16]:
    """For each cell and each move in `udlr` order, where the blank lands; -1 is off the board."""
    cells = np.arange(shape.cells, dtype=np.int16).reshape(shape)
    framed = np.pad(cells, 1, constant_values=-1)
    sides = framed[:-2, 1:-1], framed[2:, 1:-1], framed[1:-1, :-2], framed[1:-1, 2:]
    return np.stack(sides, axis=-1).reshape(shape.cells, 4)
