"""What happens to one edge: it is tried against each of its tile's patterns, and only
if none cuts it off is its node made. Nothing here branches on the data.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.moves import MOVES_PER_BYTE
from tilesweep.worker.native import copy_record, inline, prefetch
from tilesweep.worker.patterns.hops import CODES
from tilesweep.worker.patterns.lookup import correct, distance_of, fetch, place, reorder, slide
from tilesweep.worker.search.nodes import Workspace
from tilesweep.worker.search.pruning import ALLOWED_MOVES, ROW_SHIFT
from tilesweep.worker.search.rules import Rules

_EACH_BYTE = np.uint64(0x0101010101010101)
_HIGH_BITS = np.uint64(0x8080808080808080)


@inline
def set_root(
    rules: Rules, work: Workspace, board: NDArray[np.uint8], state: int
) -> tuple[int, int]:
    """Make a board the first node. Returns the heuristic's estimate and the blank's cell."""
    database, root, blank = rules.database, work.nodes[0], 0
    work.depths[0], root.pruning = 0, state
    for cell in range(len(board)):
        root.tiles[cell] = board[cell]
        blank = cell if board[cell] == 0 else blank
    for at in range(len(root.path)):
        root.path[at] = 0
    root.placements[-1] = 0  # It may be the idle one.
    for at in range(len(database.patterns)):
        root.placements[at] = place(database, database.patterns[at], board, work.trail)

    for word in range(len(root.costs)):
        root.costs[word] = 0
    estimate = 0
    for partition in range(database.partitions):
        total = 0
        for at in range(len(database.patterns)):
            counted = database.patterns[at].partitions >> partition & 1
            total += distance_of(root.placements[at]) * counted
        root.costs[partition // 8] |= np.uint64(total // 2) << np.uint64(partition % 8 * 8)
        estimate = max(estimate, total)
    return estimate, blank


@inline
def push_edges(
    rules: Rules, edges: Any, top: Any, position: Any, blank: Any, state: Any, most: int
) -> Any:
    """Append the edges of the node at a position, of which there are `most` or fewer."""
    exits = rules.exits[(ALLOWED_MOVES + 1) * blank + (state & ALLOWED_MOVES)]
    count = exits.count
    for at in range(most):
        edges[top + np.uint64(at)] = position * CODES + exits.codes[at]
    return top + count


@inline
def open_trial(rules: Rules, work: Workspace, trial: Any, edge: Any) -> None:
    parent, code = work.nodes[edge // CODES], edge % CODES
    lanes = rules.lanes[parent.tiles[code // 4] * CODES + code]
    for lane in range(len(lanes.hops)):
        hop = trial.hops[lane] = lanes.hops[lane]
        trial.placements[lane] = parent.placements[hop // CODES]
    for word in range(len(trial.costs)):
        trial.costs[word] = parent.costs[word]
    trial.edge = edge


@inline
def slide_lanes(rules: Rules, trial: Any, first: int, level: bool) -> None:
    for turn in range(len(trial.entries)):
        hop, placement = rules.hops[trial.hops[first + turn]], trial.placements[first + turn]
        trial.placements[first + turn], trial.keys[turn], trial.shifts[turn] = slide(
            rules.database, hop, placement, level and turn == 0
        )


@inline
def reorder_lanes(rules: Rules, trial: Any, first: int, level: bool) -> None:
    for turn in range(len(trial.entries)):
        hop, placement = rules.hops[trial.hops[first + turn]], trial.placements[first + turn]
        trial.placements[first + turn], trial.entries[turn] = reorder(
            rules.database, hop, placement, trial.shifts[turn], level and turn == 0
        )


@inline
def fetch_lanes(rules: Rules, trial: Any) -> None:
    for turn in range(len(trial.entries)):
        trial.entries[turn] = fetch(rules.database, trial.keys[turn], trial.entries[turn])


@inline
def judge_lanes(rules: Rules, trial: Any, first: int, bound: int) -> Any:
    """Read the entries. Returns 1 if the edge is cut off, or else 0."""
    for turn in range(len(trial.entries)):
        hop, placement = rules.hops[trial.hops[first + turn]], trial.placements[first + turn]
        trial.placements[first + turn], risen = correct(
            rules.database, placement, trial.entries[turn]
        )
        for word in range(len(trial.costs)):
            trial.costs[word] += hop.costs[word] * risen
    # With this added, a cost's byte overflows into its high bit exactly if it passes the bound.
    headroom = np.uint64(127 - bound // 2) * _EACH_BYTE
    overflows = np.uint64(0)
    for word in range(len(trial.costs)):
        overflows |= trial.costs[word] + headroom
    return np.uint64(overflows & _HIGH_BITS != 0)


@inline
def make_node(rules: Rules, work: Workspace, position: Any, trial: Any) -> tuple[Any, Any, Any]:
    """Returns the node's depth, the cell of its blank and its automaton's state."""
    parent_at, cell, move = trial.edge // CODES, trial.edge % CODES // 4, trial.edge % 4
    node, parent, depth = work.nodes[position], work.nodes[parent_at], work.depths[parent_at]
    state = rules.pruning[4 * (parent.pruning >> ROW_SHIFT) + move]
    prefetch(rules.pruning, np.uint64(4 * (state >> ROW_SHIFT)))
    byte, tile = depth // MOVES_PER_BYTE, parent.tiles[cell]
    moves = parent.path[byte] | move << 2 * (depth % MOVES_PER_BYTE)

    copy_record(node, parent)
    node.path[byte], node.pruning, work.depths[position] = moves, state, depth + 1
    node.tiles[rules.hops[trial.hops[0]].blank] = tile
    for word in range(len(node.costs)):
        node.costs[word] = trial.costs[word]
    for lane in range(len(trial.hops)):
        node.placements[trial.hops[lane] // CODES] = trial.placements[lane]
    return depth + 1, cell, state
