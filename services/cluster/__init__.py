"""The service as its users see it: the client, the producer, the collector and `up`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tilesweep.services.cluster.client import Client
    from tilesweep.services.cluster.discovery import find_service
    from tilesweep.services.cluster.job import Job

__all__ = ["Client", "Job", "find_service"]

# Imported on first use, so that an embedded run can ask for a service and never load redis.
_MODULES = {"Client": "client", "Job": "job", "find_service": "discovery"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
