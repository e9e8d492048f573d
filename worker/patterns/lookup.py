"""Kernel helpers that read a pattern database. A `pattern` is one of `Database.patterns`.

A node keeps one word for each pattern, its *placement*:

    bit    63 ... 56   55 ........ 32   31 ........ 0
            distance   label sequence   covered cells

`place` gives that word for a board. A move of one of the pattern's tiles changes the distance by
exactly 1, so one bit of the new distance tells up from down: `slide` supposes down, and `correct`
reads the bit. In between, the entry has time to arrive from memory.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilesweep.worker.native import count_bits, inline, prefetch, trailing_zeros
from tilesweep.worker.patterns.database import ABSENT, Database
from tilesweep.worker.patterns.numbering import LABEL_BITS, MOST_PATTERN_TILES
from tilesweep.worker.patterns.placements import (
    DIRECTIONS,
    HORIZONTAL_DIRECTIONS,
    ONE,
    block_at,
    block_key,
    exchange_mask,
    low_bits,
    movable,
    order_of,
    places,
    resequenced,
)

LONGEST_DESCENT = 256

_SEQUENCE_AT, _DISTANCE_AT = np.uint64(32), np.uint64(56)
_ONE_MOVE = ONE << _DISTANCE_AT


@inline
def distance_of(placement: Any) -> Any:
    return np.int64(np.uint64(placement) >> _DISTANCE_AT)


@inline
def place(database: Database, pattern: Any, board: NDArray[np.uint8], trail: Any) -> Any:
    """A board's placement. Its distance takes a walk downhill, whose steps are left in `trail`."""
    covered, blank = np.uint64(0), np.uint8(0)
    for cell in range(len(board)):
        covered |= np.uint64(pattern.label_of[board[cell]] != ABSENT) << pattern.cell_of[cell]
        blank = pattern.cell_of[cell] if board[cell] == 0 else blank
    sequence = np.uint64(0)
    for cell in range(len(board)):
        label = pattern.label_of[board[cell]]
        shift = np.uint64(LABEL_BITS) * count_bits(low_bits(covered, pattern.cell_of[cell]))
        sequence |= np.uint64(label if label != ABSENT else 0) << shift
    placement = sequence << _SEQUENCE_AT | covered
    return placement | _descend(database, pattern, placement, blank, trail) << _DISTANCE_AT


@inline
def slide(
    database: Database, pattern: Any, placement: Any, tile_cell: Any, blank_cell: Any, level: bool
) -> tuple[Any, Any, Any]:
    """Slide one of the pattern's tiles: the placement, still to `correct`, and its address.

    `level` promises that the move is horizontal in the frame, which saves work.
    """
    source, target = pattern.cell_of[tile_cell], pattern.cell_of[blank_cell]
    after = _slid(np.uint64(placement), source, target, level)
    key = block_key(database.numbering, pattern, _covered(after), source)
    prefetch(database.numbering.block_of, key)
    return after, key, _entry(database, pattern, after, np.uint64(0))


@inline
def fetch(database: Database, key: Any, row: Any) -> Any:
    """Start reading the entry at an address. Returns the entry."""
    entry = row + database.numbering.block_of[key]
    prefetch(database.bits, entry >> np.uint64(3))
    return entry


@inline
def correct(database: Database, placement: Any, entry: Any) -> tuple[Any, Any]:
    """Returns the true placement, and 1 if the slide has raised the distance or else 0."""
    risen = (_bit(database, entry) ^ placement >> _DISTANCE_AT + ONE) & ONE
    return placement + (risen << _DISTANCE_AT + ONE), risen


@inline
def _descend(database: Database, pattern: Any, placement: Any, blank: Any, trail: Any) -> Any:
    """Count the moves to the goal. `trail` gets the frame's cell that each vacates."""
    block = _block(database, pattern, placement, blank)
    # The distance's two lowest bits are all that a step needs.
    bit_0 = count_bits((placement ^ pattern.homes) & pattern.black_cells) & ONE
    bit_1 = _bit(database, _entry(database, pattern, placement, block)) & ONE
    placement |= (bit_1 << ONE | bit_0) << _DISTANCE_AT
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
    region = database.numbering.regions[pattern.regions_at + block]
    for direction in range(DIRECTIONS):
        sources, step = movable(database.numbering, _covered(placement), region, direction)
        while sources:
            source = trailing_zeros(sources)
            sources &= sources - ONE
            level = direction < HORIZONTAL_DIRECTIONS
            after = _slid(placement, source, np.int64(source) + step, level)
            block = _block(database, pattern, after, source)
            if not correct(database, after, _entry(database, pattern, after, block))[1]:
                return np.int64(source), after, block
    return -1, placement, block


@inline
def _slid(placement: Any, source: Any, target: Any, level: bool) -> Any:
    changes = exchange_mask(source, target)
    if not level:
        sequence = _sequence(placement)
        old_place, new_place = places(_covered(placement), source, target)
        changes |= (sequence ^ resequenced(sequence, old_place, new_place)) << _SEQUENCE_AT
    return (placement ^ changes) - _ONE_MOVE


@inline
def _covered(placement: Any) -> Any:
    return low_bits(placement, _SEQUENCE_AT)


@inline
def _sequence(placement: Any) -> Any:
    return low_bits(placement >> _SEQUENCE_AT, LABEL_BITS * MOST_PATTERN_TILES)


@inline
def _block(database: Database, pattern: Any, placement: Any, blank: Any) -> Any:
    return block_at(database.numbering, pattern, _covered(placement), blank)


@inline
def _entry(database: Database, pattern: Any, placement: Any, block: Any) -> Any:
    order = order_of(database.numbering, pattern, _sequence(placement))
    return pattern.table_at + order * pattern.row_bits + block


@inline
def _bit(database: Database, entry: Any) -> Any:
    """The entry's bit is the lowest of the result."""
    return np.uint64(database.bits[entry >> np.uint64(3)]) >> (entry & np.uint64(7))
