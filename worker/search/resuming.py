"""Goes on with a part of a split search, from the paths of its fringe."""

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.moves import MOVES_PER_BYTE, PackedMoves
from tilesweep.worker.budget import Budget
from tilesweep.worker.native import kernel
from tilesweep.worker.search.bounded import search_bound
from tilesweep.worker.search.nodes import STACK_SIZE, Rules, Workspace
from tilesweep.worker.search.pruning import START
from tilesweep.worker.search.steps import make_child, set_root, settle


@kernel
def search_paths(
    rules: Rules,
    work: Workspace,
    budget: Budget,
    board: NDArray[np.uint8],
    paths: PackedMoves,
    depths: NDArray[np.uint8],
) -> int:
    state = work.state[0]
    set_root(rules, work, work.nodes[0], board, START)
    for at in range(len(depths)):
        position = np.uint64(STACK_SIZE + at)
        work.ranking[at], work.nodes[position] = position, work.nodes[0]
        for depth in range(depths[at]):
            move = paths[at, depth // MOVES_PER_BYTE] >> 2 * (depth % MOVES_PER_BYTE) & 3
            make_child(rules, work, 0, position, move)
            settle(rules, work, 0, state.bound, position, position)
    state.top, state.taken, state.ranked = 0, 0, len(depths)
    state.kept, state.keeping = STACK_SIZE + len(depths), False
    return search_bound(rules, work, budget)
