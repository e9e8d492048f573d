"""Kernel helpers that move through the placements of one pattern, in the frame's cells."""

from typing import Any

import numpy as np

from tilesweep.worker.native import count_bits, inline
from tilesweep.worker.patterns.indexing import MOST_PATTERN_TILES, Index

ONE = np.uint64(1)
DIRECTIONS = 4


@inline
def cells_before(cell: Any) -> Any:
    return (ONE << np.uint64(cell)) - ONE


@inline
def block_at(index: Index, section: Any, covered: Any, blank: Any) -> Any:
    high = index.high[section.high_at + (np.uint64(covered) >> index.low_bits)]
    return index.block_of[high + index.low[covered & cells_before(index.low_bits)] + blank]


@inline
def slid(index: Index, section: Any, covered: Any, source: Any, target: Any) -> tuple[Any, Any]:
    """Slide the tile on `source` to `target`: the cells covered then, and the row of `reorder`."""
    after = covered ^ ONE << np.uint64(source) ^ ONE << np.uint64(target)
    old_place = count_bits(covered & cells_before(source))
    new_place = count_bits(after & cells_before(target))
    places = old_place * np.uint64(MOST_PATTERN_TILES) + new_place
    return after, index.reorder_rows[section.reorder_rows_at + places]


@inline
def movable(index: Index, covered: Any, region: Any, direction: int) -> tuple[Any, int]:
    """The tiles that can slide into the region in one direction, and the step from their cell.

    The two horizontal directions come first.
    """
    region, columns = np.uint64(region), np.int64(index.columns)
    if direction == 0:
        return covered & region << ONE & ~np.uint64(index.first_column), -1
    if direction == 1:
        return covered & region >> ONE & ~np.uint64(index.last_column), 1
    if direction == 2:
        return covered & region << index.columns, -columns
    return covered & region >> index.columns, columns
