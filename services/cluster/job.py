"""A job on the service: its progress, its rows and its controls."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, Self

import numpy as np

from tilesweep.services.results import Results
from tilesweep.shared.errors import InputError, ServiceError
from tilesweep.shared.ledger import controlling, watching
from tilesweep.shared.ledger.ledger import Ledger
from tilesweep.shared.ledger.progress import Progress, State
from tilesweep.shared.network.connection import PATIENCE_SECONDS, patiently
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.work.pages import Page

OnProgress = Callable[[Progress], None]

# Polling slows down as a wait goes on, so that it adds at most a tenth to it.
_SHORTEST_POLL, _LONGEST_POLL, _POLL_SHARE = 0.002, 0.1, 0.1


class Job:
    def __init__(self, ledger: Ledger, id: str) -> None:
        self.id = id
        self._ledger = ledger

    def __repr__(self) -> str:
        return f"<Job {self.id} at {self._ledger.connection.address}>"

    @property
    def options(self) -> SolveOptions:
        return self.progress().spec.options

    def progress(self) -> Progress:
        return watching.read_progress(self._ledger, self.id)

    def status(self) -> dict[str, Any]:
        """The job's state and statistics, as `status --json` prints them."""
        return self.progress().as_dict()

    def wait(self, timeout: float | None = None, on_progress: OnProgress | None = None) -> Self:
        """Return when the job has ended, whichever way, or raise `TimeoutError`."""
        for progress in self._polls(on_progress, timeout):
            if progress.ended:
                break
        return self

    def results(self) -> Results:
        """Every row, once it is answered."""
        return Results(self.pages(follow=True), self.options)

    def pages(self, follow: bool = False, on_progress: OnProgress | None = None) -> Iterator[Page]:
        """Stream the rows in order: all of them as they come, or else those answered so far."""
        progress = self.progress()
        if progress.spec.stats_only:
            raise InputError(
                f"Job {self.id} keeps no rows, only the statistics that `status` shows."
            )
        return self._follow(on_progress) if follow else self._pages_so_far(progress, on_progress)

    def cancel(self) -> None:
        """Stop the job's searches. What is solved stays, and `retry` runs the rest."""
        controlling.cancel(self._ledger, self.id)

    def retry(self, *, time_limit: float | None = None, node_limit: int | None = None) -> int:
        """Run the rows that have no final answer, perhaps with new limits, and count them.

        A limit of 0 lifts the old one.
        """
        spec = self.progress().spec
        options = spec.options.model_dump(exclude_defaults=True)
        if time_limit is not None:
            options["time_limit"] = time_limit
        if node_limit is not None:
            options["node_limit"] = node_limit or None
        spec = replace(spec, options=SolveOptions.checked(**options))
        return controlling.retry(self._ledger, self.id, spec)

    def delete(self) -> None:
        """Stop the job and free its memory. Its solutions stay in the cache."""
        if not controlling.delete(self._ledger, self.id):
            raise watching.unknown_job(self.id)

    def _polls(self, on_progress: OnProgress | None, timeout: float | None) -> Iterator[Progress]:
        started = time.monotonic()
        while True:
            left = PATIENCE_SECONDS if timeout is None else started + timeout - time.monotonic()
            progress = patiently(self.progress, left)
            if on_progress:
                on_progress(progress)
            yield progress
            if left <= 0:
                raise TimeoutError(f"Job {self.id} is still {progress.state} after {timeout:g} s.")
            pause = max(_SHORTEST_POLL, (time.monotonic() - started) * _POLL_SHARE)
            time.sleep(min(pause, _LONGEST_POLL, left))

    def _follow(self, on_progress: OnProgress | None) -> Iterator[Page]:
        number, reader = 0, None
        while True:
            for progress in self._polls(on_progress, None):
                if number < progress.pages:
                    reader = reader or watching.PageReader(self._ledger, progress, number)
                    if page := patiently(reader.whole, PATIENCE_SECONDS):
                        yield page
                        number, reader = number + 1, None
                        break
                elif progress.state is State.DONE:
                    return
                # After `done`, only a retry can have reopened the page.
                if progress.ended and progress.state is not State.DONE:
                    raise _unfinished(progress)

    def _pages_so_far(self, progress: Progress, on_progress: OnProgress | None) -> Iterator[Page]:
        if on_progress:
            on_progress(progress)
        for number in range(progress.pages):
            reader = watching.PageReader(self._ledger, progress, number)
            yield from _finished_runs(patiently(reader.so_far, PATIENCE_SECONDS))


def _unfinished(progress: Progress) -> InputError | ServiceError:
    if progress.state is State.FAILED:
        return InputError(progress.message)
    return ServiceError(
        f"Job {progress.id} is {progress.state}, with {progress.statistics.done:,} rows answered. "
        + (progress.message or f"`tilesweep retry {progress.id}` runs the rest.")
    )


def _finished_runs(page: Page) -> Iterator[Page]:
    """A page that may lack rows, as pages that lack none."""
    invalid = np.fromiter(page.invalid, np.int64)
    rows = np.sort(np.concatenate([invalid, *(group.rows for group in page.answered)]))
    if len(rows) == page.size:
        yield page
        return
    for run in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1) if len(rows) else []:
        first, end = int(run[0]), int(run[-1]) + 1
        within = ((group, (first <= group.rows) & (group.rows < end)) for group in page.answered)
        yield Page(
            first,
            len(run),
            answered=[group.take(chosen.nonzero()[0]) for group, chosen in within if chosen.any()],
            invalid={row: page.invalid[row] for row in run.tolist() if row in page.invalid},
            labels=page.labels and page.labels.slice(first - page.first_row, len(run)),
        )
