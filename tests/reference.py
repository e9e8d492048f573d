"""Independent answers: published data, and plain Python that shares no code with the product."""

import csv
import os
from collections import deque
from functools import cache
from pathlib import Path

import numpy as np
import pytest

DATA = Path(os.environ.get("REFERENCE_DATA", Path(__file__).parents[2] / "shared" / "data"))


def require(present, what):
    """Skip a test that lacks something on a developer's machine, and fail it in CI."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def data_path(name):
    require((DATA / name).exists(), f"the public data set {name}")
    return DATA / name


def data_rows(name):
    with data_path(name).open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def data_boards(name):
    """The boards of a data set, and their published lengths."""
    rows = data_rows(name)
    boards = np.array([row["tiles"].split() for row in rows], np.uint8)
    return boards, [int(row["optimal"]) for row in rows]


def published_histogram(shape, goal_blank="corner"):
    return {
        int(row["depth"]): int(row["states"])
        for row in data_rows("depth_histograms.tsv")
        if (row["size"], row["goal_blank"]) == (shape, goal_blank)
    }


def slide(board, columns, move):
    """The board after one move of the blank, or None if that leaves the board."""
    blank = board.index(0)
    row = blank // columns + {"u": -1, "d": 1}.get(move, 0)
    column = blank % columns + {"l": -1, "r": 1}.get(move, 0)
    if not (0 <= row < len(board) // columns and 0 <= column < columns):
        return None
    tiles = list(board)
    tiles[blank], tiles[row * columns + column] = tiles[row * columns + column], 0
    return tuple(tiles)


def play(board, columns, moves):
    board = tuple(map(int, board))
    for move in moves:
        board = slide(board, columns, move)
        assert board is not None, f"{moves} leaves the board"
    return board


@cache
def distances(goal, columns):
    """Every solvable board's optimal length, by breadth-first search from the goal."""
    found, queue = {tuple(goal): 0}, deque([tuple(goal)])
    while queue:
        board = queue.popleft()
        for move in "udlr":
            after = slide(board, columns, move)
            if after is not None and after not in found:
                found[after] = found[board] + 1
                queue.append(after)
    return found
