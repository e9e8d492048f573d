"""Solutions as people write them become packed moves of the blank."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tilesweep.services.columnar import text_bytes, text_offsets
from tilesweep.services.reading.board.notation import quoted
from tilesweep.shared.boards.moves import LETTERS, PackedMoves, pack
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards, neighbours
from tilesweep.shared.vocabulary import Notation

_SEPARATORS = r"""[\s,;/\[\]()'".>\-]"""
_ARROWS = dict(zip("\u2191\u2193\u2190\u2192", LETTERS, strict=True))
_LETTER_MOVE = re.compile(rf"(up|down|left|right|[udlr\u2190-\u2193])([0-9]*)|{_SEPARATORS}+|(.)")
_NUMBER_MOVE = re.compile(rf"([0-9]{{1,3}})(?![0-9])|{_SEPARATORS}+|(.)")
_STARTS_WITH_NUMBER = rf"^{_SEPARATORS}*[0-9]"
_NO_MOVE = 255
_CODE_OF_LETTER = np.full(256, _NO_MOVE, np.uint8)
_CODE_OF_LETTER[list((LETTERS + LETTERS.upper()).encode())] = [0, 1, 2, 3] * 2


class Moves(NamedTuple):
    packed: PackedMoves
    lengths: NDArray[np.int64]  # Up to the first move that has a fault.
    faults: dict[int, str]  # By position: why the next move could not be read or made.


def read_moves(
    texts: pa.Array, puzzle: Puzzle, boards: Boards, notation: Notation | None = None
) -> Moves:
    """One solution for each board. Tiles' numbers are told from letters without being asked."""
    texts = texts.fill_null("")
    lengths = np.diff(text_offsets(texts)).astype(np.int64)
    codes = _padded(_CODE_OF_LETTER.take(np.frombuffer(text_bytes(texts), np.uint8)), lengths)
    unusual = (codes == _NO_MOVE).any(axis=1).nonzero()[0]
    are_numbers = pc.match_substring_regex(texts.take(unusual), _STARTS_WITH_NUMBER)
    numbered = unusual[are_numbers.to_numpy(zero_copy_only=False)]
    lettered = np.setdiff1d(unusual, numbered, assume_unique=True)
    faults: dict[int, str] = {}

    codes[unusual] = 0
    if len(lettered):
        spelled = [_letters(text, max(puzzle.shape)) for text in texts.take(lettered).to_pylist()]
        rows, lengths[lettered] = _matrix(spelled, lettered, faults)
        codes = _with_rows(codes, lettered, rows)
    if notation == Notation.TILE:
        codes ^= 1
    if len(numbered):
        cells = puzzle.shape.cells
        spelled = [_tiles(text, cells) for text in texts.take(numbered).to_pylist()]
        tiles, counts = _matrix(spelled, numbered, faults)
        rows, lengths[numbered] = _directions(puzzle, boards[numbered], tiles, counts)
        for at in (lengths[numbered] < counts).nonzero()[0].tolist():
            tile = tiles[at, lengths[numbered[at]]]
            faults[int(numbered[at])] = f"tile {tile} is not beside the blank"
        codes = _with_rows(codes, numbered, rows)
    codes *= np.arange(codes.shape[1]) < lengths[:, np.newaxis]
    return Moves(pack(codes), lengths, faults)


def _letters(text: str, longest_run: int) -> tuple[bytes, str | None]:
    """The codes of `R2 U`, `right, right, up` or arrows, up to a fault."""
    codes = bytearray()
    for match in _LETTER_MOVE.finditer(text.lower()):
        move, count, stray = match.groups()
        if stray or (count and not count.strip("0")):
            return bytes(codes), f"{quoted(text[match.start() :])} is no move"
        if move:
            # A longer run leaves the board at the same step, so it need not be spelled out.
            repeats = min(int(count.lstrip("0")[:4] or 1), longest_run)
            codes += bytes([LETTERS.index(_ARROWS.get(move) or move[0])]) * repeats
    return bytes(codes), None


def _tiles(text: str, cells: int) -> tuple[bytes, str | None]:
    """The tiles of `5 6 3`, or of `563` on a small board, up to a fault."""
    if cells <= 10 and text.strip().isdigit():
        text = " ".join(text)
    try:
        return bytes(map(int, text.split())), None
    except ValueError:
        pass
    tiles = bytearray()
    for match in _NUMBER_MOVE.finditer(text):
        number, stray = match.groups()
        if stray or (number and int(number) >= cells):
            return bytes(tiles), f"{quoted(text[match.start() :])} is no tile"
        if number:
            tiles.append(int(number))
    return bytes(tiles), None


def _directions(
    puzzle: Puzzle, boards: Boards, tiles: NDArray[np.uint8], counts: NDArray[np.int64]
) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """Where the blank goes to slide each tile, and how many of the tiles could slide."""
    beside = neighbours(puzzle.shape)
    cell_of = np.full((len(boards), 256), -2, np.int16)  # No cell, and not the edge's -1.
    cell_of[:, : boards.shape[1]] = boards.argsort(axis=1)
    codes, made = np.zeros_like(tiles), counts.copy()
    for step in range(tiles.shape[1]):
        going = (made > step).nonzero()[0]
        if not len(going):
            break
        tile = tiles[going, step]
        blank, cell = cell_of[going, 0], cell_of[going, tile]
        ways = beside[blank] == cell[:, np.newaxis]
        made[going[~ways.any(axis=1)]] = step
        codes[going, step] = ways.argmax(axis=1)
        cell_of[going, 0], cell_of[going, tile] = cell, blank
    return codes, made


def _matrix(
    spelled: list[tuple[bytes, str | None]], positions: NDArray[np.intp], faults: dict[int, str]
) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    faults.update({int(positions[at]): fault for at, (_, fault) in enumerate(spelled) if fault})
    lengths = np.array([len(moves) for moves, _ in spelled], np.int64)
    values = np.frombuffer(b"".join([moves for moves, _ in spelled]), np.uint8)
    return _padded(values, lengths), lengths


def _padded(values: NDArray[np.uint8], lengths: NDArray[np.int64]) -> NDArray[np.uint8]:
    rows = np.zeros((len(lengths), lengths.max(initial=0)), np.uint8)
    rows[np.arange(rows.shape[1]) < lengths[:, np.newaxis]] = values
    return rows


def _with_rows(
    codes: NDArray[np.uint8], positions: NDArray[np.intp], rows: NDArray[np.uint8]
) -> NDArray[np.uint8]:
    codes = np.pad(codes, ((0, 0), (0, max(rows.shape[1] - codes.shape[1], 0))))
    codes[positions, : rows.shape[1]] = rows
    return codes
