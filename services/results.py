"""Many rows of answers, as Python users get them."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import NDArray

from tilesweep.services.result import Result
from tilesweep.shared.boards.moves import MOVES_PER_BYTE, letters, move_flags
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.errors import InputError
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.vocabulary import Format, Notation, Status, chosen
from tilesweep.shared.work.answers import Answered, Answers
from tilesweep.shared.work.pages import Page
from tilesweep.shared.work.statistics import Statistics

if TYPE_CHECKING:
    import pyarrow as pa

    from tilesweep.services.writing import WriteOptions

_STATUS_WORDS = np.array([status.word for status in Status])
_ROWS_SHOWN = 10


def statistics_of(pages: Iterable[Page]) -> Statistics:
    statistics = Statistics()
    for page in pages:
        statistics.add(Statistics.of_invalid(len(page.invalid)))
        for answered in page.answered:
            statistics.add(Statistics.of(answered))
    return statistics


class Results(Sequence[Result]):
    """One row for each input row, in input order. Columns are NumPy arrays."""

    def __init__(self, pages: Iterable[Page], options: SolveOptions | None = None) -> None:
        """The `options` of the solving say which optional columns there are."""
        self.pages = list(pages)
        self._options = options or SolveOptions.checked()
        self._parts = [answered for page in self.pages for answered in page.answered]
        invalid = np.array([row for page in self.pages for row in page.invalid], np.int64)
        self._rows = np.sort(np.concatenate([invalid, *(part.rows for part in self._parts)]))

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> Result: ...
    @overload
    def __getitem__(self, index: slice) -> list[Result]: ...
    def __getitem__(self, index: int | slice) -> Result | list[Result]:
        if isinstance(index, slice):
            return [self[at] for at in range(len(self))[index]]
        row = int(self._rows[index])
        page = self.pages[bisect_right(self.pages, row, key=lambda page: page.first_row) - 1]
        part, position = self._places[index].tolist()
        return Result(self._parts[part] if part >= 0 else None, position, row, page, self._options)

    @cached_property
    def boards(self) -> Boards:
        """uint8 (N, cells). An invalid row is all zeros."""
        sizes = {part.puzzle.shape.cells for part in self._parts}
        if len(sizes) > 1:
            raise InputError("boards of several sizes make no array; read each row's `tiles`")
        boards = np.zeros((len(self), max(sizes, default=0)), np.uint8)
        for places, part in self._placed():
            boards[places] = part.boards
        return boards

    @property
    def lengths(self) -> NDArray[np.int16]:
        """-1 where there is none, and `status` says why."""
        return self._column("length")

    @property
    def status(self) -> NDArray[np.str_]:
        words: NDArray[np.str_] = _STATUS_WORDS[self._column("status")]
        return words

    @cached_property
    def moves(self) -> NDArray[np.str_]:
        """The blank's moves in letters; empty where there are none."""
        longest = max(1, self._answers.moves.shape[1] * MOVES_PER_BYTE)
        text = np.zeros((len(self), longest), np.uint32)
        spelled = letters(self._answers.moves)
        text[:, : spelled.shape[1]] = spelled
        text[np.arange(longest) >= self.lengths[:, np.newaxis]] = 0
        return text.view(f"U{longest}").ravel()

    @property
    def best_moves(self) -> NDArray[np.bool_]:
        """bool (N, 4) in `udlr` order; all false unless solved with `best_moves=True`."""
        return move_flags(self._column("best_moves"))

    @property
    def lower_bounds(self) -> NDArray[np.int16]:
        return self._column("lower_bound")

    @property
    def nodes(self) -> NDArray[np.int64]:
        return self._column("nodes")

    @property
    def seconds(self) -> NDArray[np.float32]:
        return self._column("seconds")

    @property
    def cached(self) -> NDArray[np.bool_]:
        return self._column("cached")

    @cached_property
    def statistics(self) -> Statistics:
        """Counts by status, the histogram of optimal lengths, and the hardest boards."""
        return statistics_of(self.pages)

    def to_arrow(self, moves: str = Notation.BLANK) -> "pa.Table":
        """All columns, the input's own among them. `.to_pandas()` makes it a data frame."""
        from tilesweep.services.columnar import concatenated
        from tilesweep.services.writing import page_table

        tables = [page_table(page, self._columns(moves)) for page in self.pages or [Page(0, 0)]]
        return concatenated(tables)

    def write(
        self, path: str | Path, format: str | None = None, moves: str = Notation.BLANK
    ) -> None:
        """Save the rows, in the format that the file's ending names unless one is given."""
        from tilesweep.services.writing import choose_format, write_results

        given = None if format is None else chosen("--format", format, Format)
        path = Path(path)
        write_results(self.pages, path, choose_format(given, path), self._columns(moves))

    def _columns(self, moves: str) -> "WriteOptions":
        from tilesweep.services.writing import WriteOptions

        notation = chosen("--moves", moves, Notation)
        return WriteOptions(notation, self._options.best_moves, self._options.all_solutions)

    def __repr__(self) -> str:
        return f"<Results: {self._counts()}>"

    def _repr_html_(self) -> str:
        from tilesweep.services.drawing import results_html

        shown = ["id", "board", "status", "length", "moves"]
        shown += ["best_moves"] if self._options.best_moves else []
        shown += ["message"] if any(row.message for row in self[:_ROWS_SHOWN]) else []
        rows = [{name: getattr(row, name) for name in shown} for row in self[:_ROWS_SHOWN]]
        return results_html(self._counts(), rows, len(self) - len(rows), self.statistics.histogram)

    def _counts(self) -> str:
        counts = self.statistics.counts.items()
        return ", ".join(f"{boards:,} {status}" for status, boards in counts) or "no rows"

    def _column(self, name: str) -> NDArray[Any]:
        return self._answers.records[name].copy()

    def _placed(self) -> Iterator[tuple[NDArray[np.intp], Answered]]:
        return ((self._rows.searchsorted(part.rows), part) for part in self._parts)

    @cached_property
    def _answers(self) -> Answers:
        longest = max((part.answers.moves.shape[1] for part in self._parts), default=0)
        answers = Answers.pending(len(self), longest * MOVES_PER_BYTE)
        answers.records["status"] = Status.INVALID
        for places, part in self._placed():
            answers.put(places, part.answers)
        return answers

    @cached_property
    def _places(self) -> NDArray[np.int32]:
        """For each row, its part (-1 if it is invalid) and its position in that part."""
        found = np.full((len(self), 2), -1, np.int32)
        for number, (places, part) in enumerate(self._placed()):
            found[places, 0], found[places, 1] = number, np.arange(len(part))
        return found
