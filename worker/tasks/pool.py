"""Celery's prefork worker, set up to run shifts and to report the death of a process at once."""

import signal
from contextlib import suppress
from functools import cache
from typing import Any

from billiard.common import human_status
from celery import signals
from celery.concurrency import asynpool, prefork
from celery.utils.log import current_process_index
from celery.worker.consumer import Consumer

from tilesweep.shared.errors import ServiceError, StorageError
from tilesweep.shared.ledger.stores import Stores
from tilesweep.shared.ledger.working import Holder
from tilesweep.shared.network.address import Service
from tilesweep.shared.network.connection import RETRY_SECONDS
from tilesweep.worker.solver import preload
from tilesweep.worker.tasks.app import TASK_NAME, make_app
from tilesweep.worker.tasks.crew import Crew
from tilesweep.worker.tasks.shifts import Shifts


class _PromptConsumer(Consumer):  # type: ignore[misc]
    def ensure_connected(self, conn: Any) -> Any:
        """Celery's own pauses grow to half a minute, for which its cores would stand idle."""
        return conn.ensure_connection(interval_start=RETRY_SECONDS, interval_step=0)


def run_celery(service: Service, crew: Crew) -> None:
    """Serve until killed. It starts no thread, since it forks a process for each that dies."""
    _leave_signals_to_supervisor()
    stores = Stores.of(service)
    app = make_app(service.ledger)

    @cache
    def own_shifts() -> Shifts:
        _leave_signals_to_supervisor()
        return Shifts(stores, crew, crew.seats[current_process_index(base=0)])

    def work() -> None:
        own_shifts().work()

    def report_death(process: Any) -> None:
        crew.seats[process.index].vacate()
        cause = f"its process ended with {human_status(process.exitcode)}"
        with suppress(ServiceError):  # Its lease will run out instead.
            Holder(stores.ledger, crew.name, process.pid).report_crash(cause)

    class WatchedProcesses(asynpool.AsynPool):  # type: ignore[misc]
        def _event_process_exit(self, hub: Any, process: Any) -> None:
            # A dying process closes its pipes first, so Celery would find it still alive.
            process.join()
            super()._event_process_exit(hub, process)

        # Celery's own report comes many seconds later, and not at all after a reconnection.
        def _process_cleanup_queues(self, process: Any) -> None:
            report_death(process)
            super()._process_cleanup_queues(process)

    class WatchedPool(prefork.TaskPool):  # type: ignore[misc]
        Pool = WatchedProcesses

    app.task(name=TASK_NAME)(work)
    # With a receiver here, Celery leaves the logging of its processes as it finds it.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    app.set_current()
    # A job that needs the tables will meet the same fault, and show it in `status`.
    with suppress(StorageError):
        preload()
    crew.flags.ready = True
    app.WorkController(
        hostname=f"tilesweep@{crew.name}",
        concurrency=len(crew.seats),
        pool_cls=WatchedPool,
        consumer_cls=_PromptConsumer,
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    ).start()


def _leave_signals_to_supervisor() -> None:
    """A terminal or systemd signals every process, and only the supervisor is to act on it."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
