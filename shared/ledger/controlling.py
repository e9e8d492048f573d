"""Cancelling, retrying and deleting a job."""

from tilesweep.shared.ledger.ledger import Ledger, queue_entries
from tilesweep.shared.ledger.records import JobSpec, reading
from tilesweep.shared.ledger.watching import unknown_job
from tilesweep.shared.network.connection import Access
from tilesweep.shared.work.answers import Answered
from tilesweep.shared.work.chunks import BoardChunk
from tilesweep.shared.work.encoding import decode, encode
from tilesweep.shared.work.statistics import Statistics


def cancel(ledger: Ledger, job: str) -> None:
    if not ledger.call("controlling.cancel", Access.SETTLES, job=job):
        raise unknown_job(job)


def delete(ledger: Ledger, job: str) -> bool:
    """Returns whether there was such a job."""
    return bool(ledger.call("controlling.remove", Access.SETTLES, job=job))


def retry(ledger: Ledger, job: str, spec: JobSpec) -> int:
    """Run every row that has no final answer, under `spec`. Returns how many there are."""
    resumed = ledger.call("controlling.resume", Access.SETTLES, job=job, spec=spec.encoded())
    if not resumed:
        raise unknown_job(job)
    return int(resumed["open"]) + sum(_reopen(ledger, job, piece) for piece in resumed["pieces"])


def _reopen(ledger: Ledger, job: str, piece: bytes) -> int:
    stored = ledger.call("controlling.read_retryable", Access.READS, job=job, piece=piece)
    if not stored:
        return 0  # Another `retry` came first.
    with reading(f"A page of the rows of job {job}"):
        answered: Answered = decode(stored)
    proven = answered.answers.records["lower_bound"].clip(min=0)
    counted = Statistics.of(answered)
    uncounted = Statistics(
        counts={status: -rows for status, rows in counted.counts.items()},
        cache_hits=-counted.cache_hits,
    )
    reopened = ledger.call(
        "controlling.reopen",
        Access.SETTLES,
        job=job,
        piece=piece,
        rows=len(answered),
        statistics=encode(uncounted),
        chunks=queue_entries([BoardChunk(answered.puzzle, answered.rows, answered.boards, proven)]),
    )
    return len(answered) if reopened else 0
