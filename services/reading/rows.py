"""Rows: what every kind of file is turned into, before any board is checked."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tilesweep.services.reading.board.notation import plainly

_LONGEST_NAME = 200


@dataclass
class Rows:
    boards: pa.Array | NDArray[Any]  # Texts, or numbers with a list or a grid in each row.
    numbers: NDArray[np.int64]  # Where each row stands in its source, from 1.
    unit: str = "line"
    columns: dict[str, pa.Array] = field(default_factory=dict)  # With `id`, `shape` and `goal`.
    are_ranks: bool = False
    faults: dict[int, str] = field(default_factory=dict)  # By position.

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def labels(self) -> pa.Table | None:
        """The columns that are carried through to the output."""
        kept = {name: c for name, c in self.columns.items() if name not in ("shape", "goal")}
        return pa.table(kept) if kept else None

    def part(self, start: int, stop: int) -> "Rows":
        return Rows(
            self.boards[start:stop],
            self.numbers[start:stop],
            self.unit,
            {name: column[start:stop] for name, column in self.columns.items()},
            self.are_ranks,
            {at - start: fault for at, fault in self.faults.items() if start <= at < stop},
        )


@lru_cache(maxsize=1024)
def _key(name: str) -> str:
    return re.sub(r"[\W_]+", "_", plainly(name).lower()).strip("_")


def column_key(name: str) -> str:
    """A column's name without regard to case, spaces and punctuation."""
    return _key(name[:_LONGEST_NAME])
