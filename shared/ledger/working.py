"""The ledger as workers see it: claim a chunk, keep its lease, commit what came of it."""

import secrets
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.ledger.ledger import MESSAGES_KEY, Bulk, Ledger, queue_entries
from tilesweep.shared.ledger.records import JobSpec, reading
from tilesweep.shared.network.connection import Access
from tilesweep.shared.vocabulary import Status
from tilesweep.shared.work.answers import Answered
from tilesweep.shared.work.chunks import Chunk, Outcome, PartChunk, SweepChunk, chunk_size
from tilesweep.shared.work.encoding import decode, encode
from tilesweep.shared.work.splitting import advance
from tilesweep.shared.work.statistics import Statistics

# A chunk is cut up at CRASH_STRIKES, and a lone board fails at MOST_STRIKES. A whole worker
# that vanishes is seldom the board's doing, so it weighs less than a crash of one process.
VANISH_STRIKES = 1
CRASH_STRIKES = 4
MOST_STRIKES = 3 * CRASH_STRIKES
# By then even cutting the chunk up, or failing its board, has crashed time and again.
HOPELESS_STRIKES = 2 * MOST_STRIKES


@dataclass
class Claim:
    job: str
    first_row: int
    token: str
    strikes: int
    last_crash: str
    _reply: dict[str, Any]

    @property
    def spec(self) -> JobSpec:
        with reading(f"The specification of job {self.job}"):
            return JobSpec.decoded(self._reply["spec"])

    @cached_property
    def chunk(self) -> Chunk:
        sweep, row = self.spec.sweep, self.first_row
        [encoded] = self._reply["bulk"]
        if encoded or sweep is None:
            with reading(f"The chunk from row {row + 1:,}"):
                chunk: Chunk = decode(encoded)
            return chunk
        return SweepChunk(sweep, row, min(row + chunk_size(sweep.puzzle), self._reply["total"]))


class Holder:
    """One process of a worker. It holds at most one chunk at a time."""

    def __init__(self, ledger: Ledger, worker: str, process: int) -> None:
        self._ledger = ledger
        self._name = f"{worker}/{process}"

    def claim(self) -> Claim | None:
        """The earliest chunk of the job that has waited longest for a turn."""
        token = secrets.token_hex(8)
        reply = self._call("claim", Access.GROWS, token=token, lease=self._ledger.lease_seconds)
        if not reply:
            return None
        job, strikes = reply["job"].decode(), reply["strikes"]
        return Claim(job, reply["row"], token, strikes["count"], strikes["cause"].decode(), reply)

    def renew(self, claim: Claim) -> bool:
        """Whether to go on: not if the lease is lost, the job stopped, or the search over."""
        return bool(self._call("renew", token=claim.token, lease=self._ledger.lease_seconds))

    def commit(self, claim: Claim, outcome: Outcome) -> bool:
        """Store an outcome, unless the lease is lost. It is safe to repeat."""
        answered = outcome.answered and _stored_form(outcome.answered, claim.spec)
        rest = queue_entries(outcome.rest)
        while True:
            search, parts = self._advance_search(claim, outcome)
            verdict = self._call(
                "commit",
                token=claim.token,
                answered=answered or None,
                search=search,
                chunks=rest + queue_entries(parts),
            )
            if verdict != b"conflict":
                return bool(verdict == b"committed")

    def _advance_search(
        self, claim: Claim, outcome: Outcome
    ) -> tuple[dict[str, Any] | None, list[Chunk]]:
        """The compare-and-set of a split search's state, and the parts that follow from it."""
        turn = outcome.slice
        # A part that is answered outright has failed, which ends its search.
        if turn is None and not (isinstance(claim.chunk, PartChunk) and outcome.answered):
            return None, []
        row = turn.part.first_row if turn else claim.chunk.first_row
        stored = self._call("read_search", Access.READS, job=claim.job, row=row)
        before = stored["state"]
        after, parts = None, list[Chunk]()
        if turn:
            search = decode(before) if before else None
            after, parts = advance(search, turn, claim.spec.options, max(1, stored["cores"]))
        return {"row": row, "before": before, "after": after and encode(after)}, parts

    def hand_back(self) -> None:
        self._call("hand_back", strikes=0)

    def report_crash(self, cause: str) -> None:
        self._call("hand_back", strikes=CRASH_STRIKES, cause=cause)

    def refuse(self, claim: Claim, message: str) -> None:
        """End a job that no worker could run."""
        self._call("refuse", job=claim.job, message=message)

    def set_aside(self, claim: Claim, cause: str) -> None:
        """Keep a chunk that cannot be run for `retry`. Its job fails once the rest is solved."""
        fix = f"The other rows are answered, and `tilesweep retry {claim.job}` tries again."
        self._call("set_aside", token=claim.token, message=f"{cause} {fix}")

    def explain(self, claim: Claim, state: str, message: str, seconds: float) -> None:
        """Have `status` say, for some seconds, what holds the job up."""
        self._call("explain", job=claim.job, state=state, message=message, seconds=seconds)

    def _call(self, function: str, access: Access = Access.SETTLES, /, **request: Any) -> Any:
        return self._ledger.call(f"working.{function}", access, holder=self._name, **request)


def report_worker(ledger: Ledger, report: dict[str, Any]) -> int:
    """Show that a worker is alive. Returns how many of Celery's messages are waiting."""
    request = {"report": report, "lease": ledger.lease_seconds, "messages": MESSAGES_KEY}
    return int(ledger.call("working.report", Access.SETTLES, **request))


def release_worker(ledger: Ledger, worker: str, crashed: bool) -> None:
    """Hand back all that a worker's processes held, once they are gone."""
    blame = {"strikes": VANISH_STRIKES if crashed else 0, "cause": "its worker crashed"}
    ledger.call("working.release_all", Access.SETTLES, worker=worker, **blame)


def remove_worker(ledger: Ledger, worker: str) -> None:
    ledger.call("working.leave", Access.SETTLES, worker=worker)


def _stored_form(answered: Answered, spec: JobSpec) -> dict[str, Any]:
    statuses = answered.answers.records["status"]
    retryable = (statuses == Status.LIMIT.value) | (statuses == Status.FAILED.value)

    def piece(chosen: NDArray[np.bool_]) -> Bulk | None:
        return Bulk(encode(answered.take(chosen.nonzero()[0]))) if chosen.any() else None

    return {
        "rows": len(answered),
        "statistics": encode(Statistics.of(answered)),
        "final": None if spec.stats_only else piece(~retryable),
        "retryable": piece(retryable),
        "retryable_rows": int(retryable.sum()),
    }
