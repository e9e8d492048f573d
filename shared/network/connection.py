"""A connection to Redis that raises only the project's own errors."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import Any, NamedTuple, TypeVar

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from tilesweep.shared.errors import ServiceError
from tilesweep.shared.network.address import Address

KEY_PREFIX = "tilesweep:"
REPLY_SECONDS = 10
CONNECT_SECONDS = 5
RETRY_SECONDS = 0.25
PATIENCE_SECONDS = 600  # How long a client in mid-job waits for Redis to come back.
OLDEST_REDIS = 7

log = logging.getLogger(__name__)
Value = TypeVar("Value")


class OutageError(ServiceError):
    """Redis cannot serve the request now, and may later."""


class RedisFullError(OutageError):
    """Redis has reached its `maxmemory`."""


class Access(StrEnum):
    """A Lua script's flags, which say whether a full Redis runs it."""

    READS = " flags=no-writes"
    GROWS = ""  # Refused while Redis is full.
    SETTLES = " flags=allow-oom"  # Finishes or frees what was begun, so it always runs.

    def script(self, prefix: str, version: int, body: str) -> str:
        """A script that returns the stored format's version, and no more, if that is newer."""
        return f"""#!lua{self}
local PREFIX, FORMAT_VERSION = '{prefix}', {version}
local stored_version = tonumber(redis.call('GET', PREFIX .. 'format')) or 0
if stored_version > FORMAT_VERSION then return stored_version end
{body}"""


class Memory(NamedTuple):
    used: int
    limit: int  # `maxmemory`, or without one the memory of the server's machine.


class Connection:
    """Connects on first use. Threads may share it, and a forked process gets its own sockets."""

    def __init__(self, address: Address) -> None:
        self.address = address
        place: dict[str, Any] = {"unix_socket_path": address.socket}
        if not address.socket:
            place = {"host": address.host, "port": address.port, "socket_keepalive": True}
        if address.tls:
            place |= {"ssl": True, **address.tls_options}
        self._redis = redis.Redis(
            **place,
            db=address.database,
            username=address.username or None,
            password=address.password or None,
            socket_timeout=REPLY_SECONDS,
            socket_connect_timeout=CONNECT_SECONDS,
            max_connections=2**16,
            # Once more at once, for a pooled socket that a restart has closed.
            retry=Retry(NoBackoff(), 1, (redis.ConnectionError,)),
            protocol=2,
        )
        self._scripts: dict[str, Any] = {}

    @contextmanager
    def commands(self) -> Iterator[Any]:
        """The redis-py client, with its errors translated."""
        try:
            yield self._redis
        except redis.AuthenticationError:
            raise ServiceError(
                f"Redis at {self.address} refused the password. "
                "Give it in the URL, as redis://:PASSWORD@HOST:PORT."
            ) from None
        except redis.OutOfMemoryError:
            raise RedisFullError(
                f"Redis at {self.address} is out of memory. "
                "Delete a job, clear the cache, or raise its maxmemory."
            ) from None
        except (redis.ConnectionError, redis.TimeoutError, redis.ReadOnlyError, OSError) as error:
            raise OutageError(f"Cannot reach Redis at {self.address}: {error}") from None
        except redis.RedisError as error:
            # These mean a full disk under Redis, and another client's long script.
            passing = str(error).startswith(("MISCONF", "BUSY"))
            kind = OutageError if passing else ServiceError
            raise kind(f"Redis at {self.address} answered: {error}") from None

    def run(self, script: str, *arguments: bytes | str | float) -> Any:
        with self.commands() as client:
            if script not in self._scripts:
                self._scripts[script] = client.register_script(script)
            return self._scripts[script](args=arguments)

    def info(self, section: str) -> dict[str, Any]:
        with self.commands() as client:
            return dict(client.info(section))

    def memory(self) -> Memory:
        info = self.info("memory")
        limit = info.get("maxmemory") or info.get("total_system_memory") or 2**63
        return Memory(info["used_memory"] - info.get("mem_not_counted_for_evict", 0), limit)

    def check_version(self) -> None:
        version = str(self.info("server")["redis_version"])
        if int(version.partition(".")[0]) < OLDEST_REDIS:
            raise ServiceError(
                f"Redis at {self.address} is version {version}, and {OLDEST_REDIS} is needed."
            )

    def close(self) -> None:
        self._redis.close()


def patiently(request: Callable[[], Value], seconds: float = math.inf) -> Value:
    """Repeat a request through an outage of up to `seconds`. It must be safe to repeat."""
    deadline = None
    while True:
        try:
            return request()
        except OutageError as error:
            if deadline is None:
                deadline = time.monotonic() + seconds
                log.warning("%s Waiting for it.", str(error).rstrip(".") + ".")
            if time.monotonic() >= deadline:
                raise
            time.sleep(RETRY_SECONDS)
