"""Searches everything within one bound, depth first from the fringe, a batch of nodes at a time."""

from typing import Any

import numpy as np

from tilesweep.worker.budget import WITHIN_BUDGET, Budget, spending
from tilesweep.worker.native import inline
from tilesweep.worker.patterns.placements import ONE
from tilesweep.worker.search.nodes import Rules, Workspace
from tilesweep.worker.search.steps import make_child, settle

# Beside the verdicts of `spending`.
FOUND, EXHAUSTED = -1, -2

_NODES_BETWEEN_POLLS = 16_384


@inline
def search_bound(rules: Rules, work: Workspace, budget: Budget) -> int:
    """Go on until a verdict. After `FOUND` the goal's node is just above the stack."""
    state = work.state[0]
    next_poll = min(state.generated + _NODES_BETWEEN_POLLS, budget.node_limit)
    while state.top or state.taken < state.ranked:
        if state.generated >= next_poll:
            verdict = spending(budget, state.generated, state.started)
            if verdict != WITHIN_BUDGET:
                return verdict
            next_poll = min(state.generated + _NODES_BETWEEN_POLLS, budget.node_limit)

        count = _take_batch(rules, work, _batch_size(state.generated))
        state.generated += count
        for slot in range(count):
            edge = work.edges[slot]
            make_child(rules, work, slot, edge >> 2, edge & 3)
        if _file_children(rules, work, count):
            return FOUND
    return EXHAUSTED


@inline
def _batch_size(generated: int) -> Any:
    """Large batches hide more latency, but waste more nodes on the last dive to the goal."""
    return np.uint64(min(8 + generated // 256, 32))


@inline
def _take_batch(rules: Rules, work: Workspace, size: Any) -> Any:
    """List the moves of the next nodes; the most promising go last, to end on top."""
    state = work.state[0]
    from_stack = min(size, state.top)
    from_fringe = min(size - from_stack, state.ranked - state.taken)
    state.top -= from_stack
    state.taken += from_fringe
    count = np.uint64(0)
    for back in range(from_fringe):
        count = _list_moves(rules, work, work.ranking[state.taken - ONE - back], count)
    for position in range(state.top, state.top + from_stack):
        count = _list_moves(rules, work, position, count)
    return count


@inline
def _list_moves(rules: Rules, work: Workspace, position: Any, count: Any) -> Any:
    node = work.nodes[position]
    moves = rules.pruning.allowed[node.pruning] & rules.legal[node.blank]
    for move in range(4):
        work.edges[count] = 4 * position + move
        count += np.uint64(moves >> move & 1)
    return count


@inline
def _file_children(rules: Rules, work: Workspace, count: Any) -> bool:
    """Stack the children within the bound, and keep the others. Returns whether one is the goal."""
    state = work.state[0]
    state.keeping &= state.kept + count < state.keep_end
    top, kept, keeping, bound = state.top, state.kept, np.uint64(state.keeping), state.bound
    for slot in range(count):
        cut = settle(rules, work, slot, bound, top, kept)
        if work.children[slot].depth == bound and not cut:
            state.top = top
            return True
        top += ONE - cut
        kept += cut & keeping
    state.top, state.kept = top, kept
    return False
