import errno
import os
import subprocess
import sys
from collections import deque

import numpy as np
import pytest

import tilesweep
from tests.reference import distances, slide
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Shape
from tilesweep.shared.errors import FormatVersionError, StorageError
from tilesweep.worker.patterns import store
from tilesweep.worker.patterns.database import load_database
from tilesweep.worker.patterns.partitions import candidate_partitions, default_partitions
from tilesweep.worker.patterns.sizes import affordable_partitions, table_keys

NUMBERS = np.arange(10_000, dtype=np.uint32)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TILESWEEP_TABLES", str(tmp_path))
    return tmp_path


def load(builds):
    def build():
        builds.append(1)
        return [("numbers", NUMBERS[:10]), ("numbers", NUMBERS[10:])]

    return store.load("test", {}, build, waiting=lambda: None)["numbers"].tolist()


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:500] + bytes([data[500] ^ 1]) + data[501:],
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b'"version": 1', b'"version": 7'),
        lambda data: b"",
    ],
    ids=["one bit", "half written", "its contents", "empty"],
)
def test_a_damaged_table_is_built_again(folder, damage):
    builds = []
    assert load(builds) == load(builds) == NUMBERS.tolist()
    assert len(builds) == 1
    (folder / "test.table").write_bytes(damage((folder / "test.table").read_bytes()))
    assert [table["intact"] for table in store.list_tables()] == [False]
    assert load(builds) == NUMBERS.tolist()
    assert len(builds) == 2


def test_a_newer_table_is_refused_by_name(folder, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(store, "FORMAT_VERSION", 2)
        load([])
    with pytest.raises(FormatVersionError, match=r"test\.table has format version 2"):
        load([])


def test_a_full_disk_names_the_fix_and_leaves_no_table(folder):
    def build():
        yield "numbers", NUMBERS
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with pytest.raises(StorageError, match=r"No space left.*TILESWEEP_TABLES"):
        store.load("test", {}, build, waiting=lambda: None)
    assert {path.suffix for path in folder.iterdir()} <= {".lock"}


def test_two_processes_that_start_together_build_once(folder):
    script = """
import time, numpy
from tilesweep.worker.patterns import store
def build():
    print("built")
    time.sleep(1.5)
    return [("numbers", numpy.arange(5))]
print(store.load("test", {}, build, lambda: None)["numbers"].sum())
"""
    command = [sys.executable, "-c", script]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert sorted(process.communicate()[0] for process in processes) == ["10\n", "built\n10\n"]


def relaxed_distances(goal, columns, tiles):
    """Moves of these tiles alone, while all others slide for free."""
    start = tuple(tile if tile in (0, *tiles) else -1 for tile in goal)
    found, queue = {}, deque([(start, 0)])
    while queue:
        board, moves = queue.popleft()
        if board in found:
            continue
        found[board] = moves
        for after in filter(None, (slide(board, columns, move) for move in "udlr")):
            if after[board.index(0)] == -1:
                queue.appendleft((after, moves))
            else:
                queue.append((after, moves + 1))
    return found


@pytest.mark.parametrize(
    ("shape", "goal", "patterns"),
    [
        (Shape(2, 4), "blank-last", [(1, 2, 5), (3, 4, 6, 7)]),
        (Shape(4, 2), "snail", [(1, 3, 5, 7, 2), (4, 6)]),
        (Shape(3, 3), "snail", [(1, 2, 3, 4, 5, 6), (7, 8)]),
    ],
)
def test_entries_are_the_distances_of_the_relaxed_puzzle(shape, goal, patterns):
    puzzle = Puzzle.named(shape, goal)
    boards = list(distances(puzzle.goal, shape.columns))[::7]
    expected = np.zeros(len(boards), int)
    for tiles in patterns:
        relaxed = relaxed_distances(puzzle.goal, shape.columns, tiles)
        expected += [relaxed[tuple(t if t in (0, *tiles) else -1 for t in b)] for b in boards]
    partition = "/".join(" ".join(map(str, tiles)) for tiles in patterns)
    estimates = tilesweep.estimate_many(
        np.array(boards), heuristic="pdb", partition=partition, shape=str(shape), goal=goal
    )
    assert estimates.tolist() == expected.tolist()


@pytest.mark.parametrize(
    "shape", [(rows, columns) for rows in range(2, 13) for columns in range(2, 25 // rows + 1)]
)
def test_every_goal_has_partitions_with_each_tile_once(shape):
    cells = shape[0] * shape[1]
    for blank in range(cells):
        goal = bytes([*range(1, blank + 1), 0, *range(blank + 1, cells)])
        puzzle = Puzzle(Shape(*shape), goal)
        assert default_partitions(puzzle)
        for partition in default_partitions(puzzle) + candidate_partitions(puzzle)[::20]:
            homes = sorted(home for pattern in partition for home in pattern)
            assert homes == [cell for cell in range(cells) if cell != blank]


def test_both_corner_goals_share_4x4_tables_of_at_most_200_megabytes():
    last, first = (Puzzle.named(Shape(4, 4), goal) for goal in ("blank-last", "blank-first"))
    database = load_database(last)
    assert database.bits is load_database(first).bits
    assert len(database.bits.base) <= 200e6


def test_5x5_tables_fill_the_memory_that_is_allowed(monkeypatch):
    last, first = (Puzzle.named(Shape(5, 5), goal) for goal in ("blank-last", "blank-first"))
    table_bytes = 251_400 * 720 // 8  # Blocks times orders.
    for allowed in (3 * 10**8, 10**9):
        monkeypatch.setenv("TILESWEEP_TABLE_MEMORY", str(allowed))
        keys = table_keys(last, affordable_partitions(last))
        assert keys == table_keys(first, affordable_partitions(first))
        assert allowed - 3 * table_bytes < len(keys) * table_bytes < allowed
    monkeypatch.setenv("TILESWEEP_TABLE_MEMORY", "0")
    defaults = default_partitions(last)
    assert affordable_partitions(last)[: len(defaults)] == defaults
    assert table_keys(last, affordable_partitions(last)) == table_keys(last, defaults)
