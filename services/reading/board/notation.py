"""The rules for one board written as text. Every quicker path defers to these."""

import math
import re
import unicodedata
from typing import Any, NamedTuple

from tilesweep.shared.boards.shape import MOST_CELLS
from tilesweep.shared.errors import InputError

FEWEST_CELLS = 4
LONGEST_BOARD_TEXT = 10_000
EMPTY_BOARD = "there is no board"
BLANKS = "xX_-."

TILE_OF_WORD = {
    spelling: tile
    for tile in range(1000)
    for spelling in (f"{tile}", f"{tile:02}", f"{tile:03}", f"{tile}.0", f"{tile}.")
} | dict.fromkeys([*BLANKS, "__", "--", "\u2013", "\u2014", "None", "null"], 0)
# As a spreadsheet's number format, printf and numpy.savetxt write them.
TILE_OF_WORD |= {
    f"{tile:{form}}": tile for tile in range(MOST_CELLS) for form in (".2f", "f", ".18e")
}
# One character a tile: hexadecimal, and on through the alphabet for a 5x5 board.
TILE_OF_CHARACTER = {
    character: int(character, 36) for character in "0123456789abcdefghijklmnoABCDEFGHIJKLMNO"
} | dict.fromkeys(BLANKS, 0)

_ROW_ENDS = re.compile(r"[/|;\n\])}]")
_WORDS = re.compile(r"""[^\s,/|;\[\](){}'"\u2018\u2019\u201c\u201d\u200b\ufeff\u2500-\u257f]+""")
_IN_ORDER = [list(range(cells)) for cells in range(MOST_CELLS + 1)]
_COMPACT = re.compile(r"(?:[^0-9]{0,2}[0-9]){4,}+[^0-9]{0,2}")
_ROUNDED = re.compile(r"[0-9](?:[.,][0-9]+)?[eE]\+?[0-9]+")
SPREADSHEET_DIGITS = 15
# What a failed formula leaves in its cell. It starts like a comment, and is none.
SPREADSHEET_ERROR = re.compile(r"#(?:N/A|DIV/0!|NAME\?|(?:VALUE|REF|NUM|NULL|SPILL)!)")


class Tiles(NamedTuple):
    tiles: list[int]
    columns: int  # 0 if they were not laid out in rows.


def parse_board(value: Any) -> Tiles:
    """Tiles from text, a list or a grid, checked to be each of 0 to n - 1 once."""
    if (
        type(value) is list
        and set(map(type, value[:MOST_CELLS])) == {int}
        and is_permutation(value)
    ):
        return Tiles(value, 0)  # Going through text would take longer than solving a small board.
    text = board_as_text(value)
    if len(text) > LONGEST_BOARD_TEXT:
        raise InputError(f"this is too long for a board, which has at most {MOST_CELLS} cells")
    plain = [TILE_OF_WORD.get(word, -1) for word in text.split(" ")]
    if is_permutation(plain):
        return Tiles(plain, 0)
    board = _parse_in_full(text)
    if not is_permutation(board.tiles):
        raise InputError(_fault(board.tiles, text))
    return board


def is_board(value: Any) -> bool:
    try:
        parse_board(value)
    except InputError:
        return False
    return True


def resembles_board(text: str) -> bool:
    """Whether text is mostly tiles, and so a board that may be mistyped rather than prose."""
    if SPREADSHEET_ERROR.search(text):
        return True
    words = words_of(text)
    return 2 * sum(w in TILE_OF_WORD or bool(_COMPACT.fullmatch(w)) for w in words) > len(words)


def board_as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        items: Any = value[: MOST_CELLS + 1]
        if items and list_length(items[0]) is not None:
            return "/".join(map(_row_text, items))
        if all(isinstance(item, str) and len(item.split()) > 1 for item in items):
            return "/".join(items)
        return _row_text(items)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return str(value)


def list_length(value: Any) -> int | None:
    """The length of a list, a tuple or an array, and None for anything else."""
    return len(value) if isinstance(value, list | tuple) or getattr(value, "ndim", False) else None


def words_of(text: str) -> list[str]:
    """The words of a line, without punctuation or a trailing comment."""
    return _WORDS.findall(SPREADSHEET_ERROR.sub("?", plainly(text)).partition("#")[0])


def plainly(text: str) -> str:
    """Text with full-width digits and unusual spaces made ordinary."""
    return text if text.isascii() else unicodedata.normalize("NFKC", text)


