"""`up`: every part of the service on this machine, each in a process that is kept alive."""

import logging
import os
import shlex
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import dataclass

from celery.platforms import set_pdeathsig
from filelock import FileLock, Timeout

from tilesweep.services.cluster.discovery import (
    announced,
    configured_service,
    service_folder,
    write_private,
)
from tilesweep.services.cluster.redis_server import OwnRedis
from tilesweep.services.http.access import Access, configured_token
from tilesweep.services.http.listening import listen
from tilesweep.shared.errors import InputError, ServiceError
from tilesweep.shared.ledger.stores import Stores
from tilesweep.shared.network.address import Address, Service
from tilesweep.shared.network.connection import OutageError
from tilesweep.shared.settings import load_settings

# -P keeps the working directory, which may hold anybody's modules, off the path.
TILESWEEP = [sys.executable, "-P", "-c", "from tilesweep.services.cli.main import main; main()"]

_WATCH_SECONDS = 0.2
_RESTART_SECONDS = 1.0
_STOP_SECONDS = 60
# A part that ends by itself so soon after `up` started has a fault that no restart will cure.
_START_SECONDS = 15

log = logging.getLogger(__name__)


class Part:
    def __init__(self, name: str, command: list[str], environment: dict[str, str]) -> None:
        self.name, self._command, self._environment = name, command, environment
        self._first_start = time.monotonic()
        self._start()

    def _start(self) -> None:
        # In a session of its own, Ctrl-C misses it, so that the parts can be stopped in order.
        self.process = subprocess.Popen(
            self._command,
            env=os.environ | self._environment,
            stdin=subprocess.DEVNULL,
            start_new_session=True,
            preexec_fn=lambda: set_pdeathsig("SIGTERM"),
        )

    def keep_alive(self) -> None:
        status = self.process.poll()
        if status is None:
            return
        if status > 0 and time.monotonic() - self._first_start < _START_SECONDS:
            raise ServiceError(f"The {self.name} could not start.")
        log.warning("The %s ended with status %d, so it is started again.", self.name, status)
        time.sleep(_RESTART_SECONDS)
        self._start()

    def await_end(self) -> None:
        try:
            self.process.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()


@dataclass(frozen=True)
class Up:
    redis: str | None
    listen: str | None
    memory: int | None
    cores: int | None
    host: str
    port: int

    def run(self) -> None:
        """Serve until `KeyboardInterrupt`."""
        folder = service_folder()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with ExitStack() as stack:
            try:
                stack.enter_context(FileLock(folder / "up.lock", timeout=0))
            except Timeout:
                raise ServiceError(f"`tilesweep up` is already running on {folder}.") from None
            self._try_api_address()
            service, servers = self._start_redis(stack)
            Stores.of(service).check()
            parts: list[Part] = []
            stack.callback(_stop, parts)
            parts += self._start_parts(service)
            stack.enter_context(announced(service))
            log.info("The service is up, and other terminals will find it. Ctrl-C stops it.")
            while True:
                time.sleep(_WATCH_SECONDS)
                for part in servers + parts:
                    part.keep_alive()

    def _try_api_address(self) -> None:
        """Raise what would stop the API, before anything is started or announced."""
        access = Access(self.host, configured_token())
        listen(access.host, self.port).close()

    def _start_redis(self, stack: ExitStack) -> tuple[Service, list[Part]]:
        if service := configured_service(self.redis):
            if self.listen or self.memory:
                raise InputError(
                    f"--listen and --redis-memory are for a Redis of `up`'s own, not {service}."
                )
            return service, []

        redis = OwnRedis(service_folder().absolute(), self.listen, self.memory)
        server = Part("Redis server", redis.command(), {})
        stack.callback(_stop, [server])
        cache_url = load_settings().cache_url
        cache = Address.parse(cache_url.get_secret_value()) if cache_url else redis.address
        service = Service(redis.address, cache)
        _await_redis(service, server, redis)
        if public := redis.public_address():
            urls = _environment(Service(public, cache if cache_url else public))
            lines = (f"{name}={shlex.quote(url)}\n" for name, url in urls.items())
            path = write_private(service_folder() / "join.env", "".join(lines))
            log.info(
                "Workers on other machines can join at %s, with the settings in %s.", public, path
            )
        return service, [server]

    def _start_parts(self, service: Service) -> list[Part]:
        commands = {
            "collector": [],
            "worker": ["--workers", str(self.cores)] if self.cores else [],
            "api": ["--host", self.host, "--port", str(self.port)],
        }
        return [
            Part(name, [*TILESWEEP, name, *arguments], _environment(service))
            for name, arguments in commands.items()
        ]


def _environment(service: Service) -> dict[str, str]:
    return {
        "TILESWEEP_REDIS_URL": service.ledger.secret_url(),
        "TILESWEEP_CACHE_URL": service.cache.secret_url(),
    }


def _await_redis(service: Service, server: Part, redis: OwnRedis) -> None:
    """A large append-only file takes long to load, so only the server's death ends the wait."""
    ledger = Stores.of(service).ledger
    while server.process.poll() is None:
        try:
            return ledger.check()
        except OutageError:
            time.sleep(0.05)
    last_words = redis.log.read_text().splitlines()[-2:] if redis.log.exists() else []
    raise ServiceError("\n".join([f"Redis could not start. From {redis.log}:", *last_words]))


def _stop(parts: list[Part]) -> None:
    for part in parts:
        part.process.send_signal(signal.SIGTERM)
    for part in parts:
        part.await_end()
