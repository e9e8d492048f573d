"""Where a Redis server is. Users give one URL, and no part of its password is ever shown."""

from dataclasses import dataclass, field
from typing import Self
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from tilesweep.shared.errors import InputError

DEFAULT_PORT = 6379

_SOCKET_SCHEMES = ("unix", "redis+socket")
_TLS_FILES = ("ssl_ca_certs", "ssl_certfile", "ssl_keyfile")
_OPTIONS = ("db", "username", "password", *_TLS_FILES)
_MALFORMED = (
    "A Redis URL is redis://:PASSWORD@HOST:PORT/DB, the same with rediss:// for TLS, or "
    "unix://:PASSWORD@/PATH. Percent-encode any / ? # @ or % in the password."
)


@dataclass(frozen=True)
class Address:
    host: str = ""
    port: int = DEFAULT_PORT
    socket: str = ""  # A path, in place of host and port.
    database: int = 0
    username: str = field(default="", repr=False)
    password: str = field(default="", repr=False)
    tls: bool = False
    tls_files: tuple[tuple[str, str], ...] = ()

    @classmethod
    def parse(cls, url: str) -> Self:
        try:
            return cls._parse(url.strip())
        except InputError:
            raise
        except ValueError:
            # The library's own message may quote a piece of the password.
            raise InputError(_MALFORMED) from None

    @classmethod
    def _parse(cls, url: str) -> Self:
        parts = urlsplit(url)
        options = dict(parse_qsl(parts.query, strict_parsing=True))
        if options.pop("ssl_cert_reqs", "required").lower() not in ("required", "cert_required"):
            raise InputError(
                "Certificates are always verified. Name a private authority with "
                "rediss://HOST?ssl_ca_certs=FILE."
            )
        if parts.fragment or not options.keys() <= set(_OPTIONS):
            raise InputError(f"{_MALFORMED} Its options are {', '.join(_OPTIONS)}.")
        tls_files = tuple((name, options[name]) for name in _TLS_FILES if name in options)
        if tls_files and parts.scheme != "rediss":
            raise InputError("A Redis URL that names certificates starts with rediss://.")

        username = options.get("username", unquote(parts.username or ""))
        password = options.get("password", unquote(parts.password or ""))
        database = options.get("db", "0")
        if parts.scheme in _SOCKET_SCHEMES and parts.path and not parts.netloc.rpartition("@")[2]:
            return cls("", 0, unquote(parts.path), int(database), username, password)
        if parts.scheme not in ("redis", "rediss") or not parts.hostname:
            raise InputError(_MALFORMED)
        return cls(
            host=parts.hostname,
            port=parts.port or DEFAULT_PORT,
            database=int(parts.path.strip("/") or database),
            username=username,
            password=password,
            tls=parts.scheme == "rediss",
            tls_files=tls_files,
        )

    @property
    def tls_options(self) -> dict[str, str | bool]:
        """In redis-py's words, which kombu passes on. Left to itself, kombu verifies nothing."""
        return {"ssl_cert_reqs": "required", "ssl_check_hostname": True, **dict(self.tls_files)}

    @property
    def login(self) -> str:
        """The part of a URL that stands before the host. It is secret."""
        if not (self.username or self.password):
            return ""
        return f"{quote(self.username, safe='')}:{quote(self.password, safe='')}@"

    def secret_url(self) -> str:
        """The whole URL, for another process's environment or a private file."""
        url = str(self).replace("://", "://" + self.login, 1)
        return f"{url}?{urlencode(self.tls_files)}" if self.tls_files else url

    def __str__(self) -> str:
        if self.socket:
            return f"unix://{quote(self.socket)}" + (
                f"?db={self.database}" if self.database else ""
            )
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'rediss' if self.tls else 'redis'}://{host}:{self.port}/{self.database}"


@dataclass(frozen=True)
class Service:
    """The Redis that holds the jobs, and the one that holds the cache: often the same."""

    ledger: Address
    cache: Address

    @classmethod
    def parse(cls, url: str, cache_url: str | None = None) -> Self:
        return cls(Address.parse(url), Address.parse(cache_url or url))

    @property
    def cache_is_apart(self) -> bool:
        """Whether the cache has a server, and so a memory limit, of its own."""
        return len({(at.host, at.port, at.socket) for at in (self.ledger, self.cache)}) > 1

    def __str__(self) -> str:
        return str(self.ledger)
