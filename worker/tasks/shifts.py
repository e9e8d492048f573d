"""The Celery task: one process claims, solves and commits chunks until none is left."""

import logging
import os
import time
from contextlib import suppress
from functools import partial

from tilesweep.shared.errors import InputError, ServiceError, StorageError
from tilesweep.shared.ledger.progress import State
from tilesweep.shared.ledger.records import UnreadableError
from tilesweep.shared.ledger.stores import Stores
from tilesweep.shared.ledger.working import HOPELESS_STRIKES, Claim, Holder
from tilesweep.shared.network.connection import patiently
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.work.chunks import Chunk, FoundChunk, Outcome
from tilesweep.worker.solver import ChunkSolver
from tilesweep.worker.tasks import crashes
from tilesweep.worker.tasks.crew import Crew, Seat
from tilesweep.worker.tasks.keeper import Keeper
from tilesweep.worker.tasks.optional_cache import OptionalCache

# Between the slices of a split search the queue is often empty for a moment. A process that
# stays for the bell has the next part sooner than any message could bring it.
LINGER_SECONDS = 1.0
STORAGE_PAUSE_SECONDS = 1.0
EXPLANATION_SECONDS = 10.0
_EXPLAIN_EVERY_SECONDS = 0.5

log = logging.getLogger(__name__)


class Shifts:
    """Lives as long as its process, and with it the solver's tables and kernels."""

    def __init__(self, stores: Stores, crew: Crew, seat: Seat) -> None:
        self._ledger, self._crew, self._seat = stores.ledger, crew, seat
        self._holder = Holder(stores.ledger, crew.name, os.getpid())
        self._keeper = Keeper(self._holder, crew)
        cache = OptionalCache(stores.cache.connection, stores.cache.share)
        self._solver = ChunkSolver(cache, self._on_build)
        self._claim: Claim | None = None
        self._explained = 0.0

    def work(self) -> None:
        self._seat.on_shift = True
        self._seat.shifts += 1
        try:
            while claim := patiently(self._next_claim):
                self._seat.solving = True
                self._take_turn(claim)
                self._seat.solving = False
        except (ServiceError, StorageError) as error:
            log.error("%s", error)
            time.sleep(STORAGE_PAUSE_SECONDS)
        finally:
            self._claim = None
            self._seat.vacate()

    def _next_claim(self) -> Claim | None:
        has_worked = self._claim is not None
        while not self._crew.flags.leaving:
            if claim := self._holder.claim():
                self._claim = claim
                return claim
            if not (has_worked and self._ledger.await_bell("worker", LINGER_SECONDS)):
                break
        return None

    def _take_turn(self, claim: Claim) -> None:
        try:
            self._solve(claim, claim.spec.options)
        except (InputError, UnreadableError) as error:  # Every chunk of the job would meet it.
            patiently(partial(self._holder.refuse, claim, str(error)))
        except StorageError as error:
            # The fault is this machine's, so another worker may well manage.
            self._explain(claim, State.NO_STORAGE, str(error))
            patiently(self._holder.hand_back)
            raise
        except Exception as error:
            log.exception("A chunk of job %s crashed.", claim.job)
            cause = f"{type(error).__name__}: {error}"[:200]
            patiently(lambda: self._holder.report_crash(cause))

    def _solve(self, claim: Claim, options: SolveOptions) -> None:
        if claim.strikes >= HOPELESS_STRIKES:
            where = f"The chunk from row {claim.first_row + 1:,}"
            self._set_aside(claim, f"{where} crashed every time: {claim.last_crash}.")
            return
        try:
            chunk = claim.chunk
        except UnreadableError as error:
            self._set_aside(claim, str(error))
            return
        with self._keeper.keeping(claim) as stop:
            outcome = crashes.verdict(claim) or self._solver.solve(chunk, options, stop)
            self._end_explanation(claim)
            if patiently(lambda: self._holder.commit(claim, outcome)):
                self._count(chunk, outcome)

    def _set_aside(self, claim: Claim, cause: str) -> None:
        log.error("Job %s: %s", claim.job, cause)
        patiently(lambda: self._holder.set_aside(claim, cause))

    def _count(self, chunk: Chunk, outcome: Outcome) -> None:
        if outcome.slice:
            self._seat.nodes += outcome.slice.nodes
        if outcome.answered:
            records = outcome.answered.answers.records
            self._seat.boards += len(records)
            # A split search's nodes were counted slice by slice.
            if not isinstance(chunk, FoundChunk):
                self._seat.nodes += int(records["nodes"][~records["cached"]].sum())

    def _on_build(self, what: str, fraction: float) -> None:
        if self._claim and time.monotonic() - self._explained >= _EXPLAIN_EVERY_SECONDS:
            self._explain(self._claim, State.BUILDING_TABLES, f"{what}, {fraction:.0%}")

    def _explain(self, claim: Claim, state: State, message: str) -> None:
        self._explained = time.monotonic()
        self._seat.describe(f"{state}: {message}")
        with suppress(ServiceError):
            self._holder.explain(claim, state, f"{self._crew.host}: {message}", EXPLANATION_SECONDS)

    def _end_explanation(self, claim: Claim) -> None:
        if self._explained:
            self._explained = 0.0
            self._seat.describe("")
            with suppress(ServiceError):
                self._holder.explain(claim, State.RUNNING, "", 0)
