"""JSON and JSON Lines. A top-level array is read an item at a time, however long it is."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.json
from numpy.typing import NDArray

from tilesweep.services.columnar import flat
from tilesweep.services.reading.columns import SAMPLE_ROWS, regular_array
from tilesweep.services.reading.files.lines import (
    BLOCK_CHARACTERS,
    LONGEST_LINE,
    Block,
    blocks,
    significant,
)
from tilesweep.services.reading.rows import Rows, column_key
from tilesweep.services.reading.values import column_rows, is_simple, item_rows, items_of
from tilesweep.shared.errors import InputError, TooLargeError

_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"(?:\s+|(?://|#)[^\n]*\n|```[a-z]*)*+")
# An object, or an array that holds objects, texts or arrays. A flat list of tiles is plain text.
_OPENING = re.compile(r'\{\s*["}]|\[\s*(?:[{"\]]|\[\s*(?:[\["]|[0-9.]+\s*,))')
_ITEM_OPENING = re.compile(r"[\[{][\s\[{]*")
_TILES_OF_OPENING = {"[": pa.list_(pa.uint8()), "[[": pa.list_(pa.list_(pa.uint8()))}
_LINES_ENDINGS = (".jsonl", ".ndjson")
_LONGEST_TOKEN = 32


def is_json(head: str, name: str) -> bool:
    start = _skip_space(head, 0)
    if not _OPENING.match(head, start):
        return False
    if head[start] == "{" or name.lower().removesuffix(".gz").endswith((".json", *_LINES_ENDINGS)):
        return True
    try:
        _DECODER.raw_decode(head, start)
    except json.JSONDecodeError as error:
        # Python's own spelling of a grid, `[[1, 2], [3, x]]`, is plain text too.
        return len(head) == BLOCK_CHARACTERS and _is_cut_short(error)
    except ValueError:
        return False
    return True


def json_rows(head: str, stream: TextIO, name: str) -> Iterator[Rows]:
    first, _, rest = head[_skip_space(head, 0) :].partition("\n")
    is_line = not isinstance(_decoded(first), InputError)
    if name.lower().removesuffix(".gz").endswith(_LINES_ENDINGS):
        is_line = is_line or not isinstance(_decoded(rest.partition("\n")[0]), InputError)
    if is_line and (rest.strip() or first.startswith("{")):
        return _line_rows(head, stream)
    return _document_rows(_Document(head, stream).items())


def _document_rows(items: Iterator[Any]) -> Iterator[Rows]:
    done = 0
    for are_arrays, run in groupby(items, lambda item: isinstance(item, np.ndarray)):
        if are_arrays:
            for boards in run:
                yield Rows(boards, np.arange(len(boards)) + done + 1, "item")
                done += len(boards)
        else:
            for rows in item_rows(enumerate(run, done + 1), "item", any_board=done > 0):
                done += len(rows)
                yield rows


def _line_rows(head: str, stream: TextIO) -> Iterator[Rows]:
    for number, block in enumerate(blocks(head, stream)):
        if rows := _uniform_rows(block):
            yield rows
        else:
            lines = significant(block)
            items = ((n, item) for n, text in lines for item in items_of(_decoded(text)))
            yield from item_rows(items, "line", any_board=number > 0)


def _uniform_rows(block: Block) -> Rows | None:
    """A long block at once, if each line is a record with the keys and types of the first few."""
    text = block.text.encode()
    *lines, rest = block.text.split("\n", SAMPLE_ROWS)
    sample = list(map(_decoded, lines))
    if not rest or not all(
        type(record) is dict and items_of(record) == [record] for record in sample
    ):
        return None
    try:
        fields = pa.array(sample).type
        schema = pa.schema(f.with_type(pa.string()) if f.type == pa.null() else f for f in fields)
        table = _read_table(text, schema)
    except (pa.ArrowException, OverflowError, UnicodeError):
        return None
    is_plain = len(set(map(column_key, schema.names))) == len(schema) and all(
        map(is_simple, schema.types)
    )
    if not is_plain or len(table) != text.count(b"\n"):
        return None
    return column_rows(table, np.arange(len(table)) + block.first_line, "line")


def _tile_array(items: str, opening: str) -> NDArray[Any] | None:
    """Items as one array, if they are all lists of small numbers, or all grids, of one size."""
    if (kind := _TILES_OF_OPENING.get("".join(opening.split()))) is None:
        return None
    try:
        table = _read_table(f'{{"items":[{items}]}}'.encode(), pa.schema({"items": pa.list_(kind)}))
    except pa.ArrowException:
        return None
    return regular_array(flat(table["items"]).flatten()) if len(table) == 1 else None


def _read_table(text: bytes, schema: pa.Schema) -> pa.Table:
    table = pyarrow.json.read_json(
        pa.py_buffer(text),
        pyarrow.json.ReadOptions(use_threads=False, block_size=len(text)),
        pyarrow.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="error"),
    )
    table.validate(full=True)
    return table


def _decoded(line: str) -> Any:
    try:
        return _DECODER.decode(line.rstrip(", "))
    except ValueError as error:
        return InputError(f"this is not JSON: {getattr(error, 'msg', 'a number is too long')}")


class _Document:
    """JSON values one after another, of which only the current item is in memory."""

    def __init__(self, head: str, stream: TextIO) -> None:
        self._text, self._stream, self._at, self._line = head, stream, 0, 1
        self._cuts_well = True
        self._read_more()

    def items(self) -> Iterator[Any]:
        """Each item, or for a long run of plain boards, one array of them."""
        while self._next_mark():
            if self._next_mark() == "[" and len(self._text) - self._at > BLOCK_CHARACTERS:
                yield from self._array_items()
            else:
                yield from items_of(self._value())

    def _array_items(self) -> Iterator[Any]:
        self._at += 1
        while self._next_mark() != "]":
            yield from self._many_values() or [self._value()]
            if self._next_mark() == ",":
                self._at += 1
            elif self._next_mark() != "]":
                raise self._fault(self._at, "this is not JSON: Expecting ',' or ']'")
        self._at += 1

    def _many_values(self) -> list[Any]:
        """The items up to the last in memory that starts like the next, in one call.

        Only a cut between two items leaves valid JSON. After a wrong one, items go singly.
        """
        opening = _ITEM_OPENING.match(self._text, self._at)
        if not (opening and self._cuts_well):
            return []
        end = self._text.rfind(",", self._at, max(self._text.rfind(opening[0], self._at), 0))
        if end < 0:
            return []
        items = self._text[self._at : end]
        boards = _tile_array(items, opening[0])
        try:
            values: list[Any] = _DECODER.decode(f"[{items}]") if boards is None else [boards]
        except ValueError:
            self._cuts_well = False
            return []
        self._at = end
        return values

    def _value(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                if not (_is_cut_short(error) and self._read_more()):
                    raise self._fault(error.pos, f"this is not JSON: {error.msg}") from None
            except ValueError:
                raise self._fault(self._at, "a number is too long") from None
            else:
                if end < len(self._text) or not self._read_more():
                    self._at = end
                    return value

    def _next_mark(self) -> str:
        while True:
            self._at = _skip_space(self._text, self._at)
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _read_more(self) -> bool:
        unread = len(self._text) - self._at
        if unread >= LONGEST_LINE:
            raise TooLargeError(
                f"a JSON value has at most {LONGEST_LINE:,} characters, unless it is the "
                "outermost array: write the boards as such an array, or as JSON Lines"
            )
        more = self._stream.read(max(unread, BLOCK_CHARACTERS))
        if more:
            self._line += self._text.count("\n", 0, self._at)
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)

    def _fault(self, at: int, cause: str) -> InputError:
        line = self._line + self._text.count("\n", 0, at)
        return InputError(f"line {line}: {cause}")


def _skip_space(text: str, at: int) -> int:
    match = _SPACE.match(text, at)
    return match.end() if match else at


def _is_cut_short(error: json.JSONDecodeError) -> bool:
    return error.pos > len(error.doc) - _LONGEST_TOKEN or error.msg.startswith("Unterminated")
