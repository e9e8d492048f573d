"""A column of boards becomes checked arrays.

Most files write every board alike. One row is read by the rules of `notation`, and serves as a
template: all rows with its punctuation in its places are read at once. The few others are read
one by one, which also words their faults.
"""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tilesweep.services.columnar import text_bytes, text_offsets
from tilesweep.services.reading.board.notation import (
    BLANKS,
    FEWEST_CELLS,
    SPREADSHEET_DIGITS,
    TILE_OF_CHARACTER,
    parse_board,
    parse_rank,
)
from tilesweep.shared.boards.ranks import Ranks, rank_dtype, unrank
from tilesweep.shared.boards.shape import MOST_CELLS, Boards
from tilesweep.shared.errors import InputError

_FEWEST_FOR_TEMPLATE = 32
_MOST_TEMPLATES = 8
# A symbol is a tile's number or, from some value up, a mark of punctuation.
_WORD_MARK = np.uint16(1000)
_CHARACTER_MARK = max(TILE_OF_CHARACTER.values()) + 1
_SYMBOL_OF_CHARACTER = bytes(
    TILE_OF_CHARACTER.get(chr(byte), byte if byte >= _CHARACTER_MARK else 255)
    for byte in range(256)
)


class Group(NamedTuple):
    """Boards of one size and layout, and where they stand in their column."""

    positions: NDArray[np.intp]
    boards: Boards
    columns: int


@dataclass
class Parsed:
    groups: list[Group] = field(default_factory=list)
    faults: dict[int, str] = field(default_factory=dict)


