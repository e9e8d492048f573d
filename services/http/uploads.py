"""An uploaded file. It is gathered on disk, so that a broken upload never becomes a job."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import BinaryIO, cast

from fastapi import Request
from starlette.datastructures import UploadFile

from tilesweep.services.http.guard import media_type
from tilesweep.services.reading import NamedStream
from tilesweep.shared.errors import InputError

_UNNAMED = "upload"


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
