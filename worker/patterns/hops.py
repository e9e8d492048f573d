"""Hops: all that a lookup needs to know of one pattern and one move, worked out ahead."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.shape import neighbours
from tilesweep.worker.native import inline
from tilesweep.worker.patterns.database import Database
from tilesweep.worker.patterns.lookup import COVERED_AT
from tilesweep.worker.patterns.placements import ONE

# A move's *code* is the cell of the tile that slides, times four, plus the blank's move.
CODES = 128

_FROM_PATTERN = ["table_at", "row_bits", "low_bits", "high_at", "shifts_at"]
_CACHE_LINE = 64


@inline
def code_of(tile_cell: Any, blank_cell: Any) -> Any:
    step = np.int64(tile_cell) - np.int64(blank_cell)
    return 4 * tile_cell + 2 * (abs(step) == 1) + (step > 0)


def make_hops(database: Database) -> NDArray[np.void]:
    """A hop for each pattern and code, and then for each code one that does nothing."""
    patterns, words = database.patterns, -(-database.partitions // 8)
    fields: list[Any] = [
        ("change", "u8"),  # Of a placement: other covered cells, and one move nearer.
        ("costs", "u8", (words,)),  # A byte for each partition: 1 if the pattern counts in it.
        *((name, patterns.dtype[name]) for name in _FROM_PATTERN),
        *((name, "u1") for name in ("source", "target", "domino")),  # In the frame.
        ("blank", "u1"),  # On the board.
    ]
    fields.append(("padding", "u1", (-np.dtype(fields).itemsize % _CACHE_LINE,)))
    hops = np.zeros((len(patterns), CODES), np.dtype(fields, align=True))
    for name in _FROM_PATTERN:
        hops[name] = patterns[name][:, np.newaxis]
    counted = patterns["partitions"][:, np.newaxis] >> np.arange(8 * words) & 1
    hops["costs"] = counted.astype(np.uint8).view(np.uint64)[:, np.newaxis]

    lands_on = neighbours(database.shape)
    blanks, moves = np.nonzero(lands_on >= 0)
    cells = lands_on[blanks, moves]
    source, target = patterns["cell_of"][:, cells], patterns["cell_of"][:, blanks]
    for name, values in {
        "change": ((ONE << target) - (ONE << source) << COVERED_AT) - ONE,
        "source": source,
        "target": target,
        "domino": database.numbering.domino_of[source],
        "blank": blanks,
    }.items():
        hops[name][:, 4 * cells + moves] = values
    return np.append(hops, np.zeros(CODES, hops.dtype))
