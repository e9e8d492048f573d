"""Reading jobs, their rows and the workers from the ledger."""

from typing import Any

from tilesweep.shared.errors import UnknownJobError
from tilesweep.shared.ledger.ledger import Ledger
from tilesweep.shared.ledger.progress import Progress
from tilesweep.shared.ledger.records import reading
from tilesweep.shared.network.connection import Access, RedisFullError
from tilesweep.shared.work.encoding import decode
from tilesweep.shared.work.pages import MOST_PAGE_ROWS, Page

_MOST_JOBS = 2**32  # All that a sorted set holds, and a number that Lua keeps whole.


def unknown_job(job: str) -> UnknownJobError:
    return UnknownJobError(f"There is no job {job[:40]!r}. `tilesweep jobs` lists them.")


def is_full(ledger: Ledger) -> bool:
    """Whether Redis refuses, right now, to let workers claim."""
    try:
        ledger.call("watching.probe", Access.GROWS)
    except RedisFullError:
        return True
    return False


def find_job(ledger: Ledger, job: str) -> dict[str, Any]:
    """What Redis holds of a job, undecoded, so that a damaged one can still be deleted."""
    # Anything but an id could name one of a job's other keys.
    reply = job.isalnum() and ledger.call("watching.read_job", Access.READS, job=job)
    if not reply:
        raise unknown_job(job)
    return dict(reply)


def read_progress(ledger: Ledger, job: str) -> Progress:
    reply = find_job(ledger, job)
    return Progress.of(reply, not (reply["done"] or reply["running"]) and is_full(ledger))


def read_jobs(ledger: Ledger, limit: int) -> list[Progress]:
    """The newest jobs first."""
    limit = min(limit, _MOST_JOBS)
    replies = ledger.call("watching.read_jobs", Access.READS, limit=limit) if limit > 0 else []
    full = is_full(ledger)
    return [Progress.of(reply, full and not reply["running"]) for reply in replies]


class PageReader:
    """Reads one page of a job, and fetches its rows only when they are wanted."""

    def __init__(self, ledger: Ledger, job: Progress, number: int) -> None:
        self._ledger, self._job, self._number = ledger, job, number
        first_row = number * MOST_PAGE_ROWS
        self._sweep_page = Page(first_row, min(MOST_PAGE_ROWS, job.total - first_row))
        # An uploaded page's size is in its header.
        self._size = self._sweep_page.size if job.spec.sweep else 0

    def whole(self) -> Page | None:
        """The page, if all its rows are answered."""
        page, filled = self._read(at_least=self._size)
        return page if filled == self._size else None

    def so_far(self) -> Page:
        """The page, which may lack rows."""
        return self._read(at_least=0)[0]

    def _read(self, at_least: int) -> tuple[Page, int]:
        reply = self._ledger.call(
            "watching.read_page",
            Access.READS,
            job=self._job.id,
            page=self._number,
            at_least=at_least,
        )
        if not reply["exists"]:
            raise unknown_job(self._job.id)
        page = Page(self._sweep_page.first_row, self._sweep_page.size)
        header, *pieces = reply["bulk"]
        with reading(f"A page of the rows of job {self._job.id}"):
            if header:
                page = decode(header)
                self._size = page.size
            page.answered += map(decode, pieces)
        return page, reply["filled"]


def read_workers(ledger: Ledger) -> list[dict[str, Any]]:
    reply = ledger.call("watching.read_workers", Access.READS)
    workers = [
        {
            "name": report["name"].decode(),
            "host": report["host"].decode(),
            "cores": report["cores"],
            "busy": report["busy"],
            "boards_per_second": float(report["boards_per_second"]),
            "nodes_per_second": float(report["nodes_per_second"]),
            "last_seen": max(0.0, reply["now"] - report["seen"]),
            "activity": report["activity"].decode() or None,
        }
        for report in reply["reports"]
    ]
    return sorted(workers, key=lambda worker: worker["name"])


def read_backlog(ledger: Ledger) -> dict[str, int]:
    return dict(ledger.call("watching.read_backlog", Access.READS))
