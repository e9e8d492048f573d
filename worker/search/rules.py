"""Everything that a search only reads: its tables, and how the blank moves."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.shape import Shape, neighbours
from tilesweep.worker.patterns.database import Database
from tilesweep.worker.patterns.hops import make_hops
from tilesweep.worker.search.pruning import Automaton

# After this many lanes, a move that is cut off already skips the others.
LANES_AT_ONCE = 2

_EXITS = np.dtype([("codes", "i4", (3,)), ("count", "u4")], align=True)


class Rules(NamedTuple):
    database: Database
    pruning: Automaton
    lanes: NDArray[np.void]
    hops: NDArray[np.void]
    passing: NDArray[np.void]
    legal: NDArray[np.uint8]  # For each cell of the blank, a bit for each move.
    exits: NDArray[np.void]  # For each set of moves, their codes less four times the blank's cell.


def make_rules(database: Database, pruning: Automaton) -> Rules:
    lanes, hops, passing = make_hops(database, multiple=LANES_AT_ONCE)
    # A horizontal move is cheaper to follow, if the kernel can count on it.
    horizontal_first = np.argsort(lanes["step"][:, :LANES_AT_ONCE] != 0, kind="stable")
    lanes[:, :LANES_AT_ONCE] = np.take_along_axis(lanes, horizontal_first, axis=1)
    shape = database.shape
    legal = np.packbits(neighbours(shape) >= 0, axis=1, bitorder="little").ravel()
    return Rules(database, pruning, lanes, hops, passing, legal, _exits(shape))


def cell_steps(shape: Shape) -> NDArray[np.int64]:
    """What each move adds to the blank's cell."""
    return np.array([-shape.columns, shape.columns, -1, 1])


def _exits(shape: Shape) -> NDArray[np.void]:
    """A node that a move has led to has three at most."""
    exits = np.zeros(0b1111, _EXITS)
    for allowed in range(len(exits)):
        codes = [
            4 * step + move for move, step in enumerate(cell_steps(shape)) if allowed >> move & 1
        ]
        exits[allowed] = codes + [0] * (3 - len(codes)), len(codes)
    return exits
