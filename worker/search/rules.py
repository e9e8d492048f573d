"""Everything that a search only reads: its tables, and how the blank moves."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.shape import neighbours
from tilesweep.worker.patterns.database import Database
from tilesweep.worker.patterns.hops import make_hops
from tilesweep.worker.search.pruning import ALLOWED_MOVES, Automaton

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
    level_first = np.argsort(lanes["step"][:, :LANES_AT_ONCE] != 0, kind="stable")
    lanes[:, :LANES_AT_ONCE] = np.take_along_axis(lanes, level_first, axis=1)
    shape = database.shape
    legal = np.packbits(neighbours(shape) >= 0, axis=1, bitorder="little").ravel()
    return Rules(database, pruning, lanes, hops, passing, legal, _exits(shape.columns))


def _exits(columns: int) -> NDArray[np.void]:
    """A node that a move has led to has three at most."""
    exits = np.zeros(ALLOWED_MOVES, _EXITS)
    for allowed in range(ALLOWED_MOVES):
        steps = enumerate([-columns, columns, -1, 1])
        codes = [4 * step + move for move, step in steps if allowed >> move & 1]
        exits[allowed] = codes + [0] * (3 - len(codes)), len(codes)
    return exits
