"""The `npz` format. An array's header states its size, so rows wait in a temporary file."""

import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tilesweep.services.columnar import flat, text_bytes
from tilesweep.services.writing.cells import plain_cells
from tilesweep.services.writing.columns import WriteOptions, page_table
from tilesweep.services.writing.formats import Outflow, with_fixed_types
from tilesweep.shared.boards.moves import move_flags
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.errors import InputError
from tilesweep.shared.work.answers import NO_LENGTH
from tilesweep.shared.work.pages import Page

_LONGEST_MESSAGE = 200  # NumPy pads every row's text to the longest.
_CHARACTERS_AT_ONCE = 2**22


def npz_bytes(pages: Iterable[Page], options: WriteOptions) -> Iterator[bytes]:
    return arrays_bytes(_array_table(page, options) for page in pages)


def array_column(boards: Boards) -> pa.Array:
    offsets = np.arange(len(boards) + 1, dtype=np.int32) * boards.shape[1]
    return pa.ListArray.from_arrays(offsets, boards.ravel())


def arrays_bytes(tables: Iterable[pa.Table]) -> Iterator[bytes]:
    """An array for each column of one or more tables."""
    with tempfile.TemporaryFile() as spool:
        writer, count = None, 0
        widths: dict[str, int] = {}
        for table in with_fixed_types(tables):
            table = pa.table({n: _storable(n, flat(table[n])) for n in table.column_names})
            writer = writer or pa.ipc.new_file(spool, table.schema)
            writer.write_table(table)
            count += len(table)
            _widen(widths, table)
        if writer is not None:
            writer.close()

        outflow = Outflow()
        with zipfile.ZipFile(outflow, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for at, name in enumerate(table.column_names):
                only = pa.ipc.IpcReadOptions(included_fields=[at], use_threads=False)
                reader = pa.ipc.open_file(spool, options=only)
                columns = (reader.get_batch(n)[0] for n in range(reader.num_record_batches))
                width = max(widths.get(name, 1), 1)
                step = max(_CHARACTERS_AT_ONCE // width, 1)
                # A column's name is the user's text, and must not become a path.
                entry = name.replace("/", "_").replace("\\", "_") + ".npy"
                with archive.open(entry, "w", force_zip64=True) as file:
                    empty = _array(name, flat(table[name])[:0], width)
                    header = np.lib.format.header_data_from_array_1_0(empty)
                    header["shape"] = (count, *empty.shape[1:])
                    np.lib.format.write_array_header_1_0(file, header)
                    for column in columns:
                        for start in range(0, len(column), step):
                            file.write(_array(name, column[start : start + step], width).data)
                            yield outflow.drain()
        yield outflow.drain()


def _array_table(page: Page, options: WriteOptions) -> pa.Table:
    """The page's results, with boards and best moves as they are stored and not as text."""
    table = page_table(page, options)
    cells = {answered.puzzle.shape.cells for answered in page.answered}
    _check_one_size(cells)
    boards = np.zeros((page.size, max(cells, default=0)), np.uint8)
    masks = np.zeros(page.size, np.uint8)
    for answered in page.answered:
        boards[answered.rows - page.first_row] = answered.boards
        masks[answered.rows - page.first_row] = answered.answers.records["best_moves"]
    columns = {
        "boards": array_column(boards),
        "lengths": table["length"],
        "message": pc.utf8_slice_codeunits(table["message"], 0, _LONGEST_MESSAGE),
    }
    if options.best_moves:
        columns["best_moves"] = pa.array(masks)
    for name in table.column_names:
        if name in ("boards", "lengths"):
            columns[f"input_{name}"] = table[name]
        elif name not in ("board", "length", "rank", *columns):
            columns[name] = table[name]
    return pa.table(columns)


def _storable(name: str, column: pa.Array) -> pa.Array:
    """A column of a type that NumPy holds without pickling, and with no nulls."""
    kind = column.type
    if name == "boards":
        return column
    if pa.types.is_signed_integer(kind):
        return column.fill_null(NO_LENGTH)
    if pa.types.is_floating(kind):
        return column.cast(pa.float64()).fill_null(np.nan)
    if pa.types.is_unsigned_integer(kind) or pa.types.is_boolean(kind):
        return column.fill_null(pa.scalar(0).cast(kind))
    return plain_cells(column)


def _widen(widths: dict[str, int], table: pa.Table) -> None:
    cells = pc.max(pc.list_value_length(table["boards"])).as_py() or 0
    _check_one_size({cells, widths.get("boards", 0)} - {0})
    widths["boards"] = cells or widths.get("boards", 0)
    for field in table.schema:
        if field.type == pa.string():
            longest = pc.max(pc.utf8_length(table[field.name])).as_py() or 1
            widths[field.name] = max(widths.get(field.name, 1), longest)


def _check_one_size(cells: set[int]) -> None:
    if len(cells) > 1:
        sizes = " and ".join(map(str, sorted(cells)))
        raise InputError(f"npz holds boards of one size, not {sizes} cells: write parquet or csv")


def _array(name: str, column: pa.Array, width: int) -> NDArray[Any]:
    if name == "boards":
        tiles = column.flatten().to_numpy()
        shape = len(column), width
        return tiles.reshape(shape) if tiles.size else np.zeros(shape, np.uint8)
    if column.type == pa.string():
        return _unicode(column, width)
    values: NDArray[Any] = column.to_numpy(zero_copy_only=False)
    return move_flags(values) if name == "best_moves" and column.type == pa.uint8() else values


def _unicode(texts: pa.Array, width: int) -> NDArray[np.str_]:
    padded = text_bytes(pc.utf8_rpad(texts, width, "\0"))
    return np.frombuffer(padded.decode().encode("utf-32-le"), f"<U{width}")
