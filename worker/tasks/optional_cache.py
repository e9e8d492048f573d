"""A cache that is full or away never stops a job: its boards are searched instead."""

import logging
import time

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.cache.redis import RedisCache
from tilesweep.shared.errors import ServiceError
from tilesweep.shared.network.connection import RedisFullError
from tilesweep.shared.work.answers import Answers

# A cache that does not answer is left alone for this many times as long as it kept us waiting.
_PAUSE_PER_SECOND_LOST = 20

log = logging.getLogger(__name__)


class OptionalCache(RedisCache):
    _paused_until = 0.0
    _last_fault = ""

    def get(self, puzzle: Puzzle, boards: Boards) -> Answers:
        if (started := time.monotonic()) >= self._paused_until:
            try:
                return super().get(puzzle, boards)
            except ServiceError as error:
                self._note(error, started)
        return Answers.pending(len(boards))

    def put(self, puzzle: Puzzle, boards: Boards, answers: Answers) -> None:
        if (started := time.monotonic()) >= self._paused_until:
            try:
                super().put(puzzle, boards, answers)
            except ServiceError as error:
                self._note(error, started)

    def _note(self, error: ServiceError, started: float) -> None:
        if not isinstance(error, RedisFullError):
            now = time.monotonic()
            self._paused_until = now + _PAUSE_PER_SECOND_LOST * (now - started)
        if str(error) != self._last_fault:
            self._last_fault = str(error)
            log.warning("Solving goes on without caching. %s", error)
