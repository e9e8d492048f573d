"""Everything that a search only reads: its tables, and how the blank moves."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.shape import Shape, neighbours
from tilesweep.worker.patterns.database import Database
from tilesweep.worker.patterns.frame import frame_of
from tilesweep.worker.patterns.hops import CODES, make_hops
from tilesweep.worker.search.pruning import ALLOWED_MOVES, Automaton

# A move is looked up once for each pattern that has its tile; each lookup is a *lane*. After this
# many, a move that is cut off already skips the others.
LANES_AT_ONCE = 2

_EXITS = np.dtype([("codes", "u1", (4,)), ("count", "u4")], align=True)


class Rules(NamedTuple):
    database: Database
    pruning: Automaton
    hops: NDArray[np.void]
    lanes: NDArray[np.void]  # For each tile and code, the hop of each lane.
    first_lane_level: bool  # Whether that lane's hops are all horizontal in the frame.
    # For each cell of the blank and each set of allowed moves, the codes of the legal ones.
    exits: NDArray[np.void]


def make_rules(database: Database, pruning: Automaton) -> Rules:
    hops, shape = make_hops(database), database.shape
    upright = abs(hops["source"].astype(int) - hops["target"]) >= frame_of(shape).columns
    patterns, idle = database.patterns_of_tile.astype(int), len(database.patterns)
    spare = -patterns.shape[1] % min(patterns.shape[1], LANES_AT_ONCE)
    patterns = np.pad(patterns, ((0, 0), (0, spare)), constant_values=idle)
    lanes = patterns[:, np.newaxis] * CODES + np.c_[:CODES]
    # A horizontal hop is cheaper to follow, and its entry is often in cache, so it goes first.
    urgency = np.where(lanes // CODES == idle, 2, upright[lanes])
    lanes = np.take_along_axis(lanes, np.argsort(urgency, kind="stable"), axis=2)
    first_lane_level = not upright[lanes[1:, :, 0]].any()
    rows = lanes.astype(np.uint16).view([("hops", "u2", lanes.shape[2:])]).ravel()
    return Rules(database, pruning, hops, rows, first_lane_level, _exits(shape))


def _exits(shape: Shape) -> NDArray[np.void]:
    exits = np.zeros((shape.cells, ALLOWED_MOVES + 1), _EXITS)
    for blank, cells in enumerate(neighbours(shape).tolist()):
        for allowed in range(ALLOWED_MOVES + 1):
            moves = [move for move in range(4) if cells[move] >= 0 and allowed >> move & 1]
            codes = [4 * cells[move] + move for move in moves]
            exits[blank, allowed] = codes + [0] * (4 - len(codes)), len(codes)
    return exits.ravel()
