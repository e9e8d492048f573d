"""How far a job is, and what it is waiting for."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from tilesweep.shared.ledger.records import JobSpec, Tally, reading
from tilesweep.shared.work.encoding import decode
from tilesweep.shared.work.pages import MOST_PAGE_ROWS
from tilesweep.shared.work.splitting import SplitSearch
from tilesweep.shared.work.statistics import Statistics


class State(StrEnum):
    RUNNING = "running"
    BUILDING_TABLES = "building tables"
    NO_WORKER = "waiting for a worker"
    NO_COLLECTOR = "waiting for a collector"
    NO_MEMORY = "waiting for memory"
    NO_STORAGE = "waiting for storage"
    DONE = "done"
    CANCELLED = "cancelled"
    FAILED = "failed"
    INCOMPLETE = "incomplete"


_ENDED = (State.DONE, State.CANCELLED, State.FAILED, State.INCOMPLETE)
_ADVICE = {
    State.NO_WORKER: "Start one with `tilesweep worker`.",
    State.NO_COLLECTOR: "Start one with `tilesweep collector`.",
    State.NO_MEMORY: "Redis is full. Delete a job, clear the cache, or raise its maxmemory.",
    State.INCOMPLETE: "Its producer stopped before the end of the input. Submit it again.",
}


@dataclass(frozen=True)
class Progress:
    id: str
    spec: JobSpec
    state: State
    message: str | None
    statistics: Statistics
    total: int  # So far, until the job is sealed.
    sealed: bool
    pages: int  # That may have answered rows.
    created: float
    seconds: float
    seconds_left: float | None
    searches: dict[int, SplitSearch]  # Some of the rows whose search is split.

    @classmethod
    def of(cls, job: dict[str, Any], redis_full: bool) -> "Progress":
        """From what Lua's `describe` returns."""
        id = job["job"].decode()
        with reading(f"Job {id}"):
            spec, tally = JobSpec.decoded(job["spec"]), Tally.decoded(job["tally"])
            searches = [decode(search) for search in job["searches"][1::2]]
        state, message = _state(job, redis_full)
        rate = tally.recent_rate(job["now"]) if state is State.RUNNING and job["sealed"] else 0
        sweep_pages = -(-(job["total"] - job["uncut"]) // MOST_PAGE_ROWS)
        return cls(
            id=id,
            spec=spec,
            state=state,
            message=message.decode() if message else _ADVICE.get(state),
            statistics=tally.statistics,
            total=job["total"],
            sealed=job["sealed"],
            pages=sweep_pages if spec.sweep else job["pages"],
            created=job["created"],
            seconds=job["seconds"],
            seconds_left=job["open"] / rate if rate else None,
            searches=dict(sorted(zip(map(int, job["searches"][::2]), searches, strict=True))),
        )

    @property
    def ended(self) -> bool:
        return self.state in _ENDED

    def as_dict(self) -> dict[str, Any]:
        """The JSON that users get."""
        searches = [
            {
                "row": row + 1,
                "bound": search.bound,
                "share_done": min(1.0, search.share_done),
                "nodes": search.nodes,
            }
            for row, search in self.searches.items()
        ]
        return {
            "id": self.id,
            "name": self.spec.name,
            "state": self.state.value,
            "ended": self.ended,
            "message": self.message,
            "created": self.created,
            **self.statistics.summary(self.total, self.seconds),
            "seconds_left": self.seconds_left,
            "stats_only": self.spec.stats_only,
            "options": self.spec.options.model_dump(mode="json"),
            "searches": searches,
        }


def _state(job: dict[str, Any], redis_full: bool) -> tuple[State, bytes | None]:
    if job["done"]:
        return State.DONE, None
    if job["stopped"]:
        return State(job["stopped"].decode()), job["message"]
    if job["open"] and redis_full:
        return State.NO_MEMORY, None
    if job["open"] and not job["workers"]:
        return State.NO_WORKER, None
    if not job["collectors"]:
        return State.NO_COLLECTOR, None
    if job["abandoned"] and not (job["queued"] or job["running"] or job["uncollected"]):
        return State.INCOMPLETE, None
    if job["delay"]:
        return State(job["delay"].decode()), job["delay_message"]
    return State.RUNNING, None
