"""The layout of a node and of a search's working memory.

Numba compiles a kernel anew for each record type, with the record's array lengths as constants.
That is how one search, written once, is specialised for each puzzle.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.moves import MOVES_PER_BYTE
from tilesweep.shared.boards.shape import Shape
from tilesweep.shared.work.splitting import DEEPEST
from tilesweep.worker.native import aligned, inline
from tilesweep.worker.patterns.descent import new_walk
from tilesweep.worker.patterns.hops import CODES
from tilesweep.worker.search.rules import LANES_AT_ONCE, Rules

LARGEST_BATCH = 128  # In edges.
# More would spare few nodes, and would make the fringe of a split search slow to pass around.
MOST_KEPT_NODES = 2**16

# An *edge* is a node and a move: the node's depth times `DEEPER`, plus its position times `CODES`,
# plus the move's code. A *trial* is an edge with what its lookups have shown.
DEEPER = 2**24

# Table entries push the workspace out of the cache, so records are fetched before they are written.
WRITE_AHEAD = np.uint64(24)

_MOST_OPEN_NODES = LARGEST_BATCH * DEEPEST  # A batch of survivors at each depth.
_MOST_EXITS = 3

# One search, between batches.
STATE = np.dtype(
    [
        ("bound", "i8"),
        ("generated", "i8"),
        ("next_poll", "i8"),
        ("started", "f8"),
        ("top", "u8"),  # Of the stack.
        ("free", "u8"),  # Where the next node goes.
        ("kept", "u8"),  # The nodes before this are never overwritten.
        ("keeping", "?"),  # Whether this bound's nodes and cut trials still fit.
        # The fringe is trials[fringe_start:fringe_end], and this bound's cut trials follow it.
        ("fringe_start", "u8"),
        ("fringe_end", "u8"),
        ("cut_end", "u8"),
        ("waiting", "u8"),  # How much of the fringe is still to be followed,
        ("next_trial", "u8"),  # and from where.
        ("next_depth", "u8"),
        # For each depth its newest trial, or 0.
        ("newest_of_fringe", "u4", (DEEPEST,)),
        ("newest_cut", "u4", (DEEPEST,)),
    ],
    align=True,
)


class Workspace(NamedTuple):
    nodes: NDArray[np.void]
    stack: NDArray[np.uint32]  # Edges still to be tried, in the order of their nodes' positions.
    trials: NDArray[np.void]  # Those of the batch, and then those that are kept.
    older: NDArray[np.uint32]  # For each kept trial, the one before it of the same depth, or 0.
    batch: NDArray[np.void]
    totals: NDArray[np.int64]  # Of the root's partitions.
    walk: NDArray[np.void]
    state: NDArray[np.void]
    room_to_keep: int  # In nodes.


@inline
def depth_of(edge: Any) -> Any:
    return np.uint64(edge) // np.uint64(DEEPER)


@inline
def position_of(edge: Any) -> Any:
    return np.uint64(edge) % np.uint64(DEEPER) // np.uint64(CODES)


def longest_path(shape: Shape) -> int:
    """The most moves that a node can record."""
    # These boards are at most 80 moves from a goal with the blank in a corner, and 82 from any.
    return 88 if shape.cells <= 12 or shape == (4, 4) else DEEPEST


def make_workspace(shape: Shape, rules: Rules, memory: int) -> Workspace:
    lanes = rules.lanes.shape[1]
    node = _node_dtype(shape, rules)
    trial = _padded(
        ("placements", "u8", (lanes,)), ("costs", "u8"), ("edge", "u4"), ("lanes_at", "u4")
    )
    kept = min(MOST_KEPT_NODES, memory // (node.itemsize + _MOST_EXITS * trial.itemsize))
    kept += LARGEST_BATCH
    trials = LARGEST_BATCH + _MOST_EXITS * (kept + 1)
    return Workspace(
        nodes=aligned(kept + _MOST_OPEN_NODES, node),
        stack=np.empty(_MOST_EXITS * _MOST_OPEN_NODES + 1, np.uint32),
        trials=aligned(trials, trial),
        older=np.empty(trials, np.uint32),
        batch=aligned(1, _batch_dtype(rules)),
        totals=np.empty(rules.database.partitions, np.int64),
        walk=new_walk(),
        state=np.zeros(1, STATE),
        room_to_keep=kept,
    )


def _node_dtype(shape: Shape, rules: Rules) -> np.dtype[np.void]:
    """Lengths are rounded up, so that several puzzles share one compiled kernel."""
    last_pattern = int(rules.lanes["pattern"][4:].max())  # It may be the idle one.
    patterns = 4 if last_pattern < 4 else max(last_pattern // 8 * 8 + 8, 4 * rules.lanes.shape[1])
    return _padded(
        ("placements", "u8", (patterns,)),
        # A byte for each partition: half of the depth plus its estimate, rounded down.
        ("costs", "u8"),
        ("pruning", "u4"),  # The automaton's state.
        ("blank", "u1"),
        ("tiles", "u1", (16 if shape.cells <= 16 else 25,)),  # The blank's own cell is stale.
        ("path", "u1", (longest_path(shape) // MOVES_PER_BYTE,)),
    )


def _batch_dtype(rules: Rules) -> np.dtype[np.void]:
    """One record takes one register, where three arrays would crowd the loops' others out."""
    return _padded(
        ("lookups", _lookup_dtype(rules), LARGEST_BATCH),  # Those under way, for each trial.
        ("alive", "u4", LARGEST_BATCH + 1),  # The trials that are to become nodes,
        ("cut", "u1", LARGEST_BATCH + 1),  # and those that are not.
    )


def _lookup_dtype(rules: Rules) -> np.dtype[np.void]:
    at_once = min(rules.lanes.shape[1], LANES_AT_ONCE)
    # With more lanes it is so by chance, and not worth another kernel.
    horizontal = at_once == rules.lanes.shape[1] and not rules.lanes["step"][4:, 0].any()
    return np.dtype(
        [
            ("words", "u4", (at_once,)),
            ("keys", "u4", (at_once,)),  # Once the word is known, the bit in it.
            # Holds nothing. Its length tells a kernel how many lanes are always horizontal.
            ("horizontal", "u1", (int(horizontal), 0)),
        ]
    )


def _padded(*fields: Any) -> np.dtype[np.void]:
    """Whole vectors are quicker to copy."""
    padding = -np.dtype(list(fields), align=True).itemsize % 32
    return np.dtype([*fields, ("padding", "u1", (padding,))], align=True)
