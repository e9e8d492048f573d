"""Parquet, `.npy` and `.npz` files, a block of rows at a time."""

import math
import shutil
import tempfile
import tokenize
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any, BinaryIO

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tilesweep.services.reading.board.notation import board_as_text
from tilesweep.services.reading.columns import (
    BOARD_NAMES,
    check_width,
    named_columns,
)
from tilesweep.services.reading.rows import Rows, column_key
from tilesweep.services.reading.values import array_rows, arrow_rows
from tilesweep.shared.boards.shape import MOST_CELLS
from tilesweep.shared.errors import InputError, TooLargeError
from tilesweep.shared.work.answers import NO_LENGTH
from tilesweep.shared.work.pages import MOST_PAGE_ROWS

_BLOCK_BYTES = 2**24
_LARGEST_ROW_BYTES = 2**24
_LARGEST_COLUMN_ORDER_BYTES = 2**30  # Such an array cannot be read row by row.


def parquet_rows(stream: BinaryIO) -> Iterator[Rows]:
    import pyarrow.parquet as pq

    with _seekable(stream) as file, _as_damage("Parquet"):
        batches = pq.ParquetFile(file, pre_buffer=False).iter_batches(MOST_PAGE_ROWS)
        yield from arrow_rows(map(_validated, batches))


def npy_rows(stream: BinaryIO) -> Iterator[Rows]:
    with _as_damage("NumPy"):
        array = _StoredArray(stream)
        yield from array_rows(array.blocks(_block_rows(array.row_bytes)), array.shape)


def npz_rows(stream: BinaryIO) -> Iterator[Rows]:
    """The array of boards, with every other array of its length as a column."""
    with _seekable(stream) as file, _as_damage("npz"), ExitStack() as stack:
        archive = stack.enter_context(zipfile.ZipFile(file))
        check_width(len(archive.namelist()))
        arrays = {
            name.removesuffix(".npy"): _StoredArray(stack.enter_context(archive.open(name)))
            for name in archive.namelist()
            if name.endswith(".npy")
        }
        boards = arrays.pop(_boards_name(arrays))
        settings: dict[str, str] = {
            name: board_as_text(next(arrays.pop(name).blocks(MOST_CELLS)).tolist())
            for name in ("shape", "goal")
            if name in arrays and _is_one_value(arrays[name], boards)
        }
        others = {name: a for name, a in arrays.items() if a.shape[:1] == boards.shape[:1]}
        step = _block_rows(sum(array.row_bytes for array in (boards, *others.values())))
        blocks = {name: array.blocks(step) for name, array in others.items()}
        for rows in array_rows(boards.blocks(step), boards.shape):
            columns = {name: pa.repeat(text, len(rows)) for name, text in settings.items()}
            if len(rows) > 1 or boards.shape[0] == 1:
                columns |= dict(_column(name, next(block)) for name, block in blocks.items())
            rows.columns = named_columns(list(columns), list(columns.values()))
            yield rows


class _StoredArray:
    """An array in NumPy's format, which is read in blocks and never unpickled."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        version = np.lib.format.read_magic(stream)
        read_header = (
            np.lib.format.read_array_header_1_0
            if version == (1, 0)
            else np.lib.format.read_array_header_2_0
        )
        self.shape, self._by_column, self.dtype = read_header(stream)
        if self.dtype.hasobject:
            raise InputError("it holds pickled objects, which are not safe to read")
        self.size = math.prod(self.shape)
        self.row_bytes = math.prod(self.shape[1:]) * self.dtype.itemsize
        if self.shape and self.shape[0] and not self.row_bytes:
            raise InputError("the rows of its array are empty")
        if self.row_bytes > _LARGEST_ROW_BYTES:
            raise TooLargeError(f"a row of an array has at most {_LARGEST_ROW_BYTES:,} bytes")

    def blocks(self, step: int) -> Iterator[NDArray[Any]]:
        if not self.shape:
            yield self._read(1).reshape(())
        elif self._by_column:
            if self.size * self.dtype.itemsize > _LARGEST_COLUMN_ORDER_BYTES:
                raise TooLargeError(
                    "an array in Fortran order has at most 1 GB: save it in C order"
                )
            whole = self._read(self.size).reshape(self.shape, order="F")
            yield from (whole[start : start + step] for start in range(0, len(whole), step))
        else:
            for start in range(0, self.shape[0], step):
                shape = min(step, self.shape[0] - start), *self.shape[1:]
                yield self._read(math.prod(shape)).reshape(shape)

    def _read(self, count: int) -> NDArray[Any]:
        data = self._stream.read(count * self.dtype.itemsize)
        if len(data) < count * self.dtype.itemsize:
            raise InputError("it is cut short")
        return np.frombuffer(data, self.dtype).astype(self.dtype.newbyteorder("="))


def _boards_name(arrays: dict[str, _StoredArray]) -> str:
    if not arrays:
        raise InputError("workbooks and zip archives are not read: save as CSV, or unpack it")
    named = [name for name in arrays if column_key(name) in BOARD_NAMES]
    likely = [name for name, array in arrays.items() if len(array.shape) > 1 and name != "goal"]
    found = named or likely or list(arrays)
    if len(found) > 1:
        raise InputError(f"which of {', '.join(found[:12])} holds the boards? Name it 'boards'")
    return found[0]


def _is_one_value(array: _StoredArray, boards: _StoredArray) -> bool:
    """Whether a shape or a goal is one for all boards, and not one for each."""
    if array.dtype.kind in "SU":
        return not array.shape
    return 0 < array.size <= MOST_CELLS and (
        len(array.shape) < 2 or array.shape == boards.shape[1:]
    )


def _column(name: str, block: NDArray[Any]) -> tuple[str, pa.Array]:
    if block.ndim > 1 or block.dtype.kind not in "iufb":
        values = block.tolist() if block.dtype.kind in "iufb" else block.astype(str).tolist()
        return name, pa.array(values)
    if name == "lengths":
        return "length", pa.array(block, mask=block == NO_LENGTH)
    return name, pa.array(block)


def _block_rows(row_bytes: int) -> int:
    return min(max(_BLOCK_BYTES // max(row_bytes, 1), 2), MOST_PAGE_ROWS)


def _validated(batch: pa.RecordBatch) -> pa.RecordBatch:
    batch.validate(full=True)
    return batch


@contextmanager
def _seekable(stream: BinaryIO) -> Iterator[IO[bytes]]:
    """These formats keep their index at the end, so a pipe is copied to a temporary file."""
    if stream.seekable():
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield copy


@contextmanager
def _as_damage(kind: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (
        pa.ArrowException,
        zipfile.BadZipFile,
        tokenize.TokenError,
        ValueError,
        TypeError,
        SyntaxError,
        RuntimeError,
        OverflowError,
    ) as error:
        raise InputError(f"this {kind} file is damaged: {str(error)[:200]}") from None
