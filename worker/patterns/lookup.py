"""Kernel helpers that read a pattern database. A `pattern` is one of `Database.patterns`.

A move of one of a pattern's tiles changes its distance by exactly 1, so bit 1 of the new distance
tells up from down. Keep `covered`, `order` and `distance` for each pattern of a node:

    covered, order, block = place(database, pattern, board)            # at the start
    distance = descend(database, pattern, covered, order, block, trail)
    covered, order, entry = slide(database, pattern, covered, order, tile_cell, blank_cell)
    distance += 2 * rises(database, entry, distance) - 1
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilesweep.worker.native import count_bits, inline, prefetch, trailing_zeros
from tilesweep.worker.patterns.database import ABSENT, Database
from tilesweep.worker.patterns.placements import (
    DIRECTIONS,
    ONE,
    block_at,
    cells_before,
    movable,
    slid,
)

LONGEST_DESCENT = 256


@inline
def place(database: Database, pattern: Any, board: NDArray[np.uint8]) -> tuple[Any, Any, Any]:
    """The covered cells, the order and the block of a pattern's tiles on a board."""
    covered, blank = np.uint64(0), np.uint8(0)
    for cell in range(len(board)):
        covered |= np.uint64(pattern.label_of[board[cell]] != ABSENT) << pattern.cell_of[cell]
        blank = pattern.cell_of[cell] if board[cell] == 0 else blank

    labels = np.uint64(0)  # Four bits for each, in reading direction.
    for cell in range(len(board)):
        label = pattern.label_of[board[cell]]
        shift = np.uint64(4) * count_bits(covered & cells_before(pattern.cell_of[cell]))
        labels |= np.uint64(label if label != ABSENT else 0) << shift

    order, unseen = np.uint64(0), cells_before(pattern.size)
    while unseen:
        label = labels & np.uint64(15)
        order = order * count_bits(unseen) + count_bits(unseen & cells_before(label))
        unseen ^= ONE << label
        labels >>= np.uint64(4)
    return covered, order, np.uint64(block_at(database.index, pattern, covered, blank))


@inline
def slide(
    database: Database, pattern: Any, covered: Any, order: Any, tile_cell: Any, blank_cell: Any
) -> tuple[Any, Any, Any]:
    """Slide one of the pattern's tiles: the covered cells, the order and the entry after it."""
    source, target = pattern.cell_of[tile_cell], pattern.cell_of[blank_cell]
    covered, order, block = _step(database, pattern, covered, order, source, target)
    return covered, order, _entry(pattern, order, block)


@inline
def fetch_ahead(database: Database, entry: Any) -> None:
    prefetch(database.bits, entry >> np.uint64(3))


@inline
def rises(database: Database, entry: Any, distance: Any) -> Any:
    """1 if the entry, a neighbour of one at `distance`, is further from the goal, or else 0."""
    return (_bit(database, entry) ^ (np.uint64(distance) - ONE) >> ONE) & ONE


@inline
def descend(
    database: Database, pattern: Any, covered: Any, order: Any, block: Any, trail: Any
) -> int:
    """A placement's distance, by walking downhill. `trail` gets the cell that each move vacates."""
    parity = count_bits((covered ^ pattern.homes) & pattern.black_cells) & ONE
    low_bits = (_bit(database, _entry(pattern, order, block)) & ONE) << ONE | parity
    steps = 0
    while True:
        source, covered, order, block = _downhill(
            database, pattern, covered, order, block, low_bits
        )
        if source < 0:
            return steps
        trail[np.uint64(steps)] = source
        steps += 1
        low_bits -= ONE


@inline
def _downhill(
    database: Database, pattern: Any, covered: Any, order: Any, block: Any, distance: Any
) -> tuple[int, Any, Any, Any]:
    """A move that descends, as the cell it vacates and the placement after it; -1 at the goal."""
    region = database.index.regions[pattern.regions_at + block]
    for direction in range(DIRECTIONS):
        sources, step = movable(database.index, covered, region, direction)
        while sources:
            source = np.int64(trailing_zeros(sources))
            sources &= sources - ONE
            after = _step(database, pattern, covered, order, np.uint64(source), source + step)
            if not rises(database, _entry(pattern, after[1], after[2]), distance):
                return source, after[0], after[1], after[2]
    return -1, covered, order, block


@inline
def _step(
    database: Database, pattern: Any, covered: Any, order: Any, source: Any, target: Any
) -> tuple[Any, Any, Any]:
    index = database.index
    covered, row = slid(index, pattern, covered, source, target)
    block = block_at(index, pattern, covered, source)
    return covered, np.uint64(index.reorder[row + order]), np.uint64(block)


@inline
def _entry(pattern: Any, order: Any, block: Any) -> Any:
    return pattern.table_at + order * pattern.row_bits + block


@inline
def _bit(database: Database, entry: Any) -> Any:
    """The entry's bit is the lowest of the result."""
    return np.uint64(database.bits[entry >> np.uint64(3)]) >> (entry & np.uint64(7))
