"""The commands that run the service's parts: `worker`, `collector` and `up`."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated

from typer import Option

from tilesweep.services.cli.options import RedisOption, WorkersOption
from tilesweep.shared.errors import InputError

_LEAST_REDIS_MEMORY = 10**7


def worker(workers: WorkersOption = None, redis: RedisOption = None) -> None:
    """Solve the service's jobs on this machine's cores."""
    from tilesweep.services.cluster.discovery import require_service
    from tilesweep.shared.settings import available_cores
    from tilesweep.worker.tasks.supervisor import Supervisor

    with _serving("worker"):
        Supervisor(require_service(redis), workers or available_cores()).run()


def collector(redis: RedisOption = None) -> None:
    """Add up the service's statistics, and take back the work of lost workers."""
    from tilesweep.services.cluster.collector import Collector
    from tilesweep.services.cluster.discovery import require_service

    with _serving("collector"):
        Collector(require_service(redis)).run()


def up(
    workers: WorkersOption = None,
    listen: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Let other machines' workers join at HOST[:PORT]."),
    ] = None,
    redis_memory: Annotated[
        str | None,
        Option(metavar="SIZE", help="Its Redis's limit, as 8GB; half this machine's by default."),
    ] = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where the HTTP API listens.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(metavar="P", min=0, max=65535, help="The HTTP API's port.")] = 8000,
    redis: RedisOption = None,
) -> None:
    """Run the whole service on this machine: Redis, a collector, a worker and the HTTP API."""
    from pydantic import ByteSize, TypeAdapter, ValidationError

    from tilesweep.services.cluster.up import Up

    try:
        memory = TypeAdapter[int | None](ByteSize | None).validate_python(redis_memory)
    except ValidationError:
        raise InputError(f"--redis-memory is a size such as 8GB, not {redis_memory!r}") from None
    if memory is not None and memory < _LEAST_REDIS_MEMORY:
        raise InputError(
            f"--redis-memory {redis_memory} is {memory:,} bytes, which holds no job: "
            f"give at least {_LEAST_REDIS_MEMORY // 10**6}MB, with its unit"
        )
    with _serving("up"):
        Up(redis, listen, memory, workers, host, port).run()


@contextmanager
def _serving(part: str) -> Iterator[None]:
    """Log to standard error, and take SIGTERM like Ctrl-C: as the ordinary way to stop."""
    from tilesweep.services.cluster.logs import start_logging

    start_logging(part)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield
