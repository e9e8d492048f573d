"""Who may ask for what.

Without a token, whoever reaches the loopback address is trusted, but a page in their browser is
not: its Origin gives it away, or its Host if it has pointed its own name at this machine.
"""

import hmac
import re
import time
from dataclasses import dataclass, field
from functools import lru_cache
from ipaddress import ip_address

from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection

from tilesweep.shared.errors import InputError
from tilesweep.shared.settings import load_settings

ANY_ORIGIN = "*"
TICKET_SECONDS = 60

_ORIGIN = re.compile(r"(?P<scheme>[a-z][a-z0-9+.-]*)://(\[[0-9a-f:]+\]|[a-z0-9._-]+)(:[0-9]+)?")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}
_HOST_HEADER = re.compile(r"\[(?P<address>.*)\](:[0-9]+)?|(?P<name>[^:]*)(:[0-9]+)?")
_DOWNLOAD = re.compile(r"/jobs/(?P<job>[^/]+)/(results|report)")
_WITHOUT_DATA = re.compile(r"/|/healthz|/openapi\.json|/static/.*")


@lru_cache(maxsize=64)
def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def configured_token() -> str | None:
    secret = load_settings().api_token
    return secret.get_secret_value() if secret else None


def parse_origin(text: str) -> str:
    """An origin as browsers spell it."""
    origin = text.lower().removesuffix("/")
    if origin == ANY_ORIGIN:
        return origin
    if match := _ORIGIN.fullmatch(origin):
        return origin.removesuffix(_DEFAULT_PORTS.get(match["scheme"], ""))
    raise InputError(f"--allow-origin takes a site such as https://example.org, or *, not {text!r}")


@dataclass(frozen=True)
class Access:
    host: str = "127.0.0.1"
    token: str | None = field(default=None, repr=False)
    hint_origins: frozenset[str] = frozenset()
    hints_only: bool = False

    def __post_init__(self) -> None:
        if self.token is None and not is_loopback(self.host):
            raise InputError(
                f"other machines can reach {self.host!r}, so set TILESWEEP_API_TOKEN to a secret, "
                "such as the output of `openssl rand -hex 24`"
            )
        if self.token is not None and not re.fullmatch(r"[!-~]+", self.token):
            raise InputError("TILESWEEP_API_TOKEN travels in a header: use ASCII without spaces")

    def check(self, request: HTTPConnection) -> None:
        """Raise the refusal of a request that may not be answered."""
        path = request.scope["path"]
        if self.token is None:
            _check_host(request)
        if path == "/hint" and self._offers_hints_to(request.headers.get("origin")):
            return
        if _is_from_another_site(request) and not _is_link_to_dashboard(request):
            raise HTTPException(403, "other sites may call only /hint, and only by --allow-origin")
        if self.token is None or _WITHOUT_DATA.fullmatch(path):
            return
        if not (self._has_token(request) or self._has_ticket(request)):
            raise HTTPException(
                401,
                "the token is missing or wrong: send `Authorization: Bearer $TILESWEEP_API_TOKEN`",
                {"WWW-Authenticate": "Bearer"},
            )

    def ticket(self, job_id: str) -> str:
        """Stands for the token in a link to one job's downloads, as a link carries no header."""
        return self._signed(job_id, str(int(time.time()) + TICKET_SECONDS))

    def _signed(self, job_id: str, expiry: str) -> str:
        signature = hmac.new((self.token or "").encode(), f"{job_id}/{expiry}".encode(), "sha256")
        return f"{expiry}.{signature.hexdigest()}"

    def _has_ticket(self, request: HTTPConnection) -> bool:
        download = _DOWNLOAD.fullmatch(request.scope["path"])
        ticket = request.query_params.get("ticket", "")
        expiry = ticket.partition(".")[0]
        return (
            download is not None
            and _same_secret(ticket, self._signed(download["job"], expiry))
            and time.time() < int(expiry)
        )

    def _has_token(self, request: HTTPConnection) -> bool:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and _same_secret(token.strip(), self.token or "")

    def _offers_hints_to(self, origin: str | None) -> bool:
        return origin is not None and not self.hint_origins.isdisjoint({origin, ANY_ORIGIN})


def _same_secret(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(), expected.encode())


def _check_host(request: HTTPConnection) -> None:
    host = _HOST_HEADER.fullmatch(request.headers.get("host", ""))
    if not (host and is_loopback(host["address"] or host["name"] or "")):
        raise HTTPException(403, "without TILESWEEP_API_TOKEN, the Host must be localhost")


def _is_from_another_site(request: HTTPConnection) -> bool:
    # Browsers send Sec-Fetch-Site even where they send no Origin, but only to secure addresses.
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host")


def _is_link_to_dashboard(request: HTTPConnection) -> bool:
    return request.scope["path"] == "/" and request.headers.get("sec-fetch-mode") == "navigate"
