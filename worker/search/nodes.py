"""The layout of a node and of a search's working memory.

Numba compiles a kernel anew for each record type, with the record's array lengths as constants.
That is how one search, written once, is specialised for each puzzle.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.moves import MOVES_PER_BYTE
from tilesweep.shared.boards.shape import Shape
from tilesweep.worker.patterns.lookup import LONGEST_DESCENT
from tilesweep.worker.search.rules import Rules

CACHE_LINE = 64
DEEPEST = 252
LANES_AT_ONCE = 2
MOST_KEPT_NODES = 2**16
LARGEST_BATCH = 256  # In edges. An edge is a node's place in `expanded` times four, plus a move.
# A batch leaves at most its own children on the stack, at each depth.
STACK_SIZE = LARGEST_BATCH * DEEPEST

# One search, between batches.
STATE = np.dtype(
    [
        ("bound", "i8"),
        ("generated", "i8"),
        ("next_poll", "i8"),
        ("started", "f8"),
        ("top", "u8"),  # stack[:top] is still to be expanded.
        ("taken", "u8"),  # fringe[taken:fringe_size] is still to be followed.
        ("fringe_size", "u8"),
        ("cut_count", "u8"),
        ("expanded_count", "u8"),
        ("keeping", "?"),  # Whether this bound's expanded nodes and cut edges still fit.
    ],
    align=True,
)


class Workspace(NamedTuple):
    stack: NDArray[np.void]
    expanded: NDArray[np.void]  # The nodes that edges start from.
    fringe: NDArray[np.uint32]  # Edges cut off at an earlier bound, most promising first.
    cut: NDArray[np.uint32]  # Edges cut off at this bound.
    edges: NDArray[np.uint32]  # The batch.
    trials: NDArray[np.void]  # For each edge of the batch, what its lookups have shown so far.
    alive: NDArray[np.uint8]  # The trials that are not cut off yet.
    counts: NDArray[np.uint32]
    trail: NDArray[np.uint8]
    state: NDArray[np.void]


def longest_path(shape: Shape) -> int:
    """The most moves that a node can record."""
    # These boards are at most 80 moves from a goal with the blank in a corner, and 82 from any.
    return 88 if shape.cells <= 12 or shape == (4, 4) else DEEPEST


def make_workspace(shape: Shape, rules: Rules, memory: int) -> Workspace:
    node, trial = _node_dtype(shape, rules), _trial_dtype(rules)
    kept_nodes = min(MOST_KEPT_NODES, memory // node.itemsize) + 2 * LARGEST_BATCH
    return Workspace(
        stack=_aligned(STACK_SIZE, node),
        expanded=_aligned(kept_nodes, node),
        fringe=np.empty(4 * kept_nodes, np.uint32),
        cut=np.empty(4 * kept_nodes, np.uint32),
        edges=np.empty(LARGEST_BATCH, np.uint32),
        trials=_aligned(LARGEST_BATCH, trial),
        alive=np.empty(LARGEST_BATCH, np.uint8),
        counts=np.empty(DEEPEST + 1, np.uint32),
        trail=np.empty(LONGEST_DESCENT, np.uint8),
        state=np.zeros(1, STATE),
    )


def _node_dtype(shape: Shape, rules: Rules) -> np.dtype[np.void]:
    """Lengths are rounded up, so that several shapes share one compiled kernel."""
    partitions, few = rules.database.partitions, rules.database.partitions <= 2
    return _padded(
        ("placements", "u8", (max(4, len(rules.database.patterns)),)),
        # A byte for each partition: half of the depth plus its estimate, rounded down.
        ("costs", "u2" if few else "u8", (-(-partitions // 8),)),
        # A bit for each partition whose cost is at the bound, so that any rise cuts the child off.
        ("tight", "u2" if few else "u4"),
        ("pruning", rules.pruning.next_state.dtype),
        ("blank", "u1"),
        ("depth", "u1"),
        ("tiles", "u1", (16 if shape.cells <= 16 else 25,)),  # The blank's own cell is stale.
        ("path", "u1", (longest_path(shape) // MOVES_PER_BYTE,)),
    )


def _trial_dtype(rules: Rules) -> np.dtype[np.void]:
    lanes = rules.database.patterns_of_tile.shape[1]
    at_once = (min(lanes, LANES_AT_ONCE),)
    return _padded(
        ("placements", "u8", (lanes + -lanes % at_once[0],)),
        # The lookups that are on their way from memory, and the partitions that each counts in.
        ("entries", "u8", at_once),
        ("keys", "u4", at_once),
        ("partitions", "u4", at_once),
        ("risen", "u4"),  # Partitions whose cost the move raises.
        ("tight", "u4"),
        ("edge", "u4"),
        ("lanes_at", "u2"),
        ("tile", "u1"),
        ("cell", "u1"),  # Where the tile is, and the blank goes.
        ("blank", "u1"),
    )


def _padded(*fields: Any) -> np.dtype[np.void]:
    """Whole vectors are quicker to copy."""
    padding = -np.dtype(list(fields), align=True).itemsize % 16
    return np.dtype([*fields, ("padding", "u1", (padding,))], align=True)


def _aligned(count: int, dtype: np.dtype[np.void]) -> NDArray[np.void]:
    memory = np.zeros(count * dtype.itemsize + CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + count * dtype.itemsize].view(dtype)
