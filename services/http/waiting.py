"""Requests that wait for the workers. Each holds a thread, so only so many may wait at once."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

import anyio.from_thread
from fastapi import HTTPException

from tilesweep.services.cluster import Client, Job
from tilesweep.services.http import limits
from tilesweep.shared.errors import ServiceError, TilesweepError
from tilesweep.shared.network.connection import OutageError
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.work.pages import Page

stopping = threading.Event()  # The server sets it, to end every wait.
_places = threading.Semaphore(limits.MOST_WAITING)


def solve_now(
    client: Client, pages: Iterable[Page], options: SolveOptions, seconds: float
) -> list[Page]:
    """Answer pages by a job that is gone afterwards, or raise `TimeoutError`."""
    with _place():
        if not client.backlog()["workers"]:
            raise ServiceError("no worker is running: start one with `tilesweep worker`")
        job = client.submit_pages(pages, options, transient=True)
        try:
            return list(job.wait(seconds, _check_still_wanted).pages(follow=True))
        except TimeoutError:
            progress = job.progress()
            cause = progress.message or f"the job is {progress.state}"
            raise TimeoutError(f"no answer within {seconds:g} s: {cause}") from None
        finally:
            with suppress(TilesweepError):  # It expires by itself.
                job.delete()


def follow(job: Job) -> Iterator[Page]:
    """The job's pages as they are answered, for as long as the caller is there."""
    with _place():
        try:
            yield from job.pages(follow=True, on_progress=_check_still_wanted)
        except OutageError:
            raise
        except ServiceError as error:  # The job ended without all its rows.
            raise HTTPException(409, str(error)) from None


def while_wanted(pages: Iterable[Page]) -> Iterator[Page]:
    """Pages that take long to read, given up when the API stops."""
    for page in pages:
        _check_still_wanted(page)
        yield page


def _check_still_wanted(_: object) -> None:
    anyio.from_thread.check_cancelled()
    if stopping.is_set():
        raise HTTPException(503, "the API is shutting down")


@contextmanager
def _place() -> Iterator[None]:
    if not _places.acquire(blocking=False):
        message = f"{limits.MOST_WAITING} requests are already waiting for the workers"
        raise HTTPException(429, message, {"Retry-After": "1"})
    try:
        yield
    finally:
        _places.release()
