"""Strategies and heuristics side by side, on the same boards."""

from tilesweep.services.compare.api import compare
from tilesweep.services.compare.comparison import Comparison
from tilesweep.services.compare.estimates import estimate, estimate_many

__all__ = ["Comparison", "compare", "estimate", "estimate_many"]
