"""Strategies and heuristics side by side, on the same boards."""

from tilesweep.services.compare.api import compare, estimate, estimate_many
from tilesweep.services.compare.comparison import Comparison

__all__ = ["Comparison", "compare", "estimate", "estimate_many"]
