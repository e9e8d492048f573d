"""Rows from what is already in memory: arrays, tables, and Python or JSON values."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tilesweep.services.columnar import as_text, flat, value_text
from tilesweep.services.reading.board.notation import (
    TILE_OF_WORD,
    board_as_text,
    is_board,
    list_length,
)
from tilesweep.services.reading.columns import (
    BOARD_NAMES,
    LIKELY_BOARD_NAMES,
    RANK_NAMES,
    SAMPLE_ROWS,
    BoardPlace,
    check_width,
    find_board,
    has_moves,
    named_columns,
    no_board_column,
    table_rows,
)
from tilesweep.services.reading.rows import Rows, column_key
from tilesweep.services.results import Results
from tilesweep.shared.boards.shape import MOST_CELLS
from tilesweep.shared.errors import InputError
from tilesweep.shared.work.pages import MOST_PAGE_ROWS


def value_rows(values: Any) -> Iterator[Rows]:
    """Rows from an array, a table, a mapping of columns, or any iterable of boards or records."""
    if isinstance(values, Results):
        values = values.to_arrow()
    if hasattr(values, "__arrow_c_stream__") and hasattr(values, "columns"):
        yield from arrow_rows(pa.table(values).to_batches(MOST_PAGE_ROWS))
    elif hasattr(values, "__array__") and np.asarray(values).dtype.kind in "iuf":
        array = np.asarray(values)
        yield from array_rows([array], array.shape)
    elif isinstance(values, Iterable):
        # A list of two is two rows, and never a board with its moves.
        if isinstance(values, Mapping | tuple) or (
            isinstance(values, list | range) and _is_one_board(values)
        ):
            values = items_of(values)
        yield from item_rows(enumerate(values, 1), "row")
    else:
        raise InputError(f"boards come as an array or an iterable, not as {type(values).__name__}")


def array_rows(blocks: Iterable[NDArray[Any]], shape: tuple[int, ...]) -> Iterator[Rows]:
    """Rows from the consecutive blocks of an array of this shape."""
    if not 1 <= len(shape) <= 3:
        raise InputError(f"an array of boards is (N, cells) or (N, rows, columns), not {shape}")
    done = 0
    for block in blocks:
        if block.dtype.kind not in "iufSU":
            raise InputError(f"an array of boards holds numbers or text, not {block.dtype}")
        if block.shape == shape and block.ndim < 3 and block.size <= MOST_CELLS and is_board(block):
            block = block[np.newaxis]
        numbers = np.arange(len(block)) + done + 1
        done += len(block)
        if block.dtype.kind in "SU":
            yield Rows(_texts(block.astype(str).tolist()), numbers, "row")
        elif block.ndim == 1:
            yield Rows(as_text(pa.array(block.tolist())), numbers, "row", are_ranks=True)
        else:
            yield Rows(block, numbers, "row")


def arrow_rows(batches: Iterable[pa.RecordBatch]) -> Iterator[Rows]:
    place, done = None, 0
    for batch in filter(len, batches):
        names, columns = batch.schema.names, [_plain(flat(column)) for column in batch.columns]
        place = place or _place(names, columns)
        yield _table_rows(names, columns, place, np.arange(len(batch)) + done + 1, "row", False)
        done += len(batch)


def items_of(value: Any) -> Iterable[Any]:
    """The boards or records in a value, which may itself be one."""
    if isinstance(value, Mapping):
        return _mapping_items(value)
    if isinstance(value, list | tuple | range) and not (_is_one_board(value) or _is_pair(value)):
        return value
    return [value]


def item_rows(
    items: Iterable[tuple[int, Any]], unit: str, any_board: bool = False
) -> Iterator[Rows]:
    """Rows from numbered items: boards, records, pairs of a board and its moves, or faults."""
    items = iter(items)
    while batch := list(islice(items, MOST_PAGE_ROWS)):
        numbers, values = np.array([number for number, _ in batch]), [value for _, value in batch]
        faults = {at: str(value) for at, value in enumerate(values) if type(value) is InputError}
        for at in faults:
            values[at] = None
        has_records = any(issubclass(kind, Mapping) for kind in set(map(type, values)))
        if has_records or any(map(_is_pair, values)):
            rows = _record_rows(list(map(_record, values)), numbers, unit, any_board)
        else:
            rows = Rows(_boards(values), numbers, unit)
        rows.faults, any_board = faults, True
        yield rows


def _record_rows(
    records: list[Mapping[Any, Any]], numbers: NDArray[np.int64], unit: str, any_board: bool
) -> Rows:
    keys = list(dict.fromkeys(key for record in records for key in record))
    check_width(len(keys))
    cells: dict[str, tuple[str, list[Any]]] = {}
    for key in keys:  # Keys that differ only in case are one column.
        values = [record.get(key) for record in records]
        column = column_key(str(key)) or str(key)
        name, earlier = cells.get(column, (_clean(str(key)), None))
        if earlier is not None:
            values = [new if old is None else old for old, new in zip(earlier, values, strict=True)]
        cells[column] = name, values
    names, columns = [name for name, _ in cells.values()], [_column(v) for _, v in cells.values()]
    return _table_rows(names, columns, _place(names, columns), numbers, unit, any_board)


def _place(names: Sequence[str], columns: Sequence[pa.Array]) -> BoardPlace | None:
    sample = zip(*(column[:SAMPLE_ROWS].to_pylist() for column in columns), strict=True)
    return find_board(names, list(sample))


def _table_rows(
    names: list[str],
    columns: list[pa.Array],
    place: BoardPlace | None,
    numbers: NDArray[np.int64],
    unit: str,
    may_lack_boards: bool,
) -> Rows:
    if place is not None:
        return table_rows(names, columns, place, numbers, unit)
    if not (may_lack_boards or has_moves(names)):
        raise no_board_column(names)
    return Rows(pa.repeat("", len(numbers)), numbers, unit, named_columns(names, columns))


def _record(value: Any) -> Mapping[Any, Any]:
    if isinstance(value, Mapping):
        return value
    if _is_pair(value):
        return {"board": value[0], "label" if isinstance(value[1], int) else "moves": value[1]}
    return {} if value is None else {"board": value}


def _mapping_items(mapping: Mapping[Any, Any]) -> Iterable[Any]:
    """A record; a wrapper such as {"goal": ..., "boards": [...]}; columns; or boards by id."""
    lists = {
        key: value
        for key, value in mapping.items()
        if _is_collection(value) or (column_key(str(key)) in RANK_NAMES and list_length(value))
    }
    if not lists and any(column_key(str(k)) in BOARD_NAMES + LIKELY_BOARD_NAMES for k in mapping):
        return [mapping]
    settings = {k: v for k, v in mapping.items() if column_key(str(k)) in ("shape", "goal")}
    if lists:
        count = len(next(iter(lists.values())))
        columns = {
            key: value
            for key, value in mapping.items()
            if key in lists or (key not in settings and list_length(value) == count)
        }
        if any(len(value) != count for value in columns.values()):
            raise InputError(f"the lists {', '.join(map(repr, lists))} differ in length")
        shared = {key: value for key, value in settings.items() if key not in lists}
        if len(columns) == 1 and _is_collection(*columns.values()):
            return ({**shared, **_record(item)} for item in next(iter(lists.values())))
        rows = zip(*columns.values(), strict=True)
        return ({**shared, **dict(zip(columns, row, strict=True))} for row in rows)
    inner = [value for value in mapping.values() if isinstance(value, Mapping)]
    if len(inner) == len(mapping) == 1 and any(map(_is_collection, inner[0].values())):
        return _mapping_items(inner[0])
    if len(mapping) > 1 and not settings and all(map(is_board, mapping.values())):
        return ({"id": key, "board": board} for key, board in mapping.items())
    return [mapping]


def _is_collection(value: Any) -> bool:
    """Whether this is a list of boards or records, and not one board or a list of labels."""
    if not list_length(value) or type(value[0]) is int or _is_one_board(value):
        return False
    items = [_record(item) for item in value[:SAMPLE_ROWS]]
    return any(is_board(cell) for item in items for cell in item.values())


def _is_one_board(value: Sequence[Any]) -> bool:
    """Whether a list is meant as one board, be it sound or not, and not as a list of boards."""
    if not 0 < len(value) <= MOST_CELLS:
        return False
    if all(isinstance(item, int | float | np.number) or _is_tile_word(item) for item in value):
        return not any(map(is_board, value))
    widths = {list_length(item) for item in value}
    if len(value) > 1 and is_board(value):
        return True
    is_square = widths == {len(value)} and len(value) < 9
    return is_square and not any(is_board(item) or _is_pair(item) for item in value)


def _is_tile_word(item: Any) -> bool:
    return isinstance(item, str) and item in TILE_OF_WORD


def _is_pair(value: Any) -> bool:
    """Whether this is a board with its moves or its label."""
    if not (isinstance(value, (list, tuple)) and len(value) == 2):
        return False
    board, other = value
    if not (list_length(board) or (isinstance(board, str) and is_board(board))):
        return False
    if isinstance(other, int | str):
        return isinstance(other, int) or not is_board(other)
    # Moves are tiles' numbers, so a list of them never holds the blank.
    is_moves = isinstance(other, list) and all(
        isinstance(move, str) or (type(move) is int and move) for move in other
    )
    return (
        is_moves
        and (list_length(board[0]) is not None or len(other) != len(board))
        and is_board(board)
    )


def _boards(values: list[Any]) -> pa.Array | NDArray[Any]:
    if list_length(values[0]):
        try:
            array = np.array(values)
        except ValueError:  # Their sizes differ.
            return _texts(values)
        if array.dtype.kind in "iuf" and array.ndim <= 3:
            return array
    return _texts(values)


def _texts(values: list[Any]) -> pa.Array:
    return pa.array([_clean(board_as_text(value)) for value in values], pa.string())


def _column(values: list[Any]) -> pa.Array:
    """Simple values keep their type, and anything else becomes text."""
    values = [value.tolist() if hasattr(value, "tolist") else value for value in values]
    try:
        column = pa.array(values)
        if is_simple(column.type):
            return column
    except (pa.ArrowException, OverflowError, UnicodeError):
        pass
    return pa.array([text and _clean(text) for text in map(value_text, values)], pa.string())


def is_simple(kind: pa.DataType) -> bool:
    """Whether a type is text, a number, or a list or a grid of them."""
    for _ in range(2):
        kind = kind.value_type if pa.types.is_list(kind) else kind
    return bool(kind == pa.string() or (pa.types.is_primitive(kind) and kind != pa.null()))


def column_rows(table: pa.Table, numbers: NDArray[np.int64], unit: str) -> Rows | None:
    """The rows of a table, if it has boards."""
    names, columns = table.column_names, list(map(flat, table.columns))
    place = _place(names, columns)
    return None if place is None else table_rows(names, columns, place, numbers, unit)


def _plain(column: pa.Array) -> pa.Array:
    """A column without the wrappings that other libraries put on text and arrays."""
    if isinstance(column, pa.ExtensionArray):
        column = column.storage
    if isinstance(column, pa.DictionaryArray):
        column = column.dictionary_decode()
    is_text = pa.types.is_large_string(column.type) or pa.types.is_string_view(column.type)
    return column.cast(pa.string()) if is_text or column.type == pa.null() else column


def _clean(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no file can hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()
