"""The layout of a node and of a search's working memory.

Numba compiles a kernel anew for each record type, with the record's array lengths as constants.
That is how one search, written once, is specialised for each puzzle.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.moves import MOVES_PER_BYTE
from tilesweep.shared.boards.shape import Shape, neighbours
from tilesweep.worker.patterns.database import Database
from tilesweep.worker.patterns.lookup import LONGEST_DESCENT
from tilesweep.worker.search.pruning import Pruning

CACHE_LINE = 64
MOST_AT_ONCE = 64  # Nodes expanded together.
DEEPEST = 252
PRIORITIES = 1024
# A batch leaves at most two unexpanded children a node on the stack, at each depth.
STACK_SIZE = 3 * MOST_AT_ONCE * DEEPEST

# One search, between batches. Positions are in `Workspace.nodes`.
STATE = np.dtype(
    [
        ("bound", "i8"),
        ("generated", "i8"),
        ("started", "f8"),
        ("top", "u8"),  # The stack is nodes[:top].
        ("taken", "u8"),  # ranking[taken:ranked] is what is left of the fringe.
        ("ranked", "u8"),
        ("kept", "u8"),  # Where the next node that is cut off goes,
        ("keep_end", "u8"),  # while there is room before this.
        ("keeping", "?"),
    ],
    align=True,
)


class Rules(NamedTuple):
    """Everything that a search only reads."""

    database: Database
    pruning: Pruning
    lands_on: NDArray[np.uint8]  # Four for each cell of the blank.
    legal: NDArray[np.uint8]  # For each cell of the blank, a bit for each move.


class Workspace(NamedTuple):
    nodes: NDArray[np.void]  # The stack, then two halves that take turns holding the fringe.
    ranking: NDArray[np.uint32]  # The fringe's nodes, most promising first.
    edges: NDArray[np.uint32]  # The batch's moves: a node's position times four, plus the move.
    children: NDArray[np.void]
    lookups: NDArray[np.void]  # For each child, the entries that are on their way from memory.
    counts: NDArray[np.uint32]
    trail: NDArray[np.uint8]
    state: NDArray[np.void]


def make_rules(shape: Shape, database: Database, pruning: Pruning) -> Rules:
    lands_on = neighbours(shape)
    legal = np.packbits(lands_on >= 0, axis=1, bitorder="little")
    return Rules(database, pruning, lands_on.astype(np.uint8).ravel(), legal.ravel())


def longest_path(shape: Shape) -> int:
    """The most moves that a node can record."""
    # These boards are at most 80 moves from a goal with the blank in a corner, and 82 from any.
    return 88 if shape.cells <= 12 or shape == (4, 4) else DEEPEST


def node_dtype(shape: Shape, rules: Rules) -> np.dtype[np.void]:
    """A 4x4 node fills one cache line. Lengths are rounded up, so that shapes share kernels."""
    database = rules.database
    patterns = max(4, len(database.patterns))
    fields: list[Any] = [
        # A byte for each partition: half of the depth plus its estimate, rounded down.
        ("costs", "u2", (1,))
        if database.partitions <= 2
        else ("costs", "u8", (-(-database.partitions // 8),)),
        ("covered", database.index.regions.dtype, (patterns,)),
        ("pruning", rules.pruning.next_state.dtype),
        ("order", "u2", (patterns,)),
        ("distance", "u1", (patterns,)),
        ("tiles", "u1", (16 if shape.cells <= 16 else 25,)),  # The blank's cell is stale.
        ("blank", "u1"),
        ("depth", "u1"),
        ("path", "u1", (longest_path(shape) // MOVES_PER_BYTE,)),
    ]
    return np.dtype([*fields, ("padding", "u1", (-np.dtype(fields).itemsize % 32,))], align=True)


def make_workspace(shape: Shape, rules: Rules, fringe_size: int) -> Workspace:
    node = node_dtype(shape, rules)
    lanes = (rules.database.patterns_of_tile.shape[1],)
    lookup = np.dtype([("entry", "u8", lanes), ("pattern", "u1", lanes)], align=True)
    most_children = 4 * MOST_AT_ONCE
    return Workspace(
        nodes=_aligned(STACK_SIZE + 2 * fringe_size, node),
        ranking=np.empty(fringe_size, np.uint32),
        edges=np.empty(most_children + 1, np.uint32),
        children=_aligned(most_children, node),
        lookups=np.empty(most_children, lookup),
        counts=np.empty(PRIORITIES, np.uint32),
        trail=np.empty(LONGEST_DESCENT, np.uint8),
        state=np.zeros(1, STATE),
    )


def _aligned(count: int, dtype: np.dtype[np.void]) -> NDArray[np.void]:
    memory = np.zeros(count * dtype.itemsize + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + count * dtype.itemsize].view(dtype)
