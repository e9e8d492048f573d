"""The msgpack encoding of everything that is queued or stored.

A message is `[FORMAT_VERSION, value]`. Arrays, Arrow tables and the classes of `_CLASSES` are
extension types, so decoding builds those and nothing else.
"""

import dataclasses
from typing import Any

import msgpack
import numpy as np

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Shape
from tilesweep.shared.boards.sweeps import RandomSweep, RankSweep
from tilesweep.shared.errors import FormatVersionError
from tilesweep.shared.work.answers import RECORD, Answered, Answers
from tilesweep.shared.work.chunks import BoardChunk, FoundChunk, Fringe, PartChunk, SweepChunk
from tilesweep.shared.work.pages import Page
from tilesweep.shared.work.splitting import SplitSearch
from tilesweep.shared.work.statistics import HardBoard, Statistics

FORMAT_VERSION = 1

# Type codes and the order of each class's fields are stored: add to them, never rearrange.
_ARRAY, _TABLE, _LARGE_INTEGER, _SHAPE = range(4)
_CLASSES: dict[int, type] = {
    10: Puzzle,
    11: RandomSweep,
    12: RankSweep,
    13: Answers,
    14: Answered,
    15: BoardChunk,
    16: SweepChunk,
    17: Fringe,
    18: PartChunk,
    19: FoundChunk,
    20: SplitSearch,
    21: Page,
    22: HardBoard,
    23: Statistics,
}
_CODES = {kind: code for code, kind in _CLASSES.items()}
_RECORD_NAME = "record"


def encode(value: Any) -> bytes:
    return _pack([FORMAT_VERSION, value])


def decode(message: bytes) -> Any:
    # The version stands in the second byte, and is checked before anything newer is parsed.
    if message[1] > FORMAT_VERSION:
        raise FormatVersionError("A stored job", message[1], FORMAT_VERSION)
    return _unpack(message)[1]


def _pack(value: Any) -> bytes:
    packed: bytes = msgpack.packb(value, default=_to_extension, strict_types=True)
    return packed


def _unpack(data: bytes) -> Any:
    return msgpack.unpackb(data, ext_hook=_from_extension, strict_map_key=False)


def _to_extension(value: Any) -> Any:
    if type(value) in _CODES:
        fields = [getattr(value, field.name) for field in dataclasses.fields(value)]
        return msgpack.ExtType(_CODES[type(value)], _pack(fields))
    if isinstance(value, np.ndarray):
        dtype = _RECORD_NAME if value.dtype == RECORD else value.dtype.str
        return msgpack.ExtType(_ARRAY, _pack([dtype, list(value.shape), value.tobytes()]))
    if isinstance(value, Shape):
        return msgpack.ExtType(_SHAPE, _pack(list(value)))
    if type(value) is int:
        return msgpack.ExtType(_LARGE_INTEGER, str(value).encode())

    import pyarrow as pa

    if not isinstance(value, pa.Table):
        raise TypeError(f"cannot encode {type(value).__name__}")
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, value.schema) as stream:
        stream.write_table(value)
    return msgpack.ExtType(_TABLE, sink.getvalue().to_pybytes())


def _from_extension(code: int, data: bytes) -> Any:
    if code == _ARRAY:
        dtype, shape, content = _unpack(data)
        # Kernels are compiled for writable arrays, which `bytes` cannot back.
        array = np.frombuffer(bytearray(content), RECORD if dtype == _RECORD_NAME else dtype)
        return array.reshape(shape)
    if code == _SHAPE:
        return Shape(*_unpack(data))
    if code == _LARGE_INTEGER:
        return int(data)
    if code == _TABLE:
        import pyarrow as pa

        return pa.ipc.open_stream(data).read_all()
    return _CLASSES[code](*_unpack(data))
