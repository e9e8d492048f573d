"""The layout of a node and of a search's working memory.

Numba compiles a kernel anew for each record type, with the record's array lengths as constants.
That is how one search, written once, is specialised for each puzzle.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.moves import MOVES_PER_BYTE
from tilesweep.shared.boards.shape import Shape
from tilesweep.worker.patterns.hops import CODES
from tilesweep.worker.patterns.lookup import LONGEST_DESCENT
from tilesweep.worker.search.rules import LANES_AT_ONCE, Rules

DEEPEST = 252
LARGEST_BATCH = 128  # In edges.
# More would spare few nodes, and would make the fringe of a split search slow to pass around.
MOST_KEPT_NODES = 2**16

_CACHE_LINE = 64
_MOST_OPEN_NODES = LARGEST_BATCH * DEEPEST  # A batch of survivors at each depth.

# One search, between batches.
STATE = np.dtype(
    [
        ("bound", "i8"),
        ("generated", "i8"),
        ("next_poll", "i8"),
        ("started", "f8"),
        ("top", "u8"),  # stack[:top] is still to be followed,
        ("taken", "u8"),  # and so is fringe[taken:fringe_size].
        ("fringe_size", "u8"),
        ("cut_count", "u8"),
        ("free", "u8"),  # Where the next node goes.
        ("kept", "u8"),  # The nodes before this are never overwritten.
        ("keeping", "?"),  # Whether this bound's nodes and cut edges still fit.
    ],
    align=True,
)


class Workspace(NamedTuple):
    """An *edge* is a node's position times `CODES`, plus the code of a move."""

    nodes: NDArray[np.void]
    stack: NDArray[np.uint32]  # Edges of this bound's nodes, in the order of their positions.
    fringe: NDArray[np.uint32]  # Edges cut off at an earlier bound, most promising first.
    cut: NDArray[np.uint32]  # Edges cut off at this bound.
    batch: NDArray[np.uint32]
    trials: NDArray[np.void]  # For each edge of the batch, what its lookups have shown so far.
    alive: NDArray[np.uint8]  # The trials that are not cut off yet.
    depths: NDArray[np.uint8]  # Of the nodes; apart from them, so that sorting by depth is quick.
    counts: NDArray[np.uint32]
    trail: NDArray[np.uint8]
    state: NDArray[np.void]
    room_to_keep: int  # In nodes.


def longest_path(shape: Shape) -> int:
    """The most moves that a node can record."""
    # These boards are at most 80 moves from a goal with the blank in a corner, and 82 from any.
    return 88 if shape.cells <= 12 or shape == (4, 4) else DEEPEST


def make_workspace(shape: Shape, rules: Rules, memory: int) -> Workspace:
    node = _node_dtype(shape, rules)
    kept = min(MOST_KEPT_NODES, memory // node.itemsize) + LARGEST_BATCH
    return Workspace(
        nodes=_aligned(kept + _MOST_OPEN_NODES, node),
        stack=np.empty(3 * _MOST_OPEN_NODES, np.uint32),
        fringe=np.empty(4 * kept, np.uint32),
        cut=np.empty(4 * kept, np.uint32),
        batch=np.empty(LARGEST_BATCH, np.uint32),
        trials=_aligned(LARGEST_BATCH, _trial_dtype(rules)),
        alive=np.empty(LARGEST_BATCH, np.uint8),
        depths=np.empty(kept + _MOST_OPEN_NODES, np.uint8),
        counts=np.empty(DEEPEST + 2, np.uint32),
        trail=np.empty(LONGEST_DESCENT, np.uint8),
        state=np.zeros(1, STATE),
        room_to_keep=kept,
    )


def _node_dtype(shape: Shape, rules: Rules) -> np.dtype[np.void]:
    """Lengths are rounded up, so that several shapes share one compiled kernel."""
    patterns = int(rules.lanes["hops"][CODES:].max()) // CODES + 1  # With the idle one, if in use.
    return _padded(
        ("placements", "u8", (max(4, 1 << (patterns - 1).bit_length()),)),
        # A byte for each partition: half of the depth plus its estimate, rounded down.
        ("costs", rules.hops.dtype["costs"]),
        ("pruning", "u4"),
        ("tiles", "u1", (16 if shape.cells <= 16 else 25,)),  # The blank's own cell is stale.
        ("path", "u1", (longest_path(shape) // MOVES_PER_BYTE,)),
    )


def _trial_dtype(rules: Rules) -> np.dtype[np.void]:
    lanes = rules.lanes.dtype["hops"].shape
    at_once = (min(*lanes, LANES_AT_ONCE),)
    return _padded(
        ("placements", "u8", lanes),
        ("costs", rules.hops.dtype["costs"]),
        # Of the lookups that are under way.
        ("entries", "u8", at_once),
        ("keys", "u4", at_once),
        ("shifts", "u2", at_once),
        ("hops", "u2", lanes),
        ("edge", "u4"),
    )


def _padded(*fields: Any) -> np.dtype[np.void]:
    """Whole vectors are quicker to copy."""
    padding = -np.dtype(list(fields), align=True).itemsize % 32
    return np.dtype([*fields, ("padding", "u1", (padding,))], align=True)


def _aligned(count: int, dtype: np.dtype[np.void]) -> NDArray[np.void]:
    memory = np.zeros(count * dtype.itemsize + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + count * dtype.itemsize].view(dtype)
