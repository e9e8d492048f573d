"""Where boards come from: files, folders, streams, arguments and Python values."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from tilesweep.services.reading.board.notation import (
    FEWEST_CELLS,
    TILE_OF_WORD,
    is_board,
    quoted,
    resembles_board,
    words_of,
)
from tilesweep.services.reading.files.kinds import stream_rows
from tilesweep.services.reading.files.text import are_bare_ranks
from tilesweep.services.reading.options import OnNote, ReadOptions
from tilesweep.services.reading.rows import Rows
from tilesweep.services.reading.values import value_rows
from tilesweep.shared.errors import InputError

VALUES = "boards"  # The name of an input that is a Python value.

_NO_DATA = re.compile(r"\.|~\$|__|(readme|licen[sc]e)\b|thumbs\.db$|desktop\.ini$", re.IGNORECASE)
_FILE_NAME = re.compile(r"[^\n]{1,4096}\.[A-Za-z]{2,7}")


class NamedStream(NamedTuple):
    name: str
    stream: BinaryIO


Source: TypeAlias = str | Path | NamedStream


class Input(NamedTuple):
    """One file, stream, value or run of arguments, not yet read."""

    name: str
    rows: Callable[[ReadOptions, OnNote], Iterator[Rows]]
    can_reopen: bool = False


def source_inputs(sources: Iterable[Source]) -> list[Input]:
    return list(_inputs(list(sources) or ["-"]))


def value_inputs(values: Any) -> list[Input]:
    if isinstance(values, io.IOBase):
        values = values.read()
    if isinstance(values, str):
        # Text may come from anyone, so it never opens a file.
        if _FILE_NAME.fullmatch(values) and not resembles_board(values):
            raise InputError(f"{quoted(values)} is no board: in Python, a file is a pathlib.Path")
        values = values.encode(errors="replace")
    if isinstance(values, bytes):
        values = NamedStream(VALUES, io.BytesIO(values))
    if isinstance(values, Path | NamedStream):
        return source_inputs([values])
    if isinstance(values, list | tuple) and values and isinstance(values[0], Path | NamedStream):
        return source_inputs(values)
    return [Input(VALUES, lambda *_: value_rows(values))]


def _inputs(sources: list[Source]) -> Iterator[Input]:
    words = [source for source in sources if isinstance(source, str)]
    # Unquoted tiles are one board, even if one is `-` or `.`, or the name of a file.
    others = [word for word in words if not _is_fragment(word)]
    are_slips = 2 * len(others) < len(words) and all(map(_is_slip, others))
    are_tiles = len(words) == len(sources) >= FEWEST_CELLS and are_slips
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
                yield Input(name, partial(stream_rows, source.stream, name))
            else:
                for path in _files(Path(source)):
                    rows = partial(_file_rows, path)
                    yield Input(_printable(str(path)), rows, can_reopen=path.is_file())


def _is_literal(source: Source) -> bool:
    """Whether an argument that names no file is meant as a board, be it sound or not."""
    if not isinstance(source, str) or source == "-" or os.path.lexists(source):
        return False
    return _is_mistyped(source) or is_board(source) or bool(re.fullmatch(r"[0-9xX_./ -]*", source))


def _is_mistyped(text: str) -> bool:
    return resembles_board(text) and not re.search(r"\.[A-Za-z]", text)


def _is_fragment(text: str) -> bool:
    words = words_of(text)
    return (
        len(words) < FEWEST_CELLS and all(w in TILE_OF_WORD for w in words) and not is_board(text)
    )


def _is_slip(word: str) -> bool:
    """Whether a word among tiles is a mistyped one, such as the letter o."""
    return len(word) <= 2 and not os.path.lexists(word)


def _arguments(boards: list[str]) -> Input:
    def rows(options: ReadOptions, on_note: OnNote) -> Iterator[Rows]:
        if are_ranks := are_bare_ranks(boards, options):
            on_note("board 1: the numbers from here on are read as ranks")
        texts = pa.array(map(_printable, boards), pa.string())
        yield Rows(texts, np.arange(len(boards)) + 1, "board", are_ranks=are_ranks)

    return Input("the command line", rows)


def _files(path: Path) -> list[Path]:
    with naming(_printable(str(path))):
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
def naming(name: str) -> Iterator[None]:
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
