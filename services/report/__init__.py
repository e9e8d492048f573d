"""One self-contained HTML page of statistics, drawn by the dashboard's components."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from tilesweep.services.report.figures import Figures
from tilesweep.services.report.page import render
from tilesweep.services.report.results_file import answered_pages
from tilesweep.services.results import Results
from tilesweep.services.writing import check_destination, open_output

if TYPE_CHECKING:
    from tilesweep.services.cluster import Job


Source: TypeAlias = "Job | Results | str | os.PathLike[str]"


def report(
    source: Source, output: str | os.PathLike[str] = "report.html", *, title: str | None = None
) -> Path:
    """Write the page for a job, for results, or for the path of a file of results."""
    path = Path(output)
    if isinstance(source, str | os.PathLike):
        check_destination(path, [Path(source)])
    page = report_page(source, title)
    with open_output(path) as file:
        file.write(page)
    return path


def report_page(source: Source, title: str | None = None) -> bytes:
    if isinstance(source, Results):
        figures = Figures(source.pages).as_dict(title or "Results")
    elif isinstance(source, str | os.PathLike):
        figures = Figures(answered_pages(Path(source))).as_dict(title or Path(source).name)
    else:
        status = source.status()
        pages = () if status["stats_only"] else source.pages()
        figures = Figures(pages).as_dict(title or status["name"] or f"Job {source.id}", status)
    return render(figures).encode(errors="replace")
