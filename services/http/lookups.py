"""Single lookups. Those that arrive together share one trip to the cache, as it costs the most."""

import asyncio

import numpy as np

from tilesweep.services.lookup import look_up
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.cache.base import Cache
from tilesweep.shared.work.answers import Answered


class SharedLookups:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._open: dict[Puzzle, tuple[list[Boards], asyncio.Task[Answered]]] = {}
        self._one_trip_at_a_time = asyncio.Lock()

    async def look_up(self, puzzle: Puzzle, board: Boards) -> tuple[Answered, int]:
        """The answers of a batch, and this board's position among them."""
        if puzzle not in self._open:
            self._open[puzzle] = [], asyncio.create_task(self._answer(puzzle))
        boards, answering = self._open[puzzle]
        position = len(boards)
        boards.append(board)
        return await asyncio.shield(answering), position

    async def _answer(self, puzzle: Puzzle) -> Answered:
        async with self._one_trip_at_a_time:  # The batch grows until its turn comes.
            boards = np.concatenate(self._open.pop(puzzle)[0])
            answers = await asyncio.to_thread(look_up, self._cache, puzzle, boards)
        return Answered(puzzle, np.arange(len(boards)), boards, answers)
