"""What happens to one edge: it is tried against each of its tile's patterns, and only if none cuts
it off is its node made. Nothing here branches on the data.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.moves import MOVES_PER_BYTE
from tilesweep.worker.native import copy_record, inline
from tilesweep.worker.patterns.lookup import correct, distance_of, fetch, place, slide
from tilesweep.worker.search.nodes import Workspace
from tilesweep.worker.search.rules import MOST_LANES, Rules

_EACH_BYTE = np.uint64(0x0101010101010101)
_HIGH_BITS = np.uint64(0x8080808080808080)
_GATHER_HIGH_BITS = np.uint64(0x0002040810204081)  # Multiplying brings them into the top byte.
_BITS_AS_BYTES = np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little").view(np.uint64)


@inline
def set_root(rules: Rules, work: Workspace, root: Any, board: NDArray[np.uint8], state: int) -> int:
    """Fill in the node of a board, all but `tight`. Returns the heuristic's estimate."""
    database = rules.database
    for cell in range(len(board)):
        root.tiles[cell] = board[cell]
        root.blank = cell if board[cell] == 0 else root.blank
    root.depth, root.pruning = 0, state
    for at in range(len(root.path)):
        root.path[at] = 0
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
    return estimate


@inline
def tight_partitions(node: Any, bound: int) -> Any:
    # With this added, a cost's byte overflows into its high bit exactly if it is at the bound.
    headroom = np.uint64(128 - bound // 2) * _EACH_BYTE
    tight = np.uint64(0)
    for word in range(len(node.costs)):
        overflows = node.costs[word] + headroom & _HIGH_BITS
        tight |= overflows * _GATHER_HIGH_BITS >> np.uint64(56) << np.uint64(8 * word)
    return tight


@inline
def list_edges(rules: Rules, node: Any, position: Any, edges: Any, count: Any) -> Any:
    """Append the edges of the node at this position in `expanded`. Returns their new count."""
    moves = rules.pruning.allowed[node.pruning] & rules.legal[node.blank]
    for move in range(4):
        edges[count] = 4 * position + move
        count += np.uint64(moves >> move & 1)
    return count


@inline
def open_trial(rules: Rules, work: Workspace, trial: Any, edge: Any) -> None:
    parent, move = work.expanded[edge >> 2], edge & 3
    blank = parent.blank
    cell = rules.lands_on[4 * blank + move]
    tile = parent.tiles[cell]
    trial.edge, trial.tile, trial.cell, trial.blank = edge, tile, cell, blank
    trial.lanes_at, trial.tight, trial.risen = (4 * tile + move) * MOST_LANES, parent.tight, 0


@inline
def start_lookups(rules: Rules, work: Workspace, trial: Any, first_lane: int) -> None:
    database, parent = rules.database, work.expanded[trial.edge >> 2]
    cell, blank, lanes_at = trial.cell, trial.blank, trial.lanes_at
    for turn in range(len(trial.entries)):
        lane = first_lane + turn
        at = rules.lanes[lanes_at + lane]
        pattern, level = database.patterns[at], lane < rules.level_lanes
        trial.placements[lane], trial.keys[turn], trial.entries[turn] = slide(
            database, pattern, parent.placements[at], cell, blank, level
        )
        trial.partitions[turn] = pattern.partitions


@inline
def fetch_entries(rules: Rules, trial: Any) -> None:
    for turn in range(len(trial.entries)):
        trial.entries[turn] = fetch(rules.database, trial.keys[turn], trial.entries[turn])


@inline
def finish_lookups(rules: Rules, trial: Any, first_lane: int) -> Any:
    """Returns 1 if the edge is cut off, or else 0."""
    risen = np.uint64(trial.risen)
    for turn in range(len(trial.entries)):
        lane = first_lane + turn
        trial.placements[lane], rose = correct(
            rules.database, trial.placements[lane], trial.entries[turn]
        )
        risen |= trial.partitions[turn] * rose
    trial.risen = risen
    return np.uint64(risen & trial.tight != 0)


@inline
def make_node(rules: Rules, work: Workspace, node: Any, trial: Any, bound: int) -> None:
    parent, move = work.expanded[trial.edge >> 2], trial.edge & 3
    copy_record(node, parent)
    depth = parent.depth
    node.tiles[trial.blank], node.blank, node.depth = trial.tile, trial.cell, depth + 1
    node.pruning = rules.pruning.next_state[4 * parent.pruning + move]
    byte = depth // MOVES_PER_BYTE
    node.path[byte] = parent.path[byte] | move << 2 * (depth % MOVES_PER_BYTE)
    for lane in range(len(trial.placements)):
        node.placements[rules.lanes[trial.lanes_at + lane]] = trial.placements[lane]
    for word in range(len(node.costs)):
        node.costs[word] = parent.costs[word] + _BITS_AS_BYTES[trial.risen >> 8 * word & 255]
    node.tight = tight_partitions(node, bound)
