"""How the placements of a pattern are numbered.

A placement has two coordinates:

- its *block*: the cells that the tiles cover, and the region of free cells that holds the blank;
- its *order*: the rank of the sequence in which the tiles stand, in reading direction.

A horizontal move changes the block alone. A vertical move also takes one tile past a few others.
Both are followed with small tables that stay in the processor's cache; a table of all transitions
would cost as many cache misses as the pattern's own.
"""

import math
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.ranks import rank, unrank
from tilesweep.shared.boards.shape import Shape
from tilesweep.worker.patterns.frame import column_mask, flood
from tilesweep.worker.patterns.store import Arrays

MOST_TABLE_CELLS = 25
MOST_PATTERN_TILES = 8

# What the patterns of one size share: chiefly where they have their part of `Numbering`'s arrays.
SECTION = np.dtype(
    [(name, "u4") for name in ("low_bits", "high_at", "shifts_at", "regions_at", "blocks")]
)

# A tile that shifts from one place in the order to another changes only the Lehmer digits between
# the two. They are cut out of the order by `(order * scale mod 2^32) * span >> 32`, which needs no
# division, and select the change of the order among `span` that start at `changes_at`.
SHIFT = np.dtype([(name, "u4") for name in ("scale", "span", "changes_at", "padding")])
_SHIFT_FIELDS = 4


class Numbering(NamedTuple):
    # For the covered cells' low bits, and from `high_at` for the others. The sum of the two, plus
    # the blank's domino, is a place in `block_of`.
    rows: NDArray[np.uint32]
    block_of: NDArray[Any]
    regions: NDArray[np.uint32]  # For each block.
    shifts: NDArray[np.void]  # For each old and new place.
    changes: NDArray[np.int32]
    # Two free cells side by side share a region, so `block_of` needs one column for both.
    domino_of: NDArray[np.uint8]
    columns: np.uint8
    first_column: np.uint32
    last_column: np.uint32


def numbering_from(frame: Shape, arrays: Arrays) -> Numbering:
    return Numbering(
        rows=arrays["rows"],
        block_of=arrays["block_of"],
        regions=arrays["regions"],
        shifts=arrays["shifts"].view(SHIFT),
        changes=arrays["changes"],
        domino_of=_dominoes(frame),
        columns=np.uint8(frame.columns),
        first_column=np.uint32(column_mask(frame, 0)),
        last_column=np.uint32(column_mask(frame, frame.columns - 1)),
    )


def sections_from(arrays: Arrays) -> NDArray[np.void]:
    """The `SECTION` of each pattern size."""
    return arrays["sections"].view(SECTION)


def build_numbering(frame: Shape, sizes: set[int]) -> Arrays:
    low_bits, dominoes = frame.cells // 2, int(_dominoes(frame).max()) + 1
    parts: dict[str, list[NDArray[Any]]] = defaultdict(list)
    parts["rows"] = [_ranks_among_equal_counts(low_bits) * dominoes]

    def used(name: str) -> int:
        return sum(part.size for part in parts[name])

    sections = np.zeros(MOST_PATTERN_TILES + 1, SECTION)
    for size in sorted(sizes):
        masks = masks_of_size(frame, size)
        covered, regions = list_blocks(frame, size)
        sections[size] = (
            low_bits,
            used("rows"),
            used("shifts") // _SHIFT_FIELDS,
            used("regions"),
            len(regions),
        )
        high_halves = np.arange(2 ** (frame.cells - low_bits)) << low_bits
        parts["rows"].append(used("block_of") + masks.searchsorted(high_halves) * dominoes)
        parts["block_of"].append(_block_of(frame, masks.searchsorted(covered), regions))
        parts["regions"].append(regions)
        for old_place, new_place in np.ndindex(MOST_PATTERN_TILES, MOST_PATTERN_TILES):
            scale, changes = _shift(frame, size, old_place, new_place)
            parts["shifts"].append(np.array([scale, len(changes), used("changes"), 0]))
            parts["changes"].append(changes)

    dtypes = {
        "rows": np.uint32,
        "block_of": np.uint16 if sections["blocks"].max() <= 2**16 else np.uint32,
        "regions": np.uint32,
        "shifts": np.uint32,
        "changes": np.int32,
    }
    joined: Arrays = {
        name: np.concatenate(parts[name], axis=None).astype(dtype) for name, dtype in dtypes.items()
    }
    return joined | {"sections": sections.view(np.uint32)}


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


def _dominoes(frame: Shape) -> NDArray[np.uint8]:
    row, column = np.divmod(np.arange(frame.cells), frame.columns)
    dominoes: NDArray[np.uint8] = (row * -(-frame.columns // 2) + column // 2).astype(np.uint8)
    return dominoes


def _ranks_among_equal_counts(bits: int) -> NDArray[np.int64]:
    counts = np.bitwise_count(np.arange(2**bits))
    ranks = np.zeros(len(counts), np.int64)
    for count in range(bits + 1):
        ranks[counts == count] = np.arange(math.comb(bits, count))
    return ranks


def _block_of(frame: Shape, mask_ranks: NDArray[np.intp], regions: NDArray[Any]) -> NDArray[Any]:
    dominoes = _dominoes(frame)
    table = np.zeros((mask_ranks.max() + 1, dominoes.max() + 1), np.uint32)
    for cell, domino in enumerate(dominoes):
        blocks = np.flatnonzero(regions >> cell & 1)
        table[mask_ranks[blocks], domino] = blocks
    return table


def _shift(frame: Shape, size: int, old_place: int, new_place: int) -> tuple[int, NDArray[Any]]:
    """The scale and the changes of a `SHIFT`."""
    first, last = sorted([old_place, new_place])
    if last >= size or not 0 < last - first < frame.columns:
        return 0, np.zeros(1)
    period, step = math.factorial(size - first), math.factorial(size - last - 1)
    orders, places = np.arange(0, period, step), list(range(size))
    places.insert(new_place, places.pop(old_place))
    return 2**32 // period + 1, rank(unrank(orders, size)[:, places]).astype(np.int64) - orders
