"""Grading from Python."""

from collections.abc import Sequence
from functools import partial
from typing import Any, overload

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tilesweep.services.columnar import concatenated
from tilesweep.services.grading.grader import Grader
from tilesweep.services.modes import Embedded, choose_mode
from tilesweep.services.reading import ReadOptions, pages_of
from tilesweep.services.reading.sources import value_inputs
from tilesweep.services.reading.streaming import warn
from tilesweep.services.results import Results
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.vocabulary import Notation


class Grades(Sequence[dict[str, Any]]):
    """A row for each solution in `table`, and a dictionary for each file in `files`."""

    def __init__(self, table: pa.Table, files: list[dict[str, Any]]) -> None:
        self.table, self.files = table, files

    def __len__(self) -> int:
        return len(self.table)

    @overload
    def __getitem__(self, index: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, index: slice) -> list[dict[str, Any]]: ...
    def __getitem__(self, index: int | slice) -> Any:
        if isinstance(index, slice):
            return self.table[index].to_pylist()
        return self.table.slice(range(len(self))[index], 1).to_pylist()[0]

    @property
    def verdicts(self) -> NDArray[np.str_]:
        return np.array(self.table["verdict"].to_pylist(), np.str_)

    @property
    def excess(self) -> NDArray[np.int64]:
        """Moves beyond the shortest solution; -1 where there is no such number."""
        return np.array(self.table["excess"].fill_null(-1), np.int64)

    def __repr__(self) -> str:
        words, counts = np.unique(self.verdicts, return_counts=True)
        parts = (f"{count:,} {word}" for word, count in zip(words, counts, strict=True))
        return f"<Grades: {', '.join(parts) or 'no rows'}>"


def verify(
    answers: Any,
    *,
    boards: Any = None,
    shape: Any = None,
    goal: Any = None,
    order: str | None = None,
    moves: str | None = None,
    header: bool | None = None,
    time_limit: float | None = None,
    node_limit: int | None = None,
    cache: bool = True,
    workers: int | None = None,
    redis: str | None = None,
) -> Grades:
    """Grade (board, moves) pairs, records, a table, `Results`, or the files at some `Path`s.

    With `boards`, answers are joined to them by id. With `redis`, that service does the solving.
    """
    if isinstance(answers, Results):
        answers = answers.to_arrow(moves or Notation.BLANK)
    reading = ReadOptions(shape, goal, order, moves, header)
    options = SolveOptions.checked(time_limit=time_limit, node_limit=node_limit, cache=cache)
    mode = choose_mode(redis) if redis else Embedded(workers)
    grader = Grader(partial(mode.solve, options=options), reading, warn)
    assigned = None if boards is None else pages_of(boards, reading)
    table = concatenated(list(grader.tables(value_inputs(answers), assigned)))
    return Grades(table, [summary.as_dict() for summary in grader.summaries])
