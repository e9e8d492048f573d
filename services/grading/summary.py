"""What the grades of one file add up to."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import pyarrow.compute as pc

from tilesweep.services.grading.verdicts import Graded, Verdict

_SOLVING = {verdict.word for verdict in (Verdict.OPTIMAL, Verdict.SUBOPTIMAL, Verdict.UNPROVEN)}


@dataclass
class FileSummary:
    source: str
    boards: int | None = None  # How many were set; without an assignment, every row counts.
    counts: Counter[str] = field(default_factory=Counter)
    excess: int = 0
    measured: int = 0  # Solutions whose excess is known.
    reversed_solutions: int = 0

    def add(self, graded: Graded) -> None:
        verdicts, excess = graded.table["verdict"], graded.table["excess"]
        self.counts.update(
            {row["values"]: row["counts"] for row in pc.value_counts(verdicts).to_pylist()}
        )
        self.excess += pc.sum(excess).as_py() or 0
        self.measured += len(excess) - excess.null_count
        self.reversed_solutions += graded.reversed_solutions

    @property
    def all_correct(self) -> bool:
        return self.counts.keys() <= _SOLVING

    def as_dict(self) -> dict[str, Any]:
        total = self.counts.total() if self.boards is None else self.boards
        return {
            "source": self.source,
            "total": total,
            "counts": {each.word: n for each in Verdict if (n := self.counts[each.word])},
            "share_optimal": self.counts[Verdict.OPTIMAL.word] / total if total else None,
            "mean_excess": self.excess / self.measured if self.measured else None,
        }
