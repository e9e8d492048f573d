"""Where boards come from: files, folders, streams, arguments and Python values."""

import io
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, groupby
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from tilesweep.services.reading.files import stream_rows
from tilesweep.services.reading.notation import (
    FEWEST_CELLS,
    TILE_OF_WORD,
    is_board,
    words_of,
)
from tilesweep.services.reading.options import OnNote, ReadOptions
from tilesweep.services.reading.paging import Pager, common_schema, joined
from tilesweep.services.reading.rows import Rows
from tilesweep.services.reading.values import value_rows
from tilesweep.shared.errors import InputError
from tilesweep.shared.work.pages import Page

SOURCE_COLUMN = "source"

_DEFAULTS = ReadOptions()
_NO_DATA = re.compile(r"\.|~\$|__|(readme|licen[sc]e)\b|thumbs\.db$|desktop\.ini$", re.IGNORECASE)


class NamedStream(NamedTuple):
    name: str
    stream: BinaryIO


Source: TypeAlias = str | Path | NamedStream


class _Input(NamedTuple):
    name: str
    rows: Callable[[OnNote], Iterator[Rows]]
    can_reopen: bool = False


def read_pages(
    sources: Iterable[Source], options: ReadOptions = _DEFAULTS, on_note: OnNote | None = None
) -> Iterator[Page]:
    """Stream the rows of files, folders, streams, `-` and boards; none means standard input.

    A bad row is one of a page's `invalid` rows. Input that is unreadable, or could be read in
    two ways, raises `InputError`. What is only worth saying goes to `on_note`.
    """
    return _pages(list(_inputs(list(sources) or ["-"], options)), options, on_note or _warn)


def pages_of(
    values: Any, options: ReadOptions = _DEFAULTS, on_note: OnNote | None = None
) -> Iterator[Page]:
    """Like `read_pages`, for an array, a table or an iterable of boards.

    A file is given as a `Path`. A string is the boards' text, and never names a file.
    """
    if isinstance(values, str):
        values = NamedStream("boards", io.BytesIO(values.encode(errors="replace")))
    if isinstance(values, Path | NamedStream):
        return read_pages([values], options, on_note)
    if isinstance(values, list | tuple) and values and isinstance(values[0], Path | NamedStream):
        return read_pages(values, options, on_note)
    return _pages([_Input("boards", lambda _: value_rows(values))], options, on_note or _warn)


def _pages(inputs: list[_Input], options: ReadOptions, on_note: OnNote) -> Iterator[Page]:
    def rows_of(source: _Input, on_note: OnNote) -> Iterator[Rows]:
        with _naming(source.name):
            for rows in source.rows(lambda note: on_note(f"{source.name}, {note}")):
                if len(inputs) > 1:
                    _add_source(rows, source.name)
                yield rows

    def in_turn() -> Iterator[Page]:
        first_row = 0
        for source, batches in zip(inputs, streams, strict=True):
            for page in Pager(source.name, options, on_note).pages(batches, first_row):
                first_row += page.size
                yield page

    streams = [rows_of(source, on_note) for source in inputs]
    labels = None
    if len(inputs) > 1:
        # A header is written once, so every file's columns are learnt before the first row.
        schemas = []
        for at, source in enumerate(inputs):
            first = next(
                rows_of(source, lambda _: None) if source.can_reopen else streams[at], None
            )
            if first is not None:
                schemas.append(pa.table(first.labels).schema)
                if not source.can_reopen:
                    streams[at] = chain([first], streams[at])
        labels = common_schema(schemas)
    yield from joined(in_turn(), labels)


def _add_source(rows: Rows, name: str) -> None:
    if SOURCE_COLUMN in rows.columns:
        rows.columns[f"input_{SOURCE_COLUMN}"] = rows.columns[SOURCE_COLUMN]
    rows.columns[SOURCE_COLUMN] = pa.repeat(name, len(rows))


def _inputs(sources: list[Source], options: ReadOptions) -> Iterator[_Input]:
    words = [source for source in sources if isinstance(source, str)]
    # Unquoted tiles are one board, even if one is `-` or `.`, or the name of a file.
    are_tiles = len(words) == len(sources) >= FEWEST_CELLS and all(map(_is_fragment, words))
    if are_tiles and (is_board(" ".join(words)) or not all(map(os.path.exists, words))):
        yield _arguments([" ".join(words)])
        return
    for are_boards, run in groupby(sources, _is_literal):
        if are_boards:
            boards = []
            for are_fragments, group in groupby(map(str, run), _is_fragment):
                texts = list(group)
                boards += [" ".join(texts)] if are_fragments else texts
            yield _arguments(boards)
            continue
        for source in run:
            if source == "-":
                source = NamedStream("standard input", sys.stdin.buffer)
            if isinstance(source, NamedStream):
                name = _printable(source.name)
                yield _Input(name, partial(stream_rows, source.stream, name, options))
            else:
                for path in _files(Path(source)):
                    rows = partial(_file_rows, path, options)
                    yield _Input(_printable(str(path)), rows, can_reopen=path.is_file())


def _is_literal(source: Source) -> bool:
    """Whether an argument that names no file is meant as a board, be it sound or not."""
    if not isinstance(source, str) or source == "-" or os.path.lexists(source):
        return False
    words = words_of(source)
    tiles = sum(word in TILE_OF_WORD for word in words)
    return (
        2 * tiles > len(words) or is_board(source) or bool(re.fullmatch(r"[0-9xX_./ -]*", source))
    )


def _is_fragment(text: str) -> bool:
    words = words_of(text)
    return (
        len(words) < FEWEST_CELLS and all(w in TILE_OF_WORD for w in words) and not is_board(text)
    )


def _arguments(boards: list[str]) -> _Input:
    rows = Rows(pa.array(map(_printable, boards), pa.string()), np.arange(len(boards)) + 1, "board")
    return _Input("the command line", lambda _: iter([rows]))


def _files(path: Path) -> list[Path]:
    with _naming(_printable(str(path))):
        path.stat()
        if not path.is_dir():
            return [path]
        files = [
            file
            for file in path.rglob("*")
            if file.is_file() and not any(map(_NO_DATA.match, file.relative_to(path).parts))
        ]
        if not files:
            raise InputError("this folder holds no files")
        return sorted(files, key=_natural_order)


def _natural_order(path: Path) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"([0-9]+)", str(path))]


def _file_rows(path: Path, options: ReadOptions, on_note: OnNote) -> Iterator[Rows]:
    with path.open("rb") as stream:
        yield from stream_rows(stream, path.name, options, on_note)


@contextmanager
def _naming(name: str) -> Iterator[None]:
    """Put the source's name before whatever goes wrong with it."""
    try:
        yield
    except InputError as error:
        separator = ", " if re.match(r"line [0-9]", str(error)) else ": "
        raise type(error)(f"{name}{separator}{error}") from None
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror or error}") from None


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _warn(note: str) -> None:
    warnings.warn(note, stacklevel=2)
