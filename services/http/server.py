"""Runs the API on a socket."""

import asyncio
import socket
import sys
from types import FrameType

import uvicorn

from tilesweep.services.cluster import Client
from tilesweep.services.http import waiting
from tilesweep.services.http.access import Access
from tilesweep.services.http.app import create_app
from tilesweep.services.http.listening import listen
from tilesweep.shared.network.connection import REPLY_SECONDS

_SHUTDOWN_SECONDS = 3  # For uploads and downloads that are under way.


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        waiting.stopping.set()
        asyncio.get_running_loop().call_later(_SHUTDOWN_SECONDS, self._hang_up)
        await super().shutdown(sockets)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        super().handle_exit(sig, frame)
        self.force_exit = False  # A second Ctrl-C would cancel requests, each with a traceback.

    def _hang_up(self) -> None:
        """Requests then end as if their callers had left, before uvicorn cancels them."""
        for connection in list(self.server_state.connections):
            connection.transport.abort()


def serve(client: Client, access: Access, port: int) -> None:
    """Answer requests until a signal comes. Port 0 is any free port."""
    app = create_app(client, access)
    with listen(access.host, port) as listener:
        host = f"[{access.host}]" if listener.family == socket.AF_INET6 else access.host
        url = f"http://{host}:{listener.getsockname()[1]}"
        announcement = f"Hints: {url}/hint" if access.hints_only else f"Dashboard: {url}"
        print(announcement, file=sys.stderr, flush=True)
        config = uvicorn.Config(
            app,
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            ws="none",
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS + REPLY_SECONDS,
        )
        _Server(config).run([listener])
