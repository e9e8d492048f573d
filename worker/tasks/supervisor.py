"""A worker's first process. It shows the worker to the ledger, and keeps Celery in order."""

import logging
import multiprocessing
import signal
import time
from collections import deque
from contextlib import suppress
from multiprocessing.process import BaseProcess

from celery.platforms import set_pdeathsig

from tilesweep.shared.errors import ServiceError
from tilesweep.shared.ledger import working
from tilesweep.shared.ledger.stores import Stores
from tilesweep.shared.ledger.watching import is_full
from tilesweep.shared.network.address import Service
from tilesweep.worker.tasks.crew import Crew

TICK_SECONDS = 0.02
# On SIGTERM, searches get this long to commit. Only building tables takes longer.
FAREWELL_SECONDS = 3.0
DEAF_SECONDS = 8.0
_REPORTS_PER_LEASE = 10
_RATE_WINDOW_REPORTS = 5

log = logging.getLogger(__name__)


class Supervisor:
    def __init__(self, service: Service, cores: int) -> None:
        self._service = service
        self._stores = Stores.of(service)
        self._ledger = self._stores.ledger
        self._crew = Crew(cores)
        self._terminated = False
        self._totals: deque[tuple[float, int, int]] = deque(maxlen=_RATE_WINDOW_REPORTS)
        self._heard = (0.0, 0)  # When Celery last took a message or had none to take; its shifts.

    def run(self) -> None:
        """Serve until SIGTERM or SIGINT, then commit what is solved and hand back the rest."""
        self._stores.check()
        self._ledger.warn_if_forgetful()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self._terminate)
        crew = self._crew
        log.info("Worker %s has %d cores for %s.", crew.name, len(crew.seats), self._service)
        while not self._terminated:
            celery = self._start_celery()
            try:
                self._watch(celery)
            finally:
                self._stop_celery(celery)
        log.info("Worker %s has left.", crew.name)

    def _terminate(self, *_: object) -> None:
        self._terminated = self._crew.flags.leaving = True

    def _start_celery(self) -> BaseProcess:
        self._crew.flags.leaving = self._crew.flags.ready = False
        fork = multiprocessing.get_context("fork")
        celery = fork.Process(target=_run_celery, args=(self._service, self._crew))
        celery.start()
        return celery

    def _watch(self, celery: BaseProcess) -> None:
        """Return when Celery has to go."""
        self._heard = (time.monotonic(), self._crew.total("shifts"))
        reported = 0.0
        while not self._terminated:
            if time.monotonic() - reported >= self._ledger.lease_seconds / _REPORTS_PER_LEASE:
                reported = time.monotonic()
                if self._is_deaf(self._report()):
                    log.warning("Celery takes no more messages, so it is started again.")
                    return
            celery.join(TICK_SECONDS * 5)
            if celery.exitcode is not None:
                log.warning("Celery ended with status %s, so it is started again.", celery.exitcode)
                time.sleep(1)
                return

    def _report(self) -> bool:
        """Returns whether there are messages for a worker to take."""
        crew = self._crew
        self._totals.append((time.monotonic(), crew.total("boards"), crew.total("nodes")))
        seconds, boards, nodes = (
            last - first for first, last in zip(self._totals[0], self._totals[-1], strict=True)
        )
        report = {
            "name": crew.name,
            "host": crew.host,
            "cores": len(crew.seats),
            "busy": crew.total("solving"),
            "boards_per_second": boards / seconds if seconds else 0,
            "nodes_per_second": nodes / seconds if seconds else 0,
            "activity": crew.activity() if crew.flags.ready else "starting",
        }
        try:
            return working.report_worker(self._ledger, report) > 0 and not is_full(self._ledger)
        except ServiceError:
            return False

    def _is_deaf(self, messages_wait: bool) -> bool:
        """After a restart of Redis, Celery has been seen to stay alive and take nothing."""
        crew, now = self._crew, time.monotonic()
        has_room = crew.flags.ready and crew.total("on_shift") < len(crew.seats)
        if not (messages_wait and has_room) or crew.total("shifts") != self._heard[1]:
            self._heard = (now, crew.total("shifts"))
        return now - self._heard[0] > DEAF_SECONDS

    def _stop_celery(self, celery: BaseProcess) -> None:
        crew = self._crew
        crashed = celery.exitcode is not None
        crew.flags.leaving = True
        deadline = time.monotonic() + FAREWELL_SECONDS
        while not crashed and crew.total("solving") and time.monotonic() < deadline:
            time.sleep(TICK_SECONDS)
        celery.kill()  # Its processes die with it.
        celery.join()
        for seat in crew.seats:
            seat.vacate()
        with suppress(ServiceError):  # The leases will run out instead.
            working.release_worker(self._ledger, crew.name, crashed)
            if self._terminated:
                working.remove_worker(self._ledger, crew.name)


def _run_celery(service: Service, crew: Crew) -> None:
    set_pdeathsig("SIGKILL")
    # Numba is loaded only after the fork, which keeps the supervisor small.
    from tilesweep.worker.tasks.pool import run_celery

    run_celery(service, crew)
