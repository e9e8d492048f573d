"""The body of a CSV, TSV or space-separated table."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from tilesweep.services.columnar import FORMULA, flat, has_any, text_bytes
from tilesweep.services.reading.board.notation import is_board
from tilesweep.services.reading.columns import UNNAMED, BoardPlace, table_rows
from tilesweep.services.reading.files.lines import Block, is_ignored, line_array
from tilesweep.services.reading.rows import Rows

SPACES = " "  # As a delimiter: any run of white space.

_ID_WITH_HASH = re.compile(r"(?:#|//)\w")


def split_cells(line: str, delimiter: str) -> list[str]:
    if delimiter == SPACES:
        return line.partition(" #")[0].split()
    if '"' not in line or len(line) > csv.field_size_limit():
        return line.split(delimiter)
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def records(
    block: Block, delimiter: str, is_row: Callable[[str], bool] = lambda _: False
) -> Iterator[tuple[int, list[str]]]:
    """Each record's line number and cells. `is_row` picks rows that look like comments."""
    lines = block.text.split("\n")
    at = 0
    while at < len(lines):
        line, number = lines[at], block.first_line + at
        at += 1
        if is_ignored(line) and not is_row(line):
            continue
        if delimiter == SPACES or line.count('"') % 2 == 0:
            yield number, split_cells(line, delimiter)
            continue
        rest = (lines[each] + "\n" for each in range(at - 1, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells = next(reader)
            at += reader.line_num - 1
        except csv.Error:  # The quotation mark is a stray one, and the row is one line.
            cells = line.split(delimiter)
        yield number, cells


@dataclass(frozen=True)
class Table:
    delimiter: str
    names: list[str]
    place: BoardPlace

    def rows(self, blocks: Iterable[Block]) -> Iterator[Rows]:
        seen: set[str] = set()  # A column with no name and no text is only a stray delimiter.
        for block in blocks:
            rows = self._regular_rows(block) or self._rows_one_by_one(block)
            if rows:
                rows.columns = {
                    name: unguarded(cells)
                    for name, cells in rows.columns.items()
                    if not name.startswith(UNNAMED) or text_bytes(cells).strip() or name in seen
                }
                seen.update(rows.columns)
                yield rows

    def _regular_rows(self, block: Block) -> Rows | None:
        """All rows at once, if each is one line with every cell."""
        lines, numbers = line_array(block)
        is_whole = len(lines) == block.text.count("\n")
        if not len(lines) or (not is_whole and self._has_hashed_row(block)):
            return None
        if self.delimiter == SPACES:
            words = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
            width = len(self.names)
            if "#" in block.text or pc.unique(words.value_lengths()).to_pylist() != [width]:
                return None
            words = words.flatten()
            columns = [words.take(np.arange(at, len(words), width)) for at in range(width)]
        else:
            kept = None if is_whole else pc.binary_join_element_wise(lines, "", "\n")
            columns = self._csv_columns(block.text.encode() if is_whole else text_bytes(kept))
        if not columns or len(columns[0]) != len(lines):
            return None
        first = self.place.columns[0]
        header = self.names[first]
        if header and len(self.place.columns) == 1 and pc.equal(columns[first], header).true_count:
            return None
        return table_rows(self.names, columns, self.place, numbers, "line")

    def _csv_columns(self, text: bytes) -> list[pa.Array]:
        if b'"' in text and (b' "' in text or text.count(b'"') % 2):
            return []
        names = [str(at) for at in range(len(self.names))]
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(text),
                pyarrow.csv.ReadOptions(
                    use_threads=False, block_size=len(text), column_names=names
                ),
                pyarrow.csv.ParseOptions(delimiter=self.delimiter),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False, column_types=dict.fromkeys(names, pa.string())
                ),
            )
        except pa.ArrowInvalid:
            return []
        return [flat(column) for column in table.columns]

    def _rows_one_by_one(self, block: Block) -> Rows | None:
        first, count = self.place.columns[0], len(self.place.columns)
        others = [at for at in range(len(self.names)) if at not in self.place.columns]
        kept: list[list[str]] = []
        numbers, faults = [], {}
        for number, cells in records(block, self.delimiter, self._is_hashed_row):
            if cells == self.names and count == 1:  # Files that were joined repeat their header.
                continue
            fitted = self._fitted(cells)
            if fitted is None:
                cause = f"this row has {len(cells)} cells, and the table has {len(self.names)}"
                faults[len(kept)] = f"{cause}: quote a cell that holds {self.delimiter!r}"
                fitted = cells
            if count > 1:
                fitted[first] = " ".join([fitted[at].strip() or "0" for at in self.place.columns])
            numbers.append(number)
            kept.append([fitted[first], *[fitted[at] for at in others]])
        if not kept:
            return None
        names = ["", *(self.names[at] or f"{UNNAMED}{at + 1}" for at in others)]
        columns = [pa.array(cells, pa.string()) for cells in zip(*kept, strict=True)]
        place = BoardPlace((0,), self.place.are_ranks, self.place.shape)
        rows = table_rows(names, columns, place, np.array(numbers), "line")
        rows.faults = faults
        return rows

    def _fitted(self, cells: list[str]) -> list[str] | None:
        """The cells of a row, one for each column; None if there are too many."""
        width, board = len(self.names), self.place.columns
        if len(cells) == width:
            return cells
        # A board of another size, or with unquoted delimiters, takes up the difference.
        first, end = board[0], len(cells) - (width - board[-1] - 1)
        whole = " ".join(cells[first:end])
        is_run = board == tuple(range(first, first + len(board)))
        if is_run and end > first and is_board(whole):
            return [*cells[:first], whole, *[","] * (len(board) - 1), *cells[end:]]
        if len(cells) < width:
            # A comma is no tile, so a cell that is absent is not taken for the blank.
            return cells + ["," if at in board[1:] else "" for at in range(len(cells), width)]
        if self.delimiter == SPACES and board[-1] < width - 1:
            return [*cells[: width - 1], " ".join(cells[width - 1 :])]
        return None if any(cell.strip() for cell in cells[width:]) else cells[:width]

    def _is_hashed_row(self, line: str) -> bool:
        """Whether a line that looks like a comment is a row whose id is like #7."""
        if not _ID_WITH_HASH.match(line) or 0 in self.place.columns:
            return False
        return len(split_cells(line, self.delimiter)) == len(self.names)

    def _has_hashed_row(self, block: Block) -> bool:
        return any(map(self._is_hashed_row, re.findall(r"^[#/].*", block.text, re.MULTILINE)))


def unguarded(cells: pa.Array) -> pa.Array:
    """Cells without the apostrophe that keeps a spreadsheet from running them."""
    if not has_any(cells, b"'"):
        return cells
    guarded = pc.and_(pc.starts_with(cells, "'"), pc.match_substring_regex(cells, FORMULA))
    return pc.if_else(guarded, pc.utf8_slice_codeunits(cells, 1), cells)
