"""Kernel helpers that number and move one pattern's tiles, in the cells of the frame."""

from typing import Any

import numpy as np

from tilesweep.worker.native import count_bits, inline
from tilesweep.worker.patterns.numbering import MOST_PATTERN_TILES, Numbering

# Numba makes a signed integer of an unsigned one and a plain number, and checks signed indices.
ONE = np.uint64(1)
DIRECTIONS = 4
HORIZONTAL_DIRECTIONS = 2


@inline
def low_bits(word: Any, count: Any) -> Any:
    return np.uint64(word) & (ONE << np.uint64(count)) - ONE


@inline
def exchange_mask(source: Any, target: Any) -> Any:
    return ONE << np.uint64(source) ^ ONE << np.uint64(target)


@inline
def block_key(numbering: Numbering, section: Any, covered: Any, domino: Any) -> Any:
    """Where `block_of` has the block."""
    row = numbering.rows[low_bits(covered, section.low_bits)]
    row += numbering.rows[section.high_at + (np.uint64(covered) >> section.low_bits)]
    return np.uint64(row + domino)


@inline
def block_at(numbering: Numbering, section: Any, covered: Any, blank: Any) -> Any:
    key = block_key(numbering, section, covered, numbering.domino_of[blank])
    return np.uint64(numbering.block_of[key])


@inline
def shift_of(section: Any, before: Any, after: Any, source: Any, target: Any) -> Any:
    """Which `SHIFT` slides a tile from `source` to `target`, given the cells covered each time."""
    old_place, new_place = count_bits(low_bits(before, source)), count_bits(low_bits(after, target))
    return section.shifts_at + old_place * np.uint64(MOST_PATTERN_TILES) + new_place


@inline
def order_change(numbering: Numbering, shift_at: Any, order: Any) -> Any:
    shift = numbering.shifts[shift_at]
    digits = low_bits(order * shift.scale, 32) * shift.span >> np.uint64(32)
    return numbering.changes[shift.changes_at + digits]


@inline
def movable(numbering: Numbering, covered: Any, region: Any, direction: int) -> tuple[Any, Any]:
    """The tiles that can slide into the region in one direction, and the step from their cell."""
    region, columns = np.uint64(region), np.int64(numbering.columns)
    if direction == 0:
        return covered & region << ONE & ~np.uint64(numbering.first_column), -1
    if direction == 1:
        return covered & region >> ONE & ~np.uint64(numbering.last_column), 1
    if direction == 2:
        return covered & region << numbering.columns, -columns
    return covered & region >> numbering.columns, columns
