"""Goes on with a part of a split search, from the paths of its fringe."""

import numpy as np
from numpy.typing import NDArray

from tilesweep.worker.budget import Budget
from tilesweep.worker.native import clock, copy_record, kernel
from tilesweep.worker.patterns.hops import CODES
from tilesweep.worker.patterns.placements import ONE
from tilesweep.worker.search.bounded import search_bound, try_edges
from tilesweep.worker.search.nodes import DEEPER, LARGEST_BATCH, Workspace, depth_of, position_of
from tilesweep.worker.search.pruning import START
from tilesweep.worker.search.root import set_root
from tilesweep.worker.search.rules import Rules
from tilesweep.worker.search.steps import make_node


@kernel
def search_paths(
    rules: Rules,
    work: Workspace,
    budget: Budget,
    board: NDArray[np.uint8],
    codes: NDArray[np.uint8],
    depths: NDArray[np.uint8],
) -> int:
    """Search below at most a batch of paths, the best last, at the bound of `work.state`."""
    state, alive, count = work.state[0], work.batch[0].alive, len(depths)
    set_root(rules, work, board, START)
    state.started = state.started or clock()  # Not before, as compiling is no part of a search.
    state.keeping = False
    ends, edges, deepest = work.stack[:count], work.stack[LARGEST_BATCH:], 0
    for path in range(count):
        copy_record(work.nodes[path + 1], work.nodes[0])
        ends[path], deepest = (path + 1) * CODES + codes[path, 0], max(deepest, depths[path])

    # All paths are followed together, each up to its last edge, which goes on the stack. A path
    # drops out if this machine's tables are stronger and cut it off.
    for depth in range(1, deepest):
        going_on = np.uint64(0)
        for path in range(count):
            edges[going_on] = ends[path]
            going_on += np.uint64(depth_of(ends[path]) + ONE == depth < depths[path])
        for survivor in range(try_edges(rules, work, edges, going_on, alive)):
            trial = work.trials[alive[survivor]]
            position = np.int64(position_of(trial.edge))
            make_node(rules, work, work.nodes[position], trial)
            ends[position - 1] = depth * DEEPER + position * CODES + codes[position - 1, depth]
    for path in range(count):
        work.stack[state.top] = ends[path]
        state.top += depth_of(work.stack[state.top]) + ONE == depths[path]
    return search_bound(rules, work, budget)
