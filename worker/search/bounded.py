"""Searches everything within one bound, depth first from the fringe, a batch of edges at a time.

Each step runs over many edges before the next step begins. That gives a table entry time to
arrive, and keeps chains of dependent instructions short, so the processor overlaps many edges.
"""

from typing import Any

import numpy as np

from tilesweep.worker.budget import WITHIN_BUDGET, Budget, spending
from tilesweep.worker.native import copy_record, inline
from tilesweep.worker.patterns.hops import CODES
from tilesweep.worker.patterns.placements import ONE
from tilesweep.worker.search import steps
from tilesweep.worker.search.nodes import LARGEST_BATCH, Workspace
from tilesweep.worker.search.rules import Rules

# Beside the verdicts of `spending`.
FOUND, EXHAUSTED = -1, -2

NODES_BETWEEN_POLLS = 16_384

_FETCHED_TOGETHER = np.uint64(32)  # In edges. A processor has room for only so many open reads.
_DIVE_MOVES = 32
_DEAD_NODES_TOLERATED = 1024


@inline
def search_bound(rules: Rules, work: Workspace, budget: Budget) -> int:
    """Go on until a verdict. After `FOUND` the goal is the node at `state.free`."""
    state = work.state[0]
    while state.top or state.taken < state.fringe_size:
        if state.generated >= state.next_poll:
            state.next_poll = min(state.generated + NODES_BETWEEN_POLLS, budget.node_limit)
            verdict = spending(budget, state.generated, state.started)
            if verdict != WITHIN_BUDGET:
                return verdict

        state.keeping &= state.free + LARGEST_BATCH <= work.room_to_keep
        if not state.keeping:
            _reclaim_nodes(work)
        edges = _take_batch(work, _batch_size(work))
        survivors = try_batch(rules, work, edges)
        if _stack_survivors(rules, work, survivors):
            return FOUND
    return EXHAUSTED


@inline
def _batch_size(work: Workspace) -> Any:
    """A large batch hides more latency, but on the last dive to the goal most of it is wasted."""
    state = work.state[0]
    size = min(64 + state.generated // 64, LARGEST_BATCH)
    if state.top:
        moves_left = state.bound - work.depths[work.stack[state.top - ONE] // CODES]
        if moves_left <= _DIVE_MOVES:
            size = max(4, moves_left * 3 // 2 - 8)
    return np.uint64(size)


@inline
def _take_batch(work: Workspace, wanted: Any) -> Any:
    """Fill the batch from the stack, and else from the fringe. The most promising come last."""
    state = work.state[0]
    from_stack = min(wanted, state.top)
    from_fringe = min(wanted - from_stack, state.fringe_size - state.taken)
    top, taken = state.top - from_stack, state.taken + from_fringe
    for at in range(from_fringe):
        work.batch[at] = work.fringe[taken - ONE - at]
    for at in range(from_stack):
        work.batch[from_fringe + at] = work.stack[top + at]
    state.top, state.taken = top, taken
    state.generated += from_stack  # The fringe was counted when it was cut off.
    return from_fringe + from_stack


@inline
def try_batch(rules: Rules, work: Workspace, count: Any) -> Any:
    """Look the edges up, dropping those that are cut off. Returns how many are `alive`."""
    state, at_once = work.state[0], len(work.trials[0].entries)
    bound, cut_count = state.bound, state.cut_count
    for turn in range(len(work.trials[0].hops) // at_once):
        lane = turn * at_once
        for start in range(np.uint64(0), count, _FETCHED_TOGETHER):
            _start_lookups(rules, work, start, min(start + _FETCHED_TOGETHER, count), lane)
        alive = np.uint64(0)
        for at in range(count):
            slot = _slot(work, at, lane)
            cut = steps.judge_lanes(rules, work.trials[slot], lane, bound)
            work.alive[alive], work.cut[cut_count] = slot, work.trials[slot].edge
            alive += ONE - cut
            cut_count += cut
        count = alive
    if state.keeping:
        state.cut_count = cut_count
    return count


@inline
def _start_lookups(rules: Rules, work: Workspace, start: Any, end: Any, lane: int) -> None:
    level = lane == 0 and rules.first_lane_level
    if lane == 0:
        for at in range(start, end):
            steps.open_trial(rules, work, work.trials[at], work.batch[at])
    for at in range(start, end):
        steps.slide_lanes(rules, work.trials[_slot(work, at, lane)], lane, level)
    for at in range(start, end):
        steps.reorder_lanes(rules, work.trials[_slot(work, at, lane)], lane, level)
    for at in range(start, end):
        steps.fetch_lanes(rules, work.trials[_slot(work, at, lane)])


@inline
def _slot(work: Workspace, at: Any, lane: int) -> Any:
    """Before the first lane, all trials are alive."""
    return work.alive[at] if lane else at


@inline
def _stack_survivors(rules: Rules, work: Workspace, count: Any) -> bool:
    """Make the nodes of the trials that are alive. Returns whether one is the goal."""
    state = work.state[0]
    top, free, bound = state.top, state.free, state.bound
    for at in range(count):
        depth, blank, pruning = steps.make_node(rules, work, free, work.trials[work.alive[at]])
        if depth == bound:
            state.free = free
            return True
        top = steps.push_edges(rules, work.stack, top, free, blank, pruning, 3)
        free += ONE
    state.top, state.free = top, free
    return False


@inline
def _reclaim_nodes(work: Workspace) -> None:
    """Reuse the places of nodes that are not kept, and have no edge left on the stack."""
    state = work.state[0]
    state.free = work.stack[state.top - ONE] // CODES + 1 if state.top else np.int64(state.kept)
    tolerated = state.kept + 2 * state.top + _DEAD_NODES_TOLERATED
    if state.free <= min(tolerated, len(work.nodes) - LARGEST_BATCH):
        return
    free, last = np.int64(state.kept), np.int64(-1)
    for at in range(state.top):
        position, code = divmod(np.int64(work.stack[at]), CODES)
        if position != last:
            copy_record(work.nodes[free], work.nodes[position])
            work.depths[free] = work.depths[position]
            free, last = free + 1, position
        work.stack[at] = (free - 1) * CODES + code
    state.free = free
