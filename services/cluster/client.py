"""The client of the service, which the command line, Python and HTTP all use."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from tilesweep.services.cluster.capacity import Capacity
from tilesweep.services.cluster.discovery import require_service
from tilesweep.services.cluster.job import Job
from tilesweep.services.cluster.producer import produce
from tilesweep.services.generation import make_sweep
from tilesweep.services.reading import ReadOptions, pages_of, read_board
from tilesweep.services.result import Result
from tilesweep.shared.boards.sweeps import Sweep
from tilesweep.shared.ledger import watching
from tilesweep.shared.ledger.producing import Submission
from tilesweep.shared.ledger.records import JobSpec
from tilesweep.shared.ledger.stores import Stores
from tilesweep.shared.network.address import Service
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.work.answers import Answered
from tilesweep.shared.work.pages import Page


class Client:
    """Connects on first use, and threads may share it.

    With no URL it uses TILESWEEP_REDIS_URL, or else the `up` that is running on this machine.
    """

    def __init__(self, url: str | Service | None = None) -> None:
        self.service = url if isinstance(url, Service) else require_service(url)
        self._stores = Stores.of(self.service)
        self._ledger, self.cache = self._stores

    def __repr__(self) -> str:
        return f"<Client of {self.address}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stores.close()

    @property
    def address(self) -> str:
        """The service's URL, without its password."""
        return str(self.service)

    def check(self) -> None:
        """Raise `ServiceError` unless Redis is within reach and fit to hold jobs."""
        self._ledger.check()

    def submit(
        self,
        boards: Any,
        *,
        shape: Any = None,
        goal: Any = None,
        order: Any = None,
        name: str = "",
        stats_only: bool = False,
        **options: Any,
    ) -> Job:
        """Enqueue boards, given as `solve_many` takes them and with the same options."""
        solving = SolveOptions.checked(**options)
        pages = pages_of(boards, ReadOptions(shape=shape, goal=goal, order=order))
        return self.submit_pages(pages, solving, name=name, stats_only=stats_only)

    def sweep(
        self,
        shape: Any,
        *,
        random: int | None = None,
        seed: int = 0,
        ranks: Any = None,
        all: bool = False,
        goal: Any = None,
        name: str = "",
        stats_only: bool = False,
        **options: Any,
    ) -> Job:
        """Enqueue boards that the workers generate: `random` many, a range of `ranks`, or `all`."""
        sweep = make_sweep(shape, goal=goal, random=random, seed=seed, ranks=ranks, all=all)
        solving = SolveOptions.checked(**options)
        return self.submit_sweep(sweep, solving, name=name, stats_only=stats_only)

    def submit_pages(
        self,
        pages: Iterable[Page],
        options: SolveOptions,
        *,
        name: str = "",
        stats_only: bool = False,
        transient: bool = False,
    ) -> Job:
        """Stream pages into a job. A transient one is not listed, and deletes itself in time."""
        spec = JobSpec(options, name or "", stats_only)
        self.check()
        job = produce(self._ledger, spec, pages, self._capacity(spec), transient)
        return Job(self._ledger, job)

    def submit_sweep(
        self, sweep: Sweep, options: SolveOptions, *, name: str = "", stats_only: bool = False
    ) -> Job:
        spec = JobSpec(options, name or f"{sweep.puzzle.shape} sweep", stats_only, sweep)
        self.check()
        self._capacity(spec).add_rows(sweep.puzzle, sweep.size)
        submission = Submission(self._ledger, spec)
        submission.open()
        return Job(self._ledger, submission.job)

    def job(self, id: str) -> Job:
        """The job with this id, or `UnknownJobError`."""
        id = str(id).strip()
        watching.find_job(self._ledger, id)
        return Job(self._ledger, id)

    def jobs(self, limit: int = 100) -> list[dict[str, Any]]:
        """The status of each of the newest jobs."""
        return [progress.as_dict() for progress in watching.read_jobs(self._ledger, limit)]

    def workers(self) -> list[dict[str, Any]]:
        return watching.read_workers(self._ledger)

    def lookup(self, board: Any, *, shape: Any = None, goal: Any = None) -> Result | None:
        """The board's cached solution, or None. It never searches."""
        puzzle, boards = read_board(board, ReadOptions(shape=shape, goal=goal))
        answers = self.cache.get(puzzle, boards)
        result = Result(Answered(puzzle, np.zeros(1, np.int64), boards, answers))
        return result if result.cached else None

    def backlog(self) -> dict[str, int]:
        """The work that is waiting or running, and who is there to do it."""
        return watching.read_backlog(self._ledger)

    def health(self) -> dict[str, Any]:
        backlog, memory = self.backlog(), self._ledger.connection.memory()
        return {
            **{name: backlog[name] for name in ("workers", "cores", "collectors")},
            "memory_used": memory.used,
            "memory_limit": memory.limit,
            "full": watching.is_full(self._ledger),
        }

    def _capacity(self, spec: JobSpec) -> Capacity:
        return Capacity(self._stores, spec, self.service.cache_is_apart)
