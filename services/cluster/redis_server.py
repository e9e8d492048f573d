"""A Redis server of `up`'s own: the system's program, private and persistent."""

import hashlib
import os
import secrets
import shutil
import socket
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from tilesweep.services.cluster.discovery import write_private
from tilesweep.shared.errors import InputError, ServiceError
from tilesweep.shared.network.address import DEFAULT_PORT, Address

# Redis forks to rewrite its append-only file, which can double its memory.
_SHARE_OF_MACHINE = 0.5
_LONGEST_SOCKET_PATH = 100


def redis_program() -> str:
    program = shutil.which("redis-server") or shutil.which("valkey-server")
    if program is None:
        raise ServiceError(
            "There is no redis-server or valkey-server here. Install one with "
            "`sudo apt install redis-server` or `brew install redis`, or name a running Redis "
            "with --redis URL."
        )
    return program


class OwnRedis:
    """Reached through a private socket; with `listen`, also over TCP. Both need its password."""

    def __init__(self, folder: Path, listen: str | None = None, memory: int | None = None) -> None:
        self._folder = folder
        self._listen = _parse_listen(listen) if listen else None
        self._memory = memory or int(_machine_memory() * _SHARE_OF_MACHINE)
        self.log = folder / "redis.log"
        self.address = Address(socket=str(self._socket()), password=self._password())

    def public_address(self) -> Address | None:
        """Where other machines find it."""
        if self._listen is None:
            return None
        host, port = self._listen
        host = socket.gethostname() if host in ("0.0.0.0", "::") else host
        return Address(host, port, password=self.address.password)

    def command(self) -> list[str]:
        """Write its configuration, which keeps the password off the command line."""
        host, port = self._listen or ("127.0.0.1", 0)
        settings = {
            "bind": host,
            "port": port,
            "unixsocket": self.address.socket,
            "unixsocketperm": 700,
            "requirepass": self.address.password,
            "dir": self._folder,
            "logfile": self.log,
            "appendonly": "yes",
            "save": "",
            "maxmemory": self._memory,
            "maxmemory-policy": "noeviction",
            "hash-max-listpack-entries": 512,
        }
        text = "".join(f"{name} {_quoted(value)}\n" for name, value in settings.items())
        return [redis_program(), str(write_private(self._folder / "redis.conf", text))]

    def _password(self) -> str:
        """The same at every start, so that other machines' workers come back by themselves."""
        path = self._folder / "password"
        if not path.exists() or not path.read_text().strip():
            write_private(path, secrets.token_hex(24))
        return path.read_text().strip()

    def _socket(self) -> Path:
        path = self._folder / "redis.sock"
        if len(bytes(path)) <= _LONGEST_SOCKET_PATH:
            return path
        # Named after the secret, so that it stays the same and nobody else can foresee it.
        name = hashlib.sha256(self._password().encode()).hexdigest()[:16]
        return Path(tempfile.gettempdir(), f"tilesweep-{name}.sock")


def _machine_memory() -> int:
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")


def _parse_listen(text: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{text}")
        if parts.hostname and parts.netloc == text and "@" not in text:
            return parts.hostname, parts.port or DEFAULT_PORT
    except ValueError:
        pass
    raise InputError("--listen is an address of this machine, as HOST, HOST:PORT or [IPV6]:PORT.")


def _quoted(value: object) -> str:
    escaped = (
        chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\' else f"\\x{byte:02x}"
        for byte in os.fsencode(str(value))
    )
    return f'"{"".join(escaped)}"'
