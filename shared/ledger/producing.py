"""Writing a job into the ledger. Every call is safe to repeat."""

import secrets
from dataclasses import replace

from tilesweep.shared.errors import ServiceError, UnknownJobError
from tilesweep.shared.ledger.ledger import Bulk, Ledger, queue_entries
from tilesweep.shared.ledger.records import JobSpec
from tilesweep.shared.network.connection import Access
from tilesweep.shared.work.chunks import chunk_size
from tilesweep.shared.work.encoding import encode
from tilesweep.shared.work.pages import MOST_PAGE_ROWS, Page
from tilesweep.shared.work.statistics import Statistics

TRANSIENT_SECONDS = 600


class Submission:
    def __init__(self, ledger: Ledger, spec: JobSpec) -> None:
        self.job = secrets.token_hex(6)
        self._ledger = ledger
        self._spec = spec
        self._pages = 0

    def open(self, transient: bool = False) -> None:
        """A sweep is whole at once. A transient job is not listed, and deletes itself."""
        sweep = self._spec.sweep
        self._ledger.call(
            "producing.open",
            Access.GROWS,
            job=self.job,
            spec=self._spec.encoded(),
            keeps_rows=not self._spec.stats_only,
            lifetime=transient and TRANSIENT_SECONDS,
            lease=self._ledger.lease_seconds,
            sweep=sweep
            and {
                "rows": sweep.size,
                "chunk_rows": chunk_size(sweep.puzzle),
                "page_rows": MOST_PAGE_ROWS,
            },
        )

    def keep_open(self) -> None:
        """Show that the producer is alive, however long its input takes."""
        lease = self._ledger.lease_seconds
        self._ledger.call("producing.keep_open", Access.SETTLES, job=self.job, lease=lease)

    def append(self, page: Page) -> None:
        decided = Statistics.of_invalid(len(page.invalid))
        for answered in page.answered:
            decided.add(Statistics.of(answered))
        stored = self._ledger.call(
            "producing.append",
            Access.GROWS,
            job=self.job,
            page=self._pages,
            header=not self._spec.stats_only and Bulk(encode(replace(page, unsolved=[]))),
            rows=page.size,
            decided=decided.done,
            statistics=decided.done > 0 and encode(decided),
            chunks=queue_entries(page.chunks()),
        )
        self._expect(stored, self._pages + 1)
        self._pages += 1

    def seal(self) -> None:
        stored = self._ledger.call(
            "producing.seal", Access.SETTLES, job=self.job, pages=self._pages
        )
        self._expect(stored, self._pages)

    def _expect(self, stored: int, sent: int) -> None:
        if stored < 0:
            raise UnknownJobError(f"Job {self.job} was deleted while it was being submitted.")
        if stored != sent:
            raise ServiceError("Redis lost a part of the job in a restart. Submit it again.")
