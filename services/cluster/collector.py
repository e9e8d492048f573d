"""The collector: it adds up statistics, takes back lost work, and wakes the workers.

It keeps nothing in memory between rounds, so any number may run and any may be killed.
"""

import logging
import secrets
import time
from contextlib import suppress

from kombu.exceptions import OperationalError

from tilesweep.shared.errors import ServiceError
from tilesweep.shared.ledger import collecting
from tilesweep.shared.ledger.stores import Stores
from tilesweep.shared.network.address import Service
from tilesweep.shared.network.connection import OutageError, patiently
from tilesweep.worker.tasks.app import TASK_NAME, make_app

_PATROLS_PER_LEASE = 10
# A busy worker may prefetch a message that was meant for an idle one, so look again soon.
_SECONDS_AFTER_SENDING = 0.02
_SECONDS_WHILE_RUNNING = 0.2  # How old a running job's statistics may be.

log = logging.getLogger(__name__)


class Collector:
    def __init__(self, service: Service) -> None:
        self._ledger = Stores.of(service).ledger
        self._app = make_app(service.ledger)
        self._name = secrets.token_hex(6)
        self._patrol_due = 0.0

    def run(self) -> None:
        """Serve until `KeyboardInterrupt`."""
        self._ledger.check()
        self._ledger.warn_if_forgetful()
        log.info("Collecting for %s.", self._ledger.connection.address)
        try:
            while True:
                patiently(self._round)
        finally:
            with suppress(ServiceError):
                collecting.remove_collector(self._ledger, self._name)

    def _round(self) -> None:
        if time.monotonic() >= self._patrol_due:
            collecting.patrol(self._ledger, self._name)
            self._patrol_due = time.monotonic() + self._ledger.lease_seconds / _PATROLS_PER_LEASE
        survey = collecting.survey(self._ledger)
        for job in survey.uncollected:
            collecting.collect(self._ledger, job)
        pause = self._patrol_due - time.monotonic()
        if self._send(survey.missing_messages):
            pause = _SECONDS_AFTER_SENDING
        elif survey.running_chunks:
            pause = min(pause, _SECONDS_WHILE_RUNNING)
        self._ledger.await_bell("collector", pause)

    def _send(self, messages: int) -> bool:
        try:
            with self._ledger.connection.commands():
                for _ in range(messages):
                    self._app.send_task(TASK_NAME)
        except (OperationalError, OutageError):
            return False  # Redis is full or away; a later round sends them.
        return messages > 0
