"""Searches everything within one bound, depth first from the fringe, a batch of edges at a time.

The cost of a search is the wait for table entries. So each stage runs over the whole batch before
the next begins, and an entry arrives while other edges are worked on.
"""

from typing import Any

import numpy as np

from tilesweep.worker.budget import WITHIN_BUDGET, Budget, spending
from tilesweep.worker.native import copy_record, inline, prefetch
from tilesweep.worker.patterns.placements import ONE
from tilesweep.worker.search.nodes import LARGEST_BATCH, Workspace
from tilesweep.worker.search.rules import Rules
from tilesweep.worker.search.steps import (
    fetch_entries,
    finish_lookups,
    list_edges,
    make_node,
    open_trial,
    start_lookups,
)

# Beside the verdicts of `spending`.
FOUND, EXHAUSTED = -1, -2

NODES_BETWEEN_POLLS = 16_384


@inline
def search_bound(rules: Rules, work: Workspace, budget: Budget) -> int:
    """Go on until a verdict. After `FOUND` the goal's node is just above the stack."""
    state = work.state[0]
    while state.top or state.taken < state.fringe_size:
        if state.generated >= state.next_poll:
            state.next_poll = min(state.generated + NODES_BETWEEN_POLLS, budget.node_limit)
            verdict = spending(budget, state.generated, state.started)
            if verdict != WITHIN_BUDGET:
                return verdict

        edges = _take_edges(rules, work, _batch_size(work))
        survivors = try_edges(rules, work, edges)
        if stack_survivors(rules, work, survivors):
            return FOUND
    return EXHAUSTED


@inline
def _batch_size(work: Workspace) -> Any:
    """Large batches hide more latency, but waste more nodes on the last dive to the goal."""
    state = work.state[0]
    if state.top and state.bound - work.stack[state.top - ONE].depth <= 14:
        return np.uint64(4)
    return np.uint64(min(32 + state.generated // 64, 200))


@inline
def _take_edges(rules: Rules, work: Workspace, wanted: Any) -> Any:
    """List the next edges, the most promising first: from the stack, then from the fringe."""
    state = work.state[0]
    state.keeping &= state.expanded_count + 2 * LARGEST_BATCH <= len(work.expanded)
    top, position, count = state.top, state.expanded_count, np.uint64(0)
    while top and count < wanted:
        top -= ONE
        node, listed = work.stack[top], count
        prefetch(rules.pruning.next_state, np.uint64(4 * node.pruning))
        copy_record(work.expanded[position], node)
        count = list_edges(rules, node, position, work.edges, count)
        position += np.uint64(count != listed)
    state.top = top
    state.generated += count
    if state.keeping:
        state.expanded_count = position

    while count < wanted and state.taken < state.fringe_size:
        work.edges[count] = work.fringe[state.taken]
        state.taken += ONE
        count += ONE
    return count


@inline
def try_edges(rules: Rules, work: Workspace, count: Any) -> Any:
    """Look the edges up lane by lane, dropping those cut off. Returns how many are `alive`."""
    state = work.state[0]
    for slot in range(count):
        open_trial(rules, work, work.trials[slot], work.edges[slot])
        start_lookups(rules, work, work.trials[slot], 0)
        work.alive[slot] = slot

    cut_count, at_once = state.cut_count, len(work.trials[0].entries)
    for turn in range(len(work.trials[0].placements) // at_once):
        lane = turn * at_once
        if lane:
            for at in range(count):
                start_lookups(rules, work, work.trials[work.alive[at]], lane)
        for at in range(count):
            fetch_entries(rules, work.trials[work.alive[at]])
        alive = np.uint64(0)
        for at in range(count):
            slot = work.alive[at]
            cut = finish_lookups(rules, work.trials[slot], lane)
            work.alive[alive], work.cut[cut_count] = slot, work.trials[slot].edge
            alive += ONE - cut
            cut_count += cut
        count = alive
    if state.keeping:
        state.cut_count = cut_count
    return count


@inline
def stack_survivors(rules: Rules, work: Workspace, count: Any) -> bool:
    """Make the nodes of the edges that are alive. Returns whether one is the goal."""
    state = work.state[0]
    top, bound = state.top, state.bound
    while count:
        count -= ONE  # Backwards, so that the most promising ends on top.
        node = work.stack[top]
        make_node(rules, work, node, work.trials[work.alive[count]], bound)
        if node.depth == bound:
            state.top = top
            return True
        top += ONE
    state.top = top
    return False
