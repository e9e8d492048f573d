"""The cache of embedded runs: one SQLite file, shared by all threads and processes.

A batch is one statement, whose boards go in as one blob and come out as one text. Python's
`sqlite3` takes the GIL for every row that crosses it, which would stall the other threads.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards, Shape
from tilesweep.shared.cache import entries
from tilesweep.shared.errors import FormatVersionError, StorageError
from tilesweep.shared.work.answers import Answers
from tilesweep.shared.work.pages import MOST_PAGE_ROWS

FILE_NAME = "cache.sqlite"
_LOCK_SECONDS = 120

# Ranks arrive in no order, so each new board dirties a page: small pages keep that cheap.
_SCHEMA = f"""
    PRAGMA page_size = 1024;
    PRAGMA journal_mode = WAL;
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS puzzles (
        id INTEGER PRIMARY KEY, rows INTEGER, goal BLOB, UNIQUE (rows, goal));
    CREATE TABLE IF NOT EXISTS solutions (
        puzzle INTEGER, key BLOB, value BLOB, PRIMARY KEY (puzzle, key)) WITHOUT ROWID;
    PRAGMA user_version = {entries.FORMAT_VERSION};
    COMMIT;
"""
_TUNING = """
    PRAGMA synchronous = NORMAL;
    PRAGMA cache_size = -16000;
    PRAGMA mmap_size = 268435456;
    PRAGMA wal_autocheckpoint = 32000;
"""
_PUZZLE = "(SELECT id FROM puzzles WHERE rows = :rows AND goal = :goal)"
_GET = f"""
    SELECT group_concat(place.value), group_concat(hex(solutions.value))
    FROM json_each(:places) AS place CROSS JOIN solutions
    WHERE puzzle = {_PUZZLE}
        AND solutions.key = substr(:keys, place.value * :key_width + 1, :key_width)
"""
_PUT = f"""
    INSERT OR IGNORE INTO solutions
    SELECT {_PUZZLE},
        substr(:keys, size.key * :key_width + 1, :key_width),
        substr(:values, size.key * :value_width + 1, size.value)
    FROM json_each(:sizes) AS size
"""


class SqliteCache:
    """Serves one thread. The file is opened, and made, on first use."""

    def __init__(self, home: Path) -> None:
        self.path = home / FILE_NAME

    def get(self, puzzle: Puzzle, boards: Boards) -> Answers:
        keys = entries.encode_keys(boards)
        batch = {**_batch(puzzle, keys), "places": str(_key_order(keys).tolist())}
        with self._transaction() as database:
            places, values = database.execute(_GET, batch).fetchone()
        if places is None:
            return Answers.pending(len(boards))
        found = np.array(list(map(bytes.fromhex, values.split(","))))
        stored = np.zeros(len(boards), found.dtype)
        stored[np.fromstring(places, np.intp, sep=",")] = found
        return entries.decode_values(stored)

    def put(self, puzzle: Puzzle, boards: Boards, answers: Answers) -> None:
        keys = entries.encode_keys(boards)
        order = _key_order(keys)
        values = entries.encode_values(answers)[order]
        batch = {
            **_batch(puzzle, keys[order]),
            "values": values.tobytes(),
            "value_width": values.itemsize,
            "sizes": str(np.strings.str_len(values).tolist()),
        }
        with self._transaction() as database:
            database.execute("INSERT OR IGNORE INTO puzzles VALUES (NULL, :rows, :goal)", batch)
            database.execute(_PUT, batch)

    def checkpoint(self) -> None:
        """Move the log into the file, and wait for the disk. Otherwise some `put` has to."""
        with self._transaction() as database:
            database.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def counts(self) -> dict[Puzzle, int]:
        query = "SELECT count(*) FROM solutions WHERE puzzle = ?"
        with self._transaction() as database:
            return {
                puzzle: database.execute(query, [number]).fetchone()[0]
                for number, puzzle in _puzzles(database)
            }

    def stored_bytes(self) -> int:
        query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        with self._transaction() as database:
            return int(database.execute(query).fetchone()[0])

    def scan(self) -> Iterator[tuple[Puzzle, Boards, Answers]]:
        query = "SELECT key, value FROM solutions WHERE puzzle = ?"
        with self._transaction() as database:
            for number, puzzle in _puzzles(database):
                cursor = database.execute(query, [number])
                while stored := cursor.fetchmany(MOST_PAGE_ROWS):
                    keys, values = zip(*stored, strict=True)
                    boards = entries.decode_keys(keys, puzzle.shape.cells)
                    yield puzzle, boards, entries.decode_values(np.array(values))

    def clear(self) -> None:
        try:
            with self._transaction() as database:
                database.executescript(
                    "BEGIN; DELETE FROM solutions; DELETE FROM puzzles; COMMIT; VACUUM;"
                )
        except DamagedCacheError:
            self.close()
            for file in self.path.parent.glob(f"{FILE_NAME}*"):
                file.unlink()

    def close(self) -> None:
        if database := vars(self).pop("_database", None):
            database.close()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._database as database:
                yield database
        except (sqlite3.OperationalError, OSError) as error:
            raise StorageError(
                f"cannot use the cache {self.path}: {error}. "
                "Set TILESWEEP_HOME to another folder, or pass --no-cache."
            ) from error
        except sqlite3.DatabaseError as error:
            raise DamagedCacheError(
                f"the cache {self.path} is damaged: {error}. Run `tilesweep cache clear`."
            ) from error

    @cached_property
    def _database(self) -> sqlite3.Connection:
        if not self.path.exists():
            self._create()
        database = sqlite3.connect(self.path, timeout=_LOCK_SECONDS, check_same_thread=False)
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > entries.FORMAT_VERSION:
            raise FormatVersionError(f"The cache {self.path}", version, entries.FORMAT_VERSION)
        database.executescript(_TUNING)
        return database

    def _create(self) -> None:
        """Made aside and moved in, since SQLite does not wait for a lock to change its journal."""
        from filelock import FileLock

        self.path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path.with_suffix(".lock")):
            if not self.path.exists():
                draft = self.path.with_suffix(".new")
                with closing(sqlite3.connect(draft)) as database:
                    database.executescript(_SCHEMA)
                draft.replace(self.path)


class DamagedCacheError(StorageError):
    """The cache's file is no longer a sound SQLite database."""


def _batch(puzzle: Puzzle, keys: NDArray[np.void]) -> dict[str, object]:
    return {
        "rows": puzzle.shape.rows,
        "goal": puzzle.goal,
        "keys": keys.tobytes(),
        "key_width": keys.itemsize,
    }


def _key_order(keys: NDArray[np.void]) -> NDArray[np.intp]:
    """Visiting keys in order keeps the B-tree's upper pages at hand."""
    return keys.view(f"S{keys.itemsize}").astype("S8").view(">u8").argsort()


def _puzzles(database: sqlite3.Connection) -> list[tuple[int, Puzzle]]:
    return [
        (number, Puzzle(Shape(rows, len(goal) // rows), goal))
        for number, rows, goal in database.execute("SELECT id, rows, goal FROM puzzles")
    ]
