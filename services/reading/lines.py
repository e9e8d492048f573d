"""Text as blocks of whole lines, in bounded memory."""

from collections.abc import Iterator
from typing import NamedTuple, TextIO

from tilesweep.shared.errors import TooLargeError

BLOCK_CHARACTERS = 2**19
LONGEST_LINE = 2**24
_MOST_LINES_IN_A_CELL = 1000


class Block(NamedTuple):
    text: str  # Ends with a line break.
    first_line: int

    def after(self, lines: int) -> "Block":
        return Block(self.text.split("\n", lines)[-1], self.first_line + lines)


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
