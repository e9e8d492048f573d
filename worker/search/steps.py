"""What happens to one node: a root is set up, a child is made, and its cost is settled.

Making a child only starts the reads of its table entries. Settling uses them, many children
later, by when they have arrived. Nothing here branches on the data.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.moves import MOVES_PER_BYTE
from tilesweep.worker.native import inline
from tilesweep.worker.patterns.lookup import descend, fetch_ahead, place, rises, slide
from tilesweep.worker.search.nodes import Rules, Workspace

_EACH_BYTE = np.uint64(0x0101010101010101)
_HIGH_BITS = np.uint64(0x8080808080808080)
_BITS_AS_BYTES = np.unpackbits(np.arange(256, dtype=np.uint8), bitorder="little").view(np.uint64)


@inline
def set_root(rules: Rules, work: Workspace, root: Any, board: NDArray[np.uint8], state: int) -> int:
    """Fill in the node of a board. Returns the heuristic's estimate."""
    database = rules.database
    for cell in range(len(board)):
        root.tiles[cell] = board[cell]
        root.blank = cell if board[cell] == 0 else root.blank
    root.depth, root.pruning = 0, state
    for at in range(len(root.path)):
        root.path[at] = 0
    for at in range(len(database.patterns)):
        pattern = database.patterns[at]
        covered, order, block = place(database, pattern, board)
        root.covered[at], root.order[at] = covered, order
        root.distance[at] = descend(database, pattern, covered, order, block, work.trail)

    for word in range(len(root.costs)):
        root.costs[word] = 0
    estimate = 0
    for partition in range(database.partitions):
        total = 0
        for at in range(len(database.patterns)):
            total += root.distance[at] * (database.patterns[at].partitions >> partition & 1)
        root.costs[partition // 8] |= np.uint64(total // 2) << np.uint64(partition % 8 * 8)
        estimate = max(estimate, total)
    return estimate


@inline
def make_child(rules: Rules, work: Workspace, slot: Any, parent_at: Any, move: Any) -> None:
    """Put a node's child in `work.children[slot]`, with its parent's costs for now."""
    database = rules.database
    work.children[slot] = work.nodes[parent_at]
    parent, child, lookups = work.nodes[parent_at], work.children[slot], work.lookups[slot]
    blank, depth = parent.blank, parent.depth
    cell = rules.lands_on[4 * blank + move]
    tile = parent.tiles[cell]
    child.tiles[blank], child.blank, child.depth = tile, cell, depth + 1
    child.pruning = rules.pruning.next_state[4 * parent.pruning + move]
    byte = depth // MOVES_PER_BYTE
    child.path[byte] = parent.path[byte] | move << 2 * (depth % MOVES_PER_BYTE)
    for lane in range(len(lookups.entry)):
        at = database.patterns_of_tile[tile, lane]
        child.covered[at], child.order[at], entry = slide(
            database, database.patterns[at], parent.covered[at], parent.order[at], cell, blank
        )
        fetch_ahead(database, entry)
        lookups.entry[lane], lookups.pattern[lane] = entry, at


@inline
def settle(
    rules: Rules, work: Workspace, slot: Any, bound: int, within_at: Any, cut_at: Any
) -> Any:
    """Read a child's entries, and store it at one of two places. Returns 1 if it is cut off."""
    database, child, lookups = rules.database, work.children[slot], work.lookups[slot]
    risen_lanes = risen_partitions = np.uint64(0)
    for lane in range(len(lookups.entry)):
        at = lookups.pattern[lane]
        risen = rises(database, lookups.entry[lane], child.distance[at])
        risen_lanes |= risen << np.uint64(lane)
        risen_partitions |= database.patterns[at].partitions * risen

    # A byte overflows into its high bit exactly if that partition's cost passes the bound.
    headroom = np.uint64(127 - bound // 2) * _EACH_BYTE
    overflows = np.uint64(0)
    for word in range(len(child.costs)):
        overflows |= _cost_word(child, word, risen_partitions) + headroom
    cut = np.uint64(overflows & _HIGH_BITS != 0)

    place_at = within_at + (cut_at - within_at) * cut
    work.nodes[place_at] = child
    node = work.nodes[place_at]
    for word in range(len(child.costs)):
        node.costs[word] = _cost_word(child, word, risen_partitions)
    for lane in range(len(lookups.entry)):
        at = lookups.pattern[lane]
        node.distance[at] = child.distance[at] + 2 * (risen_lanes >> lane & 1) - 1
    return cut


@inline
def _cost_word(node: Any, word: int, risen_partitions: Any) -> Any:
    return node.costs[word] + _BITS_AS_BYTES[risen_partitions >> 8 * word & 255]
