"""Boards that span lines, with the size lines, counts and captions that come with them.

3                 a size or a count of boards
Start:            a caption
1 2 3             lines of one width are one board for as long as no tile repeats
4 0 5
7 8 6
Goal: snail       a caption that says "goal" names one, or stands over one
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, takewhile, zip_longest
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from tilesweep.services.reading.board.notation import (
    LONGEST_BOARD_TEXT,
    TILE_OF_WORD,
    board_as_text,
    is_board,
    is_permutation,
    parse_board,
    words_of,
)
from tilesweep.services.reading.board.puzzles import in_order, is_goal_name
from tilesweep.services.reading.files.lines import Line
from tilesweep.services.reading.options import ReadOptions
from tilesweep.services.reading.rows import Rows
from tilesweep.shared.boards.puzzle import board_text
from tilesweep.shared.boards.shape import MOST_CELLS
from tilesweep.shared.errors import InputError
from tilesweep.shared.work.pages import MOST_PAGE_ROWS

GOAL_CAPTION = re.compile(
    r"\W*(?:goal|target|(?:goal|target|final|end)[ _](?:state|board|positions?|configuration))\W*$",
    re.IGNORECASE,
)
_POSITIONS_CAPTION = re.compile(r"positions? (?:for|of) (?:each )?tile", re.IGNORECASE)
_SHAPE_LINE = re.compile(r"\s*[0-9]{1,2}\s*[xX\u00d7]\s*[0-9]{1,2}\s*")
_BAR = "[|\u2502\u2503\u2551]"
_BOXED = re.compile(f" *{_BAR}(.*){_BAR} *")
_CELL_END = re.compile(f"[,;\t]|{_BAR}")
_LOOK_AHEAD = 2 * MOST_CELLS + 2
_NO_TILE = -1


@dataclass(slots=True)
class Grid:
    """One row of input: a board, or what should have been one."""

    line: int
    text: str
    lines: int = 1
    shape: str = ""
    caption: str = ""
    goal: str = ""


class _Line(NamedTuple):
    number: int
    text: str
    words: list[str]
    tiles: list[int]

    @property
    def is_prose(self) -> bool:
        return 2 * self.tiles.count(_NO_TILE) >= len(self.tiles) and not is_board(self.text)


def grid_rows(lines: Iterable[Line], options: ReadOptions, resumed: bool = False) -> Iterator[Rows]:
    """A goal holds for the boards after it if the file opens with one, else for those before."""
    waiting: list[Grid] = []
    goal, goals_lead, first_goalless = ("", False, -1) if resumed else ("", None, 0)
    for grid in find_grids(lines, options):
        if options.order is None and _POSITIONS_CAPTION.search(grid.caption):
            raise InputError(
                f"line {grid.line}: under {grid.caption.strip()[:60]!r}, some collections list the "
                "cell of each tile and others the tile at each cell. "
                "Give --order cell-of-tile or --order tile-at-cell"
            )
        is_goal = bool(GOAL_CAPTION.match(grid.caption))
        goals_lead = is_goal if goals_lead is None else goals_lead
        if not is_goal:
            if len(waiting) == MOST_PAGE_ROWS:
                yield _rows(waiting[:-1])
                waiting, first_goalless = waiting[-1:], first_goalless - MOST_PAGE_ROWS + 1
            grid.goal = goal
            waiting.append(grid)
        elif goals_lead:
            goal = _goal(grid, options)
        elif first_goalless < 0:
            raise InputError(f"line {grid.line}: a goal for so many boards goes before them")
        else:
            shared = _goal(grid, options)
            for earlier in waiting[first_goalless:]:
                earlier.goal = shared
            first_goalless = len(waiting)
    if waiting:
        yield _rows(waiting)


def find_grids(source: Iterable[Line], options: ReadOptions) -> Iterator[Grid]:
    unread = (part for line in source for part in _split(line))
    lines: list[_Line] = []
    at, size, grid_seen = 0, "", False
    caption: _Line | None = None
    while True:
        if len(lines) - at < _LOOK_AHEAD:
            lines, at = lines[at:] + list(islice(unread, 8 * _LOOK_AHEAD)), 0
        if at == len(lines):
            break
        line = lines[at]
        grid = _with_empty_cell(lines, at)
        stated = _size(lines, at, options) if grid is None and len(line.words) <= 3 else None
        if stated is not None:
            size, at = stated, at + 1
            continue
        grid = grid or _grid(lines, at)
        if grid is None:
            # Text is a caption if a board follows. Above the first board, it is a title.
            if caption and caption.number != line.number and grid_seen:
                yield Grid(caption.number, caption.text)
            caption, at = line, at + 1
            continue
        grid.shape, grid.caption = size, caption.text if caption else ""
        yield grid
        at, caption, grid_seen = at + grid.lines, None, True
        size = size if is_oblong(size) else ""  # The boards that follow may need it too.
    if caption:
        yield Grid(caption.number, caption.text)


def is_oblong(shape: str) -> bool:
    return len(set(re.findall("[0-9]+", shape))) > 1


def _split(line: Line) -> list[_Line]:
    """A line with its words; a caption and what follows its colon count as two."""
    text = line.text[: LONGEST_BOARD_TEXT + 1]
    parts = [text]
    if ":" in text or "=" in text:
        caption, rest = re.split("[:=]", text, maxsplit=1)
        if is_board(rest) or is_goal_name(rest) or _SHAPE_LINE.fullmatch(rest):
            parts = [f"{caption}:", rest]
    return [
        _Line(line.number, part, words, [TILE_OF_WORD.get(word, _NO_TILE) for word in words])
        for part in parts
        if (words := words_of(part))
    ]


def _size(lines: list[_Line], at: int, options: ReadOptions) -> str | None:
    """If this line is a size or a count: the next board's shape, or "" if that is not certain."""
    line, following = lines[at], lines[at + 1 : at + 2]
    if not following:
        return None
    width = len(following[0].words)
    if _SHAPE_LINE.fullmatch(line.text) and width != len(line.words):
        return line.text
    if len(line.words) > 2 or not all(word.isdigit() and len(word) < 9 for word in line.words):
        return None
    if width == len(line.words) and not following[0].is_prose:
        # As wide as the grid below, so it is a size only if the board is whole without it.
        if _whole_lines(lines, at) or _compact(lines, at):
            return None
        below = (
            _whole_lines(lines, at + 1) or _compact(lines, at + 1) or is_board(following[0].text)
        )
        return "" if below else None
    if is_board(line.text):
        return None
    side = line.tiles[0]
    is_side = line.tiles == [side, side] or (line.tiles == [width] and not options.shape)
    return f"{side}x{side}" if is_side and not is_board(following[0].text) else ""


