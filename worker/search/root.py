"""The first node of a search. It stays at position 0, and a search from it works on a copy."""

import numpy as np
from numpy.typing import NDArray

from tilesweep.worker.native import copy_record, inline
from tilesweep.worker.patterns.descent import place
from tilesweep.worker.patterns.hops import CODES
from tilesweep.worker.search import fringe
from tilesweep.worker.search.nodes import Workspace
from tilesweep.worker.search.rules import Rules
from tilesweep.worker.search.steps import push_edges


@inline
def set_root(rules: Rules, work: Workspace, board: NDArray[np.uint8], pruning: int) -> int:
    """Begin a search, in a state of the automaton. Returns the heuristic's estimate."""
    database, state, root, totals = rules.database, work.state[0], work.nodes[0], work.totals
    state.top, state.kept = 0, 1
    fringe.clear(work)
    for cell in range(len(board)):
        root.tiles[cell] = board[cell]
        root.blank = cell if board[cell] == 0 else root.blank
    for at in range(len(root.path)):
        root.path[at] = 0
    root.pruning = pruning

    for partition in range(len(totals)):
        totals[partition] = 0
    for at in range(len(root.placements)):
        root.placements[at] = 0  # One may be the idle pattern's.
    for at, pattern in enumerate(database.patterns):
        root.placements[at], distance = place(database, pattern, board, work.walk)
        for partition in range(len(totals)):
            totals[partition] += distance * (pattern.partitions >> partition & 1)
    root.costs = estimate = 0
    for partition, total in enumerate(totals):
        root.costs |= np.uint64(total // 2) << np.uint64(8 * partition)
        estimate = max(estimate, total)
    return estimate


@inline
def stack_root(rules: Rules, work: Workspace, moves: int) -> None:
    state, root = work.state[0], work.nodes[0]
    copy_record(work.nodes[1], root)
    state.free = 2
    for axis in (0b1100, 0b0011):  # The root may have one edge more than other nodes.
        state.top = push_edges(rules, work, state.top, CODES, root.blank, moves & axis)
