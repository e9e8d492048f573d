"""Threads that solve chunks, while the caller's thread reads pages and gets them back in order."""

import threading
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing

from tilesweep.services.embedded.schedule import Schedule, Turn
from tilesweep.services.watching import UNWATCHED, Watcher, describe_search
from tilesweep.shared.cache.sqlite import SqliteCache
from tilesweep.shared.errors import InputError
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.settings import available_cores, load_settings
from tilesweep.shared.vocabulary import MOST_WORKERS
from tilesweep.shared.work.chunks import Outcome
from tilesweep.shared.work.pages import MOST_PAGE_ROWS, Page
from tilesweep.worker.solver import ChunkSolver

_PAGES_AHEAD = 8  # Read while an earlier page is unfinished; this bounds the memory.
_REPORT_SECONDS = 0.1
_CHECKPOINT_SECONDS = 0.5
_STOP_SECONDS = 3.0  # A thread that is compiling cannot stop, and has nothing to save.


def solve_pages(
    pages: Iterable[Page],
    options: SolveOptions,
    workers: int | None = None,
    watcher: Watcher = UNWATCHED,
) -> Generator[Page, None, None]:
    """The same pages, answered and in order. Closing the iterator stops the threads."""
    return Carrier(options, workers, watcher).run(iter(pages))


class Carrier:
    def __init__(self, options: SolveOptions, workers: int | None, watcher: Watcher) -> None:
        if workers is not None and workers not in range(1, MOST_WORKERS + 1):
            raise InputError(f"--workers is from 1 to {MOST_WORKERS}, not {workers!r}")
        self.schedule = Schedule(options, int(workers or available_cores()))
        self._watcher = watcher
        self._home = load_settings().home
        self._lock = threading.Lock()
        self._has_work = threading.Condition(self._lock)
        self._has_news = threading.Condition(self._lock)
        self._threads: list[threading.Thread] = []
        self._fault: BaseException | None = None
        self._over = False
        self._cache = SqliteCache(self._home)  # The caller's thread's; each solver has its own.
        self._checkpointed = time.monotonic()

    def run(self, pages: Iterator[Page]) -> Generator[Page, None, None]:
        schedule = self.schedule
        most_rows = max(_PAGES_AHEAD, schedule.cores // 4) * MOST_PAGE_ROWS
        total = None
        try:
            while total is None or schedule.rows_held:
                wants_rows = total is None and schedule.rows_held < most_rows
                finished, remark = self._finished_page(wait=not wants_rows)
                self._watcher.progress(schedule.rows_done, total, remark)
                if finished is not None:
                    yield finished
                elif not wants_rows:
                    self._tend_cache()
                elif not self._admit(next(pages, None)):
                    total = schedule.rows_admitted
        finally:
            self._stop()
            self._cache.close()

    def _tend_cache(self) -> None:
        """This thread is idle, so it waits for the disk in the solvers' place."""
        is_due = time.monotonic() - self._checkpointed >= _CHECKPOINT_SECONDS
        if is_due and self.schedule.options.uses_cache:
            self._cache.checkpoint()
            self._checkpointed = time.monotonic()

    def _admit(self, page: Page | None) -> bool:
        if page is None:
            return False
        with self._lock:
            self.schedule.admit(page, sum(map(len, page.unsolved)))
            self._wake_threads()
        return True

    def _finished_page(self, wait: bool) -> tuple[Page | None, str]:
        """The next page if it is finished, and a remark on the earliest split search."""
        with self._lock:
            self._wake_threads()
            page = self.schedule.release()
            if page is None and wait and self._fault is None:
                self._has_news.wait(_REPORT_SECONDS)
            if self._fault is not None:
                raise self._fault
            if not self.schedule.searches:
                return page, ""
            row, search = min(self.schedule.searches.items())
            return page, describe_search(row + 1, search.bound, search.share_done)

    def _wake_threads(self) -> None:
        """Threads start only when there are chunks for them."""
        schedule = self.schedule
        self._has_work.notify(schedule.queued)
        while len(self._threads) < min(schedule.cores, len(schedule.running) + schedule.queued):
            thread = threading.Thread(target=self._serve, name="tilesweep-solver", daemon=True)
            thread.start()
            self._threads.append(thread)

    def _serve(self) -> None:
        try:
            with closing(SqliteCache(self._home)) as cache:
                solver = ChunkSolver(cache, self._watcher.building)
                while turn := self._claim():
                    self._commit(turn, solver.solve(turn.chunk, self.schedule.options, turn.stop))
        except BaseException as fault:
            with self._lock:
                self._fault = self._fault or fault
                self._has_news.notify()

    def _claim(self) -> Turn | None:
        with self._lock:
            self._has_work.wait_for(lambda: self._over or self.schedule.queued)
            if self._over:
                return None
            turn = self.schedule.claim()
            self._wake_threads()
            return turn

    def _commit(self, turn: Turn, outcome: Outcome) -> None:
        with self._lock:
            self.schedule.running.remove(turn)
            self.schedule.commit(outcome)
            self._has_news.notify()

    def _stop(self) -> None:
        """Interrupt the searches, and wait until each thread has cached what it solved."""
        with self._lock:
            self._over = True
            for turn in self.schedule.running:
                turn.stop[0] = 1
            self._has_work.notify_all()
        deadline = time.monotonic() + _STOP_SECONDS
        for thread in self._threads:
            thread.join(max(0.0, deadline - time.monotonic()))
