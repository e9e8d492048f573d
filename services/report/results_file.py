"""A file of results, read back as the answered pages that it was written from."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tilesweep.services.columnar import as_text, flat
from tilesweep.services.grading.moves import read_moves
from tilesweep.services.reading import read_pages
from tilesweep.shared.errors import InputError
from tilesweep.shared.options import MOST_MOVES
from tilesweep.shared.vocabulary import Notation, Status
from tilesweep.shared.work.answers import NO_LENGTH, Answered, Answers
from tilesweep.shared.work.chunks import BoardChunk
from tilesweep.shared.work.pages import Page
from tilesweep.shared.work.statistics import HARDEST_KEPT

_NEEDED = ("status", "length", "moves")
_STATUSES = [status for status in Status if status is not Status.PENDING]


def answered_pages(path: Path) -> Iterator[Page]:
    """Only the hardest boards get their moves, as a report plays no others."""
    for page in read_pages([path], on_note=lambda _: None):
        columns = _Columns(page, str(path))
        records = columns.records()
        chunks = [chunk for chunk in page.unsolved if isinstance(chunk, BoardChunk)]
        answered = [_answered(chunk, records, columns) for chunk in chunks]
        yield replace(page, unsolved=[], answered=answered)


class _Columns:
    """A page's labels, which are text or numbers as the file's format has it."""

    def __init__(self, page: Page, file_name: str) -> None:
        self.page, self._file_name = page, file_name
        names = page.labels.column_names if page.labels else []
        self._columns = {name.lower(): page.labels[name] for name in names if page.labels}
        if absent := [name for name in _NEEDED if name not in self._columns]:
            raise InputError(
                f"{file_name} holds no results, as it has no column {absent[0]!r}: "
                f"make them with `tilesweep solve {file_name} -o results.csv`"
            )

    def texts(self, name: str) -> pa.Array:
        column = self._columns.get(name, pa.nulls(self.page.size))
        return as_text(flat(column)).fill_null("")

    def records(self) -> NDArray[np.void]:
        records = Answers.pending(self.page.size).records
        words = pa.array([status.word for status in _STATUSES])
        places = pc.index_in(self.texts("status"), words).fill_null(-1).to_numpy()
        self._refuse(places < 0, "its status is none of tilesweep's")
        records["status"] = np.take(_STATUSES, places)
        solved = records["status"] == Status.SOLVED
        lengths = self._numbers("length", NO_LENGTH)
        self._refuse(solved & ~((lengths >= 0) & (lengths <= MOST_MOVES)), "it has no sound length")
        records["length"][solved] = lengths[solved]
        records["nodes"] = np.nan_to_num(self._numbers("nodes", 0)).clip(0, 2**62)
        records["seconds"] = self._numbers("seconds", 0).clip(0, np.finfo(np.float32).max)
        records["cached"] = pc.equal(pc.utf8_lower(self.texts("cached")), "true")
        return records

    def fault(self, row: int, cause: str) -> InputError:
        return InputError(f"{self._file_name}, row {row + 1}: {cause}")

    def _refuse(self, faulty: NDArray[np.bool_], cause: str) -> None:
        if faulty.any():
            raise self.fault(self.page.first_row + int(faulty.argmax()), cause)

    def _numbers(self, name: str, if_empty: int) -> NDArray[np.float64]:
        texts = pc.replace_substring(self.texts(name), ",", ".")  # A spreadsheet's decimal comma.
        try:
            numbers = pc.if_else(pc.equal(texts, ""), None, texts).cast(pa.float64())
        except pa.ArrowInvalid as error:
            raise InputError(f"{self._file_name}, column {name!r}: {error}") from None
        found: NDArray[np.float64] = numbers.fill_null(if_empty).to_numpy()
        return found


def _answered(chunk: BoardChunk, records: NDArray[np.void], columns: _Columns) -> Answered:
    from tilesweep.worker.replay import replay

    places = chunk.rows - columns.page.first_row
    lengths = records["length"][places]
    answers = Answers.pending(len(chunk), max(int(lengths.max()), 0))
    answers.records = records[places]
    unread = np.argsort(-lengths, kind="stable")[:HARDEST_KEPT]
    unread = unread[lengths[unread] > 0]
    # The file does not say in which notation its moves are, but only one reaches the goal.
    for notation in (Notation.BLANK, Notation.TILE):
        boards, wanted = chunk.boards[unread], lengths[unread]
        moves = read_moves(
            columns.texts("moves").take(places[unread]), chunk.puzzle, boards, notation
        )
        counts = np.minimum(moves.lengths, wanted).astype(np.int16)
        reached = replay(chunk.puzzle, boards, moves.packed, counts).boards
        right = (moves.lengths == wanted) & (reached == chunk.puzzle.goal_board).all(axis=1)
        width = min(moves.packed.shape[1], answers.moves.shape[1])
        answers.moves[unread[right], :width] = moves.packed[right, :width]
        unread = unread[~right]
        if not len(unread):
            return Answered(chunk.puzzle, chunk.rows, chunk.boards, answers)
    raise columns.fault(chunk.rows[unread[0]], "its moves do not reach the goal in its length")
