"""Kernel helpers that read a pattern database.

A node keeps one word for each pattern, its *placement*:

    bit    63 ........ 32   31 ... 16      15   7 ...... 0
            covered cells       order   guard     distance

`place` gives that word for a board. A move of one of the pattern's tiles changes the distance by
exactly 1, so one bit of the new distance tells up from down. A move takes four calls, which a
search spreads out so that it has other work while memory answers:

    placement, key, shift = slide(database, hop, placement, level)  # Supposes down.
    placement, row = reorder(database, hop, placement, shift, level)
    entry = fetch(database, key, row)
    placement, risen = correct(database, placement, entry)

`level` promises that the move is horizontal in the frame, which saves work.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilesweep.worker.native import count_bits, inline, prefetch, trailing_zeros
from tilesweep.worker.patterns.database import ABSENT, Database
from tilesweep.worker.patterns.placements import (
    DIRECTIONS,
    HORIZONTAL_DIRECTIONS,
    ONE,
    block_at,
    block_key,
    exchange_mask,
    low_bits,
    movable,
    order_change,
    shift_of,
)

LONGEST_DESCENT = 256

COVERED_AT, _ORDER_AT = np.uint64(32), np.uint64(16)
_GUARD = np.uint64(1 << 15)  # A distance that drops below 0 for a moment borrows from this.
_WORD_BITS = np.uint64(64)


@inline
def distance_of(placement: Any) -> Any:
    return np.int64(low_bits(placement, 8))


@inline
def place(database: Database, pattern: Any, board: NDArray[np.uint8], trail: Any) -> Any:
    """A board's placement. Its distance takes a walk downhill, whose steps are left in `trail`."""
    covered, blank = np.uint64(0), np.uint8(0)
    for cell in range(len(board)):
        covered |= np.uint64(pattern.label_of[board[cell]] != ABSENT) << pattern.cell_of[cell]
        blank = pattern.cell_of[cell] if board[cell] == 0 else blank
    labels = np.uint64(0)  # Four bits for each, in reading direction.
    for cell in range(len(board)):
        label = pattern.label_of[board[cell]]
        shift = np.uint64(4) * count_bits(low_bits(covered, pattern.cell_of[cell]))
        labels |= np.uint64(label if label != ABSENT else 0) << shift
    order, unseen = np.uint64(0), (ONE << pattern.size) - ONE
    while unseen:
        label, labels = low_bits(labels, 4), labels >> np.uint64(4)
        order = order * count_bits(unseen) + count_bits(low_bits(unseen, label))
        unseen ^= ONE << label
    placement = covered << COVERED_AT | order << _ORDER_AT | _GUARD
    return placement | _descend(database, pattern, placement, blank, trail)


@inline
def slide(database: Database, hop: Any, placement: Any, level: bool) -> tuple[Any, Any, Any]:
    """Move the tile. Returns the placement so far, its block's key, and its order's shift."""
    after = np.uint64(placement) + hop.change
    covered = after >> COVERED_AT
    key = block_key(database.numbering, hop, covered, hop.domino)
    prefetch(database.numbering.block_of, key)
    if level:
        return after, key, np.uint64(0)
    before = np.uint64(placement) >> COVERED_AT
    return after, key, shift_of(hop, before, covered, hop.source, hop.target)


@inline
def reorder(
    database: Database, pattern: Any, placement: Any, shift: Any, level: bool
) -> tuple[Any, Any]:
    """Give the placement its new order. Returns it, and the first entry of that order's row."""
    if not level:
        change = order_change(database.numbering, shift, _order(placement))
        placement += np.uint64(change) << _ORDER_AT
    return placement, pattern.table_at + _order(placement) * pattern.row_bits


@inline
def fetch(database: Database, key: Any, row: Any) -> Any:
    """Start reading an entry, and return its number."""
    entry = row + database.numbering.block_of[key]
    prefetch(database.bits, entry // _WORD_BITS)
    return entry


@inline
def correct(database: Database, placement: Any, entry: Any) -> tuple[Any, Any]:
    """Returns the true placement, and 1 if the slide has raised the distance or else 0."""
    risen = (_bit(database, entry) ^ placement >> ONE) & ONE
    return placement + risen + risen, risen


@inline
def _descend(database: Database, pattern: Any, placement: Any, blank: Any, trail: Any) -> Any:
    """Count the moves to the goal. `trail` gets the frame's cell that each vacates."""
    covered = placement >> COVERED_AT
    block = block_at(database.numbering, pattern, covered, blank)
    # A step needs only the two lowest bits of the distance.
    bit_0 = count_bits((covered ^ pattern.homes) & pattern.black_cells) & ONE
    bit_1 = _bit(database, reorder(database, pattern, placement, 0, True)[1] + block) & ONE
    placement |= bit_0 | bit_1 << ONE
    steps = np.uint64(0)
    while True:
        source, placement, block = _downhill(database, pattern, placement, block)
        if source < 0:
            return steps
        trail[steps] = source
        steps += ONE


@inline
def _downhill(database: Database, pattern: Any, placement: Any, block: Any) -> tuple[Any, Any, Any]:
    """A move that descends: the cell it vacates (-1 at the goal), the placement and the block."""
    covered, region = (
        placement >> COVERED_AT,
        database.numbering.regions[pattern.regions_at + block],
    )
    for direction in range(DIRECTIONS):
        sources, step = movable(database.numbering, covered, region, direction)
        while sources:
            source = trailing_zeros(sources)
            sources &= sources - ONE
            target = np.uint64(np.int64(source) + step)
            moved = covered ^ exchange_mask(source, target)
            after = low_bits(placement, COVERED_AT) - ONE | moved << COVERED_AT
            shift, level = (
                shift_of(pattern, covered, moved, source, target),
                direction < HORIZONTAL_DIRECTIONS,
            )
            after, row = reorder(database, pattern, after, shift, level)
            block = block_at(database.numbering, pattern, moved, source)
            if not correct(database, after, row + block)[1]:
                return np.int64(source), after, block
    return -1, placement, block


@inline
def _order(placement: Any) -> Any:
    return low_bits(placement, COVERED_AT) >> _ORDER_AT


@inline
def _bit(database: Database, entry: Any) -> Any:
    """The entry's bit is the lowest of the result."""
    return database.bits[entry // _WORD_BITS] >> entry % _WORD_BITS
