"""Builds one pattern's table by breadth-first search from the goal, a block at a time.

Two bitsets, each with a row for a block and a bit for an order, hold the whole search:

    done  mark
     0     0    not reached
     0     1    reached, still to be expanded
     1     b    expanded; b is its entry, as `lookup` describes it

Every move flips the colour of one covered cell, so at each depth only half of the blocks are
expanded, and they mark entries of the other half alone.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.ranks import unrank
from tilesweep.shared.boards.shape import Shape
from tilesweep.worker.native import count_bits, inline, kernel, trailing_zeros
from tilesweep.worker.patterns.frame import TableKey
from tilesweep.worker.patterns.numbering import (
    WORD_BITS,
    Numbering,
    list_blocks,
    passing_changes,
    whole_words,
)
from tilesweep.worker.patterns.placements import (
    DIRECTIONS,
    ONE,
    block_at,
    exchange_mask,
    low_bits,
    movable,
)


class _Search(NamedTuple):
    covered: NDArray[np.uint64]  # For each block, as is the next.
    offsets: NDArray[np.int64]  # The sum of the covered cells' rows and columns.
    done: NDArray[np.uint64]
    mark: NDArray[np.uint64]
    touched: NDArray[np.bool_]  # Blocks that may have entries to expand.
    fresh: NDArray[np.uint64]  # The entries of one block that are being expanded,
    orders: NDArray[np.uint16]  # and the same as a list.
    shifted: NDArray[np.uint16]  # What becomes of each order, for a tile's old and new place.


def build_table(
    frame: Shape,
    numbering: Numbering,
    section: np.void,
    key: TableKey,
    reached: Callable[[int], None],
) -> NDArray[np.uint64]:
    """The table, with a row for each order and a bit for each block.

    `reached` is told the number of entries at each depth.
    """
    size = key.homes.bit_count()
    orders = math.factorial(size)
    covered, regions = list_blocks(frame, size)
    bitset = whole_words(len(covered)) * WORD_BITS, whole_words(orders)
    search = _Search(
        covered.view(np.uint64),
        offsets=(np.c_[covered] >> np.arange(frame.cells) & 1) @ np.indices(frame).sum(0).ravel(),
        done=np.zeros(bitset, np.uint64),
        mark=np.zeros(bitset, np.uint64),
        touched=np.zeros(len(covered), np.bool_),
        fresh=np.zeros(bitset[1], np.uint64),
        orders=np.zeros(orders, np.uint16),
        shifted=_shifted_orders(size),
    )
    goal = np.flatnonzero((covered == key.homes) & (regions == key.blank_region))
    search.mark[goal, 0] = search.touched[goal] = 1

    depth = 0
    while len(blocks := np.flatnonzero(search.touched)):
        search.touched[:] = False
        reached(_expand_blocks(numbering, section, search, blocks, depth))
        depth += 1

    table = search.done.reshape(bitset[1] * WORD_BITS, -1)  # Reused, to halve the peak memory.
    _transpose(search.mark, table, np.zeros(WORD_BITS, np.uint64))
    return table[:orders].ravel()


def _shifted_orders(size: int) -> NDArray[np.uint16]:
    labels = unrank(np.arange(math.factorial(size)), size).T
    changes = passing_changes(size)[labels[:, np.newaxis], labels]  # For two places.
    orders = -changes.clip(max=0)[np.triu_indices(size)].sum(axis=0)
    shifted = np.zeros(changes.shape, np.uint16)
    for old, new in np.ndindex(size, size):
        change = changes[old, old : new + 1].sum(axis=0) - changes[old, new:old].sum(axis=0)
        shifted[old, new, orders] = orders + change
    return shifted


@kernel
def _expand_blocks(
    numbering: Numbering, section: Any, search: _Search, blocks: NDArray[np.intp], depth: int
) -> int:
    expanded = 0
    for block in blocks:
        count = _take_fresh(search, block, bool(depth + search.offsets[block] & 2))
        expanded += count
        covered, region = search.covered[block], numbering.regions[section.regions_at + block]
        for direction in range(DIRECTIONS if count else 0):
            sources, step = movable(numbering, covered, region, direction)
            while sources:
                source = trailing_zeros(sources)
                sources &= sources - ONE
                target = np.int64(source) + step
                after = covered ^ exchange_mask(source, target)
                entered = block_at(numbering, section, after, source)
                search.touched[entered] = True
                old_place = count_bits(low_bits(covered, source))
                new_place = count_bits(low_bits(after, target))
                if old_place == new_place:
                    _mark_same(search, entered)
                else:
                    _mark_shifted(search, search.shifted[old_place, new_place], entered, count)
    return expanded


@inline
def _take_fresh(search: _Search, block: int, bit: bool) -> int:
    """Settle a block's reached entries, and leave them in `fresh` and `orders`."""
    done, mark = search.done[block], search.mark[block]
    count = 0
    for word in range(len(done)):
        fresh = search.fresh[word] = mark[word] & ~done[word]
        done[word] |= fresh
        if not bit:
            mark[word] ^= fresh
        while fresh:
            search.orders[np.uint64(count)] = word * WORD_BITS + np.int64(trailing_zeros(fresh))
            fresh &= fresh - ONE
            count += 1
    return count


@inline
def _mark_same(search: _Search, target: int) -> None:
    done, mark = search.done[target], search.mark[target]
    for word in range(len(done)):
        mark[word] |= search.fresh[word] & ~done[word]


@inline
def _mark_shifted(search: _Search, shifted: Any, target: int, count: int) -> None:
    done, mark = search.done[target], search.mark[target]
    for at in range(count):
        order = shifted[search.orders[at]]
        word = order // WORD_BITS
        mark[word] |= ONE << np.uint64(order % WORD_BITS) & ~done[word]


@kernel
def _transpose(bits: NDArray[np.uint64], turned: NDArray[np.uint64], square: Any) -> None:
    for across in range(turned.shape[1]):
        for down in range(bits.shape[1]):
            for row in range(WORD_BITS):
                square[row] = bits[across * WORD_BITS + row, down]
            _transpose_square(square)
            for row in range(WORD_BITS):
                turned[down * WORD_BITS + row, across] = square[row]


@inline
def _transpose_square(square: NDArray[np.uint64]) -> None:
    """Exchange the off-diagonal quarters of 64 x 64 bits, then of each quarter, and so on."""
    half, low_halves = 32, np.uint64(0xFFFFFFFF)
    while half:
        for row in range(WORD_BITS):
            if not row & half:
                differing = (square[row] >> np.uint64(half) ^ square[row + half]) & low_halves
                square[row] ^= differing << np.uint64(half)
                square[row + half] ^= differing
        half //= 2
        low_halves ^= low_halves << np.uint64(half)
