"""How the service is doing, for people, for probes and for Prometheus."""

from typing import Any

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, Gauge, generate_latest

from tilesweep.services.http.responses import Worker
from tilesweep.services.http.routes.context import ServiceClient
from tilesweep.shared.errors import TilesweepError

router = APIRouter(tags=["service"])
health_router = APIRouter(tags=["service"])

# The client's name for a figure, the metric's name, and its help.
_METRICS = [
    ("boards", "backlog_boards", "Boards of active jobs that have no answer yet"),
    ("jobs", "active_jobs", "Jobs that have not ended"),
    ("queued_chunks", "queued_chunks", "Chunks that wait for a core"),
    ("running_chunks", "running_chunks", "Chunks that are being solved"),
    ("workers", "workers", "Live workers"),
    ("cores", "worker_cores", "Cores of the live workers"),
    ("collectors", "collectors", "Live collectors"),
    ("boards_per_second", "boards_per_second", "Recent rate of all workers"),
    ("nodes_per_second", "nodes_per_second", "Recent rate of all workers"),
    ("memory_used", "redis_memory_bytes", "Memory that Redis uses"),
    ("full", "redis_full", "1 while jobs wait for memory in Redis"),
]


@health_router.head("/healthz", include_in_schema=False)
@health_router.get("/healthz")
def health(client: ServiceClient) -> dict[str, str]:
    """200 while Redis answers, and 503 otherwise. It needs no token, so it tells no more."""
    try:
        client.check()
    except TilesweepError:
        raise TilesweepError("Redis is away, or unfit to hold jobs") from None
    return {"status": "ok"}


@router.get("/workers", response_model=list[Worker])
def workers(client: ServiceClient) -> list[dict[str, Any]]:
    return client.workers()


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(client: ServiceClient) -> PlainTextResponse:
    """Gauges of the whole service, the same from every API process."""
    figures, live = client.health() | client.backlog(), client.workers()
    for rate in ("boards_per_second", "nodes_per_second"):
        figures[rate] = sum(worker[rate] for worker in live)
    registry = CollectorRegistry()
    for figure, name, meaning in _METRICS:
        Gauge(name, meaning, namespace="tilesweep", registry=registry).set(figures[figure])
    return PlainTextResponse(generate_latest(registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)
