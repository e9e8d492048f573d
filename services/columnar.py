"""Operations on Arrow columns that reading, writing and grading share."""

import json
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

# What a spreadsheet would run. Writers put an apostrophe before it, and readers take one off.
FORMULA = r"^'*\s*[=+\-@]"


def text_offsets(texts: pa.Array) -> NDArray[np.int32]:
    """Where each text starts in `text_bytes`, and where the last one ends."""
    offsets = _raw_offsets(texts)
    return offsets - int(offsets[0])


def text_bytes(texts: pa.Array) -> bytes:
    """All texts, end to end."""
    offsets, data = _raw_offsets(texts), texts.buffers()[2]
    return b"" if data is None else bytes(data[offsets[0] : offsets[-1]])


def has_any(texts: pa.Array, characters: bytes) -> bool:
    """Whether any text holds one of these ASCII characters; far quicker than a pattern."""
    data = text_bytes(texts)
    return any(character in data for character in characters)


def as_text(column: pa.Array) -> pa.Array:
    """A column of any type as text, with its nulls."""
    kind = column.type
    if kind == pa.string():
        return column
    if pa.types.is_boolean(kind):
        return pa.array(["false", "true"]).take(column.cast(pa.uint8()))
    if pa.types.is_float64(kind) or pa.types.is_int16(kind):
        # Lengths and times repeat, so each distinct value is spelled once.
        coded = pc.dictionary_encode(column)
        return coded.dictionary.cast(pa.string()).take(coded.indices)
    try:
        return column.cast(pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return pa.array(map(value_text, column.to_pylist()), pa.string())


def value_text(value: object) -> str | None:
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, default=str)


def flat(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """The column as one array, without a copy if it is in one piece."""
    if not isinstance(column, pa.ChunkedArray):
        return column
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def common_schema(schemas: Iterable[pa.Schema]) -> pa.Schema:
    """Every column of any schema; one whose types differ is text."""
    types: dict[str, pa.DataType] = {}
    for schema in schemas:
        for field in schema:
            same = types.get(field.name, field.type) == field.type
            types[field.name] = field.type if same else pa.string()
    return pa.schema(types)


def conformed(table: pa.Table | None, schema: pa.Schema, rows: int) -> pa.Table:
    """A table's rows under a `common_schema`, with nulls in the columns that it lacks."""

    def column(field: pa.Field) -> pa.Array:
        if table is None or field.name not in table.column_names:
            return pa.nulls(rows, field.type)
        values = flat(table[field.name])
        return values if values.type == field.type else as_text(values)

    return pa.table({field.name: column(field) for field in schema})


def concatenated(tables: list[pa.Table]) -> pa.Table:
    """One table of all rows, whichever columns and types each part has."""
    schema = common_schema(table.schema for table in tables)
    return pa.concat_tables([conformed(table, schema, len(table)) for table in tables])


def _raw_offsets(texts: pa.Array) -> NDArray[np.int32]:
    if not len(texts):
        return np.zeros(1, np.int32)
    return np.frombuffer(texts.buffers()[1], np.int32, len(texts) + 1, 4 * texts.offset)
