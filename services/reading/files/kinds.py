"""What kind of file a stream holds. Its first bytes say, since names and pipes often don't."""

import gzip
import io
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO, cast

from tilesweep.services.reading.files.binary import npy_rows, npz_rows, parquet_rows
from tilesweep.services.reading.files.json_files import is_json, json_rows
from tilesweep.services.reading.files.lines import BLOCK_CHARACTERS, blocks
from tilesweep.services.reading.files.text import text_rows
from tilesweep.services.reading.options import OnNote, ReadOptions
from tilesweep.services.reading.rows import Rows
from tilesweep.shared.errors import InputError

_GZIP = b"\x1f\x8b"
_BINARY = {b"PAR1": parquet_rows, b"\x93NUM": npy_rows, b"PK\x03\x04": npz_rows}
_NOT_TEXT = "this is not UTF-8 text: save it as UTF-8 (in a spreadsheet, as CSV UTF-8)"


def stream_rows(
    stream: BinaryIO, name: str, options: ReadOptions, on_note: OnNote
) -> Iterator[Rows]:
    try:
        start, stream = _look_ahead(stream)
        if start.startswith(_GZIP):
            start, stream = _look_ahead(cast(BinaryIO, gzip.GzipFile(fileobj=stream)))
        if start in _BINARY:
            yield from _BINARY[start](stream)
            return
        text = io.TextIOWrapper(stream, "utf-8-sig")
        try:
            head = text.read(BLOCK_CHARACTERS)
            if 10 * head.count("\0") > len(head):
                raise InputError(_NOT_TEXT)
            if is_json(head, name):
                yield from json_rows(head, text, name)
            else:
                yield from text_rows(blocks(head, text), name, options, on_note)
        finally:
            if not text.closed:
                text.detach()  # The stream is the caller's to close.
    except UnicodeDecodeError:
        raise InputError(_NOT_TEXT) from None
    except RecursionError:
        raise InputError("its JSON is nested too deeply") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"it is damaged or cut short: {error}") from None


def _look_ahead(stream: BinaryIO) -> tuple[bytes, BinaryIO]:
    """The first four bytes, and a stream that still has them."""
    if isinstance(stream, io.BufferedReader) and stream.seekable() and stream.tell() == 0:
        return stream.peek(4)[:4], stream
    start = b""
    while len(start) < 4 and (more := stream.read(4 - len(start))):
        start += more
    return start, io.BufferedReader(_Resumed(start, stream), BLOCK_CHARACTERS)


class _Resumed(io.RawIOBase):
    def __init__(self, start: bytes, stream: BinaryIO) -> None:
        self._start = start
        # At a terminal, a full `read` would swallow the end of input and then wait for another.
        self._read = getattr(stream, "read1", stream.read)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data, self._start = self._start or self._read(len(buffer)), b""
        buffer[: len(data)] = data
        return len(data)
