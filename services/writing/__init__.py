"""Answered pages become a table of results, and the table becomes a file or a stream."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from tilesweep.services.writing.boards import board_bytes
from tilesweep.services.writing.columns import WriteOptions, page_table
from tilesweep.services.writing.destination import check_destination, open_output, write_bytes
from tilesweep.services.writing.formats import (
    MEDIA_TYPES,
    choose_format,
    format_of_ending,
    table_bytes,
)
from tilesweep.services.writing.npz import npz_bytes
from tilesweep.services.writing.spelling import board_texts, spell_moves
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.errors import InputError
from tilesweep.shared.vocabulary import Format
from tilesweep.shared.work.pages import Page

__all__ = [
    "MEDIA_TYPES",
    "WriteOptions",
    "board_texts",
    "check_destination",
    "choose_format",
    "open_output",
    "page_table",
    "result_bytes",
    "spell_moves",
    "table_bytes",
    "write_boards",
    "write_results",
    "write_tables",
]

_DEFAULTS = WriteOptions()
# Other programs would take lines of text under these names for a damaged file.
_FOREIGN_ENDINGS = (".npy", ".json", ".xlsx", ".xls", ".pkl", ".pt", ".h5")


def result_bytes(
    pages: Iterable[Page], format: Format, options: WriteOptions = _DEFAULTS
) -> Iterator[bytes]:
    """The results in a format, piece by piece, in memory that does not grow with the job."""
    if format == Format.NPZ:
        return npz_bytes(_at_least_one(pages), options)
    only = ("status", "moves", "solutions") if format == Format.MOVES else None
    return table_bytes((page_table(page, options, only) for page in _at_least_one(pages)), format)


def write_results(
    pages: Iterable[Page],
    destination: Path | BinaryIO,
    format: Format,
    options: WriteOptions = _DEFAULTS,
) -> None:
    """Write to a stream, or to a file that appears only once it is complete."""
    write_bytes(result_bytes(pages, format, options), destination)


def write_tables(tables: Iterable[pa.Table], destination: Path | BinaryIO, format: Format) -> None:
    """Like `write_results`, for rows with any columns."""
    write_bytes(table_bytes(tables, format), destination)


def write_boards(
    batches: Iterable[Boards],
    puzzle: Puzzle,
    destination: Path | BinaryIO,
    format: Format | None = None,
) -> None:
    """Write boards alone: one a line, unless a format is given or the file's ending names one."""
    if format is None and isinstance(destination, Path):
        if destination.suffix.lower() in _FOREIGN_ENDINGS:
            raise InputError(
                f"{destination}: boards are not written as {destination.suffix}. "
                "Use .txt, .csv, .tsv, .jsonl, .parquet or .npz"
            )
        format = format_of_ending(destination)
        format = None if format == Format.TABLE else format
    write_bytes(board_bytes(batches, puzzle, format), destination)


def _at_least_one(pages: Iterable[Page]) -> Iterator[Page]:
    """A job of no rows still has columns."""
    pages = iter(pages)
    yield next(pages, Page(0, 0))
    yield from pages
