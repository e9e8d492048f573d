"""An assignment's own boards, to which answers are joined by id."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tilesweep.services.grading.verdicts import Submission, Verdict
from tilesweep.services.reading import ReadOptions
from tilesweep.services.reading.board.notation import EMPTY_BOARD
from tilesweep.services.writing.columns import page_ids
from tilesweep.shared.errors import InputError
from tilesweep.shared.work.answers import Answered
from tilesweep.shared.work.chunks import BoardChunk
from tilesweep.shared.work.pages import MOST_PAGE_ROWS, Page

_RESPELLED_NUMBER = re.compile(r"0*([0-9]+?)(?:\.0?)?")
_NOT_SET = -1

_UNANSWERED = Verdict.MISSING, "there is no answer with this id"
_UNKNOWN_ID = Verdict.WRONG_BOARD, "no board that was set has this id"
_REPEATED_ID = Verdict.INVALID, "only the first answer for an id counts"
_ANOTHER_BOARD = Verdict.WRONG_BOARD, "the answer is for another board than the one set"


class Assignment:
    """Solved boards, held in memory while any number of files are graded against them."""

    def __init__(self, pages: Iterable[Page]) -> None:
        self._parts: list[Answered] = []
        self._ids: list[str] = []
        for page in pages:
            for message in page.invalid.values():
                raise InputError(f"--boards: {message}")
            self._parts += page.answered
            self._ids += page_ids(page).to_pylist()
        if not self._ids:
            raise InputError("--boards holds no boards")
        self._rows = {_key(text): row for row, text in enumerate(self._ids)}
        for row, text in enumerate(self._ids if len(self._rows) < len(self) else []):
            if self._rows[_key(text)] != row:
                raise InputError(f"--boards: two boards have the id {text!r}")
        self._part_of_row = np.empty(len(self), np.intp)
        for number, part in enumerate(self._parts):
            self._part_of_row[part.rows] = number

    def __len__(self) -> int:
        return len(self._ids)

    def reading(self, options: ReadOptions) -> ReadOptions:
        """How to read answers, which need not repeat the assignment's shape and goal."""
        puzzle, *others = {part.puzzle for part in self._parts}
        return options if others else replace(options, shape=puzzle.shape, goal=puzzle.goal_name)

    def submissions(self, pages: Iterable[Page]) -> Iterator[Submission]:
        """One file's rows with the assignment's boards, then a row for each that it skipped."""
        taken = np.zeros(len(self), np.bool_)
        for page in pages:
            yield self._joined(page, taken)
        yield from self._missing((~taken).nonzero()[0])

    def _missing(self, rows: NDArray[np.intp]) -> Iterator[Submission]:
        for start in range(0, len(rows), MOST_PAGE_ROWS):
            part = rows[start : start + MOST_PAGE_ROWS]
            ids = [self._ids[row] for row in part.tolist()]
            labels = pa.table({"id": ids, "moves": pa.nulls(len(part), pa.string())})
            page = Page(0, len(part), answered=self._answered(part, 0), labels=labels)
            yield Submission(page, dict.fromkeys(range(len(part)), _UNANSWERED))

    def _joined(self, page: Page, taken: NDArray[np.bool_]) -> Submission:
        labels, rows = self._matched(page)
        rulings = {}
        for at, row in enumerate(rows.tolist()):
            if row == _NOT_SET:
                rulings[page.first_row + at] = _UNKNOWN_ID
            elif taken[row]:
                rulings[page.first_row + at] = _REPEATED_ID
                rows[at] = _NOT_SET
            else:
                taken[row] = True
        invalid = {row: message for row, (_, message) in rulings.items()}
        answered = self._answered(rows, page.first_row)
        for row, message in page.invalid.items():
            if not message.endswith(EMPTY_BOARD):
                rulings.setdefault(row, (Verdict.WRONG_BOARD, message))
        for row in _differing(page, answered):
            rulings[row] = _ANOTHER_BOARD
        return Submission(Page(page.first_row, page.size, [], answered, invalid, labels), rulings)

    def _matched(self, page: Page) -> tuple[pa.Table, NDArray[np.intp]]:
        """The page's labels, and the assignment's row for each of its rows."""
        labels = pa.table(page.labels)
        if "id" in labels.column_names and labels["id"].null_count < page.size:
            ids = page_ids(page).to_pylist()
            return labels, np.array([self._rows.get(_key(text), _NOT_SET) for text in ids])
        # With no ids, the answers are in the assignment's order.
        rows = np.arange(page.size) + page.first_row
        rows[rows >= len(self)] = _NOT_SET
        own_ids = self._ids[page.first_row : page.first_row + page.size]
        column = pa.array(own_ids + [None] * (page.size - len(own_ids)), pa.string())
        others = [name for name in labels.column_names if name != "id"]
        return labels.select(others).append_column("id", column), rows

    def _answered(self, rows: NDArray[np.intp], first_row: int) -> list[Answered]:
        """The boards at these rows of the assignment, renumbered from `first_row` on."""
        positions = (rows != _NOT_SET).nonzero()[0]
        part_of = self._part_of_row[rows[positions]]
        found = []
        for number in np.unique(part_of).tolist():
            part, places = self._parts[number], positions[part_of == number]
            order = np.argsort(part.rows)
            answered = part.take(order[part.rows.searchsorted(rows[places], sorter=order)])
            found.append(replace(answered, rows=places + first_row))
        return found


def _differing(page: Page, answered: list[Answered]) -> Iterator[int]:
    """The rows whose own board is not the assignment's."""
    chunks = [chunk for chunk in page.unsolved if isinstance(chunk, BoardChunk)]
    own, wanted = _tiles(page, chunks), _tiles(page, answered)
    width = max(own.shape[1], wanted.shape[1])
    own, wanted = (np.pad(tiles, ((0, 0), (0, width - tiles.shape[1]))) for tiles in (own, wanted))
    differs = own.any(axis=1) & wanted.any(axis=1) & (own != wanted).any(axis=1)
    yield from (differs.nonzero()[0] + page.first_row).tolist()


def _tiles(page: Page, parts: list[BoardChunk] | list[Answered]) -> NDArray[np.uint8]:
    tiles = np.zeros((page.size, max((p.boards.shape[1] for p in parts), default=0)), np.uint8)
    for part in parts:
        tiles[part.rows - page.first_row, : part.boards.shape[1]] = part.boards
    return tiles


def _key(text: str) -> str:
    """An id as it is compared: a spreadsheet turns 007 into 7, and a data frame into 7.0."""
    match = _RESPELLED_NUMBER.fullmatch(text) if text[0] == "0" or "." in text else None
    return match[1] if match else text
