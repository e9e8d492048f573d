"""Grades files of solutions, one after another."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing

import pyarrow as pa

from tilesweep.services.grading.assignment import Assignment
from tilesweep.services.grading.summary import FileSummary
from tilesweep.services.grading.verdicts import Submission, grade, moves_column
from tilesweep.services.reading import ReadOptions
from tilesweep.services.reading.board.notation import EMPTY_BOARD
from tilesweep.services.reading.options import OnNote
from tilesweep.services.reading.sources import Input
from tilesweep.services.reading.streaming import pages_by_input
from tilesweep.shared.errors import InputError
from tilesweep.shared.vocabulary import Notation
from tilesweep.shared.work.pages import Page

_GOALS_KEPT = 3

Solve = Callable[[Iterable[Page]], Generator[Page, None, None]]


class Grader:
    """`solve` finds the optimal lengths, embedded or on the service."""

    def __init__(self, solve: Solve, options: ReadOptions, on_note: OnNote) -> None:
        self._solve, self._options, self._on_note = solve, options, on_note
        self._notation = Notation(options.moves) if options.moves else None
        self.summaries: list[FileSummary] = []
        self.goals: set[str] = set()  # The first few, to say what was assumed.

    def tables(
        self, answers: list[Input], boards: Iterable[Page] | None = None
    ) -> Generator[pa.Table, None, None]:
        """The graded rows of each file. Its summary is complete once they have been taken."""
        assignment = None
        if boards is not None:
            with closing(self._solve(boards)) as solved:
                assignment = Assignment(solved)
        options = assignment.reading(self._options) if assignment else self._options
        for name, pages in pages_by_input(answers, options, self._on_note):
            summary = FileSummary(name, len(assignment) if assignment else None)
            self.summaries.append(summary)
            pages = _with_moves(name, pages)
            if assignment is None:
                with closing(self._solve(_with_boards(name, pages))) as solved:
                    yield from self._graded(map(Submission, solved), summary)
            else:
                if len(answers) > 1:
                    pages = self._as_far_as_readable(pages)
                yield from self._graded(assignment.submissions(pages), summary)
        if not any(summary.counts for summary in self.summaries):
            yield grade(Submission(Page(0, 0)), None).table

    def _graded(
        self, submissions: Iterable[Submission], summary: FileSummary
    ) -> Iterator[pa.Table]:
        for submission in submissions:
            graded = grade(submission, self._notation)
            summary.add(graded)
            if len(self.goals) < _GOALS_KEPT:
                self.goals.update(
                    p.puzzle.goal_name for p in submission.page.answered[:_GOALS_KEPT]
                )
            yield _with_source(graded.table, summary.source)
        if summary.reversed_solutions:
            other = Notation.BLANK if self._notation == Notation.TILE else Notation.TILE
            self._on_note(
                f"{summary.source}: {summary.reversed_solutions:,} of the answers would be right "
                f"if a letter were where the {other} goes. If it is, give --moves {other}"
            )

    def _as_far_as_readable(self, pages: Iterator[Page]) -> Iterator[Page]:
        """One unreadable file does not hold up a class; what it lacks is `missing`."""
        try:
            yield from pages
        except InputError as error:
            self._on_note(str(error))


def _with_moves(name: str, pages: Iterator[Page]) -> Iterator[Page]:
    for page in pages:
        try:
            moves_column(page.labels)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        yield page


def _with_boards(name: str, pages: Iterator[Page]) -> Iterator[Page]:
    for page in pages:
        empty = sum(fault.endswith(EMPTY_BOARD) for fault in page.invalid.values())
        if page.first_row == 0 and 0 < empty == page.size:
            raise InputError(f"{name} has moves and no boards: name their file with --boards")
        yield page


def _with_source(table: pa.Table, source: str) -> pa.Table:
    """The file's name first. Its own column of that name, from earlier results, is kept."""
    names = [f"input_{name}" if name == "source" else name for name in table.column_names]
    return table.rename_columns(names).add_column(0, "source", pa.repeat(source, len(table)))
