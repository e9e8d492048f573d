"""Best-first search with a closed list: `astar`, `weighted`, `greedy`, `ucs` and `dfs`.

The open list is one stack for each priority, so of equally good nodes the newest comes first.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.options import MOST_MOVES
from tilesweep.worker.budget import WITHIN_BUDGET, Budget
from tilesweep.worker.native import inline
from tilesweep.worker.strategies.batches import (
    FOUND,
    OUT_OF_MEMORY,
    TOO_DEEP,
    TOO_LONG_MESSAGE,
    Finding,
    StrategyEngine,
    Turns,
)
from tilesweep.worker.strategies.grid import (
    Grid,
    first_turn,
    is_goal,
    onward,
    reverse_path,
    undoing,
)
from tilesweep.worker.strategies.heuristics import Estimator, Memos, change, place
from tilesweep.worker.strategies.store import (
    Store,
    add_root,
    bytes_used,
    clear,
    draft_child,
    keep,
    look_up,
    make_room,
    memory_message,
    walk_to_root,
)

_ENTRY = np.dtype([("below", "<i4"), ("estimate", "<i2")])  # `below` is the next in its stack.
_REPLACED = -1  # The estimate of a node to whose board a shorter path has been found.


class Ordering(NamedTuple):
    """A node's priority: its depth if that counts, plus `weight * min(estimate, foresight)`."""

    counts_depth: bool
    weight: float
    foresight: int = MOST_MOVES
    # Whether an expanded node takes a shallower stored neighbour as its parent. That leaves the
    # order of search alone, and keeps a depth-first path within the moves that a row can hold.
    cuts_loops: bool = False

    @property
    def proves(self) -> bool:
        return self.counts_depth and self.weight <= 1


UNIFORM_COST = Ordering(counts_depth=True, weight=0.0)
A_STAR = Ordering(counts_depth=True, weight=1.0)
GREEDY = Ordering(counts_depth=False, weight=1.0)
NEWEST_FIRST = Ordering(counts_depth=False, weight=1.0, foresight=1, cuts_loops=True)


class BestFirst(NamedTuple):
    store: Store
    estimator: Estimator
    ordering: Ordering
    entries: NDArray[np.void]  # By node.
    memos: Memos
    tops: NDArray[np.int32]  # By priority: the top of its stack. All 0 between boards.

    def run(self, boards: Boards, at: int, budget: Budget, started: float, turns: Turns) -> Finding:
        store, tops = self.store, self.tops
        clear(store)
        node = add_root(store, boards[at])
        first_estimate = place(self.estimator, boards[at], self.memos, node)
        lowest = highest = _push(self, node, 0, first_estimate)
        ending, length, generated, expanded, poll = WITHIN_BUDGET, 0, 1, 0, 0
        while ending == WITHIN_BUDGET:
            while not tops[lowest]:
                lowest += 1
            node = tops[lowest]
            tops[lowest], estimate = self.entries[node]["below"], self.entries[node]["estimate"]
            if estimate == 0 and is_goal(store.grid, store.boards[node]):
                length = walk_to_root(store, node, turns, 0)
                reverse_path(turns, length)
                ending = FOUND if length <= MOST_MOVES else TOO_DEEP
            elif estimate != _REPLACED:
                ending, poll = make_room(store, budget, generated, poll, started)
                if ending == WITHIN_BUDGET:
                    generated, lowest, highest = _expand(self, node, generated, lowest, highest)
                    expanded += 1
        for priority in range(lowest, highest + 1):
            tops[priority] = 0
        proven = max(first_estimate, _least_length(self.ordering, lowest))
        return Finding(ending, length, proven, generated, expanded, bytes_used(store))


@inline
def _expand(
    search: BestFirst, parent: int, generated: int, lowest: int, highest: int
) -> tuple[int, int, int]:
    """Open a node's children. Returns the new count of nodes and range of open priorities."""
    store, ordering, node = search.store, search.ordering, search.store.nodes[parent]
    choices = onward(store.grid, node["blank"], node["came_by"])
    while choices:
        turn = first_turn(choices)
        choices &= choices - 1
        generated += 1
        slide = draft_child(store, parent, turn)
        lookup = look_up(store, store.draft[0])
        if lookup.twin:
            twin_depth = store.nodes[lookup.twin]["depth"]
            if ordering.cuts_loops and twin_depth + 1 < node["depth"]:
                node["depth"], node["came_by"] = twin_depth + 1, undoing(turn)
            if not ordering.counts_depth or twin_depth <= node["depth"] + 1:
                continue
            search.entries[lookup.twin]["estimate"] = _REPLACED
        child = keep(store, lookup, node["depth"] + 1, slide.source, turn)
        step = change(search.estimator, store.boards[parent], slide, search.memos, parent, child)
        priority = _push(
            search, child, node["depth"] + 1, search.entries[parent]["estimate"] + step
        )
        lowest, highest = min(lowest, priority), max(highest, priority)
    return generated, lowest, highest


@inline
def _push(search: BestFirst, node: int, depth: int, estimate: int) -> int:
    ordering, entry = search.ordering, search.entries[node]
    ahead = int(ordering.weight * min(estimate, ordering.foresight))
    priority = min(ordering.counts_depth * depth + ahead, len(search.tops) - 1)
    entry["below"], entry["estimate"] = search.tops[priority], estimate
    search.tops[priority] = node
    return priority


@inline
def _least_length(ordering: Ordering, lowest_priority: int) -> int:
    """A shortest path has an open node, whose priority is at most `weight` times its length."""
    if not ordering.counts_depth:
        return 0
    return math.ceil(lowest_priority / max(ordering.weight, 1.0) - 1e-9)


def best_first_engine(
    puzzle: Puzzle, estimator: Estimator, ordering: Ordering, memory: int
) -> StrategyEngine:
    longest = min(2 * puzzle.shape.cells * sum(puzzle.shape), MOST_MOVES)  # Past any estimate.
    tops = np.zeros(MOST_MOVES + int(ordering.weight * longest), np.int32)
    own_bytes = _ENTRY.itemsize + estimator.memos(1).nbytes
    store = Store.within(max(memory - tops.nbytes, 0), Grid.of(puzzle), own_bytes)
    count = len(store.nodes)
    search = BestFirst(
        store, estimator, ordering, np.empty(count, _ENTRY), estimator.memos(count), tops
    )
    messages = {OUT_OF_MEMORY: memory_message(memory), TOO_DEEP: TOO_LONG_MESSAGE}
    return StrategyEngine(search, ordering.proves, messages)
