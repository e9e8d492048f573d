"""Raises the bound until a board is solved.

Nodes that are cut off at one bound are kept, and the next bound starts from them: that is A* in
buckets. Once they no longer fit, every later bound starts from the last fringe that did, which is
IDA* from that fringe (Bu and Korf, 2019).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.moves import MOVES_PER_BYTE, PackedMoves
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.vocabulary import Status
from tilesweep.worker.budget import INTERRUPTED, OVER_LIMIT, Budget, may_start
from tilesweep.worker.native import clock, inline, kernel
from tilesweep.worker.search.bounded import EXHAUSTED, FOUND, search_bound
from tilesweep.worker.search.nodes import STACK_SIZE, Rules, Workspace
from tilesweep.worker.search.pruning import START
from tilesweep.worker.search.steps import set_root

SOLVED, LIMIT = Status.SOLVED.value, Status.LIMIT.value


@kernel
def solve_boards(
    rules: Rules,
    work: Workspace,
    budget: Budget,
    boards: Boards,
    first_states: NDArray[np.uint8],
    records: NDArray[np.void],
    moves: PackedMoves,
) -> None:
    """Answer boards in order, until the budget interrupts one; `work` then holds its search.

    A record's `lower_bound` comes in as what is proven already. A first state of the automaton
    other than `START` marks a probe, which is searched at that bound alone.
    """
    state = work.state[0]
    state.started = clock()
    for at in range(len(boards)):
        if not may_start(budget, at, state.started):
            return
        record = records[at]
        verdict = _deepen(rules, work, budget, boards[at], first_states[at], record.lower_bound)
        ended = clock()
        record.nodes, record.seconds = state.generated, ended - state.started
        record.lower_bound = max(record.lower_bound, state.bound)
        if verdict == INTERRUPTED:
            return
        record.status = SOLVED if verdict == FOUND else LIMIT
        if verdict == FOUND:
            record.length = state.bound
            path = work.nodes[state.top].path
            for byte in range(len(path)):
                moves[at, byte] = path[byte]
        state.started = ended


@inline
def _deepen(
    rules: Rules, work: Workspace, budget: Budget, board: Any, first_state: int, proven: int
) -> int:
    state, root = work.state[0], work.nodes[STACK_SIZE]
    half = len(work.ranking)
    estimate = set_root(rules, work, root, board, first_state)
    proven += (proven ^ estimate) & 1  # Every solution of a board has the same parity.
    deepest = len(root.path) * MOVES_PER_BYTE if first_state == START else proven
    state.bound, state.generated, state.top = estimate, 0, 0
    if estimate == 0:
        work.nodes[0] = root
        return FOUND

    work.ranking[0], state.ranked = STACK_SIZE, 1
    keep_start, state.keeping = STACK_SIZE + half, first_state == START
    while True:
        if not state.keeping:
            # Up to here lower bounds were worth repeating: they built the fringe.
            state.bound = max(state.bound, proven)
        if state.bound > deepest:
            return OVER_LIMIT
        state.taken, state.kept, state.keep_end = 0, keep_start, keep_start + half
        while True:
            verdict = search_bound(rules, work, budget)
            # Below the proven bound there is nothing to hand over, so patience does not count.
            if verdict != INTERRUPTED or state.bound >= proven or budget.stop[0]:
                break
        if verdict != EXHAUSTED:
            return verdict
        state.bound += 2
        if state.keeping:
            _rank_fringe(work, np.uint64(keep_start), state.kept)
            keep_start = 2 * STACK_SIZE + half - keep_start


@inline
def _rank_fringe(work: Workspace, start: Any, end: Any) -> None:
    """A counting sort of the kept nodes."""
    state, counts = work.state[0], work.counts
    priorities = state.bound + 1
    for priority in range(priorities):
        counts[priority] = 0
    for position in range(start, end):
        counts[_priority(work.nodes[position], state.bound)] += 1
    before = 0
    for priority in range(priorities):
        counts[priority], before = before, before + counts[priority]
    for position in range(start, end):
        priority = _priority(work.nodes[position], state.bound)
        work.ranking[counts[priority]] = position
        counts[priority] += 1
    state.ranked = end - start


@inline
def _priority(node: Any, bound: int) -> Any:
    """Lower is sooner."""
    return np.uint64(bound - node.depth)
