"""The two ways to run, embedded and on the service, behind one interface."""

from collections.abc import Generator, Iterable
from typing import TYPE_CHECKING, Any

from tilesweep.services.cluster.discovery import find_service
from tilesweep.services.watching import UNWATCHED, Watcher, describe_search
from tilesweep.shared.cache.base import Cache
from tilesweep.shared.cache.local import thread_cache
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.work.pages import Page

if TYPE_CHECKING:
    from tilesweep.services.cluster import Client, Job


class Embedded:
    name = "embedded"

    def __init__(self, workers: int | None = None) -> None:
        self.workers = workers

    @property
    def cache(self) -> Cache:
        return thread_cache()

    def solve(
        self, pages: Iterable[Page], options: SolveOptions, watcher: Watcher = UNWATCHED
    ) -> Generator[Page, None, None]:
        from tilesweep.services.embedded import solve_pages

        yield from solve_pages(pages, options, self.workers, watcher)


class OnService:
    def __init__(self, client: "Client") -> None:
        self.client = client
        self.name = f"service at {client.address}"

    @property
    def cache(self) -> Cache:
        return self.client.cache

    def solve(
        self, pages: Iterable[Page], options: SolveOptions, watcher: Watcher = UNWATCHED
    ) -> Generator[Page, None, None]:
        """Solve by a job that is deleted afterwards."""
        job = self.client.submit_pages(pages, options)
        try:
            yield from watched_pages(job, watcher)
        finally:
            job.delete()


def choose_mode(redis: str | None = None, workers: int | None = None) -> Embedded | OnService:
    """The service if one is named, configured or up on this machine, and else embedded."""
    service = find_service(redis)
    if service is None:
        return Embedded(workers)

    from tilesweep.services.cluster import Client

    return OnService(Client(service))


def watched_pages(job: "Job", watcher: Watcher) -> Iterable[Page]:
    return job.pages(follow=True, on_progress=lambda now: report_job(now.as_dict(), watcher))


def report_job(status: dict[str, Any], watcher: Watcher) -> None:
    remarks = [] if status["state"] in ("running", "done") else [status["state"], status["message"]]
    remarks += [
        describe_search(search["row"], search["bound"], search["share_done"])
        for search in status["searches"][:1]
    ]
    watcher.progress(status["done"], status["total"], ", ".join(filter(None, remarks)))
