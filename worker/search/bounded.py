"""Searches everything within one bound, depth first from the fringe, a batch of edges at a time.

Each step runs over many edges before the next step begins. That gives a table entry time to
arrive, and keeps chains of dependent instructions short, so the processor overlaps many edges.
"""

from typing import Any

import numpy as np

from tilesweep.worker.budget import WITHIN_BUDGET, Budget, spending
from tilesweep.worker.native import copy_record, inline, prefetch
from tilesweep.worker.patterns.hops import CODES
from tilesweep.worker.patterns.placements import ONE
from tilesweep.worker.search import fringe, steps
from tilesweep.worker.search.nodes import (
    DEEPER,
    LARGEST_BATCH,
    WRITE_AHEAD,
    Workspace,
    depth_of,
    position_of,
)
from tilesweep.worker.search.rules import Rules

# Beside the verdicts of `spending`.
FOUND, EXHAUSTED = -1, -2

NODES_BETWEEN_POLLS = 16_384

_GROUP = np.uint64(22)  # In edges. A processor has room for only so many open reads.
_DIVE_MOVES = 32
_DEAD_NODES_TOLERATED = 1024


@inline
def search_bound(rules: Rules, work: Workspace, budget: Budget) -> int:
    """Go on until a verdict. After `FOUND` the goal is the node at `state.free`."""
    state, alive = work.state[0], work.batch[0].alive
    while state.top or state.waiting:
        if state.generated >= state.next_poll:
            state.next_poll = min(state.generated + NODES_BETWEEN_POLLS, budget.node_limit)
            verdict = spending(budget, state.generated, state.started)
            if verdict != WITHIN_BUDGET:
                return verdict

        state.keeping &= state.free + LARGEST_BATCH <= work.room_to_keep
        if not state.keeping:
            _reclaim_nodes(work)
        wanted = _batch_size(work)
        count = min(wanted, state.top)
        state.top -= count
        state.generated += count
        from_fringe = fringe.take(work, wanted - count)
        survivors = try_edges(rules, work, work.stack[state.top :], count, alive[from_fringe:])
        if _stack_survivors(rules, work, from_fringe + survivors):
            return FOUND
    return EXHAUSTED


@inline
def _batch_size(work: Workspace) -> Any:
    """A large batch hides more latency, but on the last dive to the goal most of it is wasted."""
    state = work.state[0]
    size = min(64 + state.generated // 64, LARGEST_BATCH)
    if state.top:
        moves_left = state.bound - np.int64(depth_of(work.stack[state.top - ONE]))
        if moves_left <= _DIVE_MOVES:
            size = max(4, moves_left * 3 // 2 - 8)
    return np.uint64(size)


@inline
def try_edges(rules: Rules, work: Workspace, edges: Any, count: Any, alive: Any) -> Any:
    """Look the first edges up. Lists the trials that are not cut off, and returns how many."""
    bound, keeping, cut_count = work.state[0].bound, work.state[0].keeping, np.uint64(0)
    batch = work.batch[0]
    lanes, at_once = len(work.trials[0].placements), len(batch.lookups[0].keys)
    for lane in range(0, lanes, at_once):
        may_cut = np.uint64(lane + at_once == lanes or not keeping)  # To keep takes all lanes.
        slid = fetched = judged = survivors = np.uint64(0)
        while judged < count:
            # Each step is a group behind the one before: what it reads has come, and is still near.
            slide_to = min(slid + _GROUP, count)
            if lane == 0:
                for at in range(slid, slide_to):
                    steps.open_trial(rules, work, work.trials[at], edges[at])
            for at in range(slid, slide_to):
                trial = work.trials[_slot(alive, at, lane)]
                steps.slide_lanes(rules, work, trial, batch.lookups[at], lane)
            fetch_to = slid if slide_to < count else count
            for at in range(fetched, fetch_to):
                trial = work.trials[_slot(alive, at, lane)]
                steps.fetch_lanes(rules, trial, batch.lookups[at], lane)
            judge_to = fetched if slide_to < count else count
            for at in range(judged, judge_to):
                slot = _slot(alive, at, lane)
                cut = steps.judge_lanes(rules, work.trials[slot], batch.lookups[at], lane, bound)
                alive[survivors] = batch.cut[at - survivors] = slot
                survivors += ONE - (cut & may_cut)
            slid, fetched, judged = slide_to, fetch_to, judge_to
        count, cut_count = survivors, count - survivors
    if keeping:
        fringe.keep_cut(work, cut_count)
    return count


@inline
def _slot(alive: Any, at: Any, lane: int) -> Any:
    """Before the first lane, all trials are alive."""
    return alive[at] if lane else at


@inline
def _stack_survivors(rules: Rules, work: Workspace, count: Any) -> bool:
    """Make the nodes of the trials that are alive. Returns whether one is the goal."""
    state = work.state[0]
    top, free, bound = state.top, state.free, state.bound
    for at in range(count):
        trial = work.trials[work.batch[0].alive[at]]
        depth = np.int64(depth_of(trial.edge)) + 1
        blank, moves = steps.make_node(rules, work, work.nodes[free], trial)
        if depth == bound:
            state.free = free
            return True
        stem = depth * DEEPER + np.int64(free) * CODES
        top = steps.push_edges(rules, work, top, stem, blank, moves)
        prefetch(work.nodes, free + WRITE_AHEAD)
        free += ONE
    state.top, state.free = top, free
    return False


@inline
def _reclaim_nodes(work: Workspace) -> None:
    """Reuse the places of nodes that are not kept, and have no edge left on the stack."""
    state = work.state[0]
    state.free = position_of(work.stack[state.top - ONE]) + ONE if state.top else state.kept
    tolerated = state.kept + 2 * state.top + _DEAD_NODES_TOLERATED
    if state.free <= min(tolerated, len(work.nodes) - LARGEST_BATCH):
        return
    free, last = np.int64(state.kept), np.int64(-1)
    for at in range(state.top):
        position = np.int64(position_of(work.stack[at]))
        if position != last:
            copy_record(work.nodes[free], work.nodes[position])
            free, last = free + 1, position
        work.stack[at] += (free - 1 - position) * CODES
    state.free = free
