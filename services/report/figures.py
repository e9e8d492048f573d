"""The figures of a report, gathered page by page."""

from collections.abc import Iterable
from typing import Any

from tilesweep.services.report.spread import PERCENTS, Spread, percentiles
from tilesweep.services.results import statistics_of
from tilesweep.services.writing.columns import page_ids
from tilesweep.shared.vocabulary import Status
from tilesweep.shared.work.pages import Page
from tilesweep.shared.work.statistics import Statistics


class Figures:
    def __init__(self, pages: Iterable[Page]) -> None:
        self._statistics = Statistics()
        self._nodes, self._seconds = Spread(), Spread()
        self._ids: dict[int, str] = {}  # Of rows that have been among the hardest.
        for page in pages:
            self._add(page)

    def _add(self, page: Page) -> None:
        self._statistics.add(statistics_of([page]))
        for answered in page.answered:
            solved = answered.answers.records[answered.answers.where(Status.SOLVED)]
            searched = solved[~solved["cached"]]
            self._nodes.add(solved["length"], solved["nodes"])
            self._seconds.add(searched["length"], searched["seconds"])
        ids = page_ids(page)
        for hard in self._statistics.hardest:
            if hard.row > page.first_row:
                self._ids[hard.row] = ids[hard.row - 1 - page.first_row].as_py()

    def as_dict(self, title: str, summary: dict[str, Any] | None = None) -> dict[str, Any]:
        """`summary` is a job's own, which also counts rows that were not kept."""
        summary = summary or self._statistics.summary(self._statistics.done, 0)
        for hard in summary["hardest"]:
            own = self._ids.get(hard["row"])
            hard["id"] = None if own == str(hard["row"]) else own
        histogram = {int(length): boards for length, boards in summary["histogram"].items()}
        return {
            "title": title,
            "summary": summary,
            "percents": PERCENTS,
            "length_percentiles": percentiles(histogram),
            "nodes": self._nodes.as_dict(),
            "seconds": self._seconds.as_dict(),
        }
