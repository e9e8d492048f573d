"""What every request passes first: the rules of access, and the limit on its body."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tilesweep.services.http import limits
from tilesweep.services.http.access import Access
from tilesweep.services.http.errors import problem

_SAFETY_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; base-uri 'none'; frame-ancestors 'none'"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"private, no-cache"),
]


def media_type(headers: Headers) -> str:
    return headers.get("content-type", "").partition(";")[0].strip().lower()


def carries_file(request: HTTPConnection) -> bool:
    return request.scope["path"] == "/jobs" and media_type(request.headers) != "application/json"


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_SAFETY_HEADERS]
            await send(message)

        request = HTTPConnection(scope)
        try:
            self._access.check(request)
            receive = _limited(request, receive)
        except HTTPException as refusal:
            response = problem(refusal.status_code, refusal.detail, refusal.headers)
            return await response(scope, receive, send_safely)
        return await self._app(scope, receive, send_safely)


def _limited(request: HTTPConnection, receive: Receive) -> Receive:
    """Refuse a body by its declared length, and count one that declares none as it arrives."""
    is_file = carries_file(request)
    limit = limits.MOST_UPLOAD_BYTES if is_file else limits.MOST_JSON_BYTES
    received = 0

    def check(size: int) -> None:
        if size > limit:
            fix = "compress it or use `tilesweep submit`" if is_file else "upload a file to /jobs"
            raise HTTPException(413, f"the body is larger than {limit:,} bytes: {fix}")

    async def receive_counted() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        check(received)
        return message

    check(int(request.headers.get("content-length", 0)))
    return receive_counted
