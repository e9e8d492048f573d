"""What happens to one edge: it is tried against each of its tile's patterns, and only
if none cuts it off is its node made. Nothing here branches on the data.
"""

from typing import Any

import numpy as np

from tilesweep.shared.boards.moves import MOVES_PER_BYTE
from tilesweep.worker.native import (
    copy_record,
    inline,
    prefetch,
    record_at,
    size_in_words,
    store_four_sums,
)
from tilesweep.worker.patterns.hops import CODES
from tilesweep.worker.patterns.lookup import correct, fetch, reorder, slide
from tilesweep.worker.search.nodes import Workspace, depth_of, position_of
from tilesweep.worker.search.pruning import ALLOWED_MOVES, ROW_SHIFT
from tilesweep.worker.search.rules import Rules

_EACH_BYTE = np.uint64(0x0101010101010101)
_HIGH_BITS = np.uint64(0x8080808080808080)


@inline
def push_edges(rules: Rules, work: Workspace, top: Any, stem: Any, blank: Any, moves: Any) -> Any:
    """Stack the edges of three moves at most. `stem` is any of them without its code."""
    exits = rules.exits[moves & rules.legal[blank]]
    count = exits.count
    store_four_sums(work.stack, top, exits, stem + 4 * blank)
    return top + count


@inline
def open_trial(rules: Rules, work: Workspace, trial: Any, edge: Any) -> None:
    parent = work.nodes[position_of(edge)]
    row = parent.tiles[edge % CODES // 4] * 4 + edge % 4
    trial.edge, trial.costs = edge, parent.costs
    trial.lanes_at = row * len(trial.placements) * size_in_words(rules.lanes)


@inline
def slide_lanes(rules: Rules, work: Workspace, trial: Any, lookups: Any, first: int) -> None:
    parent, code, lanes_at = work.nodes[position_of(trial.edge)], trial.edge % CODES, trial.lanes_at
    for turn in range(len(lookups.keys)):
        lane = _lane(rules, lanes_at, first + turn)
        hop = rules.hops[lane.pattern * CODES + code]
        placement, key = slide(rules.database, hop, parent.placements[lane.pattern])
        if first + turn >= len(lookups.horizontal):
            placement = reorder(rules.passing, lane, hop, placement, parent.tiles)
        trial.placements[first + turn], lookups.keys[turn] = placement, key


@inline
def fetch_lanes(rules: Rules, trial: Any, lookups: Any, first: int) -> None:
    for turn in range(len(lookups.keys)):
        lookups.words[turn], lookups.keys[turn] = fetch(
            rules.database, lookups.keys[turn], trial.placements[first + turn]
        )


@inline
def judge_lanes(rules: Rules, trial: Any, lookups: Any, first: int, bound: int) -> Any:
    """Read the entries. Returns 1 if the edge is cut off, or else 0."""
    costs, lanes_at = trial.costs, trial.lanes_at
    for turn in range(len(lookups.keys)):
        trial.placements[first + turn], risen = correct(
            rules.database, trial.placements[first + turn], lookups.words[turn], lookups.keys[turn]
        )
        costs += _lane(rules, lanes_at, first + turn).costs * risen
    trial.costs = costs
    # With this added, a cost's byte overflows into its high bit exactly if it passes the bound.
    headroom = np.uint64(127 - bound // 2) * _EACH_BYTE
    return np.uint64(costs + headroom & _HIGH_BITS != 0)


@inline
def make_node(rules: Rules, work: Workspace, node: Any, trial: Any) -> tuple[Any, Any]:
    """Returns the cell of its blank, and the moves that the automaton allows it."""
    edge, lanes_at = trial.edge, trial.lanes_at
    depth, cell, move = np.int64(depth_of(edge)), edge % CODES // 4, edge % 4
    parent = work.nodes[position_of(edge)]
    state = rules.pruning[_row_of(parent.pruning) + np.uint64(move)]
    prefetch(rules.pruning, _row_of(state))
    byte, blank, tile = depth // MOVES_PER_BYTE, parent.blank, parent.tiles[cell]
    moves = parent.path[byte] | move << 2 * (depth % MOVES_PER_BYTE)

    copy_record(node, parent)
    node.costs, node.pruning, node.path[byte] = trial.costs, state, moves
    node.blank, node.tiles[blank] = cell, tile
    for lane in range(len(trial.placements)):
        node.placements[_lane(rules, lanes_at, lane).pattern] = trial.placements[lane]
    return cell, state & ALLOWED_MOVES


@inline
def _row_of(state: Any) -> Any:
    return np.uint64(4 * (state >> ROW_SHIFT))


@inline
def _lane(rules: Rules, lanes_at: Any, lane: int) -> Any:
    return record_at(rules.lanes, lanes_at + lane * size_in_words(rules.lanes))
