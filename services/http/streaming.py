"""Rows streamed in any format."""

import json
import logging
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from fastapi import HTTPException
from fastapi.responses import Response, StreamingResponse
from starlette.types import Message, Send

from tilesweep.services.writing import (
    MEDIA_TYPES,
    WriteOptions,
    page_table,
    result_bytes,
    table_bytes,
)
from tilesweep.shared.errors import TilesweepError
from tilesweep.shared.vocabulary import Format
from tilesweep.shared.work.pages import Page

ROW_FORMATS: dict[int | str, dict[str, Any]] = {
    200: {"content": {media_type.partition(";")[0]: {} for media_type in MEDIA_TYPES.values()}}
}


class RowStream(StreamingResponse):
    """Rows in a format, or with none as a JSON array.

    A fault before the first bytes gets its status. A later one cuts the connection, so that no
    client takes a part for the whole.
    """

    def __init__(
        self,
        pages: Iterable[Page],
        format: Format | None,
        options: WriteOptions,
        headers: Mapping[str, str],
    ) -> None:
        pieces = result_bytes(pages, format or Format.JSONL, options)
        if format is None:
            super().__init__(_json_array(pieces), headers=headers, media_type="application/json")
        else:
            super().__init__(pieces, headers=headers, media_type=MEDIA_TYPES[format])

    async def stream_response(self, send: Send) -> None:
        unsent: list[Message] = []

        async def send_once_there_are_bytes(message: Message) -> None:
            unsent.append(message)
            while message["type"] == "http.response.body" and unsent:
                await send(unsent.pop(0))

        try:
            await super().stream_response(send_once_there_are_bytes)
        except (TilesweepError, HTTPException) as error:
            if unsent:
                raise
            logging.getLogger(__name__).warning("A download was cut short. %s", error)


def first_rows_response(pages: Iterable[Page], count: int, options: WriteOptions) -> Response:
    tables = []
    for page in pages:
        tables.append(page_table(page, options).slice(0, count))
        count -= len(tables[-1])
        if not count:
            break
    rows = b"".join(_json_array(table_bytes(tables, Format.JSONL)))
    return Response(rows, media_type="application/json")


def noted(notes: list[str]) -> dict[str, str]:
    return {"Tilesweep-Notes": json.dumps(notes)} if notes else {}


def attachment(file_name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{file_name}"'}


def _json_array(json_lines: Iterable[bytes]) -> Iterator[bytes]:
    opened = False
    for lines in filter(None, json_lines):
        yield (b"," if opened else b"[") + lines[:-1].replace(b"\n", b",")
        opened = True
    yield b"]" if opened else b"[]"