def _grid(lines: list[_Line], at: int) -> Grid | None:
    line = lines[at]
    width = len(line.words)
    count = _whole_lines(lines, at)
    if 0 < count < width:
        # Too few lines for a square: a rectangle, unless more lines make it a faulty square.
        rest = _run(lines, at)[count:]
        if rest and not _whole_lines(lines, at + count) and not _are_boards([line, *rest]):
            count = 0
    count = count or _compact(lines, at)
    if not count:
        if is_board(line.text) or is_goal_name(line.text):
            return Grid(line.number, line.text)
        if line.is_prose:
            return None
        run = _run(lines, at)
        count = len(run) if width == 1 else 1 if _are_boards(run) else min(width, len(run))
        count = _ragged_lines(lines, at) or count
    if count == 1:
        return Grid(line.number, line.text)
    rows = (" ".join(row.words) for row in lines[at : at + count])
    return Grid(line.number, "/".join(rows), count)


def _with_empty_cell(lines: list[_Line], at: int) -> Grid | None:
    """A square from a spreadsheet or a drawing, whose blank is an empty cell."""
    width = len(lines[at].words)
    for side in (width, width + 1):
        square = lines[at : at + side]
        if not 2 < side == len(square) or sum(len(line.words) for line in square) != side**2 - 1:
            continue
        texts = [box[1] if (box := _BOXED.fullmatch(line.text)) else line.text for line in square]
        for rows in list(map(_CELL_END.split, texts)), _aligned_cells(texts):
            if set(map(len, rows)) == {side} and is_board(rows):
                return Grid(lines[at].number, board_as_text(rows), side)
    return None


