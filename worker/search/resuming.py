"""Goes on with a part of a split search, from the paths of its fringe."""

import numpy as np
from numpy.typing import NDArray

from tilesweep.worker.budget import Budget
from tilesweep.worker.native import copy_record, kernel
from tilesweep.worker.patterns.hops import CODES
from tilesweep.worker.search.bounded import search_bound, try_batch
from tilesweep.worker.search.nodes import Workspace
from tilesweep.worker.search.pruning import START
from tilesweep.worker.search.rules import Rules
from tilesweep.worker.search.steps import make_node, set_root


@kernel
def search_paths(
    rules: Rules,
    work: Workspace,
    budget: Budget,
    board: NDArray[np.uint8],
    codes: NDArray[np.uint8],
    depths: NDArray[np.uint8],
) -> int:
    """Search below at most a batch of paths, at the bound that `work.state` has."""
    state = work.state[0]
    state.top = state.taken = state.fringe_size = state.cut_count = 0
    state.kept, state.keeping = len(depths), False
    set_root(rules, work, board, START)
    deepest = 0
    for at in range(len(depths)):
        copy_record(work.nodes[at], work.nodes[0])
        work.depths[at], deepest = 0, max(deepest, depths[at])

    # All paths are followed together, each up to its last move, which becomes an edge of the
    # fringe. A path drops out if this machine's tables are stronger and cut it off.
    for depth in range(deepest - 1):
        count = 0
        for at in range(len(depths)):
            work.batch[count] = at * CODES + codes[at, depth]
            count += work.depths[at] == depth and depth + 1 < depths[at]
        for at in range(try_batch(rules, work, np.uint64(count))):
            trial = work.trials[work.alive[at]]
            make_node(rules, work, trial.edge // CODES, trial)
    for at in range(len(depths)):
        work.fringe[state.fringe_size] = at * CODES + codes[at, depths[at] - 1]
        state.fringe_size += work.depths[at] + 1 == depths[at]
    return search_bound(rules, work, budget)
