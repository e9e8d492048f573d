"""Text as blocks of whole lines, in bounded memory."""

import re
from collections.abc import Iterator
from typing import NamedTuple, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tilesweep.services.columnar import text_bytes, text_offsets
from tilesweep.services.reading.board.notation import SPREADSHEET_ERROR
from tilesweep.shared.errors import TooLargeError

BLOCK_CHARACTERS = 2**19
LONGEST_LINE = 2**24
_MOST_LINES_IN_A_CELL = 1000
# A comment, or a line of nothing but spaces, separators, brackets and the strokes of a rule.
_IGNORED = re.compile(
    '^(?:[ \t]*(?:#|//|```)|[-+=|:,;"`\\[\\]\\s\x1a\u00a0\ufeff\u2500-\u257f]*$)', re.ASCII
)


class Line(NamedTuple):
    number: int
    text: str


class Block(NamedTuple):
    text: str  # Ends with a line break.
    first_line: int

    def after(self, lines: int) -> "Block":
        return Block(self.text.split("\n", lines)[-1] or "\n", self.first_line + lines)


def blocks(head: str, stream: TextIO) -> Iterator[Block]:
    """The lines of a stream, from which `head` has already been read."""
    text, line = head, 1
    while text:
        pieces = [text, stream.readline(LONGEST_LINE)]
        if len(pieces[-1]) == LONGEST_LINE:
            line += text.count("\n")
            raise TooLargeError(f"line {line}: a line has at most {LONGEST_LINE:,} characters")
        # A quoted cell may span lines, and stays in one block.
        quotes, room = sum(p.count('"') for p in pieces if '"' in p), LONGEST_LINE
        while quotes % 2 and pieces[-1] and len(pieces) < _MOST_LINES_IN_A_CELL:
            pieces.append(stream.readline(room))
            quotes, room = quotes + pieces[-1].count('"'), room - len(pieces[-1])
            if not room:
                raise TooLargeError(f"line {line}: a quotation mark from here on is never closed")
        text = "".join(pieces)
        yield Block(text if text.endswith("\n") else text + "\n", line)
        line += text.count("\n")
        text = stream.read(BLOCK_CHARACTERS)


def significant(block: Block) -> Iterator[Line]:
    """The lines that are not empty, comments or rules."""
    for number, text in enumerate(block.text.split("\n"), block.first_line):
        if not is_ignored(text):
            yield Line(number, text)


def is_ignored(text: str) -> bool:
    return bool(_IGNORED.match(text)) and not SPREADSHEET_ERROR.match(text)


def line_array(block: Block) -> tuple[pa.Array, NDArray[np.int64]]:
    """Like `significant`, as an array of the lines and one of their numbers."""
    lines = pc.split_pattern(pa.array([block.text[:-1]]), "\n").flatten()
    numbers = np.arange(len(lines)) + block.first_line
    # Patterns are slow, and a line that starts with a digit needs none.
    doubtful = _not_starting_with_digit(lines)
    doubtful = doubtful[_not_starting_with_digit(pc.ascii_ltrim(lines.take(doubtful), ' [("'))]
    texts = lines.take(doubtful)
    ignored = pc.match_substring_regex(texts, _IGNORED.pattern)
    if "#" in block.text:
        errors = pc.match_substring_regex(texts, f"^{SPREADSHEET_ERROR.pattern}")
        ignored = pc.and_not(ignored, errors)
    if not ignored.true_count:
        return lines, numbers
    kept = np.delete(np.arange(len(lines)), doubtful[ignored.to_numpy(zero_copy_only=False)])
    return lines.take(kept), numbers[kept]


def _not_starting_with_digit(lines: pa.Array) -> NDArray[np.intp]:
    offsets = text_offsets(lines)
    starts = np.frombuffer(text_bytes(lines) + b"\n", np.uint8).take(offsets[:-1])
    return np.flatnonzero((starts - ord("0") > 9) | (offsets[:-1] == offsets[1:]))
