"""Shortest solutions of sliding-tile puzzles, one board or a hundred million.

>>> import tilesweep
>>> tilesweep.solve("2 3 4 1 5 x 7 6 8").length
19
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tilesweep.services.api import generate as generate
    from tilesweep.services.api import lookup as lookup
    from tilesweep.services.api import lookup_many as lookup_many
    from tilesweep.services.api import solve as solve
    from tilesweep.services.api import solve_many as solve_many
    from tilesweep.services.api import sweep as sweep
    from tilesweep.services.cluster import Client as Client
    from tilesweep.services.cluster import Job as Job
    from tilesweep.services.compare import compare as compare
    from tilesweep.services.compare import estimate as estimate
    from tilesweep.services.compare import estimate_many as estimate_many
    from tilesweep.services.grading import verify as verify
    from tilesweep.services.report import report as report
    from tilesweep.services.result import Result as Result
    from tilesweep.services.results import Results as Results
    from tilesweep.shared.errors import InputError as InputError
    from tilesweep.shared.errors import ServiceError as ServiceError
    from tilesweep.shared.errors import StorageError as StorageError
    from tilesweep.shared.errors import TilesweepError as TilesweepError

# A name is imported when first used, so that the command line and the workers start quickly.
_EXPORTS = {
    "services.api": ("generate", "lookup", "lookup_many", "solve", "solve_many", "sweep"),
    "services.cluster": ("Client", "Job"),
    "services.compare": ("compare", "estimate", "estimate_many"),
    "services.grading": ("verify",),
    "services.report": ("report",),
    "services.result": ("Result",),
    "services.results": ("Results",),
    "shared.errors": ("InputError", "ServiceError", "StorageError", "TilesweepError"),
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'tilesweep' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"tilesweep.{_MODULES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