def parse_texts(texts: pa.Array) -> Parsed:
    parsed = Parsed()
    rest = np.arange(len(texts))
    for attempt in range(_MOST_TEMPLATES):
        if len(rest) < _FEWEST_FOR_TEMPLATE:
            break
        unread = texts if len(rest) == len(texts) else texts.take(rest)
        group = _like(unread, attempt * len(rest) // _MOST_TEMPLATES)
        if group is not None:
            parsed.groups.append(group._replace(positions=rest[group.positions]))
            rest = np.delete(rest, group.positions)
    _parse_each(rest, texts.take(rest).to_pylist(), parsed)
    return parsed


def parse_array(array: NDArray[Any]) -> Parsed:
    """Boards as numbers, one flat list or one grid in each row."""
    cells = array[0].size
    tiles = array.reshape(len(array), cells)
    sound = np.zeros(len(array), np.bool_)
    parsed = Parsed()
    if FEWEST_CELLS <= cells <= MOST_CELLS:
        with np.errstate(invalid="ignore"):
            boards = np.ascontiguousarray(tiles, np.uint8)
        sound = _are_permutations(boards)
        if tiles.dtype != np.uint8 and not np.array_equal(boards, tiles):
            sound &= (boards == tiles).all(axis=1)
        columns = array.shape[2] if array.ndim == 3 and min(array.shape[1:]) > 1 else 0
        parsed.groups.append(Group(sound.nonzero()[0], boards.compress(sound, axis=0), columns))
    rest = (~sound).nonzero()[0]
    _parse_each(rest, tiles[rest, : MOST_CELLS + 1].tolist(), parsed)
    return parsed


def parse_ranks(texts: pa.Array, cells: int) -> Parsed:
    parsed = Parsed()
    ranks: Ranks = np.zeros(len(texts), rank_dtype(cells))
    short = pc.less_equal(pc.binary_length(texts), SPREADSHEET_DIGITS)
    plain = pc.and_(pc.ascii_is_decimal(texts), short)
    sound = plain.to_numpy(zero_copy_only=False)
    ranks[sound] = texts.filter(plain).cast(pa.uint64()).to_numpy()
    sound &= ranks < math.factorial(cells)
    rest = (~sound).nonzero()[0]
    for position, text in zip(rest.tolist(), texts.take(rest).to_pylist(), strict=True):
        try:
            ranks[position], sound[position] = parse_rank(text, cells), True
        except InputError as error:
            parsed.faults[position] = str(error)
    parsed.groups.append(Group(sound.nonzero()[0], unrank(ranks[sound], cells), 0))
    return parsed


def _parse_each(positions: NDArray[np.intp], values: list[Any], parsed: Parsed) -> None:
    alike: dict[tuple[int, int], tuple[list[int], bytearray]] = defaultdict(
        lambda: ([], bytearray())
    )
    for position, value in zip(positions.tolist(), values, strict=True):
        try:
            tiles, columns = parse_board(value)
        except InputError as error:
            parsed.faults[position] = str(error)
        else:
            places, data = alike[len(tiles), columns]
            places.append(position)
            data.extend(tiles)
    for (cells, columns), (places, data) in alike.items():
        boards = np.frombuffer(data, np.uint8).reshape(-1, cells)
        parsed.groups.append(Group(np.array(places), boards, columns))


def _like(texts: pa.Array, example: int) -> Group | None:
    """The boards that are written like the example."""
    try:
        board = parse_board(texts[example].as_py())
    except InputError:
        return None
    ways = [(_word_symbols, int(_WORD_MARK)), (_character_symbols, _CHARACTER_MARK)]
    # Characters are quicker, but match only the example's exact spacing: one try is enough.
    for symbols_of, first_mark in ways if example else reversed(ways):
        template, _ = symbols_of(texts[example : example + 1])
        marks = template >= first_mark
        if template[~marks].tolist() == board.tiles:
            symbols, starts = symbols_of(texts)
            return Group(*_matching(symbols, starts, template, marks), board.columns)
    return None


def _matching(
    symbols: NDArray[Any], starts: NDArray[Any], template: NDArray[Any], marks: NDArray[np.bool_]
) -> tuple[NDArray[np.intp], Boards]:
    width = len(template)
    positions = (np.diff(starts) == width).nonzero()[0]
    if len(positions) == len(starts) - 1:
        rows = symbols.reshape(-1, width)
    else:
        rows = np.lib.stride_tricks.sliding_window_view(symbols, width)[starts[positions]]
    places = np.ascontiguousarray(rows.T)
    tiles = places[~marks].T
    sound = _are_permutations(tiles) & (places[marks] == template[marks, np.newaxis]).all(axis=0)
    boards = np.ascontiguousarray(tiles, np.uint8)
    return (positions, boards) if sound.all() else (positions[sound], boards[sound])


def _word_symbols(texts: pa.Array) -> tuple[NDArray[Any], NDArray[Any]]:
    """Symbols for tiles of up to three digits, and where each text's symbols start."""
    data, offsets = text_bytes(texts), text_offsets(texts)
    text = np.frombuffer(data, np.uint8)
    digits = text - np.uint8(ord("0"))
    in_word = digits < 10
    digits *= in_word
    blanks = np.zeros(len(text), np.bool_)
    for blank in BLANKS.encode():
        if blank in data:
            blanks |= text == blank
    in_word |= blanks
    marks = ~in_word & (text != ord(" ")) & (text != ord(",")) & (text != ord("\t"))

    follows = np.zeros(len(text) + 1, np.bool_)  # This byte goes on with the word before it.
    np.logical_and(in_word[1:], in_word[:-1], out=follows[1:-1])
    follows[offsets] = False
    third = follows[1:-1] & follows[:-2]
    symbols = digits.astype(np.uint16)
    symbols[1:] += digits[:-1] * follows[1:-1] * np.uint8(10)
    if third.any():
        symbols[2:] += digits[:-2] * third[1:] * np.uint16(100)
        marks[2:] |= third[1:] & follows[:-3]
    if blanks.any():
        marks |= blanks & (follows[:-1] | follows[1:])
    if marks.any():
        np.putmask(symbols, marks, text + _WORD_MARK)

    kept = (in_word & ~follows[1:] | marks).nonzero()[0]
    return symbols.take(kept), kept.searchsorted(offsets)


def _character_symbols(texts: pa.Array) -> tuple[NDArray[Any], NDArray[Any]]:
    symbols = text_bytes(texts).translate(_SYMBOL_OF_CHARACTER)
    return np.frombuffer(symbols, np.uint8), text_offsets(texts)


def _are_permutations(tiles: NDArray[Any]) -> NDArray[np.bool_]:
    cells = tiles.shape[1]
    if cells > 64:
        return np.asarray((np.sort(tiles, axis=1) == np.arange(cells)).all(axis=1))
    # Each tile sets its bit; one that is too large sets a wrong bit or none.
    every = (1 << cells) - 1
    word = np.result_type(np.min_scalar_type(every), np.uint16)
    bits = np.left_shift(word.type(1), tiles.T.astype(word, order="C"))
    return np.asarray(np.bitwise_or.reduce(bits, axis=0) == every)
