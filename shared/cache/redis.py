"""The service's cache: small Redis hashes, read and written with one Lua call a batch.

Redis packs a hash of up to 512 entries into one allocation, at a few bytes of overhead an entry.
Boards are spread over at most 2^18 of them, which keeps each below that size up to a hundred
million boards of one puzzle.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards, Shape
from tilesweep.shared.boards.sweeps import random_words
from tilesweep.shared.cache import entries
from tilesweep.shared.errors import FormatVersionError
from tilesweep.shared.network.connection import KEY_PREFIX, Access, Connection, RedisFullError
from tilesweep.shared.work.answers import Answers
from tilesweep.shared.work.pages import MOST_PAGE_ROWS

# The share of Redis's memory at which the cache stops growing.
SHARE_BESIDE_JOBS = 0.5
SHARE_ALONE = 0.9

_PREFIX = KEY_PREFIX + "cache:"
_BUCKET_WIDTH, _BITS_PER_CHARACTER = 3, 6
_MOST_BUCKETS = 2 ** (_BUCKET_WIDTH * _BITS_PER_CHARACTER)
_BOARDS_PER_BUCKET = 32  # Of a puzzle small enough to be stored whole.
_BATCH = 4096  # Redis serves nobody else during a call, so each takes about 10 ms at most.
_BUCKETS_AT_ONCE = 256


class RedisCache:
    """Threads may share it."""

    def __init__(self, connection: Connection, share: float = SHARE_BESIDE_JOBS) -> None:
        self.connection = connection
        self.share = share

    def get(self, puzzle: Puzzle, boards: Boards) -> Answers:
        places = _places(boards)
        values: list[bytes | None] = []
        for at in range(0, len(places), _BATCH):
            batch = places[at : at + _BATCH]
            found = self._call("get", Access.READS, *_arguments(puzzle, batch, places))
            values += found or [None] * len(batch)
        return entries.decode_values(np.array([value or b"" for value in values], np.bytes_))

    def put(self, puzzle: Puzzle, boards: Boards, answers: Answers) -> None:
        """Store the answers, or raise `RedisFullError` if the cache has had its share."""
        memory = self.connection.memory()
        if memory.used >= self.share * memory.limit:
            raise RedisFullError(
                f"The cache is full: it stops growing when Redis at {self.connection.address} "
                f"uses {self.share:.0%} of its memory. Raise its maxmemory."
            )
        places, values = _places(boards), entries.encode_values(answers)
        sizes = np.strings.str_len(values).astype("<u2")
        rows = np.hstack([places, entries.bytes_of(sizes), entries.bytes_of(values)])
        for at in range(0, len(rows), _BATCH):
            batch = rows[at : at + _BATCH]
            self._call("put", Access.GROWS, *_arguments(puzzle, batch, places), rows.shape[1])

    def counts(self) -> dict[Puzzle, int]:
        return dict(self._puzzles().values())

    def stored_bytes(self) -> int:
        with self.connection.commands() as client:
            sizes = 0
            for buckets in self._buckets():
                batch = client.pipeline(transaction=False)
                for bucket in buckets:
                    batch.memory_usage(bucket)
                sizes += sum(size or 0 for size in batch.execute())
            return sizes

    def scan(self) -> Iterator[tuple[Puzzle, Boards, Answers]]:
        puzzles = self._puzzles()
        found: dict[int, list[bytes]] = defaultdict(list)  # Keys and values in turn.

        def batches() -> Iterator[tuple[Puzzle, Boards, Answers]]:
            for number in sorted(found.keys() & puzzles.keys()):
                puzzle, stored = puzzles[number][0], found[number]
                boards = entries.decode_keys(stored[::2], puzzle.shape.cells)
                yield puzzle, boards, entries.decode_values(np.array(stored[1::2], np.bytes_))
            found.clear()

        for buckets in self._buckets():
            contents = self._call("read", Access.READS, *buckets)
            for bucket, stored in zip(buckets, contents, strict=True):
                found[_number_in(bucket)] += stored
            if sum(map(len, found.values())) >= 2 * MOST_PAGE_ROWS:
                yield from batches()
        yield from batches()

    def clear(self) -> None:
        (last,) = self._call("forget", Access.SETTLES)
        for buckets in self._buckets():
            if garbage := [bucket for bucket in buckets if _number_in(bucket) <= int(last)]:
                with self.connection.commands() as client:
                    client.unlink(*garbage)

    def close(self) -> None:
        self.connection.close()

    def _puzzles(self) -> dict[int, tuple[Puzzle, int]]:
        """By its number, each puzzle and its count of boards."""
        return {
            int(number): (Puzzle(Shape(name[0], name[1]), name[2:]), int(count or 0))
            for name, number, count in self._call("list", Access.READS)
        }

    def _buckets(self) -> Iterator[list[bytes]]:
        cursor = None
        while cursor != 0:
            with self.connection.commands() as client:
                cursor, buckets = client.scan(cursor or 0, f"{_PREFIX}[0-9]*", _BUCKETS_AT_ONCE)
            if buckets:
                yield buckets

    def _call(self, function: str, access: Access, *arguments: bytes | int) -> Any:
        reply = self.connection.run(_script(function, access), *arguments)
        if isinstance(reply, int):
            what = f"The cache at {self.connection.address}"
            raise FormatVersionError(what, reply, entries.FORMAT_VERSION)
        return reply


def _places(boards: Boards) -> NDArray[np.uint8]:
    """For each board, the name of its bucket and then its key."""
    keys = entries.bytes_of(entries.encode_keys(boards))
    # Related boards share the start or the end of their rank, so all of it is hashed.
    weights = _byte_weights(keys.shape[1])
    hashes = random_words(0, keys @ weights) % np.uint64(_bucket_count(boards.shape[1]))
    shifts = np.arange(_BUCKET_WIDTH, dtype=np.uint64) * np.uint64(_BITS_PER_CHARACTER)
    digits = (hashes[:, np.newaxis] >> shifts).astype(np.uint8) % 2**_BITS_PER_CHARACTER
    return np.hstack([digits + np.uint8(ord("0")), keys])


@cache
def _byte_weights(width: int) -> NDArray[np.uint64]:
    return random_words(1, np.arange(width, dtype=np.uint64))


@cache
def _bucket_count(cells: int) -> int:
    return min(_MOST_BUCKETS, math.factorial(cells) // 2 // _BOARDS_PER_BUCKET + 1)


def _arguments(
    puzzle: Puzzle, batch: NDArray[np.uint8], places: NDArray[np.uint8]
) -> tuple[bytes, bytes, int]:
    return bytes(puzzle.shape) + puzzle.goal, batch.tobytes(), places.shape[1] - _BUCKET_WIDTH


def _number_in(bucket: bytes) -> int:
    return int(bucket[len(_PREFIX) :].partition(b":")[0])


@cache
def _script(function: str, access: Access) -> str:
    source = (files(__package__) / "redis.lua").read_text()
    body = f"local BUCKET_WIDTH = {_BUCKET_WIDTH}\n{source}\nreturn {function}(unpack(ARGV))"
    return access.script(_PREFIX, entries.FORMAT_VERSION, body)