def _aligned_cells(texts: list[str]) -> list[list[str]]:
    """Texts cut wherever all have a space. One that ends early lacks its last cells."""
    ink = "".join(max(column) for column in zip_longest(*texts, fillvalue=" "))
    spans = [word.span() for word in re.finditer(r"\S+", ink)]
    return [[text[start:end] for start, end in spans if start < len(text)] for text in texts]


def _whole_lines(lines: list[_Line], at: int) -> int:
    """How many lines from here make a sound board, or 0."""
    width, end = len(lines[at].tiles), at
    tiles: set[int] = set()
    while end < len(lines) and len(lines[end].tiles) == width and lines[end].tiles[0] >= 0:
        if not tiles.isdisjoint(lines[end].tiles) or len(tiles) > MOST_CELLS:
            break
        tiles.update(lines[end].tiles)
        end += 1
    count = end - at
    if len(tiles) != count * width or not is_permutation(list(tiles)):
        return 0
    # The end of a faulty grid and the start of the next may happen to hold each tile once.
    after_gaps = (row for row in range(at + 1, end) if not _are_adjacent(lines[row - 1 : row + 1]))
    return 0 if any(len(_run(lines, row)) >= count for row in after_gaps) else count


def _ragged_lines(lines: list[_Line], at: int) -> int:
    """How many lines from here make a square but for one line's missing or extra tile, or 0."""
    for side in {len(line.words) for line in lines[at : at + 2]}:
        rows = lines[at : at + side]
        odd = [len(row.words) for row in rows if len(row.words) != side]
        if 2 < side == len(rows) and odd in ([side - 1], [side + 1]) and _are_adjacent(rows):
            return 0 if _are_boards(rows) or any(row.is_prose for row in rows) else side
    return 0


def _are_adjacent(lines: list[_Line]) -> bool:
    return lines[-1].number - lines[0].number < len(lines)


def _compact(lines: list[_Line], at: int) -> int:
    """How many lines from here make a square of one character a tile, or 0."""
    side = len(lines[at].words[0])
    rows = lines[at : at + side]
    if not 2 <= side <= 5 or any(len(row.words) != 1 for row in rows) or len(rows) < side:
        return 0
    return side if is_board("/".join(row.words[0] for row in rows)) else 0


def _run(lines: list[_Line], at: int) -> list[_Line]:
    """The lines from here that have one width and no gap between them."""
    first = lines[at]
    width = len(first.words)
    numbered = enumerate(lines[at : at + (width + 1 if width > 1 else MOST_CELLS)], first.number)
    run = takewhile(
        lambda pair: (
            pair[1].number == pair[0] and len(pair[1].words) == width and not pair[1].is_prose
        ),
        numbered,
    )
    return [line for _, line in run] or [first]


def _are_boards(run: list[_Line]) -> bool:
    """Whether each line is a board by itself: no tile is large enough for a grid so wide."""
    width = len(run[0].tiles)
    return width > 3 and max(max(line.tiles) for line in run) < 2 * width


def _goal(grid: Grid, options: ReadOptions) -> str:
    if is_goal_name(grid.text):
        return grid.text
    try:
        tiles, columns = parse_board(grid.text)
    except InputError as error:
        raise InputError(f"line {grid.line}: the goal is no board: {error}") from None
    board = in_order(np.array([tiles], np.uint8), options)
    return "/".join(map(board_text, board.reshape(-1, columns or len(tiles))))


def _rows(grids: list[Grid]) -> Rows:
    columns = {
        "shape": pa.array([grid.shape for grid in grids]),
        "goal": pa.array([grid.goal for grid in grids]),
    }
    numbers = np.array([grid.line for grid in grids])
    return Rows(pa.array([grid.text for grid in grids]), numbers, columns=columns)
