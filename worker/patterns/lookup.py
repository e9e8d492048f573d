"""Kernel helpers that read a pattern database.

A node keeps one word for each pattern, its *placement*:

    bit   63 .......... 32     31     29 ................... 0
          the order's row    entry    section's tag, covered cells

A move of one of the pattern's tiles changes the distance by exactly 1, so one bit tells up from
down. An entry is bit 1 of a sum: the distance, plus the row and column of each covered cell. A move
that descends thus flips it exactly if the tile goes up or left in the frame.

A move takes four calls, which a search spreads out so that it has other work while memory answers:

    placement, key = slide(database, hop, placement)  # Supposes down.
    placement = reorder(passing, lane, hop, placement, board)  # Only a vertical move needs it.
    word, bit = fetch(database, key, placement)
    placement, risen = correct(database, placement, word, bit)
"""

from typing import Any

import numpy as np

from tilesweep.worker.native import inline, prefetch, record_at
from tilesweep.worker.patterns.database import Database
from tilesweep.worker.patterns.numbering import WORD_BITS
from tilesweep.worker.patterns.placements import block_key

ENTRY_AT, ROW_AT = np.uint64(31), np.uint64(32)

_WORD_BITS = np.uint64(WORD_BITS)


@inline
def slide(database: Database, hop: Any, placement: Any) -> tuple[Any, Any]:
    """Move the tile. Returns the placement so far, and its block's key."""
    after = np.uint64(placement) ^ hop.flips
    key = block_key(database.numbering, after, hop.domino)
    prefetch(database.numbering.block_of, key)
    return after, key


@inline
def reorder(passing: Any, lane: Any, hop: Any, placement: Any, board: Any) -> Any:
    """Take the tile past those that lie between its two cells in reading direction."""
    changes, change = record_at(passing, lane.passing_at).changes, 0
    for at in range(len(hop.between)):
        change += changes[np.uint64(board[hop.between[at]])]
    return placement + np.uint64(change * lane.step)


@inline
def word_of(placement: Any, block: Any) -> Any:
    return (placement >> ROW_AT) + block // _WORD_BITS


@inline
def fetch(database: Database, key: Any, placement: Any) -> tuple[Any, Any]:
    """Start reading an entry. Returns its word, and a number whose low bits are its place there."""
    block = database.numbering.block_of[key]
    word = word_of(placement, block)
    prefetch(database.bits, word)
    return word, block


@inline
def correct(database: Database, placement: Any, word: Any, bit: Any) -> tuple[Any, Any]:
    """Returns the true placement, and 1 if the slide has raised the distance or else 0."""
    entry = database.bits[word] >> bit % _WORD_BITS << ENTRY_AT
    risen = np.uint64(np.uint32(entry ^ placement) >> ENTRY_AT)
    return placement ^ risen << ENTRY_AT, risen
