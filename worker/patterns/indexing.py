"""How the placements of a pattern are numbered, and the small tables that follow a move.

A placement has two coordinates:

- its *block*: the cells that the tiles cover, and the region of free cells that holds the blank;
- its *order*: the rank of the sequence in which the tiles stand, in reading direction.

A horizontal move changes the block alone. A vertical move also takes one tile past a few others.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.ranks import rank, unrank
from tilesweep.shared.boards.shape import Shape
from tilesweep.worker.patterns.frame import column_mask, flood
from tilesweep.worker.patterns.store import Arrays

MOST_PATTERN_TILES = 8  # So that an order fits 16 bits.
MOST_TABLE_CELLS = 25

# Where the patterns of one size have their share of each array of the `Index`.
SECTION = np.dtype(
    [("high_at", "u4"), ("regions_at", "u4"), ("reorder_rows_at", "u4"), ("blocks", "u4")]
)


class Index(NamedTuple):
    # `low` of a mask's low half, plus `high` of its high half, plus the blank's cell, is the
    # place of its block in `block_of`. Two small tables stay in cache where one large would not.
    low: NDArray[np.uint32]
    high: NDArray[np.uint32]
    block_of: NDArray[Any]
    regions: NDArray[Any]  # For each block.
    # For a tile's place in the order before and after a move, where its row of `reorder` starts.
    reorder_rows: NDArray[np.uint32]
    reorder: NDArray[np.uint16]
    low_bits: np.uint8
    columns: np.uint8
    first_column: np.uint32
    last_column: np.uint32


def index_from(frame: Shape, arrays: Arrays) -> Index:
    return Index(
        **{name: arrays[name] for name in Index._fields if name in arrays},
        low_bits=np.uint8(_low_bits(frame)),
        columns=np.uint8(frame.columns),
        first_column=np.uint32(column_mask(frame, 0)),
        last_column=np.uint32(column_mask(frame, frame.columns - 1)),
    )


def sections_from(arrays: Arrays) -> NDArray[np.void]:
    """The `SECTION` of each pattern size."""
    return arrays["sections"].view(SECTION)


def mask_dtype(frame: Shape) -> type:
    return np.uint16 if frame.cells <= 16 else np.uint32


def build_index(frame: Shape, sizes: set[int]) -> Arrays:
    parts: dict[str, list[NDArray[Any]]] = {
        name: [] for name in ("high", "block_of", "regions", "reorder_rows", "reorder")
    }

    def used(name: str) -> int:
        return sum(part.size for part in parts[name])

    low_bits = _low_bits(frame)
    sections = np.zeros(MOST_PATTERN_TILES + 1, SECTION)
    for size in sorted(sizes):
        masks = masks_of_size(frame, size)
        covered, regions = list_blocks(frame, size)
        sections[size] = used("high"), used("regions"), used("reorder_rows"), len(regions)
        high_halves = np.arange(2 ** (frame.cells - low_bits)) << low_bits
        parts["high"].append(used("block_of") + masks.searchsorted(high_halves) * frame.cells)
        parts["block_of"].append(_block_of(frame, masks.searchsorted(covered), regions))
        parts["regions"].append(regions)
        rows, reorder = _reorderings(frame, size)
        parts["reorder_rows"].append(used("reorder") + rows)
        parts["reorder"].append(reorder)

    dtypes = {
        "block_of": np.uint16 if sections["blocks"].max() <= 2**16 else np.uint32,
        "regions": mask_dtype(frame),
        "reorder": np.uint16,
    }
    arrays = {
        name: np.concatenate(pieces, axis=None).astype(dtypes.get(name, np.uint32))
        for name, pieces in parts.items()
    }
    return arrays | {"low": _low_ranks(frame), "sections": sections.view(np.uint32)}


def masks_of_size(frame: Shape, size: int) -> NDArray[np.int64]:
    """Every set of `size` cells, ascending."""
    masks = np.zeros(1, np.int64)
    for _ in range(size):
        masks = np.concatenate([masks[masks < 1 << top] | 1 << top for top in range(frame.cells)])
    return masks


def list_blocks(frame: Shape, size: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The covered cells and the blank's region of each block.

    Blocks with the same number of tiles in each row are neighbours, so a horizontal move leads to
    an entry close by, often in the same cache line.
    """
    masks = masks_of_size(frame, size)
    unvisited = (1 << frame.cells) - 1 - masks
    found = []
    while len(masks):
        region = flood(frame, unvisited & -unvisited, unvisited)
        found.append((masks, region))
        unvisited = unvisited ^ region
        masks, unvisited = masks[unvisited != 0], unvisited[unvisited != 0]
    covered, regions = np.concatenate(found, axis=1)
    row = (1 << frame.columns) - 1
    tiles_by_row = [
        np.bitwise_count(covered >> start & row) for start in range(0, frame.cells, frame.columns)
    ]
    ranking = np.lexsort([covered, *tiles_by_row])
    return covered[ranking], regions[ranking]


def _low_bits(frame: Shape) -> int:
    return frame.cells // 2


def _low_ranks(frame: Shape) -> NDArray[np.uint32]:
    """For each low half, how many smaller ones have as many cells, in rows of `block_of`."""
    counts = np.bitwise_count(np.arange(2 ** _low_bits(frame)))
    ranks = np.zeros(len(counts), np.uint32)
    for count in np.unique(counts):
        ranks[counts == count] = np.arange((counts == count).sum()) * frame.cells
    return ranks


def _block_of(frame: Shape, mask_ranks: NDArray[np.intp], regions: NDArray[Any]) -> NDArray[Any]:
    table = np.zeros((mask_ranks.max() + 1, frame.cells), np.uint32)
    for cell in range(frame.cells):
        blocks = np.flatnonzero(regions >> cell & 1)
        table[mask_ranks[blocks], cell] = blocks
    return table


def _reorderings(frame: Shape, size: int) -> tuple[NDArray[np.int64], NDArray[np.uint16]]:
    orders = unrank(np.arange(math.factorial(size)), size)
    starts = np.zeros((MOST_PATTERN_TILES, MOST_PATTERN_TILES), np.int64)
    distinct: dict[tuple[int, ...], int] = {}
    for before, after in np.ndindex(size, size):
        if abs(before - after) < frame.columns:
            places = list(range(size))
            places.insert(after, places.pop(before))
            starts[before, after] = distinct.setdefault(tuple(places), len(distinct)) * len(orders)
    return starts, np.array([rank(orders[:, places]) for places in distinct], np.uint16)
