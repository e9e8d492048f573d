"""Runs each strategy on each board. One core does it all, so that no time disturbs another."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from tilesweep.services.compare.comparison import TRIAL, Comparison, Trials
from tilesweep.services.compare.contenders import Contender
from tilesweep.services.embedded import solve_pages
from tilesweep.services.watching import UNWATCHED, BuildsOnly, Watcher
from tilesweep.shared.errors import InputError
from tilesweep.shared.options import MOST_CELLS_WITHOUT_TIME_LIMIT, SolveOptions
from tilesweep.shared.vocabulary import Algorithm, Status
from tilesweep.shared.work.answers import NO_LENGTH, RECORD
from tilesweep.shared.work.chunks import BoardChunk
from tilesweep.shared.work.pages import Page
from tilesweep.worker.budget import NO_NODE_LIMIT, Budget, stop_flag
from tilesweep.worker.native import now
from tilesweep.worker.strategies import engine_for

_REPORT_SECONDS = 0.25
_WARM_UP_NODES = 100


def run_comparison(
    pages: Iterable[Page],
    contenders: list[Contender],
    by_length: bool = False,
    watcher: Watcher = UNWATCHED,
) -> Comparison:
    comparison = Comparison(contenders, by_length)
    with closing(_Runner(watcher, len(contenders))) as runner:
        for chunk in _solvable_chunks(pages, comparison):
            trials = np.stack([runner.run(contender, chunk) for contender in contenders])
            comparison.add(chunk.puzzle, trials, runner.optimal_lengths(contenders, chunk, trials))
    if not comparison.boards:
        raise InputError(
            " ".join(["there is no solvable board to compare on.", *comparison.remarks()])
        )
    return comparison


def _solvable_chunks(pages: Iterable[Page], comparison: Comparison) -> Iterator[BoardChunk]:
    for page in pages:
        comparison.leave_out_invalid(page.invalid)
        for group in page.unsolved:
            chunk = group if isinstance(group, BoardChunk) else group.generate()
            solvable = chunk.puzzle.solvable(chunk.boards).nonzero()[0]
            comparison.unsolvable += len(chunk) - len(solvable)
            if len(solvable):
                yield chunk.take(solvable)


class _Runner:
    """Searches on a thread of its own, since native code would hold Ctrl-C off until it ends."""

    def __init__(self, watcher: Watcher, searches_a_board: int) -> None:
        self._watcher, self._searches_a_board = watcher, searches_a_board
        self._thread = ThreadPoolExecutor(1, "tilesweep-compare")
        self._stop = stop_flag()
        self._searches = 0

    def close(self) -> None:
        self._stop[0] = 1
        self._thread.shutdown()

    def run(self, contender: Contender, chunk: BoardChunk) -> Trials:
        options, trials = contender.options, np.zeros(len(chunk), TRIAL)
        if options.algorithm is Algorithm.AUTO:
            _fill(trials, self._solve_as_usual(options, chunk))
            trials["expanded"] = trials["peak_bytes"] = np.nan  # It does not count them.
            self._searches += len(chunk)
            return trials

        engine = engine_for(chunk.puzzle, options, self._watcher.building)
        # The first touch of fresh memory is slow, and is no board's doing.
        engine.search(chunk.boards[:1], Budget(self._stop, _WARM_UP_NODES))
        nodes = options.node_limit or NO_NODE_LIMIT
        seconds = options.seconds_for(chunk.puzzle.shape.cells)
        done = 0
        while done < len(chunk):
            self._watcher.progress(self._searches // self._searches_a_board, None, contender.name)
            budget = Budget(self._stop, nodes, seconds, deadline=now() + _REPORT_SECONDS)
            search = self._thread.submit(engine.measure, chunk.boards[done:], budget)
            answers, efforts = search.result()
            count = len(answers) - len(answers.where(Status.PENDING))
            _fill(trials[done : done + count], answers.records[:count], efforts[:count])
            done, self._searches = done + count, self._searches + count
        return trials

    def optimal_lengths(
        self, contenders: list[Contender], chunk: BoardChunk, trials: Trials
    ) -> NDArray[np.int16]:
        """What any contender proved; for other boards, what a search of our own can prove."""
        lengths: NDArray[np.int16] = _proven(trials).max(axis=0)
        wanted = (lengths == NO_LENGTH).nonzero()[0]
        if len(wanted):
            if chunk.puzzle.shape.cells <= MOST_CELLS_WITHOUT_TIME_LIMIT:
                options = SolveOptions.checked(cache=False)
            else:  # The boards may be far too hard, and the tables take minutes to build.
                limits = contenders[0].options.model_dump(include={"node_limit", "time_limit"})
                options = SolveOptions(algorithm=Algorithm.IDASTAR, **limits)
            referee = Contender("optimal lengths", options)
            lengths[wanted] = _proven(self.run(referee, chunk.take(wanted)))
        return lengths

    def _solve_as_usual(self, options: SolveOptions, chunk: BoardChunk) -> NDArray[np.void]:
        records, rows = np.zeros(len(chunk), RECORD), np.arange(len(chunk))
        page = Page(0, len(chunk), [BoardChunk(chunk.puzzle, rows, chunk.boards)])
        for solved in solve_pages([page], options, 1, BuildsOnly(self._watcher)):
            for answered in solved.answered:
                records[answered.rows] = answered.answers.records
        return records


def _fill(trials: Trials, *sources: NDArray[np.void]) -> None:
    for source in sources:
        for field in set(TRIAL.names or ()) & set(source.dtype.names or ()):
            trials[field] = source[field]


def _proven(trials: Trials) -> NDArray[np.int16]:
    return np.where(trials["status"] == Status.SOLVED, trials["length"], NO_LENGTH)
