"""The frame in which tables are kept, so that one table serves all its turned and mirrored twins.

The frame is the board stood upright: it has no more columns than rows. Sets of its cells are
bit masks, with cell 0 in the lowest bit.
"""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from tilesweep.shared.boards.shape import Shape


class TableKey(NamedTuple):
    """All that decides a table's entries."""

    homes: int  # The goal cells of the pattern's tiles.
    blank_region: int  # The free cells that the blank's goal cell is joined to.


def frame_of(shape: Shape) -> Shape:
    return Shape(max(shape), min(shape))


@cache
def symmetries(shape: Shape) -> list[list[int]]:
    """Every way to lay the board on its frame, as the frame's cell for each cell of the board."""
    frame = np.arange(shape.cells).reshape(frame_of(shape))
    flips = [frame, frame[::-1], frame[:, ::-1], frame[::-1, ::-1]]
    ways = flips + [flip.T for flip in flips]
    return [way.ravel().tolist() for way in ways if way.shape == shape]


def mask_of(cells: Iterable[int]) -> int:
    return sum(1 << cell for cell in cells)


def column_mask(frame: Shape, column: int) -> int:
    return mask_of(range(column, frame.cells, frame.columns))


def flood(frame: Shape, seeds: Any, free: Any) -> Any:
    """The free cells joined to the seeds. Takes masks, or arrays of them."""
    not_first, not_last = ~column_mask(frame, 0), ~column_mask(frame, frame.columns - 1)
    while True:
        sideways = (seeds & not_last) << 1 | (seeds & not_first) >> 1
        grown = (seeds | sideways | seeds << frame.columns | seeds >> frame.columns) & free
        if np.all(grown == seeds):
            return seeds
        seeds = grown


@lru_cache(maxsize=4096)
def table_for(shape: Shape, homes: frozenset[int], blank: int) -> tuple[TableKey, list[int]]:
    """The table that serves a pattern, and the symmetry that takes the board to it."""
    frame = frame_of(shape)

    def key(cell_of: list[int]) -> TableKey:
        covered = mask_of(cell_of[home] for home in homes)
        free = (1 << frame.cells) - 1 - covered
        return TableKey(covered, flood(frame, 1 << cell_of[blank], free))

    return min((key(cell_of), cell_of) for cell_of in symmetries(shape))
