"""Everything that a search only reads: its tables, and how the blank moves."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.shape import Shape, neighbours
from tilesweep.worker.patterns.database import Database
from tilesweep.worker.patterns.frame import frame_of
from tilesweep.worker.search.pruning import Pruning

MOST_LANES = 16


class Rules(NamedTuple):
    database: Database
    pruning: Pruning
    lands_on: NDArray[np.uint8]  # Four for each cell of the blank.
    legal: NDArray[np.uint8]  # For each cell of the blank, a bit for each move.
    # For each tile and move, `MOST_LANES` places for the patterns to look up, one in each lane.
    lanes: NDArray[np.uint8]
    level_lanes: int  # In this many of the first lanes, every move is horizontal in the frame.


def make_rules(shape: Shape, database: Database, pruning: Pruning) -> Rules:
    lands_on = neighbours(shape)
    legal = np.packbits(lands_on >= 0, axis=1, bitorder="little")

    # A horizontal move is cheaper to follow and its entry often in cache, so it goes first.
    cell_of = database.patterns["cell_of"].astype(int)
    upright = abs(cell_of[:, 0] - cell_of[:, 1]) < frame_of(shape).columns
    level = np.stack([~upright, ~upright, upright, upright])  # For each move and pattern.
    lanes = np.zeros((shape.cells, 4, MOST_LANES), np.uint8)
    level_counts = []
    for tile, move in np.ndindex(shape.cells, 4):
        patterns = database.patterns_of_tile[tile]
        ordered = sorted(patterns, key=lambda at: not level[move, at])
        lanes[tile, move] = ordered + ordered[-1:] * (MOST_LANES - len(ordered))
        level_counts += [int(level[move, patterns].sum())] if tile else []
    return Rules(
        database,
        pruning,
        lands_on.astype(np.uint8).ravel(),
        legal.ravel(),
        lanes.ravel(),
        min(level_counts),
    )
