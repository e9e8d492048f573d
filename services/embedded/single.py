"""One board at a time, at the least cost for each call."""

import threading
from functools import lru_cache

import numpy as np

from tilesweep.services.embedded.carrier import Carrier
from tilesweep.services.watching import UNWATCHED
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.cache.local import thread_cache
from tilesweep.shared.cache.sqlite import SqliteCache
from tilesweep.shared.options import MOST_CELLS_WITHOUT_TIME_LIMIT, SolveOptions
from tilesweep.shared.vocabulary import Algorithm, Status
from tilesweep.shared.work.answers import Answered
from tilesweep.shared.work.chunks import BoardChunk, Outcome
from tilesweep.shared.work.pages import Page
from tilesweep.worker.budget import stop_flag
from tilesweep.worker.solver import BOARD_SLICE, ChunkSolver

_FIRST_ROW = np.zeros(1, np.int64)
_NEVER_STOP = stop_flag()


class _Kept(threading.local):
    """The calling thread's solver, which is too dear to make for each board."""

    solver: ChunkSolver | None = None
    cache: SqliteCache | None = None


_kept = _Kept()


def _kept_solver(options: SolveOptions) -> ChunkSolver:
    if _kept.solver is None or (options.cache and _kept.cache is not thread_cache()):
        _kept.cache = thread_cache()
        _kept.solver = ChunkSolver(_kept.cache)
    return _kept.solver


def solve_board(
    puzzle: Puzzle, boards: Boards, options: SolveOptions, workers: int | None = None
) -> Answered:
    """One board. Its first slice runs in the calling thread, which is all that most need."""
    chunk = BoardChunk(puzzle, _FIRST_ROW, boards)
    if _is_sliced(puzzle, options):
        outcome = _kept_solver(options).solve(chunk, options, _NEVER_STOP)
        if outcome.answered is not None:
            return outcome.answered
    else:
        # Native code holds Ctrl-C off, so this thread makes only a brief try.
        if options.algorithm is not Algorithm.ANYTIME:
            tried = _kept_solver(options).solve(chunk, _briefly(options), _NEVER_STOP).answered
            if tried is not None and not len(tried.answers.where(Status.LIMIT)):
                return tried
        outcome = Outcome(rest=[chunk])
    carrier = Carrier(options, workers, UNWATCHED)
    carrier.schedule.admit(Page(0, 1), waiting_rows=1)
    carrier.schedule.commit(outcome)
    [page] = carrier.run(iter(()))
    return page.answered[0]


def _is_sliced(puzzle: Puzzle, options: SolveOptions) -> bool:
    """Whether the solver itself returns soon, with a search that others can go on with."""
    is_auto = options.algorithm is Algorithm.AUTO and not options.all_solutions
    return is_auto and len(puzzle.goal) <= MOST_CELLS_WITHOUT_TIME_LIMIT


@lru_cache(maxsize=64)
def _briefly(options: SolveOptions) -> SolveOptions:
    seconds = min(options.time_limit or BOARD_SLICE, BOARD_SLICE)
    return options.model_copy(update={"time_limit": seconds})
