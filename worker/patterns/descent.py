"""Finds a board's placement, and its distance, which takes a walk downhill to the goal."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilesweep.worker.native import inline, trailing_zeros
from tilesweep.worker.patterns.database import Database
from tilesweep.worker.patterns.lookup import ENTRY_AT, ROW_AT, correct, word_of
from tilesweep.worker.patterns.numbering import MOST_TABLE_CELLS
from tilesweep.worker.patterns.placements import (
    DIRECTIONS,
    ONE,
    block_at,
    exchange_mask,
    low_bits,
    movable,
)

_WALK = np.dtype(
    [
        ("tiles", "u1", MOST_TABLE_CELLS),  # On the frame. Those of other patterns are 0.
        ("vacated", "u1", 256),  # The frame's cell, for each step.
    ]
)


def new_walk() -> NDArray[np.void]:
    """The working memory of `place`."""
    return np.zeros(1, _WALK)


@inline
def place(database: Database, pattern: Any, board: Any, walk: NDArray[np.void]) -> tuple[Any, int]:
    """Returns the placement and the distance."""
    tiles, covered, blank = walk[0].tiles, np.uint64(0), np.uint8(0)
    for cell in range(len(board)):
        tile, on_frame = board[cell], pattern.cell_of[cell]
        tiles[on_frame] = tile * pattern.has_tile[tile]
        covered |= np.uint64(pattern.has_tile[tile]) << on_frame
        blank = on_frame if tile == 0 else blank
    row = pattern.goal_row + np.uint64(_order(pattern, tiles, covered) * pattern.row_words)
    placement = row << ROW_AT | pattern.tag | covered
    block = block_at(database.numbering, pattern, covered, blank)
    placement = at = correct(database, placement, word_of(placement, block), block)[0]
    for distance in range(len(walk[0].vacated)):
        source, at, block = _downhill(database, pattern, at, block, tiles)
        if source < 0:
            break
        walk[0].vacated[distance] = source
    return placement, distance


@inline
def _order(pattern: Any, tiles: Any, covered: Any) -> int:
    order = 0
    while covered:
        passing = pattern.passing[tiles[trailing_zeros(covered)]]
        later = covered = covered & covered - ONE
        while later:
            order -= min(passing[tiles[trailing_zeros(later)]], 0)
            later &= later - ONE
    return order


@inline
def _downhill(
    database: Database, pattern: Any, placement: Any, block: Any, tiles: Any
) -> tuple[Any, Any, Any]:
    """Make one step. Returns the cell it vacates (-1 at the goal), its placement and its block."""
    numbering, covered = database.numbering, low_bits(placement, ENTRY_AT) ^ pattern.tag
    region = numbering.regions[pattern.regions_at + block]
    for direction in range(DIRECTIONS):
        sources, step = movable(numbering, covered, region, direction)
        while sources:
            source = trailing_zeros(sources)
            sources &= sources - ONE
            target, tile, change = np.uint64(np.int64(source) + step), tiles[source], 0
            for cell in range(min(source, target) + ONE, max(source, target)):
                change += pattern.passing[tile, tiles[cell]]
            after = placement ^ exchange_mask(source, target) ^ np.uint64(step < 0) << ENTRY_AT
            after += np.uint64((change if step > 0 else -change) * pattern.row_words) << ROW_AT
            block = block_at(numbering, pattern, after, source)
            if not correct(database, after, word_of(after, block), block)[1]:
                tiles[source], tiles[target] = 0, tile
                return np.int64(source), after, block
    return -1, placement, block
