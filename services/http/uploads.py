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
from tilesweep.services.reading import NamedStream
from tilesweep.shared.errors import InputError

_UNNAMED = "upload"
# What curl, fetch and Python's clients call a body unless they are told its type.
_DEFAULT_TYPES = ("application/x-www-form-urlencoded", "text/plain", "")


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


def unlabelled_json(request: Request, file: NamedStream) -> bytes | None:
    """The body, if it is no file but `{"boards": ...}` or `{"sweep": ...}` without its type."""
    if media_type(request.headers) not in _DEFAULT_TYPES:
        return None
    text = file.stream.read(limits.MOST_JSON_BYTES)
    file.stream.seek(0)
    try:
        is_request = text.lstrip().startswith(b"{") and from_json(text).keys() & {"boards", "sweep"}
    except ValueError:
        return None
    return text if is_request else None
