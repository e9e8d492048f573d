"""How the placements of a pattern are numbered.

A placement has two coordinates:

- its *block*: the cells that the tiles cover, and the region of free cells that holds the blank;
- its *order*: the sequence in which the tiles stand, in reading direction. The tiles are labelled
  from 0 as the goal has them, and each pair that stands the other way round adds the factorial
  of its larger label.

A horizontal move changes the block alone. A vertical move also takes one tile past a few others,
which turns those pairs round. A table of all transitions would cost as many cache misses as the
pattern's own.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.shape import Shape
from tilesweep.worker.patterns.frame import column_mask, flood
from tilesweep.worker.patterns.store import Arrays

MOST_TABLE_CELLS = 25
MOST_PATTERN_TILES = 8
WORD_BITS = 64

# What the patterns of one size share. The tag, set above the covered cells, selects their `rows`.
SECTION = np.dtype([(name, "u4") for name in ("tag", "regions_at", "blocks")])


class Numbering(NamedTuple):
    # One record, for the `low` and the `high` half of the covered cells. The sum of the two, plus
    # the blank's domino, is a place in `block_of`.
    rows: NDArray[np.void]
    block_of: NDArray[Any]
    regions: NDArray[np.uint32]  # For each block.
    # Two free cells side by side share a region, so `block_of` needs one column for both.
    domino_of: NDArray[np.uint8]
    columns: np.uint8
    first_column: np.uint32
    last_column: np.uint32


def numbering_from(frame: Shape, arrays: Arrays) -> Numbering:
    return Numbering(
        rows=arrays["rows"].view(_rows_dtype(frame)),
        block_of=arrays["block_of"],
        regions=arrays["regions"],
        domino_of=_dominoes(frame),
        columns=np.uint8(frame.columns),
        first_column=np.uint32(column_mask(frame, 0)),
        last_column=np.uint32(column_mask(frame, frame.columns - 1)),
    )


def sections_from(arrays: Arrays) -> NDArray[np.void]:
    """The `SECTION` of each pattern size."""
    return arrays["sections"].view(SECTION)


def build_numbering(frame: Shape, sizes: set[int]) -> Arrays:
    rows, dominoes = np.zeros(1, _rows_dtype(frame)), int(_dominoes(frame).max()) + 1
    halves = rows["low"].size
    rows["low"] = _ranks_among_equal_counts(halves.bit_length() - 1) * dominoes
    sections = np.zeros(MOST_PATTERN_TILES + 1, SECTION)
    block_of, all_regions = np.zeros(0, np.uint32), np.zeros(0, np.int64)
    for size in sorted(sizes):
        masks = masks_of_size(frame, size)
        covered, regions = list_blocks(frame, size)
        sections[size] = size * halves**2, len(all_regions), len(regions)
        first_masks = masks.searchsorted(np.arange(halves) * halves)
        rows["high"].reshape(-1, halves)[size] = len(block_of) + first_masks * dominoes
        block_of = np.append(block_of, _block_of(frame, masks.searchsorted(covered), regions))
        all_regions = np.append(all_regions, regions)
    return {
        "rows": rows.view(np.uint32),
        "block_of": block_of.astype(np.uint16 if sections["blocks"].max() <= 2**16 else np.uint32),
        "regions": all_regions.astype(np.uint32),
        "sections": sections.view(np.uint32),
    }


def whole_words(bits: Any) -> Any:
    return (bits + WORD_BITS - 1) // WORD_BITS


def passing_changes(size: int) -> NDArray[np.int64]:
    """For two labels, how the order changes when the first passes the second, going forward."""
    factorials = np.array([math.factorial(label) for label in range(size)])
    changes: NDArray[np.int64] = np.triu(factorials, 1) - np.triu(factorials, 1).T
    return changes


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


def _rows_dtype(frame: Shape) -> np.dtype[np.void]:
    """A record's lengths are constants to a kernel, which then halves a mask at no cost."""
    halves = 2**8 if frame.cells <= 16 else 2**13
    return np.dtype([("low", "u4", halves), ("high", "u4", (MOST_PATTERN_TILES + 1) * halves)])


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
