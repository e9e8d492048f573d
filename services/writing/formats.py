"""Tables as the bytes of each output format."""

import io
import json
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from tilesweep.services.columnar import as_text, flat, text_bytes
from tilesweep.services.writing.cells import json_cells, plain_cells, spreadsheet_cells
from tilesweep.services.writing.terminal import terminal_bytes
from tilesweep.shared.errors import InputError
from tilesweep.shared.vocabulary import Format

MEDIA_TYPES = {
    Format.TABLE: "text/plain; charset=utf-8",
    Format.CSV: "text/csv; charset=utf-8",
    Format.TSV: "text/tab-separated-values; charset=utf-8",
    Format.JSONL: "application/x-ndjson",
    Format.PARQUET: "application/vnd.apache.parquet",
    Format.NPZ: "application/zip",
    Format.MOVES: "text/plain; charset=utf-8",
}
_ENDINGS = {f".{format}": format for format in Format} | {
    ".ndjson": Format.JSONL,
    ".txt": Format.TABLE,
}


def choose_format(format: Format | None, path: Path | None, terminal: bool = False) -> Format:
    """The format that was asked for, or else the one that suits the destination."""
    if format is not None:
        if path is None and terminal and format in (Format.PARQUET, Format.NPZ):
            raise InputError(f"{format} is not text: write it to a file with -o")
        return Format(format)
    if path is None:
        return Format.TABLE if terminal else Format.CSV
    found = format_of_ending(path)
    if found is None and path.suffix:
        known = ", ".join(_ENDINGS)
        raise InputError(f"{path}: no format has this ending. Use one of {known}, or give --format")
    return found or Format.CSV


def format_of_ending(path: Path) -> Format | None:
    return _ENDINGS.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def table_bytes(tables: Iterable[pa.Table], format: Format) -> Iterator[bytes]:
    if format not in _ENCODERS:
        raise InputError(f"--format {format} is for solved boards only")
    return _ENCODERS[format](tables)


class Outflow(io.RawIOBase):
    """A file for libraries to write to, whose bytes are passed on as they come."""

    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._pieces.append(bytes(data))
        return len(self._pieces[-1])

    def drain(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


def with_fixed_columns(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Give every table the columns of the first, for formats that name theirs once.

    A JSON record far down a file can bring a new key. Its value is kept in the row's message.
    """
    schema = None
    for table in tables:
        schema = schema or table.schema
        if table.column_names != schema.names:
            table = _fitted(table, schema)
        yield table


def with_fixed_types(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
    schema = None
    for table in with_fixed_columns(tables):
        schema = schema or table.schema
        for at, field in enumerate(schema):
            if table.field(at).type != field.type:
                table = table.set_column(at, field, _converted(flat(table[at]), field))
        yield table


def _converted(column: pa.Array, field: pa.Field) -> pa.Array:
    try:
        return as_text(column) if field.type == pa.string() else column.cast(field.type)
    except pa.ArrowException:
        raise InputError(
            f"the column {field.name!r} holds both {field.type} and {column.type}, "
            "which this format cannot store: write csv or jsonl"
        ) from None


def _fitted(table: pa.Table, schema: pa.Schema) -> pa.Table:
    columns = dict(zip(table.column_names, map(flat, table.columns), strict=True))
    for name in table.column_names:
        if name not in schema.names:
            late = pc.binary_join_element_wise(f"{name}: ", as_text(columns[name]), "")
            both = pc.binary_join_element_wise(columns["message"], late, "; ")
            columns["message"] = pc.coalesce(both, late, columns["message"])
    return pa.table({f.name: columns.get(f.name, pa.nulls(len(table), f.type)) for f in schema})


def _delimited(tables: Iterable[pa.Table], delimiter: str) -> Iterator[bytes]:
    for number, table in enumerate(with_fixed_columns(tables)):
        if number == 0:
            header = spreadsheet_cells(pa.array(table.column_names)).to_pylist()
            yield f"{delimiter.join(header)}\n".encode()
        cells = [spreadsheet_cells(flat(column)) for column in table.columns]
        try:
            # Arrow's writer is the quickest way to join cells, but takes none that is quoted.
            sink = pa.BufferOutputStream()
            plain = pyarrow.csv.WriteOptions(
                include_header=False, delimiter=delimiter, quoting_style="none"
            )
            pyarrow.csv.write_csv(pa.table(cells, table.column_names), sink, plain)
            lines = sink.getvalue().to_pybytes()
        except pa.ArrowInvalid:
            cells[-1] = pc.binary_join_element_wise(cells[-1], "", "\n")
            lines = text_bytes(pc.binary_join_element_wise(*cells, delimiter))
        yield lines


def _json_lines(tables: Iterable[pa.Table]) -> Iterator[bytes]:
    for table in tables:
        parts, text = [], "{"
        for name, column in zip(table.column_names, table.columns, strict=True):
            cells, quote = json_cells(flat(column))
            parts += [f"{text}{json.dumps(name)}:{quote}", cells]
            text = f"{quote},"
        yield text_bytes(pc.binary_join_element_wise(*parts, text[:-1] + "}\n", ""))


def _moves(tables: Iterable[pa.Table]) -> Iterator[bytes]:
    for table in tables:
        if "status" not in table.column_names:
            raise InputError("--format moves is for solved boards only")
        lines = pc.coalesce(flat(table["moves"]), flat(table["status"]))
        if "solutions" in table.column_names:
            every = flat(table["solutions"])
            lines = pc.if_else(every.is_valid(), plain_cells(every), lines)
        yield text_bytes(pc.binary_join_element_wise(lines, "", "\n"))


def _parquet(tables: Iterable[pa.Table]) -> Iterator[bytes]:
    import pyarrow.parquet as pq

    tables = with_fixed_types(tables)
    first = next(tables, pa.table({}))
    # Ids, boards, ranks and moves seldom repeat, so a dictionary of them only costs time.
    repeating = [
        name for name in first.column_names if name not in ("id", "board", "rank", "moves")
    ]
    outflow = Outflow()
    with pq.ParquetWriter(outflow, first.schema, use_dictionary=repeating) as writer:
        for table in chain([first], tables):
            writer.write_table(table)
            yield outflow.drain()
    yield outflow.drain()


_ENCODERS: dict[Format, Callable[[Iterable[pa.Table]], Iterator[bytes]]] = {
    Format.TABLE: terminal_bytes,
    Format.CSV: partial(_delimited, delimiter=","),
    Format.TSV: partial(_delimited, delimiter="\t"),
    Format.JSONL: _json_lines,
    Format.PARQUET: _parquet,
    Format.MOVES: _moves,
}
