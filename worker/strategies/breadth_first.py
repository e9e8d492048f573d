"""Breadth-first search, a layer at a time: `bfs`, and from both ends `bidirectional`.

The goal is stored as the root of the backward side, and the search ends when it generates a board
that the other side holds. `bfs` is the case where that side never grows. Nodes are kept in the
order of their making, so a layer is a range of them and no queue is needed.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards
from tilesweep.worker.budget import WITHIN_BUDGET, Budget
from tilesweep.worker.native import inline
from tilesweep.worker.strategies.batches import FOUND, OUT_OF_MEMORY, Finding, StrategyEngine, Turns
from tilesweep.worker.strategies.grid import (
    Grid,
    first_turn,
    is_goal,
    onward,
    reverse_path,
    undoing,
)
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


class BreadthFirst(NamedTuple):
    store: Store
    both_ways: bool
    is_forward: NDArray[np.bool_]  # By node: its side.

    def run(self, boards: Boards, at: int, budget: Budget, started: float, turns: Turns) -> Finding:
        store = self.store
        clear(store)
        if is_goal(store.grid, boards[at]):
            return Finding(FOUND, 0, 0, 1, 0, bytes_used(store))
        start, goal = add_root(store, boards[at]), add_root(store, store.grid.goal)
        self.is_forward[start], self.is_forward[goal] = True, False
        layer, other_layer = range(start, start + 1), range(goal, goal + 1)
        ending, length, generated, expanded, poll = WITHIN_BUDGET, 0, 1, 0, 0
        while ending == WITHIN_BUDGET:
            length += 1  # The sides have not met, so no solution is shorter.
            if self.both_ways and len(other_layer) < len(layer):
                layer, other_layer = other_layer, layer
            next_first = int(store.draft[0])
            for node in layer:
                ending, poll = make_room(store, budget, generated, poll, started)
                if ending == WITHIN_BUDGET:
                    ending, generated = _expand(self, node, generated, turns)
                    expanded += 1
                if ending != WITHIN_BUDGET:
                    break
            layer = range(next_first, int(store.draft[0]))
        return Finding(ending, length, length, generated, expanded, bytes_used(store))


@inline
def _expand(search: BreadthFirst, parent: int, generated: int, turns: Turns) -> tuple[int, int]:
    store, node, is_forward = search.store, search.store.nodes[parent], search.is_forward
    choices = onward(store.grid, node["blank"], node["came_by"])
    while choices:
        turn = first_turn(choices)
        choices &= choices - 1
        generated += 1
        slide = draft_child(store, parent, turn)
        lookup = look_up(store, store.draft[0])
        if not lookup.twin:
            child = keep(store, lookup, node["depth"] + 1, slide.source, turn)
            is_forward[child] = is_forward[parent]
        elif is_forward[lookup.twin] != is_forward[parent]:
            if is_forward[parent]:
                _join(store, parent, turn, lookup.twin, turns)
            else:
                _join(store, lookup.twin, undoing(turn), parent, turns)
            return FOUND, generated
    return WITHIN_BUDGET, generated


@inline
def _join(store: Store, forward: int, turn: int, backward: int, turns: Turns) -> None:
    length = walk_to_root(store, forward, turns, 0)
    reverse_path(turns, length)
    turns[length] = turn
    walk_to_root(store, backward, turns, length + 1)


def breadth_first_engine(puzzle: Puzzle, both_ways: bool, memory: int) -> StrategyEngine:
    store = Store.within(memory, Grid.of(puzzle), extra_bytes=1)
    search = BreadthFirst(store, both_ways, np.empty(len(store.nodes), np.bool_))
    return StrategyEngine(search, True, {OUT_OF_MEMORY: memory_message(memory)})
