"""The API's socket. It is apart from the server, so that `up` can try it at little cost."""

import socket

from tilesweep.shared.errors import ServiceError


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        cause = error.strerror
    except TypeError:  # What `bind` raises for a name that it cannot encode.
        cause = "that is no host name"
    raise ServiceError(
        f"cannot listen on {host}, port {port}: {cause}. Choose another --port or --host."
    )
