"""Which service, if any, a command is to use."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tilesweep.shared.errors import ServiceError
from tilesweep.shared.network.address import Service
from tilesweep.shared.settings import load_settings


def service_folder() -> Path:
    """Where `up` keeps its data and its secrets."""
    return load_settings().home / "service"


def configured_service(url: str | None = None) -> Service | None:
    """The service at `url`, or else at TILESWEEP_REDIS_URL."""
    settings = load_settings()
    url = url or (settings.redis_url.get_secret_value() if settings.redis_url else None)
    cache_url = settings.cache_url.get_secret_value() if settings.cache_url else None
    return Service.parse(url, cache_url) if url else None


def find_service(url: str | None = None) -> Service | None:
    """The configured service, or else that of a running `up`. None means embedded."""
    return configured_service(url) or _announced_service()


def require_service(url: str | None = None) -> Service:
    service = find_service(url)
    if service is None:
        raise ServiceError(
            "This needs the service, and none is running. Start one with `tilesweep up`, "
            "or name its Redis with --redis URL or TILESWEEP_REDIS_URL."
        )
    return service


@contextmanager
def announced(service: Service) -> Iterator[None]:
    """Let other terminals find a service. The lock shows that its `up` is still alive."""
    import fcntl

    urls = [service.ledger.secret_url(), service.cache.secret_url()]
    draft = write_private(service_folder() / "address.new", json.dumps(urls))
    with draft.open() as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        path = draft.replace(_address_file())
        try:
            yield
        finally:
            path.unlink(missing_ok=True)


def write_private(path: Path, text: str) -> Path:
    with open(path, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(text)
    return path


def _address_file() -> Path:
    return service_folder() / "address.json"


def _announced_service() -> Service | None:
    try:
        with _address_file().open() as file:
            import fcntl

            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return Service.parse(*json.load(file))
    except (FileNotFoundError, NotADirectoryError):
        pass
    return None
