"""Goes on with a part of a split search, from the paths of its fringe."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.moves import MOVES_PER_BYTE, PackedMoves
from tilesweep.worker.budget import Budget
from tilesweep.worker.native import copy_record, inline, kernel
from tilesweep.worker.search.bounded import search_bound, try_edges
from tilesweep.worker.search.nodes import Workspace
from tilesweep.worker.search.pruning import START
from tilesweep.worker.search.rules import Rules
from tilesweep.worker.search.steps import make_node, set_root, tight_partitions


@kernel
def search_paths(
    rules: Rules,
    work: Workspace,
    budget: Budget,
    board: NDArray[np.uint8],
    paths: PackedMoves,
    depths: NDArray[np.uint8],
) -> int:
    """Search below at most a batch of paths, at the bound that `work.state` has."""
    state, node = work.state[0], work.stack[0]
    set_root(rules, work, node, board, START)
    node.tight = tight_partitions(node, state.bound)
    state.top = state.taken = state.fringe_size = state.cut_count = 0
    state.expanded_count, state.keeping = len(depths), False
    deepest = 0
    for at in range(len(depths)):
        copy_record(work.expanded[at], node)
        deepest = max(deepest, depths[at])

    # All paths are followed together, each up to its last move, which becomes an edge of the
    # fringe. A path drops out if this machine's tables are stronger and cut it off.
    for depth in range(deepest - 1):
        count = 0
        for at in range(len(depths)):
            work.edges[count] = _edge(paths, at, depth)
            count += work.expanded[at].depth == depth and depth + 1 < depths[at]
        for at in range(try_edges(rules, work, np.uint64(count))):
            trial = work.trials[work.alive[at]]
            make_node(rules, work, node, trial, state.bound)
            copy_record(work.expanded[trial.edge >> 2], node)
    for at in range(len(depths)):
        work.fringe[state.fringe_size] = _edge(paths, at, depths[at] - 1)
        state.fringe_size += work.expanded[at].depth + 1 == depths[at]
    return search_bound(rules, work, budget)


@inline
def _edge(paths: PackedMoves, at: int, depth: int) -> Any:
    return 4 * at + (paths[at, depth // MOVES_PER_BYTE] >> 2 * (depth % MOVES_PER_BYTE) & 3)
