"""What a search may spend, and the one test of it that every kernel polls."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tilesweep.worker.native import clock, inline

# One byte that another thread sets to 1. Signals wait until native code returns; this does not.
StopFlag: TypeAlias = NDArray[np.uint8]

NO_NODE_LIMIT = 2**63 - 1
WITHIN_BUDGET, OVER_LIMIT, INTERRUPTED = range(3)


def stop_flag() -> StopFlag:
    return np.zeros(1, np.uint8)


class Budget(NamedTuple):
    stop: StopFlag
    node_limit: int = NO_NODE_LIMIT  # A board that passes either limit ends as `limit`.
    time_limit: float = math.inf
    patience: float = math.inf  # A board that takes longer is left pending, to be handed back.
    deadline: float = math.inf  # After this time on `clock`, no board but the first is started.


@inline
def spending(budget: Budget, nodes: int, started: float) -> int:
    """Whether the search of one board may go on. It reads the clock, so poll it sparingly."""
    seconds = clock() - started
    if nodes >= budget.node_limit or seconds >= budget.time_limit:
        return OVER_LIMIT
    if budget.stop[0] or seconds >= budget.patience:
        return INTERRUPTED
    return WITHIN_BUDGET


@inline
def may_start(budget: Budget, position: int, started: float) -> bool:
    """Whether to take up the board at this position of a batch."""
    return not budget.stop[0] and (position == 0 or started < budget.deadline)