def is_permutation(tiles: list[int]) -> bool:
    return FEWEST_CELLS <= len(tiles) <= MOST_CELLS and sorted(tiles) == _IN_ORDER[len(tiles)]


def parse_rank(text: str, cells: int) -> int:
    digits = plainly(text).strip()
    if not (digits.isascii() and digits.isdigit() and len(digits) < 1000):
        digits = re.sub(r"[.,]0{1,2}$", "", digits)
        if _ROUNDED.fullmatch(digits):
            raise InputError(_rounded(digits))
        if not re.fullmatch(r"[0-9]{1,3}(?:[,. ']?[0-9]{3}){0,200}", digits):
            raise InputError(f"a rank is a whole number from 0, not {quoted(text)}")
        digits = re.sub(r"[^0-9]", "", digits)
    if len(digits) > SPREADSHEET_DIGITS + 1 and not digits[SPREADSHEET_DIGITS:].strip("0"):
        raise InputError(_rounded(digits))
    if int(digits) >= math.factorial(cells):
        raise InputError(f"the rank {quoted(digits)} is too large for a board of {cells} cells")
    return int(digits)


def quoted(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:37] + "...")


def _row_text(row: Any) -> str:
    if hasattr(row, "tolist"):
        row = row.tolist()
    if isinstance(row, list | tuple | range):
        return " ".join([str(tile).strip() or "0" for tile in row[: MOST_CELLS + 1]])
    return str(row)


def _parse_in_full(text: str) -> Tiles:
    text, mark, comment = plainly(text).partition("#")
    if failure := SPREADSHEET_ERROR.match(mark + comment):
        raise InputError(f"a spreadsheet's formula has failed here, with {failure[0]}")
    text = text.strip().removeprefix("=")  # A spreadsheet's ="012345678".
    rows = [words for row in _ROW_ENDS.split(text) if (words := _WORDS.findall(row))]
    if len(rows) == 1 and len(rows[0]) == 1 and _ROUNDED.fullmatch(rows[0][0]) and "+" in text:
        raise InputError(_rounded(text))
    if len(rows) == 1 and len(rows[0]) == 1 and rows[0][0].count("-") >= FEWEST_CELLS - 1:
        rows = [rows[0][0].split("-")]
    words = [word for row in rows for word in row]
    if _is_compact(words):
        rows, spellings = [list(word) for word in words], TILE_OF_CHARACTER
    else:
        spellings = TILE_OF_WORD
    try:
        tiles = [spellings[word] for row in rows for word in row]
    except KeyError as error:
        word = words[0] if len(words) == 1 else error.args[0]
        raise InputError(f"{quoted(word)} is no {'board' if len(words) == 1 else 'tile'}") from None
    widths = {len(row) for row in rows}
    if len(rows) < 2 or widths == {1}:
        return Tiles(tiles, 0)
    if len(widths) > 1:
        raise InputError(f"its rows have {min(widths)} and {max(widths)} tiles")
    return Tiles(tiles, len(rows[0]))


def _is_compact(words: list[str]) -> bool:
    """Whether each character is a tile, as in `23415x768` and `234 15x 768`."""
    if len(words) == 1:
        return len(words[0]) >= FEWEST_CELLS
    if len({len(word) for word in words}) != 1 or len(words[0]) < 2:
        return False
    return is_permutation([TILE_OF_CHARACTER.get(character, -1) for character in "".join(words)])


def _fault(tiles: list[int], text: str) -> str:
    cells = len(tiles)
    if not cells:
        return EMPTY_BOARD
    if not FEWEST_CELLS <= cells <= MOST_CELLS:
        found = cells if cells < FEWEST_CELLS else "more"
        return f"a board has {FEWEST_CELLS} to {MOST_CELLS} tiles, and this has {found}"
    seen: set[int] = set()
    for tile in tiles:
        if tile in seen:
            return f"tile {tile} is repeated" if tile else "the blank is repeated"
        seen.add(tile)
    if 0 not in seen:
        if text.strip().isdigit() and is_permutation([0, *tiles]):
            return "there is no blank; a spreadsheet drops a leading 0 unless the column is text"
        return "there is no blank: write it as 0 or x"
    absent = min(set(range(cells)) - seen)
    return f"tile {absent} is missing, and {max(tiles)} is too large for a board of {cells} cells"


def _rounded(text: str) -> str:
    return f"a spreadsheet has rounded {quoted(text)}: keep the column as text"
