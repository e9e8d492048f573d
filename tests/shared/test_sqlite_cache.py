import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tilesweep.shared.boards.moves import pack, spell
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Shape
from tilesweep.shared.boards.sweeps import RandomSweep
from tilesweep.shared.cache import entries
from tilesweep.shared.cache.sqlite import SqliteCache
from tilesweep.shared.errors import FormatVersionError, StorageError
from tilesweep.shared.vocabulary import Status
from tilesweep.shared.work.answers import Answers

FIFTEEN = Puzzle.named(Shape(4, 4))


def boards_of(puzzle, count, seed=0):
    return RandomSweep(puzzle, count, seed).boards(0, count)


def invented(lengths, nodes=0):
    """Answers with random moves, and with random bits in their padding too."""
    answers = Answers.pending(len(lengths))
    codes = np.random.default_rng(1).integers(4, size=(len(lengths), max(lengths)), dtype=np.uint8)
    answers.moves = pack(codes)
    answers.records["length"], answers.records["nodes"] = lengths, nodes
    answers.records["status"] = Status.SOLVED
    return answers


def contents(answers):
    return [
        (spell(moves, record["length"]), int(record["nodes"]))
        for moves, record in zip(answers.moves, answers.records, strict=True)
    ]


def test_values_keep_any_length_and_node_count():
    answers = invented([0, 1, 4, 5, 255, 256, 3], [0, 0, 256, 2**63 - 1, 1, 2**32, 0])
    answers.moves[6] = 0
    decoded = entries.decode_values(entries.encode_values(answers))
    assert contents(decoded) == contents(answers)
    assert decoded.records["cached"].all()


def test_an_absent_value_stays_pending():
    [value] = entries.encode_values(invented([7])).tolist()
    decoded = entries.decode_values(np.array([b"", value, b""]))
    assert decoded.records["status"].tolist() == [Status.PENDING, Status.SOLVED, Status.PENDING]
    assert decoded.records["length"].tolist() == [-1, 7, -1]
    assert len(entries.decode_values(np.array([], np.bytes_))) == 0


def test_a_typical_15_puzzle_takes_24_bytes_and_its_key_is_its_rank():
    assert len(entries.encode_values(invented([53], 9000))[0]) == 18
    assert entries.encode_keys(boards_of(FIFTEEN, 1)).itemsize == 6
    [key] = entries.encode_keys(Puzzle.named(Shape(3, 3)).goal_board[np.newaxis]).tolist()
    assert int.from_bytes(key) == 46233


@pytest.mark.parametrize("shape", ["3x4", "4x4", "4x5", "5x5", "16x16"])
def test_what_is_put_is_found_and_nothing_else(tmp_path, shape):
    puzzle = Puzzle.named(Shape.parse(shape))
    boards, answers = boards_of(puzzle, 60), invented(range(30), range(30))
    cache = SqliteCache(tmp_path)
    cache.put(puzzle, boards[::2], answers)
    cache.put(puzzle, boards[::2], answers)

    found = SqliteCache(tmp_path).get(puzzle, boards)
    assert found.where(Status.SOLVED).tolist() == list(range(0, 60, 2))
    assert contents(found.take(found.where(Status.SOLVED))) == contents(answers)
    assert cache.counts() == {puzzle: 30}
    [(scanned_puzzle, scanned, _)] = cache.scan()
    assert (scanned_puzzle, sorted(scanned.tolist())) == (puzzle, sorted(boards[::2].tolist()))


def test_goals_and_shapes_do_not_share_entries(tmp_path):
    wide, cache = Puzzle.named(Shape(2, 8)), SqliteCache(tmp_path)
    boards = boards_of(FIFTEEN, 3)
    cache.put(FIFTEEN, boards, invented([1, 2, 3]))
    for other in (wide, Puzzle.named(Shape(4, 4), "blank-first")):
        assert not cache.get(other, boards).records["cached"].any()


def test_writers_that_start_together_lose_nothing(tmp_path):
    def write(seed):
        SqliteCache(tmp_path).put(FIFTEEN, boards_of(FIFTEEN, 500, seed), invented([9] * 500))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(8)))
    assert SqliteCache(tmp_path).counts() == {FIFTEEN: 4000}


def test_after_a_checkpoint_the_file_holds_everything_without_its_log(tmp_path):
    cache = SqliteCache(tmp_path / "home")
    cache.put(FIFTEEN, boards_of(FIFTEEN, 3), invented([1, 2, 3]))
    cache.checkpoint()
    shutil.copy(cache.path, tmp_path)
    assert SqliteCache(tmp_path).counts() == {FIFTEEN: 3}


def test_a_newer_format_is_refused_by_name(tmp_path):
    cache = SqliteCache(tmp_path)
    cache.counts()
    sqlite3.connect(cache.path).execute("PRAGMA user_version = 99")
    with pytest.raises(FormatVersionError, match="version 99"):
        SqliteCache(tmp_path).counts()


def test_a_damaged_file_names_the_command_that_mends_it(tmp_path):
    cache = SqliteCache(tmp_path)
    cache.path.write_bytes(b"not a database" * 100)
    with pytest.raises(StorageError, match="cache clear"):
        cache.counts()
    cache.clear()
    assert cache.counts() == {}


def test_a_home_that_cannot_be_made_names_the_ways_out(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StorageError, match=r"TILESWEEP_HOME.*--no-cache"):
        SqliteCache(tmp_path / "file").counts()
