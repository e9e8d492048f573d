"""The trials that one bound cuts off, from which later bounds start, deepest first.

They are kept in a list for each depth, so they need neither sorting nor a second lookup.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilesweep.worker.native import copy_record, inline, prefetch
from tilesweep.worker.patterns.placements import ONE
from tilesweep.worker.search.nodes import DEEPER, LARGEST_BATCH, WRITE_AHEAD, Workspace, depth_of


@inline
def clear(work: Workspace) -> None:
    state = work.state[0]
    state.fringe_start = state.fringe_end = state.cut_end = LARGEST_BATCH
    state.waiting = 0


@inline
def rewind(work: Workspace) -> None:
    """Prepare a pass over the whole fringe."""
    state = work.state[0]
    state.waiting = state.fringe_end - state.fringe_start
    state.next_trial, state.next_depth = 0, state.bound
    for depth in range(state.bound):
        state.newest_cut[depth] = 0


@inline
def keep_cut(work: Workspace, count: Any) -> None:
    """Keep the trials of the batch that its `cut` lists."""
    state = work.state[0]
    end = state.cut_end
    for at in range(count):
        trial = work.trials[work.batch[0].cut[at]]
        depth = depth_of(trial.edge)
        copy_record(work.trials[end], trial)
        prefetch(work.trials, end + WRITE_AHEAD)
        work.older[end], state.newest_cut[depth] = state.newest_cut[depth], end
        end += ONE
    state.cut_end = end


@inline
def advance(work: Workspace) -> None:
    """Make what the bound has cut off the fringe."""
    state = work.state[0]
    state.fringe_start, state.fringe_end = state.fringe_end, state.cut_end
    for depth in range(len(state.newest_cut)):
        state.newest_of_fringe[depth] = state.newest_cut[depth] * (depth < state.bound)


@inline
def take(work: Workspace, wanted: Any) -> Any:
    """List the next trials first in the batch's `alive`, the best last. Returns how many."""
    state, count = work.state[0], min(wanted, work.state[0].waiting)
    at, depth = state.next_trial, state.next_depth
    for taken in range(count):
        while not at:
            depth -= ONE
            at = np.uint64(state.newest_of_fringe[depth])
        prefetch(work.trials, at)
        work.batch[0].alive[count - ONE - taken], at = at, np.uint64(work.older[at])
    state.next_trial, state.next_depth, state.waiting = at, depth, state.waiting - count
    return count


def edges_of(work: Workspace) -> NDArray[np.uint32]:
    """The fringe's edges, in the reverse of the order in which `take` gives them."""
    state = work.state[0]
    edges: NDArray[np.uint32] = work.trials["edge"][state["fringe_start"] : state["fringe_end"]]
    return edges[np.argsort(edges // DEEPER, kind="stable")]
