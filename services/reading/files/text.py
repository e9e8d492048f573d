"""How a text file is laid out, judged from its first lines.

In order: a table under a header; grids; a board on each line; a rank on each line; a table with
no header. Whatever stands above the first board or the header is a title.
"""

import math
import re
from collections.abc import Iterator
from itertools import chain, islice

import pyarrow.compute as pc

from tilesweep.services.reading.board.notation import (
    TILE_OF_WORD,
    is_board,
    parse_board,
    quoted,
    resembles_board,
)
from tilesweep.services.reading.board.puzzles import stated_cells
from tilesweep.services.reading.columns import (
    BOARD_NAMES,
    LIKELY_BOARD_NAMES,
    RANK_NAMES,
    SAMPLE_ROWS,
)
from tilesweep.services.reading.files.grids import GOAL_CAPTION, find_grids, is_oblong
from tilesweep.services.reading.files.headers import (
    MOST_TITLE_LINES,
    find_header,
    headerless_table,
    holds_board,
)
from tilesweep.services.reading.files.lines import (
    BLOCK_CHARACTERS,
    Block,
    Line,
    line_array,
    significant,
)
from tilesweep.services.reading.files.uniform_grids import quick_grid_rows
from tilesweep.services.reading.options import OnNote, ReadOptions
from tilesweep.services.reading.rows import Rows, column_key
from tilesweep.shared.errors import InputError

_SAMPLE_LINES = 300
_SAMPLE_WIDTH = 2**16


def text_rows(
    blocks: Iterator[Block], name: str, options: ReadOptions, on_note: OnNote
) -> Iterator[Rows]:
    head = next((b for b in blocks if b.text.strip() and any(significant(b))), None)
    if head is None:
        return iter(())
    sample = [Line(n, text[:_SAMPLE_WIDTH]) for n, text in islice(significant(head), _SAMPLE_LINES)]

    def from_line(number: int) -> Iterator[Block]:
        return chain([head.after(number - head.first_line)], blocks)

    def below_title(start: int) -> Iterator[Block]:
        if start:
            more = f" and {start - 1} more" if start > 1 else ""
            on_note(f"line {sample[0].number}: skipped {quoted(sample[0].text)}{more} as a title")
        return from_line(sample[start].number if start else head.first_line)

    if header := find_header(head, sample, name, options):
        number, table = header
        return table.rows(from_line(number + 1))
    if column_key(sample[0].text) in RANK_NAMES:
        return _line_rows(from_line(sample[0].number + 1), are_ranks=True)
    if are_bare_ranks([line.text for line in sample], options):
        on_note(f"line {sample[0].number}: the numbers from here on are read as ranks")
        return _line_rows(below_title(0), are_ranks=True)

    wholes = sum(is_board(line.text) for line in sample[:SAMPLE_ROWS])
    grids = list(islice(find_grids(sample, options), SAMPLE_ROWS))
    in_grids = quick_grid_rows(below_title(0), sample, grids, options)
    if any((g.lines > 1 and is_board(g.text)) or GOAL_CAPTION.match(g.caption) for g in grids):
        return in_grids
    sides = sum(map(_is_side, sample[:SAMPLE_ROWS], sample[1:]))
    if sides > 1 or any(is_oblong(grid.shape) for grid in grids):
        return in_grids
    start = _title_length(sample)
    if found := headerless_table(sample[start:], wholes, options):
        return found.rows(below_title(start))
    if not wholes and any(grid.lines > 1 for grid in grids):
        _refuse_bare_numbers(sample, options)
        return in_grids
    if start == 1 and column_key(sample[0].text) in BOARD_NAMES + LIKELY_BOARD_NAMES:
        return _line_rows(from_line(sample[1].number))
    if _is_count(sample[start:], head):
        return _line_rows(from_line(sample[start + 1].number))
    if not wholes:
        _refuse_bare_numbers(sample, options)
    return _line_rows(below_title(start))


def _line_rows(blocks: Iterator[Block], are_ranks: bool = False) -> Iterator[Rows]:
    for block in blocks:
        lines, numbers = line_array(block)
        yield Rows(pc.ascii_trim(lines, '" ') if are_ranks else lines, numbers, are_ranks=are_ranks)


def _title_length(sample: list[Line]) -> int:
    """How many lines of prose stand above the first that is mostly tiles. With none, 0."""
    for at, line in enumerate(sample[:MOST_TITLE_LINES]):
        if resembles_board(line.text) or holds_board(line.text):
            return at
    return 0


def _is_count(lines: list[Line], head: Block) -> bool:
    """Whether the first line says how many boards follow, or how wide they are."""
    text = lines[0].text.strip()
    if len(lines) < 2 or not re.fullmatch(r"[0-9]{1,12}", text) or not is_board(lines[1].text):
        return False
    following = (line_array(head)[1] > lines[0].number).sum()
    goes_on = len(head.text) >= BLOCK_CHARACTERS and int(text) > following
    return int(text) == following or _is_side(*lines[:2]) or (goes_on and len(text) < 8)


def _is_side(line: Line, board: Line) -> bool:
    side = TILE_OF_WORD.get(line.text.strip(), 0)
    return side > 1 and is_board(board.text) and len(parse_board(board.text).tiles) == side * side


def are_bare_ranks(texts: list[str], options: ReadOptions) -> bool:
    """Whether most texts are one number that can be a rank of the stated shape and no board."""
    cells = stated_cells(options)
    words = [text.strip() for text in texts]
    numbers = [word for word in words if re.fullmatch(r"[0-9]{1,600}", word)]
    if (
        not cells
        or 10 * len(numbers) < 9 * len(words)
        or max(map(int, numbers)) < cells <= len(words)
    ):
        return False
    end = math.factorial(cells)
    ranks = [n for n in numbers if int(n) < end and not (len(n) == cells and is_board(n))]
    return 2 * len(ranks) > len(words)


def _refuse_bare_numbers(sample: list[Line], options: ReadOptions) -> None:
    words = [line.text.strip() for line in sample]
    if len(words) > 1 and all(map(str.isdigit, words)) and not stated_cells(options):
        lengths = set(map(len, words))
        if max(lengths) > 3 and not lengths <= {8, 9}:
            raise InputError(
                "each line is one number and no board: if they are ranks, give --shape"
            )
