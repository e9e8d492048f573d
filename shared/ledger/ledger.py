"""Calling the ledger's Lua functions, and checking that a Redis is fit to hold it."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import msgpack

from tilesweep.shared.errors import FormatVersionError, ServiceError
from tilesweep.shared.network.connection import KEY_PREFIX, Access, Connection
from tilesweep.shared.work.chunks import Chunk
from tilesweep.shared.work.encoding import encode

FORMAT_VERSION = 1

CELERY_PREFIX = KEY_PREFIX + "celery:"
CELERY_QUEUE = "work"
MESSAGES_KEY = CELERY_PREFIX + CELERY_QUEUE

log = logging.getLogger(__name__)


@dataclass
class Bulk:
    """Rows, which travel beside a request's msgpack and stand in it as their place in ARGV.

    Lua hashes every string that it makes, so unpacking them would double their cost to Redis.
    """

    content: bytes


class Ledger:
    def __init__(self, connection: Connection, lease_seconds: float) -> None:
        self.connection = connection
        self.lease_seconds = lease_seconds

    def call(self, function: str, access: Access, /, **request: Any) -> Any:
        """Run `file.function` of `lua/`. Text comes back as bytes, and nil as False.

        A function may return a list of rows beside its reply, which becomes the reply's `bulk`.
        """
        bulk: list[bytes] = []

        def place_of(rows: Bulk) -> int:
            bulk.append(rows.content)
            return 1 + len(bulk)

        # Redis's msgpack predates the binary type.
        packed = msgpack.packb(
            request, default=place_of, use_bin_type=False, unicode_errors="backslashreplace"
        )
        reply = self.connection.run(_script(function, access), packed, *bulk)
        if isinstance(reply, int):
            raise FormatVersionError(f"Redis at {self.connection.address}", reply, FORMAT_VERSION)
        unpacked = msgpack.unpackb(reply[0], raw=True, object_pairs_hook=_with_text_keys)
        return unpacked | {"bulk": reply[1]} if len(reply) > 1 else unpacked

    def await_bell(self, role: str, seconds: float) -> bool:
        """Block until there may be something for this role to do."""
        with self.connection.commands() as client:
            # A timeout that rounds to zero would mean for ever.
            return bool(client.blpop(f"{KEY_PREFIX}bell:{role}", max(seconds, 0.01)))

    def check(self) -> None:
        """Refuse a Redis that cannot be trusted with jobs."""
        self.connection.check_version()
        policy = self.connection.info("memory").get("maxmemory_policy", "")
        if policy.startswith("allkeys"):
            raise ServiceError(
                f"Redis at {self.connection.address} has the eviction policy {policy}, which "
                "can delete jobs. Run `redis-cli CONFIG SET maxmemory-policy noeviction`, "
                "and put the same in its configuration."
            )
        self.call("watching.probe", Access.READS)

    def warn_if_forgetful(self) -> None:
        if not self.connection.info("persistence").get("aof_enabled"):
            log.warning(
                "Redis at %s has no append-only file, so a crash can lose jobs. "
                "Set `appendonly yes`.",
                self.connection.address,
            )


def queue_entries(chunks: Iterable[Chunk]) -> list[dict[str, Any]]:
    """Chunks as Lua's `enqueue` takes them."""
    return [{"row": chunk.first_row, "encoded": Bulk(encode(chunk))} for chunk in chunks]


@cache
def _script(function: str, access: Access) -> str:
    file, name = function.split(".")
    lua = files(__package__) / "lua"
    sources = [(lua / f"{part}.lua").read_text() for part in ("common", file)]
    call = f"local reply, bulk = {name}(cmsgpack.unpack(ARGV[1]))"
    answer = "return {cmsgpack.pack(reply or false), bulk}"
    return access.script(KEY_PREFIX, FORMAT_VERSION, "\n".join([*sources, call, answer]))


def _with_text_keys(pairs: list[tuple[bytes, Any]]) -> dict[str, Any]:
    return {name.decode(): value for name, value in pairs}
