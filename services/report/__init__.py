"""One self-contained HTML page of statistics, drawn by the dashboard's components."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tilesweep.services.report.figures import Figures
from tilesweep.services.report.page import render
from tilesweep.services.report.results_file import answered_pages
from tilesweep.services.results import Results
from tilesweep.services.writing import check_destination, open_output

if TYPE_CHECKING:
    from tilesweep.services.cluster import Job


def report(
    source: "Job | Results | str | os.PathLike[str]",
    output: str | os.PathLike[str] | None = None,
    *,
    title: str | None = None,
) -> str:
    """The page for a job, for results or for a file of results, also written to `output`."""
    if output is not None and isinstance(source, str | os.PathLike):
        check_destination(Path(output), [Path(source)])
    page = render(_figures(source, title))
    if output is not None:
        with open_output(Path(output)) as file:
            file.write(page.encode(errors="replace"))
    return page


def _figures(source: "Job | Results | str | os.PathLike[str]", title: str | None) -> dict[str, Any]:
    if isinstance(source, Results):
        return Figures(source.pages).as_dict(title or "Results")
    if isinstance(source, str | os.PathLike):
        return Figures(answered_pages(Path(source))).as_dict(title or Path(source).name)
    status = source.status()
    pages = () if status["stats_only"] else source.pages()
    return Figures(pages).as_dict(title or status["name"] or f"Job {source.id}", status)
