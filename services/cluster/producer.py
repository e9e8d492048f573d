"""The producer: it streams pages into the ledger, and seals the job last."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from tilesweep.services.cluster.capacity import Capacity
from tilesweep.shared.errors import TilesweepError
from tilesweep.shared.ledger import controlling
from tilesweep.shared.ledger.ledger import Ledger
from tilesweep.shared.ledger.producing import Submission
from tilesweep.shared.ledger.records import JobSpec
from tilesweep.shared.network.connection import PATIENCE_SECONDS, patiently
from tilesweep.shared.work.pages import Page

_SIGNS_OF_LIFE_PER_LEASE = 5


def produce(
    ledger: Ledger, spec: JobSpec, pages: Iterable[Page], capacity: Capacity, transient: bool
) -> str:
    """Returns the job's id. Whatever interrupts it, short of a kill, leaves no job behind."""
    submission = Submission(ledger, spec)
    try:
        submission.open(transient)
        with _kept_open(submission, ledger.lease_seconds / _SIGNS_OF_LIFE_PER_LEASE):
            for page in pages:
                capacity.add_page(page)
                patiently(partial(submission.append, page), PATIENCE_SECONDS)
            patiently(submission.seal, PATIENCE_SECONDS)
    except BaseException:
        with suppress(TilesweepError):  # Unsealed, it can never look complete.
            controlling.delete(ledger, submission.job)
        raise
    return submission.job


@contextmanager
def _kept_open(submission: Submission, interval: float) -> Iterator[None]:
    finished = threading.Event()

    def keep_open() -> None:
        while not finished.wait(interval):
            with suppress(TilesweepError):
                submission.keep_open()

    threading.Thread(target=keep_open, name="producer", daemon=True).start()
    try:
        yield
    finally:
        finished.set()
