"""How the placements of a pattern are numbered.

A placement has two coordinates:

- its *block*: the cells that the tiles cover, and the region of free cells that holds the blank;
- its *order*: the rank of the sequence in which the tiles stand, in reading direction.

A horizontal move changes the block alone. A vertical move also takes one tile past a few others.
Each rank is the sum of two lookups, one for each half of its key: two small tables stay in the
processor's cache, where one large table would cost as much as the pattern's own.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.ranks import unrank
from tilesweep.shared.boards.shape import Shape
from tilesweep.worker.patterns.frame import column_mask, flood
from tilesweep.worker.patterns.store import Arrays

MOST_TABLE_CELLS = 25
MOST_PATTERN_TILES = 8
LABEL_BITS = 3  # A sequence lists a label for each tile, the first in the lowest bits.
HALF_SEQUENCE_BITS = 4 * LABEL_BITS

# Where the patterns of one size have their share of the `Numbering`'s arrays.
SECTION = np.dtype([("high_at", "u4"), ("orders_at", "u4"), ("regions_at", "u4"), ("blocks", "u4")])


class Numbering(NamedTuple):
    # For the covered cells' low half, and from `high_at` for their high half. The sum of the two,
    # plus the blank's domino, is a place in `block_of`.
    rows: NDArray[np.uint32]
    block_of: NDArray[Any]
    regions: NDArray[Any]  # For each block.
    orders: NDArray[np.uint16]  # For a sequence's first half, and then for its second half.
    # Two free cells side by side share a region, so `block_of` needs one column for both.
    domino_of: NDArray[np.uint8]
    low_bits: np.uint8
    columns: np.uint8
    first_column: np.uint32
    last_column: np.uint32


def numbering_from(frame: Shape, arrays: Arrays) -> Numbering:
    return Numbering(
        rows=arrays["rows"],
        block_of=arrays["block_of"],
        regions=arrays["regions"],
        orders=arrays["orders"],
        domino_of=_dominoes(frame),
        low_bits=np.uint8(_low_bits(frame)),
        columns=np.uint8(frame.columns),
        first_column=np.uint32(column_mask(frame, 0)),
        last_column=np.uint32(column_mask(frame, frame.columns - 1)),
    )


def sections_from(arrays: Arrays) -> NDArray[np.void]:
    """The `SECTION` of each pattern size."""
    return arrays["sections"].view(SECTION)


def build_numbering(frame: Shape, sizes: set[int]) -> Arrays:
    low_bits, dominoes = _low_bits(frame), int(_dominoes(frame).max()) + 1
    parts: dict[str, list[NDArray[Any]]] = {"block_of": [], "regions": [], "orders": []}
    parts["rows"] = [_ranks_among_equal_counts(low_bits) * dominoes]

    def used(name: str) -> int:
        return sum(part.size for part in parts[name])

    sections = np.zeros(MOST_PATTERN_TILES + 1, SECTION)
    for size in sorted(sizes):
        masks = masks_of_size(frame, size)
        covered, regions = list_blocks(frame, size)
        sections[size] = used("rows"), used("orders"), used("regions"), len(regions)
        high_halves = np.arange(2 ** (frame.cells - low_bits)) << low_bits
        parts["rows"].append(used("block_of") + masks.searchsorted(high_halves) * dominoes)
        parts["block_of"].append(_block_of(frame, masks.searchsorted(covered), regions))
        parts["regions"].append(regions)
        parts["orders"].append(_order_halves(size))

    dtypes = {
        "rows": np.uint32,
        "block_of": np.uint16 if sections["blocks"].max() <= 2**16 else np.uint32,
        "regions": np.uint32,
        "orders": np.uint16,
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


def all_orders(size: int) -> NDArray[np.uint8]:
    """The labels of each order."""
    return unrank(np.arange(math.factorial(size)), size)


def _low_bits(frame: Shape) -> int:
    return frame.cells // 2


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


def _order_halves(size: int) -> NDArray[np.int64]:
    """The first four labels decide a rank's quotient by `(size - 4)!`, the rest its remainder."""
    sequences = all_orders(size) @ (1 << LABEL_BITS * np.arange(size))
    ranks = np.arange(len(sequences))
    remainders = ranks % math.factorial(max(size - 4, 0))
    halves = np.zeros((2, 2**HALF_SEQUENCE_BITS), np.int64)
    halves[0, sequences % 2**HALF_SEQUENCE_BITS] = ranks - remainders
    halves[1, sequences >> HALF_SEQUENCE_BITS] = remainders
    return halves
