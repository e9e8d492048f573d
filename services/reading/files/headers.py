"""Finds a table in the first lines of a text: its delimiter, its header and its board."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import pyarrow as pa

from tilesweep.services.reading.board.notation import (
    FEWEST_CELLS,
    TILE_OF_WORD,
    is_board,
    plainly,
    resembles_board,
    words_of,
)
from tilesweep.services.reading.board.puzzles import stated_cells
from tilesweep.services.reading.columns import (
    BOARD_NAMES,
    LIKELY_BOARD_NAMES,
    MOST_COLUMNS,
    MOVES_NAMES,
    RANK_NAMES,
    SAMPLE_ROWS,
    BoardPlace,
    board_columns,
    cell_runs,
    find_board,
    has_moves,
    no_board_column,
)
from tilesweep.services.reading.files.delimited import (
    SPACES,
    Table,
    records,
    split_cells,
    unguarded,
)
from tilesweep.services.reading.files.lines import Block, Line
from tilesweep.services.reading.options import ReadOptions
from tilesweep.services.reading.rows import column_key
from tilesweep.shared.boards.shape import MOST_CELLS
from tilesweep.shared.errors import InputError

MOST_TITLE_LINES = 50

_DELIMITERS = ("\t", ";", ",", "|", SPACES)
_BOARD_KEYS = {*BOARD_NAMES, *LIKELY_BOARD_NAMES, *RANK_NAMES, *MOVES_NAMES}
_LABEL_KEYS = {"id", "name", "shape", "goal"}
_LONGEST_HEADER = 2**16
_HASH = re.compile(r"^#\s*(?=\w)")
_MOST_WRAPS = 6
_LETTERS = re.compile("[udlr]+|[UDLR]+")
_SQUARES = [side * side for side in range(16, 2, -1)]
_MOST_UNNAMED_COLUMNS = 6  # Fewer than a 4x4 board has beyond a 3x3 one.


def find_header(
    head: Block, sample: list[Line], name: str, options: ReadOptions
) -> tuple[int, Table] | None:
    """The number of the header's line, and the table under it."""
    top = list(_unwrapped(sample[:MOST_TITLE_LINES]))
    data = next((at for at, line in enumerate(top) if holds_board(line.text)), len(top))
    candidates = []
    if data < len(top) and (numbered := _numbered_header(top[data:], name, options)):
        candidates.append((top[data], numbered))
    # The line nearest to the data wins, since a title too may have as many cells as a row.
    above = [*_commented(head, top[data].number if data < len(top) else 0), *top[:data]]
    splits = [(line, each) for line in sorted(above, reverse=True) for each in _DELIMITERS]
    named = [split for split in splits if _names_board(*split)]
    unnamed = _unnamed_headers(top[:data]) if data < len(top) else []
    for line, delimiter in candidates + named + unnamed:
        names = [cell.strip() for cell in split_cells(_HASH.sub("", line.text), delimiter)]
        rows = records(head.after(line.number + 1 - head.first_line), delimiter)
        body = [cells for _, cells in islice(rows, SAMPLE_ROWS)]
        widths = Counter(map(len, body))
        is_named = (line, delimiter) in named and delimiter != SPACES
        if len(names) < 2 or (2 * widths[len(names)] < len(body) and not is_named):
            _refuse_aligned(line, delimiter, names)
            continue
        padded = [(cells + [""] * len(names))[: len(names)] for cells in body]
        place = find_board(names, padded) if body or is_named else None
        if place is None and has_moves(names):
            return line.number, Table(delimiter, [*names, "board"], BoardPlace((len(names),)))
        if place and (is_named or (line, delimiter) in candidates or _are_names(names, place)):
            return line.number, Table(delimiter, unguarded(pa.array(names)).to_pylist(), place)
    if data == len(top):
        _refuse_boardless(top)
    return None


def headerless_table(lines: list[Line], wholes: int, options: ReadOptions) -> Table | None:
    """A table in which more lines have a board beside other cells than `wholes` are just one."""
    for delimiter in (":", *_DELIMITERS):
        rows = [split_cells(line.text, delimiter) for line in lines[:SAMPLE_ROWS]]
        width = Counter(map(len, rows)).most_common(1)[0][0]
        body = [cells for cells in rows if len(cells) == width]
        if not 2 <= width <= MOST_COLUMNS or len(body) <= wholes:
            continue
        places: list[tuple[int, ...]] = [(at,) for at in board_columns(body)]
        if len(places) > 1:
            raise InputError(
                f"line {lines[0].number}: a row holds {len(places)} boards. "
                "Add a header that names one column 'board' and, if it is the goal, another 'goal'"
            )
        places = places or _unnamed_cells(body, options)
        if len(places) == 1:
            names = ["id", *("moves" if _are_moves(body, at) else "" for at in range(1, width))]
            return Table(delimiter, names, BoardPlace(places[0]))
    return None


def holds_board(text: str) -> bool:
    """Whether a line is a board, or has one among its cells."""
    if is_board(text):
        return True
    for delimiter in _DELIMITERS:
        cells = split_cells(text, delimiter)
        if 2 <= len(cells) <= MOST_COLUMNS:
            sizes = range(min(len(cells), MOST_CELLS), FEWEST_CELLS - 1, -1)
            if board_columns([cells]) or cell_runs([cells], sizes):
                return True
    return False


