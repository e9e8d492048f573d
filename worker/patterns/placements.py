"""Kernel helpers that number and move one pattern's tiles, in the cells of the frame."""

from typing import Any

import numpy as np

from tilesweep.worker.native import inline
from tilesweep.worker.patterns.numbering import Numbering

# Numba makes a signed integer of an unsigned one and a plain number, and checks signed indices.
ONE = np.uint64(1)
DIRECTIONS = 4

_TAGGED_BITS = 30


@inline
def low_bits(word: Any, count: Any) -> Any:
    return np.uint64(word) & (ONE << np.uint64(count)) - ONE


@inline
def exchange_mask(source: Any, target: Any) -> Any:
    return ONE << np.uint64(source) ^ ONE << np.uint64(target)


@inline
def block_key(numbering: Numbering, tagged: Any, domino: Any) -> Any:
    """Where `block_of` has the block, given the covered cells with their section's tag."""
    rows = numbering.rows[0]
    halves = np.uint64(len(rows.low))
    low, high = tagged % halves, low_bits(tagged, _TAGGED_BITS) // halves
    # A sum of 32 bits can take its terms straight from memory.
    return np.uint32(rows.low[low] + rows.high[high] + domino)


@inline
def block_at(numbering: Numbering, section: Any, covered: Any, blank: Any) -> Any:
    key = block_key(numbering, covered | section.tag, numbering.domino_of[blank])
    return np.uint64(numbering.block_of[key])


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
