"""An uploaded file. It is gathered on disk, so that a broken upload never becomes a job."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import BinaryIO, cast

from fastapi import Request
from pydantic_core import from_json
from starlette.datastructures import UploadFile

from tilesweep.services.http import limits
from tilesweep.services.http.guard import media_type
from tilesweep.services.reading import NamedStream, ReadOptions, read_board
from tilesweep.shared.errors import InputError

_UNNAMED = "upload"
_LONGEST_BOARD_BYTES = 2**16
_CURL_TYPE = "application/x-www-form-urlencoded"
# What curl, fetch and Python's clients call a body unless they are told its type.
_DEFAULT_TYPES = (_CURL_TYPE, "text/plain", "")


@asynccontextmanager
async def uploaded_file(request: Request, name: str) -> AsyncIterator[NamedStream]:
    """The request's body, or the one file of its form."""
    if media_type(request.headers) == "multipart/form-data":
        async with request.form(max_files=1) as form:
            parts = [part for _, part in form.multi_items()]
            if len(parts) != 1 or not isinstance(parts[0], UploadFile):
                raise InputError("a form holds one file and nothing else; options go in the query")
            yield NamedStream(name or parts[0].filename or _UNNAMED, parts[0].file)
        return
    with tempfile.TemporaryFile() as file:
        upload = UploadFile(cast(BinaryIO, file))
        async for piece in request.stream():
            await upload.write(piece)
        await upload.seek(0)
        yield NamedStream(name or _UNNAMED, upload.file)


def unlabelled_json(request: Request, file: NamedStream, options: ReadOptions) -> bytes | None:
    """The body, if it is no file but `{"boards": ...}` or `{"sweep": ...}` without its type."""
    kind = media_type(request.headers)
    if kind not in _DEFAULT_TYPES:
        return None
    text = file.stream.read(limits.MOST_JSON_BYTES)
    file.stream.seek(0)
    if kind == _CURL_TYPE:
        _refuse_joined_lines(text, options)
    try:
        is_request = text.lstrip().startswith(b"{") and from_json(text).keys() & {"boards", "sweep"}
    except ValueError:
        return None
    return text if is_request else None


def _refuse_joined_lines(text: bytes, options: ReadOptions) -> None:
    """`curl -d @FILE` drops line breaks, after which a table would pass for a single row."""
    # Binary files hold a zero byte, and JSON needs no line breaks.
    if not text or any(mark in text for mark in b"\n\r\0") or text.lstrip()[:1] in b"[{":
        return
    try:
        read_board(text[:_LONGEST_BOARD_BYTES].decode(errors="replace"), options)
    except InputError as error:
        raise InputError(
            f"the body is one line, and no board ({error}). "
            "`curl -d @FILE` drops line breaks: send a file with `--data-binary @FILE`"
        ) from None