def _unnamed_headers(above: list[Line]) -> list[tuple[Line, str]]:
    """The lines above the first board that may be a header, each with a delimiter, likeliest first.

    The nearest need not be it: the first rows may be faulty.
    """

    def likelihood(split: tuple[Line, str]) -> int:
        line, delimiter = split
        cells = split_cells(line.text.removeprefix(delimiter), delimiter)  # An index has no name.
        names = [cell.strip() for cell in cells[:MOST_COLUMNS]]
        if not all(name and not resembles_board(name) for name in names):
            return 0
        return 2 if _LABEL_KEYS.intersection(map(column_key, names)) else 1

    splits = [(line, each) for line in reversed(above) for each in _DELIMITERS]
    likely = [split for split in splits if likelihood(split) or split[0] == above[-1]]
    return sorted(likely, key=likelihood, reverse=True)


def _are_moves(body: list[list[str]], column: int) -> bool:
    return any(_LETTERS.fullmatch(cells[column].strip()) for cells in body)


def _unnamed_cells(body: list[list[str]], options: ReadOptions) -> list[tuple[int, ...]]:
    """A run of tiles beside an id or a few figures, unless the rows may be mistyped boards."""
    width, cells = len(body[0]), stated_cells(options)
    sizes = [cells] if cells else _SQUARES
    if width in sizes:
        return []
    runs = cell_runs(body, [size for size in sizes if 0 < width - size <= _MOST_UNNAMED_COLUMNS])
    has_words = any(cell.strip() not in TILE_OF_WORD for cell in body[0])
    return runs if len(body) > 1 or has_words else [r for r in runs if runs == [r] and r[0]]


def _numbered_header(lines: list[Line], name: str, options: ReadOptions) -> str | None:
    """The delimiter, if the first line names the columns 0, 1, 2, ..., as data frames do."""
    for delimiter in _DELIMITERS:
        cells = [cell.strip() for cell in split_cells(lines[0].text, delimiter)]
        tiles = [TILE_OF_WORD.get(plainly(cell)) if cell[:1].isdigit() else None for cell in cells]
        numbers = [tile for tile in tiles if tile is not None]
        if len(numbers) < FEWEST_CELLS or numbers != list(range(len(numbers))):
            continue
        below = split_cells(lines[1].text, delimiter) if len(lines) > 1 else []
        if options.header is not None or len(below) != len(cells):
            return delimiter if options.header else None
        others = [(a, b.strip()) for a, b in zip(cells, below, strict=True) if not a[:1].isdigit()]
        if any(column_key(a) in ("id", "name") or (b and not b[0].isalpha()) for a, b in others):
            return delimiter
        is_table = name.lower().removesuffix(".gz").endswith((".csv", ".tsv")) or others
        if is_table and delimiter != SPACES and holds_board(lines[1].text):
            raise InputError(
                f"line {lines[0].number}: this could be a board or the columns' names. "
                "Give --header or --no-header"
            )
    return None


def _unwrapped(lines: list[Line]) -> Iterator[Line]:
    """Lines, of which those that a quoted cell spans are one, under the last one's number."""
    at = 0
    while at < len(lines):
        odd = [end for end in range(at, len(lines))[:_MOST_WRAPS] if lines[end].text.count('"') % 2]
        end = odd[1] if len(odd) > 1 and odd[0] == at else at
        yield Line(lines[end].number, " ".join(line.text for line in lines[at : end + 1]))
        at = end + 1


def _refuse_boardless(lines: list[Line]) -> None:
    """A table in which nothing is like a board has one fault, and not one in every row."""
    if len(lines) > 2 and not resembles_board(lines[0].text):
        for delimiter in _DELIMITERS[:3]:
            names, *rows = (split_cells(line.text, delimiter) for line in lines)
            is_table = len(names) > 1 and all(len(cells) == len(names) for cells in rows)
            if is_table and not any(len(words_of(cell)) > 3 for cell in rows[0]):
                raise no_board_column(names)


def _are_names(names: list[str], place: BoardPlace) -> bool:
    """Whether the cells over the boards are a header, and not a first board with a fault."""
    over = [names[at] for at in place.columns]
    counts_from_one = over == [str(at + 1) for at in range(len(over))] and len(over) in _SQUARES
    return counts_from_one or not resembles_board(" ".join(over))


def _commented(head: Block, data_line: int) -> list[Line]:
    """The line above the first board, if it is a header written as a comment."""
    if data_line <= head.first_line:
        return []
    text = head.after(data_line - 1 - head.first_line).text.partition("\n")[0][:_LONGEST_HEADER]
    is_names = text.startswith("#") and not re.search(r"\w \w", text)
    return [Line(data_line - 1, text)] if is_names else []


def _names_board(line: Line, delimiter: str) -> bool:
    cells = split_cells(line.text, delimiter)[:MOST_COLUMNS]
    return any(column_key(cell) in _BOARD_KEYS for cell in cells)


def _refuse_aligned(line: Line, delimiter: str, names: list[str]) -> None:
    """Skipping such a header as a title would drop the goals under it."""
    if delimiter == SPACES and "  " in line.text and {"board", "goal"} <= set(names):
        raise InputError(f"line {line.number}: columns aligned by spaces are not read: use CSV")
