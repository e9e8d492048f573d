"""How a solved board is stored, in SQLite and in Redis alike.

The key is the board's rank, big-endian, in the fewest bytes that hold any rank of its shape.
The value is little-endian, and its trailing zero bytes are left out:

    | length + 1 | moves, four to a byte | nodes         |
    | 2 bytes    | ceil(length / 4)      | up to 8 bytes |

So a value is never empty, and a typical 4x4 board takes 6 + 18 bytes.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.moves import MOVES_PER_BYTE, packed_width
from tilesweep.shared.boards.ranks import rank, rank_dtype, rank_width, unrank
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.vocabulary import Status
from tilesweep.shared.work.answers import Answers

FORMAT_VERSION = 1

_LENGTH_BYTES, _WORD_BYTES = 2, 8


def encode_keys(boards: Boards) -> NDArray[np.void]:
    """One key for each board; `tolist()` gives them as `bytes`."""
    cells = boards.shape[1]
    width, ranks = rank_width(cells), rank(boards)
    if rank_dtype(cells) is object:
        return np.frombuffer(b"".join(each.to_bytes(width) for each in ranks), f"V{width}")
    digits = bytes_of(ranks.astype(">u8"))[:, -width:]
    return np.ascontiguousarray(digits).view(f"V{width}").ravel()


def decode_keys(keys: Sequence[bytes], cells: int) -> Boards:
    return unrank(np.array(list(map(int.from_bytes, keys)), rank_dtype(cells)), cells)


def encode_values(answers: Answers) -> NDArray[np.bytes_]:
    """One value for each solved answer; `tolist()` gives them as `bytes`."""
    lengths = answers.records["length"]
    moves_end = _LENGTH_BYTES + answers.moves.shape[1]
    values = np.zeros((len(answers), moves_end + _WORD_BYTES), np.uint8)
    values[:, :_LENGTH_BYTES] = bytes_of((lengths + 1).astype("<u2"))
    values[:, _LENGTH_BYTES:moves_end] = _without_padding(answers.moves, lengths)
    values.put(_node_places(values, lengths), bytes_of(answers.records["nodes"].copy()))
    return values.view(f"S{values.shape[1]}").ravel()


def decode_values(stored: NDArray[np.bytes_]) -> Answers:
    """`solved` and cached for each value, and pending for each empty one."""
    lengths = stored.astype(f"S{_LENGTH_BYTES}").view("<i2") - 1
    moves_end = _LENGTH_BYTES + packed_width(int(lengths.max(initial=0)))
    values = bytes_of(stored.astype(f"S{moves_end + _WORD_BYTES}"))

    answers = Answers.pending(len(values))
    answers.moves = _without_padding(values[:, _LENGTH_BYTES:moves_end], lengths)
    records, found = answers.records, lengths >= 0
    records["length"] = records["lower_bound"] = lengths
    records["nodes"] = values.take(_node_places(values, lengths)).view("<i8").ravel()
    records["cached"] = found
    records["status"][found] = Status.SOLVED.value
    return answers


def bytes_of(items: NDArray[np.generic]) -> NDArray[np.uint8]:
    return items.view(np.uint8).reshape(len(items), items.itemsize)


def _moves_bytes(lengths: NDArray[np.int16]) -> NDArray[np.int16]:
    return (lengths[:, np.newaxis] + (MOVES_PER_BYTE - 1)) // MOVES_PER_BYTE


def _without_padding(moves: NDArray[np.uint8], lengths: NDArray[np.int16]) -> NDArray[np.uint8]:
    return moves * (np.arange(moves.shape[1], dtype=np.int16) < _moves_bytes(lengths))


def _node_places(values: NDArray[np.uint8], lengths: NDArray[np.int16]) -> NDArray[np.intp]:
    """Where each value's node count lies in the flattened array."""
    starts = np.arange(_LENGTH_BYTES, values.size, values.shape[1])[:, np.newaxis]
    return starts + _moves_bytes(lengths) + np.arange(_WORD_BYTES)
