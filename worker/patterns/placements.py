"""Kernel helpers that number and move one pattern's tiles, in the cells of the frame."""

from typing import Any

import numpy as np

from tilesweep.worker.native import count_bits, inline
from tilesweep.worker.patterns.numbering import HALF_SEQUENCE_BITS, LABEL_BITS, Numbering

# Numba makes a signed integer of an unsigned one and a plain number, and checks signed indices.
ONE = np.uint64(1)
DIRECTIONS = 4
HORIZONTAL_DIRECTIONS = 2

_LABEL_BITS = np.uint64(LABEL_BITS)
_HALF_BITS = np.uint64(HALF_SEQUENCE_BITS)


@inline
def low_bits(word: Any, count: Any) -> Any:
    return np.uint64(word) & (ONE << np.uint64(count)) - ONE


@inline
def exchange_mask(source: Any, target: Any) -> Any:
    return ONE << np.uint64(source) ^ ONE << np.uint64(target)


@inline
def block_key(numbering: Numbering, section: Any, covered: Any, blank: Any) -> Any:
    """Where `block_of` has the block."""
    row = numbering.rows[low_bits(covered, numbering.low_bits)]
    row += numbering.rows[section.high_at + (np.uint64(covered) >> numbering.low_bits)]
    return np.uint64(row + numbering.domino_of[blank])


@inline
def block_at(numbering: Numbering, section: Any, covered: Any, blank: Any) -> Any:
    return np.uint64(numbering.block_of[block_key(numbering, section, covered, blank)])


@inline
def order_of(numbering: Numbering, section: Any, sequence: Any) -> Any:
    first_half = section.orders_at + low_bits(sequence, _HALF_BITS)
    second_half = section.orders_at + (ONE << _HALF_BITS) + (sequence >> _HALF_BITS)
    return np.uint64(numbering.orders[first_half] + numbering.orders[second_half])


@inline
def places(covered: Any, source: Any, target: Any) -> tuple[Any, Any]:
    """A tile's place in the sequence, before and after it slides from `source` to `target`."""
    after = covered ^ exchange_mask(source, target)
    return count_bits(low_bits(covered, source)), count_bits(low_bits(after, target))


@inline
def resequenced(sequence: Any, old_place: Any, new_place: Any) -> Any:
    """The sequence with one label taken out, and put back at another place."""
    old_shift, new_shift = old_place * _LABEL_BITS, new_place * _LABEL_BITS
    label = low_bits(sequence >> old_shift, _LABEL_BITS)
    closed_up = sequence >> _LABEL_BITS
    others = closed_up ^ low_bits(sequence ^ closed_up, old_shift)
    earlier = low_bits(others, new_shift)
    return (others - earlier << _LABEL_BITS) + (label << new_shift) + earlier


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
