"""Any number of inputs become one stream of pages."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

import pyarrow as pa

from tilesweep.services.columnar import common_schema
from tilesweep.services.reading.options import OnNote, ReadOptions
from tilesweep.services.reading.paging import Pager, joined
from tilesweep.services.reading.rows import Rows
from tilesweep.services.reading.sources import Input, Source, naming, source_inputs, value_inputs
from tilesweep.shared.errors import InputError
from tilesweep.shared.work.pages import Page

SOURCE_COLUMN = "source"

_DEFAULTS = ReadOptions()


def read_pages(
    sources: Iterable[Source], options: ReadOptions = _DEFAULTS, on_note: OnNote | None = None
) -> Iterator[Page]:
    """Stream the rows of files, folders, streams, `-` and boards; none means standard input.

    A bad row is one of a page's `invalid` rows. Input that is unreadable, or could be read in
    two ways, raises `InputError`. What is only worth saying goes to `on_note`.
    """
    return _pages(source_inputs(sources), options, on_note or warn)


def pages_of(
    values: Any, options: ReadOptions = _DEFAULTS, on_note: OnNote | None = None
) -> Iterator[Page]:
    """Like `read_pages`, for an array, a table or an iterable of boards.

    A file is given as a `Path`. A string is the boards' text, and never names a file.
    """
    return _pages(value_inputs(values), options, on_note or warn)


def pages_by_input(
    inputs: list[Input], options: ReadOptions, on_note: OnNote
) -> Iterator[tuple[str, Iterator[Page]]]:
    """Each input's name and pages, with its rows numbered apart from the others'."""
    readings = [_Reading(source, options, on_note) for source in inputs]
    schemas = []
    for reading in readings if len(inputs) > 1 else []:
        with suppress(InputError):  # It is raised again in its turn.
            schemas.append(reading.labels())
    labels = common_schema(schemas) if schemas else None
    for reading in readings:
        yield reading.name, joined(reading.pages(0), labels)


def _pages(inputs: list[Input], options: ReadOptions, on_note: OnNote) -> Iterator[Page]:
    several = len(inputs) > 1
    readings = [_Reading(source, options, on_note, with_source=several) for source in inputs]

    def in_turn() -> Iterator[Page]:
        first_row = 0
        for reading in readings:
            for page in reading.pages(first_row):
                first_row += page.size
                yield page

    # A header is written once, so every file's columns are learnt before the first row.
    labels = common_schema(reading.labels() for reading in readings) if several else None
    yield from joined(in_turn(), labels)


class _Reading:
    """One input being read."""

    def __init__(
        self, source: Input, options: ReadOptions, on_note: OnNote, with_source: bool = False
    ) -> None:
        self.name, self._source = source.name, source
        self._options, self._on_note, self._with_source = options, on_note, with_source
        self._batches = self._rows(on_note)

    def labels(self) -> pa.Schema:
        if self._source.can_reopen:
            first = next(self._rows(lambda _: None), None)
        else:
            first = next(self._batches, None)
            self._batches = chain(filter(None, [first]), self._batches)
        return pa.schema([]) if first is None else pa.table(first.labels).schema

    def pages(self, first_row: int) -> Iterator[Page]:
        return Pager(self.name, self._options, self._on_note).pages(self._batches, first_row)

    def _rows(self, on_note: OnNote) -> Iterator[Rows]:
        with naming(self.name):
            for rows in self._source.rows(self._options, lambda n: on_note(f"{self.name}, {n}")):
                if self._with_source:
                    _add_source(rows, self.name)
                yield rows


def _add_source(rows: Rows, name: str) -> None:
    if SOURCE_COLUMN in rows.columns:
        rows.columns[f"input_{SOURCE_COLUMN}"] = rows.columns[SOURCE_COLUMN]
    rows.columns[SOURCE_COLUMN] = pa.repeat(name, len(rows))


def warn(note: str) -> None:
    warnings.warn(note, stacklevel=2)
