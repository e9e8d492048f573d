"""The API's socket. It is apart from the server, so that `up` can try it at little cost."""

import socket

from tilesweep.shared.errors import ServiceError


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        cause = f"cannot listen on {host}, port {port}: {error.strerror}"
        raise ServiceError(f"{cause}. Choose another --port or --host.") from None
