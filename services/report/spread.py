"""How a measure of effort is spread at each solution length, in memory that no job outgrows."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

PERCENTS = (0, 10, 25, 50, 75, 90, 99, 100)

# A value is counted as the nearest float32 with 7 bits of fraction: within 0.4%, and exact for
# whole numbers up to 256.
_DROPPED_BITS = 16


def percentiles(counts: Mapping[Any, int], percents: tuple[int, ...] = PERCENTS) -> list[float]:
    """For each percent, the least value that this share of the counted values does not exceed."""
    if not counts:
        return []
    values = sorted(counts)
    weights = [counts[value] for value in values]
    found: list[float] = np.percentile(
        values, percents, weights=weights, method="inverted_cdf"
    ).tolist()
    return found


class Spread:
    def __init__(self) -> None:
        self._counts: defaultdict[int, Counter[float]] = defaultdict(Counter)

    def add(self, lengths: NDArray[np.integer[Any]], values: NDArray[np.number[Any]]) -> None:
        """Count a value for each board. Zero stands for one that was not measured."""
        values = values.astype(np.float32)
        measured = np.isfinite(values) & (values > 0)
        bins = (values[measured].view(np.uint32) + (1 << _DROPPED_BITS - 1)) >> _DROPPED_BITS
        keys = lengths[measured].astype(np.uint32) << _DROPPED_BITS | bins
        keys, counts = np.unique(keys, return_counts=True)
        rounded = (keys << _DROPPED_BITS).view(np.float32)
        for length, value, count in zip(
            (keys >> _DROPPED_BITS).tolist(), rounded.tolist(), counts.tolist(), strict=True
        ):
            self._counts[length][value] += count

    def as_dict(self) -> dict[str, Any]:
        by_length = {
            length: dict(
                zip(("low", "median", "high"), percentiles(counts, (10, 50, 90)), strict=True)
            )
            for length, counts in self._counts.items()
        }
        overall = sum(self._counts.values(), Counter[float]())
        return {"by_length": by_length, "percentiles": percentiles(overall)}
