"""Raises the bound until a board is solved.

Edges that are cut off at one bound are kept, and the next bound starts from them: that is A* in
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
from tilesweep.worker.search import fringe
from tilesweep.worker.search.bounded import EXHAUSTED, FOUND, NODES_BETWEEN_POLLS, search_bound
from tilesweep.worker.search.nodes import Workspace
from tilesweep.worker.search.pruning import START
from tilesweep.worker.search.root import set_root, stack_root
from tilesweep.worker.search.rules import Rules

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
            path = work.nodes[state.free].path
            for byte in range(len(path)):
                moves[at, byte] = path[byte]
        state.started = ended


@inline
def _deepen(
    rules: Rules, work: Workspace, budget: Budget, board: Any, first_state: int, proven: int
) -> int:
    state = work.state[0]
    estimate = set_root(rules, work, board, first_state)
    state.bound = state.generated = state.free = 0
    if estimate == 0:
        return FOUND
    proven += (proven ^ estimate) & 1  # Every solution of a board has the same parity.
    is_probe = first_state != START
    deepest = proven if is_probe else len(work.nodes[0].path) * MOVES_PER_BYTE
    state.bound = max(estimate, proven) if is_probe else estimate
    state.keeping, state.next_poll = not is_probe, min(NODES_BETWEEN_POLLS, budget.node_limit)

    while state.bound <= deepest:
        fringe.rewind(work)
        if not state.waiting:
            stack_root(rules, work, first_state)
        while True:
            verdict = search_bound(rules, work, budget)
            # Below the proven bound there is nothing to hand over, so patience does not count.
            if verdict != INTERRUPTED or state.bound >= proven or budget.stop[0]:
                break
        if verdict != EXHAUSTED:
            return verdict
        if state.keeping:
            state.kept = state.free
            fringe.advance(work)
        # While the fringe grows it pays to repeat proven bounds, because they build it.
        state.bound = max(state.bound + 2, 0 if state.keeping else proven)
    return OVER_LIMIT
