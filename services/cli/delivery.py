"""How every solving command ends: the results, then the summary, then the exit status."""

import json
import sys
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any, NoReturn

import typer

from tilesweep.services.cli.display import Display, say
from tilesweep.services.cli.options import Output
from tilesweep.services.cli.summary import conventions, summary_lines
from tilesweep.services.modes import report_job, watched_pages
from tilesweep.services.results import statistics_of
from tilesweep.services.writing import (
    WriteOptions,
    check_destination,
    choose_format,
    open_output,
    write_results,
)
from tilesweep.shared.errors import InputError
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.vocabulary import Notation
from tilesweep.shared.work.pages import Page
from tilesweep.shared.work.statistics import Statistics

if TYPE_CHECKING:
    from tilesweep.services.cluster import Job

ROWS_WITHOUT_ANSWER = 1
INTERRUPTED = 130


class Delivery:
    """Made before any work starts, so that a destination which will not do is refused at once."""

    def __init__(
        self, output: Output, inputs: Sequence[str] = (), stats_only: bool = False
    ) -> None:
        self.display = Display(output.quiet)
        self._output, self._stats_only = output, stats_only
        self._format = choose_format(output.format, output.output, sys.stdout.isatty())
        if stats_only and (output.output or output.format):
            raise InputError("--stats-only keeps no rows to write; use --summary FILE")
        files = [path for path in (output.output, output.summary) if path is not None]
        if len({path.resolve() for path in files}) < len(files):
            raise InputError("--summary and --output name the same file")
        for path in files:
            check_destination(path, inputs)

    def of_pages(
        self, pages: Generator[Page, None, None], mode: str, options: SolveOptions | None = None
    ) -> NoReturn:
        """Deliver pages that this process answers: by solving, if there are `options`."""
        statistics = Statistics()

        def counted() -> Iterator[Page]:
            for page in pages:
                statistics.add(statistics_of([page]))
                yield page

        fate = ""
        if options is not None and options.uses_cache:
            fate = "What was solved is in the cache, so the same command resumes from there."
        elif options is not None:
            fate = "This run did not use the cache, so it cannot be resumed."
        with self.interruptible(fate), closing(pages):
            self._write(counted(), options or SolveOptions.checked())
        summary = statistics.summary(statistics.done, self.display.seconds)
        self._conclude(summary, mode, complete=statistics.all_final)

    def of_job(self, job: "Job", mode: str, follow: bool = True) -> NoReturn:
        """Deliver a job of the service: all of it, or without `follow` its rows so far."""
        fate = (
            f"Job {job.id} goes on. Get it with `tilesweep results {job.id} --follow`, "
            f"or stop it with `tilesweep cancel {job.id}`."
        )
        with self.interruptible(fate):
            # Read first: if the job ends meanwhile, the rows so far must not pass for all.
            progress = job.progress()
            if not self._stats_only:
                pages = watched_pages(job, self.display) if follow else job.pages()
                self._write(pages, job.options)
            if follow:
                job.wait(on_progress=lambda now: report_job(now.as_dict(), self.display))
                progress = job.progress()
        if progress.state == "failed":
            raise InputError(progress.message)
        complete = progress.statistics.all_final and progress.state == "done"
        if progress.state != "done":
            say(": ".join(filter(None, [f"Job {job.id} is {progress.state}", progress.message])))
        self._conclude(progress.as_dict(), f"{mode}, job {job.id}", complete)

    @contextmanager
    def interruptible(self, fate: str) -> Iterator[None]:
        try:
            with self.display:
                yield
        except KeyboardInterrupt:
            say(f"Interrupted. {fate}".rstrip())
            raise typer.Exit(INTERRUPTED) from None

    def write_summary(self, summary: dict[str, Any]) -> None:
        """To the file of `--summary`, if there is one."""
        if self._output.summary is not None:
            with open_output(self._output.summary) as file:
                file.write(json.dumps(summary, indent=2).encode() + b"\n")

    def _write(self, pages: Iterable[Page], options: SolveOptions) -> None:
        if self._stats_only:
            for _ in pages:
                pass
            return
        notation = self._output.moves or Notation.BLANK
        columns = WriteOptions(notation, options.best_moves, options.all_solutions)
        if self._output.output is None and sys.stdout.isatty():
            pages = self.display.cleared_for(pages)
        write_results(pages, self._output.output or sys.stdout.buffer, self._format, columns)

    def _conclude(self, summary: dict[str, Any], mode: str, complete: bool) -> NoReturn:
        self.write_summary(summary)
        if not self._output.quiet:
            say("\n".join(summary_lines(summary, hardest=self._stats_only)))
            say(conventions(mode, summary["goal"], self._output.moves))
        raise typer.Exit(0 if complete else ROWS_WITHOUT_ANSWER)


def deliver_job(job: "Job", output: Output, follow: bool) -> NoReturn:
    Delivery(output, stats_only=job.status()["stats_only"]).of_job(job, "service", follow)
