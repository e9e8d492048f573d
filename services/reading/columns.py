"""Which columns of a table hold the board, and what the others are."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tilesweep.services.columnar import as_text
from tilesweep.services.reading.board.notation import (
    FEWEST_CELLS,
    TILE_OF_WORD,
    board_as_text,
    is_board,
    is_permutation,
    plainly,
    resembles_board,
)
from tilesweep.services.reading.rows import Rows, column_key
from tilesweep.shared.boards.shape import MOST_CELLS
from tilesweep.shared.errors import InputError, TooLargeError

MOST_COLUMNS = 2000
SAMPLE_ROWS = 20
UNNAMED = "column_"

BOARD_NAMES = ("board", "tiles", "boards")
# These hold the board only if their cells say so: `puzzle` may as well be a title.
LIKELY_BOARD_NAMES = ("state", "start", "initial_state", "scramble", "puzzle", "position", "grid")
RANK_NAMES = ("rank", "ranks", "cantor_rank", "cantor")
MOVES_NAMES = ("moves", "solution", "answer", "path", "actions")
# Likewise: a `target` is as often a label to learn as a goal.
_LIKELY_GOAL_NAMES = ("target", "end", "end_state", "final", "final_state")
_ROLES = {
    "id": ("id", "ids", "board_id", "puzzle_id"),
    "shape": ("shape",),
    "goal": ("goal", "goal_state", "goal_board", "target_state", *_LIKELY_GOAL_NAMES),
}

_GOAL_CELL = re.compile("goal|target")


@dataclass(frozen=True)
class BoardPlace:
    """One column, or a column for each cell."""

    columns: tuple[int, ...]
    are_ranks: bool = False
    shape: str = ""  # Where names such as r1c2 give it.


def find_board(names: Sequence[str], sample: Sequence[Sequence[Any]]) -> BoardPlace | None:
    """Where the board is in a table with a header: by name if possible, or else by content."""
    check_width(len(names))
    keys = [column_key(name) for name in names]

    def named(choices: Sequence[str]) -> list[int]:
        return [keys.index(choice) for choice in choices if choice in keys]

    filled = [at for at in board_columns(sample) if keys[at] not in _ROLES["goal"]]
    certain, likely = named(BOARD_NAMES), named(LIKELY_BOARD_NAMES)
    for at in certain + likely:
        if at in filled or (at in certain and _resemble_boards(sample, at)):
            if sum(keys[other] == keys[at] for other in filled) > 1:
                raise InputError(f"two columns are named {keys[at]!r}: rename one")
            return BoardPlace((at,))
    if len(filled) > 1:
        choices = " and ".join(repr(names[at]) for at in filled)
        raise InputError(f"the columns {choices} all hold boards: name the one to solve 'board'")
    if filled:
        return BoardPlace((filled[0],))
    if place := _numbered_columns(keys, sample):
        return place
    has_text = [at for at in certain if any(row[at] not in ("", None) for row in sample)]
    if not has_text and (ranks := named(RANK_NAMES)):
        return BoardPlace((ranks[0],), are_ranks=True)
    if certain:
        return BoardPlace((certain[0],))
    if runs := cell_runs(sample, range(min(len(keys), MOST_CELLS), FEWEST_CELLS - 1, -1)):
        return BoardPlace(runs[0]) if len(runs) == 1 else None
    return BoardPlace((likely[0],)) if likely else None


def board_columns(sample: Sequence[Sequence[Any]]) -> list[int]:
    """The columns in which at least half of the filled cells are boards."""
    found = []
    for at, column in enumerate(zip(*sample, strict=True)):
        cells = [text for cell in column if (text := board_as_text(cell).strip())]
        # Four digits that happen to be a 2x2 board, such as the id 1023, are not enough.
        if cells and 2 * sum(len(cell) > 4 and is_board(cell) for cell in cells) >= len(cells):
            found.append(at)
    return found


def cell_runs(sample: Sequence[Sequence[Any]], sizes: Sequence[int]) -> list[tuple[int, ...]]:
    """The runs of columns, of the first size that has any, that are a board in most rows."""
    rows = [
        [TILE_OF_WORD.get(plainly(str(cell)).strip() or "0", -1) for cell in row] for row in sample
    ]
    starts: dict[int, Counter[int]] = {size: Counter() for size in sizes}
    for row in rows:
        tiles, sums = set(row), np.cumsum([0, *row])
        largest = next(tile for tile in range(len(row) + 1) if tile not in tiles)
        for size in (size for size in sizes if size <= largest):
            # The sum rules out nearly every run before it is sorted.
            total = size * (size - 1) // 2
            for at in (sums[size:] - sums[:-size] == total).nonzero()[0].tolist():
                if is_permutation(row[at : at + size]):
                    starts[size][at] += 1
    for size, found in starts.items():
        most = max(found.values(), default=0)
        if most and 2 * most >= len(rows):
            best = sorted(at for at in found if found[at] == most)
            return [tuple(range(at, at + size)) for at in best]
    return []


def table_rows(
    names: Sequence[str],
    columns: Sequence[pa.Array],
    place: BoardPlace,
    numbers: NDArray[np.int64],
    unit: str,
) -> Rows:
    """The rows of a table, whose other columns are carried along."""
    others = named_columns(names, columns, without=place.columns)
    if place.shape:
        others.setdefault("shape", pa.repeat(place.shape, len(numbers)))
    boards = _boards([columns[at] for at in place.columns], place.are_ranks)
    return Rows(boards, numbers, unit, others, place.are_ranks)


def named_columns(
    names: Sequence[str], columns: Sequence[pa.Array], without: Sequence[int] = ()
) -> dict[str, pa.Array]:
    """Columns by distinct names, with `id`, `shape` and `goal` called exactly that."""
    others = {}
    for at, (name, column) in enumerate(zip(names, columns, strict=True)):
        if at not in without:
            name = name.strip() or f"{UNNAMED}{at + 1}"
            if name in others:
                name = f"{name}_{at + 1}"
            others[name] = column
    for role, choices in _ROLES.items():
        found = _find_role(role, choices, others)
        if found is not None:
            others[role] = _role_column(role, others.pop(found))
    if "shape" not in others and (shapes := _implied_shape(others)) is not None:
        others["shape"] = shapes
    return others


def has_moves(names: Sequence[str]) -> bool:
    """Whether a table holds solutions. It may then lack boards, which an assignment supplies."""
    return any(column_key(name) in MOVES_NAMES for name in names)


def check_width(columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise TooLargeError(f"a table has at most {MOST_COLUMNS} columns, not {columns:,}")


def no_board_column(names: Sequence[str]) -> InputError:
    shown = ", ".join(name[:30] for name in names[:12])
    return InputError(f"none of the columns ({shown}) holds boards: name one 'board' or 'rank'")


def _resemble_boards(sample: Sequence[Sequence[Any]], at: int) -> bool:
    texts = [board_as_text(row[at]) for row in sample]
    return any(len(text) > 7 and resembles_board(text) for text in texts)


def _numbered_columns(keys: list[str], sample: Sequence[Sequence[Any]]) -> BoardPlace | None:
    """Columns named like t0, t1, ... or r1c1, r1c2, ..., in the order of their numbers."""
    numbered = [(re.sub(r"[0-9]+", "#", key), at) for at, key in enumerate(keys)]
    families = [
        (pattern, [at for _, at in members])
        for pattern, members in groupby(sorted(numbered), key=lambda member: member[0])
        if "#" in pattern
    ]
    for pattern, members in sorted(families, key=lambda family: family[1][0]):
        numbers = {at: [int(n[:9]) for n in re.findall(r"[0-9]+", keys[at])] for at in members}
        members.sort(key=numbers.__getitem__)
        cells = [[row[at] for at in members] for row in sample]
        is_goal = bool(_GOAL_CELL.search(pattern))
        if FEWEST_CELLS <= len(members) <= MOST_CELLS and not is_goal and any(map(is_board, cells)):
            if any(_GOAL_CELL.search(other) and len(each) > 3 for other, each in families):
                raise InputError("the goal has a column for each cell: put it in one, named 'goal'")
            sides = [len(set(axis)) for axis in zip(*numbers.values(), strict=True)]
            is_grid = len(sides) == 2 and min(sides) > 1 and math.prod(sides) == len(members)
            return BoardPlace(tuple(members), shape=f"{sides[0]}x{sides[1]}" if is_grid else "")
    return None


def _find_role(role: str, choices: Sequence[str], others: dict[str, pa.Array]) -> str | None:
    if role in others:
        return role
    keys = {column_key(name): name for name in reversed(others)}
    for name in (keys[choice] for choice in choices if choice in keys):
        sample = others[name][:SAMPLE_ROWS].to_pylist()
        if column_key(name) not in _LIKELY_GOAL_NAMES or any(map(is_board, sample)):
            return name
    return None


def _implied_shape(others: dict[str, pa.Array]) -> pa.Array | None:
    """From a `size` such as 2x3, or from `rows` and `columns`. They stay ordinary columns too."""
    keyed = {column_key(name): column for name, column in others.items()}
    if "rows" in keyed and (width := keyed.get("columns", keyed.get("cols"))) is not None:
        shapes = pc.binary_join_element_wise(as_text(keyed["rows"]), as_text(width), "x")
    elif "size" in keyed:
        shapes = as_text(keyed["size"])
    else:
        return None
    return pc.if_else(pc.match_substring_regex(shapes, r"^ *[0-9]+ ?[xX] ?[0-9]+ *$"), shapes, "")


def _role_column(role: str, column: pa.Array) -> pa.Array:
    texts = as_text(column)
    if role != "id":
        return texts
    texts = pc.utf8_trim_whitespace(texts)
    return pc.if_else(pc.equal(texts, ""), None, texts)


def _boards(columns: list[pa.Array], are_ranks: bool) -> pa.Array | NDArray[Any]:
    if len(columns) > 1:
        try:
            return np.stack([column.cast(pa.uint8()).to_numpy() for column in columns], axis=1)
        except pa.ArrowException:
            # An empty cell is the blank.
            cells = [pc.utf8_trim_whitespace(as_text(column).fill_null("")) for column in columns]
            cells = [pc.if_else(pc.equal(cell, ""), "0", cell) for cell in cells]
            return pc.binary_join_element_wise(*cells, " ")
    (column,) = columns
    if not pa.types.is_nested(column.type):
        return as_text(column).fill_null("")
    array = None if are_ranks else regular_array(column)
    if array is not None:
        return array
    return pa.array(map(board_as_text, column.to_pylist()), pa.string())


def regular_array(column: pa.Array) -> NDArray[Any] | None:
    """Lists or grids of numbers as one array, if all have one size."""
    shape = [len(column)]
    while hasattr(column, "value_lengths") and not column.null_count and len(shape) < 3:
        sizes = pc.unique(pc.list_value_length(column))
        if len(sizes) != 1:
            return None
        shape.append(sizes[0].as_py())
        column = column.flatten()
    is_number = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
    if not is_number or column.null_count or len(column) != math.prod(shape):
        return None
    array: NDArray[Any] = column.to_numpy().reshape(shape)
    return array
