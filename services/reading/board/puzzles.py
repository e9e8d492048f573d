"""Which shape and goal a board has, and single boards read from start to end."""

import math
from functools import lru_cache

import numpy as np

from tilesweep.services.reading.board.notation import (
    Tiles,
    board_as_text,
    is_board,
    parse_board,
    parse_rank,
    quoted,
)
from tilesweep.services.reading.options import ReadOptions
from tilesweep.services.reading.rows import column_key
from tilesweep.shared.boards.puzzle import NAMED_GOALS, Puzzle
from tilesweep.shared.boards.ranks import rank_dtype, unrank
from tilesweep.shared.boards.shape import Boards, Shape
from tilesweep.shared.errors import InputError
from tilesweep.shared.vocabulary import DEFAULT_GOAL, Order

_DEFAULTS = ReadOptions()


class UnknownShapeError(InputError):
    """Tiles fit more than one shape, and nothing says which."""


def read_board(value: object, options: ReadOptions = _DEFAULTS) -> tuple[Puzzle, Boards]:
    """One board, from text, a list, a grid or an array; or with a shape, from an integer rank."""
    if options.shape is not None and isinstance(value, int | np.integer) and not is_board(value):
        return read_rank(value, options)
    tiles, columns = parse_board(value)
    puzzle = puzzle_for(len(tiles), columns, shape_text(options.shape), board_as_text(options.goal))
    return puzzle, in_order(np.array([tiles], np.uint8), options)


def read_rank(value: object, options: ReadOptions = _DEFAULTS) -> tuple[Puzzle, Boards]:
    """The board that has a Cantor rank."""
    puzzle = resolve_puzzle(options.shape, options.goal)
    cells = puzzle.shape.cells
    return puzzle, unrank(np.array([parse_rank(str(value), cells)], rank_dtype(cells)), cells)


def resolve_puzzle(shape: object = None, goal: object = None) -> Puzzle:
    """The puzzle that a user's `--shape` and `--goal` name. A goal board can imply the shape."""
    shape, goal = shape_text(shape), board_as_text(goal)
    if shape:
        return puzzle_for(parse_shape(shape).cells, 0, shape, goal)
    target = parse_goal(goal)
    if isinstance(target, str):
        raise UnknownShapeError("the shape is not known: give --shape, such as 4x4")
    return puzzle_for(len(target.tiles), 0, shape, goal)


@lru_cache(maxsize=1024)
def puzzle_for(cells: int, columns: int, shape: str, goal: str) -> Puzzle:
    """The puzzle of a board that came in rows of `columns` tiles, or as a flat list if 0."""
    target = parse_goal(goal)
    if not isinstance(target, str) and len(target.tiles) != cells:
        raise InputError(f"the board has {cells} tiles, and the goal has {len(target.tiles)}")
    stated = parse_shape(shape) if shape else None
    if stated and stated.cells != cells:
        raise InputError(f"the board has {cells} tiles, and a {stated} board has {stated.cells}")
    widths = {stated.columns if stated else 0, columns}
    widths.add(0 if isinstance(target, str) else target.columns)
    shapes = [Shape.checked(cells // width, width) for width in sorted(widths - {0})]
    if len(shapes) > 1:
        raise InputError(f"its rows, shape and goal disagree: is it {shapes[0]} or {shapes[1]}?")
    found = shapes[0] if shapes else _square(cells)
    if isinstance(target, str):
        return Puzzle.named(found, target)
    return Puzzle(found, bytes(target.tiles))


def in_order(boards: Boards, options: ReadOptions) -> Boards:
    """Lists of numbers as the tile at each cell."""
    if options.order == Order.CELL_OF_TILE:
        return boards.argsort(axis=1).astype(np.uint8)
    return boards


def shape_text(shape: object) -> str:
    if shape is None:
        return ""
    return "x".join(map(str, shape)) if isinstance(shape, list | tuple) else str(shape)


def parse_shape(text: str) -> Shape:
    """`2x3`; also rows and columns as a pair, or one number for a square."""
    numbers = text.strip("[]() ").replace(",", " ").split()
    if len(numbers) <= 2 and numbers and all(map(str.isdigit, numbers)):
        text = f"{numbers[0]}x{numbers[-1]}"
    return Shape.parse(text)


def parse_goal(text: str) -> str | Tiles:
    name = _goal_key(text) if text.strip() else DEFAULT_GOAL
    if name in NAMED_GOALS:
        return name
    try:
        return parse_board(text)
    except InputError as error:
        if any(map(str.isdigit, text)):
            raise InputError(f"the goal is no board: {error}") from None
        names = ", ".join(NAMED_GOALS)
        raise InputError(f"a goal is {names} or a board, not {quoted(text)}") from None


def is_goal_name(text: str) -> bool:
    return _goal_key(text) in NAMED_GOALS


def stated_cells(options: ReadOptions) -> int:
    """How many cells `--shape` says a board has, or 0."""
    shape = shape_text(options.shape)
    return parse_shape(shape).cells if shape else 0


def _goal_key(text: str) -> str:
    return column_key(text).replace("_", "-")


def _square(cells: int) -> Shape:
    side = math.isqrt(cells)
    if side * side == cells:
        return Shape(side, side)
    shapes = [f"{rows}x{cells // rows}" for rows in range(2, cells) if cells % rows == 0]
    if not shapes:
        raise InputError(f"{cells} tiles fill no board")
    raise UnknownShapeError(f"{cells} tiles could be {' or '.join(shapes)}: give --shape")
