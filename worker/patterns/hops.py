"""All that a lookup needs to know of a move, worked out ahead.

A move is looked up once for each pattern that has its tile. Each of those lookups is a *lane*, and
a *hop* is what the move does in the pattern's frame. The two are kept apart because tables of
both together would not stay in the processor's nearest cache.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.shape import neighbours
from tilesweep.worker.native import aligned, inline
from tilesweep.worker.patterns.database import Database
from tilesweep.worker.patterns.lookup import ENTRY_AT, ROW_AT
from tilesweep.worker.patterns.numbering import MOST_TABLE_CELLS
from tilesweep.worker.patterns.partitions import MOST_PARTITIONS

# A move's *code* is the cell of the tile that slides, times four, plus the blank's move.
CODES = 128

_LANE = np.dtype(
    [
        ("costs", "u8"),  # A byte for each partition: 1 if the pattern counts in it.
        ("step", "i8"),  # Of a placement, for each step of the order; 0 for a horizontal move.
        ("passing_at", "u4"),  # In words.
        ("pattern", "u4"),
    ]
)
_MOVES = np.arange(4)


class Hops(NamedTuple):
    """They have one pattern more than the database. It is idle, and fills up short rows."""

    lanes: NDArray[np.void]  # A row for each tile and each move of the blank.
    hops: NDArray[np.void]  # For each pattern and code.
    passing: NDArray[np.void]  # For each pattern and tile.


@inline
def code_of(tile_cell: Any, blank_cell: Any) -> Any:
    step = np.int64(tile_cell) - np.int64(blank_cell)
    return 4 * tile_cell + 2 * (abs(step) == 1) + (step > 0)


def make_hops(database: Database, multiple: int = 1) -> Hops:
    """Rows of several lanes are filled up to a multiple."""
    patterns = np.append(database.patterns, np.zeros(1, database.patterns.dtype))
    changes = patterns["passing"].reshape(-1, patterns["passing"].shape[-1])
    passing = aligned(len(changes), np.dtype([("changes", changes.dtype, changes.shape[1])]))
    passing["changes"] = changes

    used = _patterns_by_tile(patterns, database.shape.cells, multiple)[:, np.newaxis]
    tiles = np.arange(len(used))[:, np.newaxis, np.newaxis]
    counted = np.c_[patterns["partitions"]] >> np.arange(MOST_PARTITIONS) & 1
    steps = _downward(database, patterns) * np.c_[patterns["row_words"]] << int(ROW_AT)
    lanes = np.zeros((len(used), len(_MOVES), used.shape[2]), _LANE)
    lanes["costs"] = counted.astype(np.uint8).view(np.uint64)[used, 0]
    lanes["step"] = steps[used, np.c_[_MOVES]]
    lanes["passing_at"] = (used * MOST_TABLE_CELLS + tiles) * (passing.itemsize // 8)
    lanes["pattern"] = used
    return Hops(lanes.reshape(-1, used.shape[2]), _hops(database), passing)


def _patterns_by_tile(patterns: NDArray[np.void], cells: int, multiple: int) -> NDArray[np.intp]:
    has_tile = patterns["has_tile"][:, :cells].T.astype(np.bool_)
    counts = has_tile.sum(axis=1)
    lanes = counts.max() if counts.max() == 1 else -(-counts.max() // multiple) * multiple
    table = np.full((cells, lanes), len(patterns) - 1)
    table[np.arange(lanes) < np.c_[counts]] = np.nonzero(has_tile)[1]
    return table


def _downward(database: Database, patterns: NDArray[np.void]) -> NDArray[np.int64]:
    """For each pattern and move of the blank, the rows that the tile goes down the frame."""
    rows = patterns["cell_of"].astype(np.int64) // database.numbering.columns
    below, beside = rows[:, database.shape.columns] - rows[:, 0], rows[:, 1] - rows[:, 0]
    return np.transpose([below, -below, beside, -beside])


def _hops(database: Database) -> NDArray[np.void]:
    gaps = np.arange(1, max(4, int(database.numbering.columns)))
    fields = [
        ("flips", "u4"),  # The bits of a placement that change if the move descends.
        ("domino", "u1"),  # Of the cell that the blank goes to.
        # The board's cells that the tile passes in reading direction, filled up with its own.
        ("between", "u1", len(gaps)),
    ]
    hops = aligned((len(database.patterns) + 1) * CODES, np.dtype(fields, align=True))
    lands_on = neighbours(database.shape)
    blanks, moves = np.nonzero(lands_on >= 0)
    cells = lands_on[blanks, moves]
    for pattern, cell_of in enumerate(database.patterns["cell_of"][:, : len(lands_on)]):
        source, target = cell_of[cells].astype(np.int64), cell_of[blanks].astype(np.int64)
        stride, at = np.c_[target - source], pattern * CODES + 4 * cells + moves
        passed = np.c_[source] + np.sign(stride) * gaps * (gaps < abs(stride))
        hops["flips"][at] = 1 << source | 1 << target | (target < source) << int(ENTRY_AT)
        hops["domino"][at] = database.numbering.domino_of[source]
        hops["between"][at] = np.argsort(cell_of)[passed]
    return hops
