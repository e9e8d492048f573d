"""The one route that a game's page needs."""

import numpy as np
from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool

from tilesweep.services.http import limits
from tilesweep.services.http.requests import HintQuery
from tilesweep.services.http.responses import Hint
from tilesweep.services.http.waiting import solve_now
from tilesweep.services.reading import read_board
from tilesweep.services.result import Result
from tilesweep.shared.boards.moves import LETTERS
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards, neighbours
from tilesweep.shared.errors import ServiceError
from tilesweep.shared.network.connection import OutageError
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.vocabulary import Notation, Status
from tilesweep.shared.work.pages import page_of

router = APIRouter(tags=["solutions"])


@router.get("/hint", openapi_extra=HintQuery.documented())
async def hint(request: Request) -> Hint:
    """The next move of a shortest solution. A board that is not cached is solved, briefly."""
    query = HintQuery.of(request)
    puzzle, boards = read_board(query.board, query.reading())
    try:
        result = await _answer(request, puzzle, boards)
    except OutageError:  # Its message has Redis's address, which is not for a game's players.
        raise ServiceError("Redis is away") from None
    move = tile = None
    if result.moves:
        code = LETTERS.index(result.moves[0])
        tile = int(boards[0, neighbours(puzzle.shape)[np.argmin(boards[0]), code]])
        spellings = {Notation.BLANK: LETTERS[code], Notation.TILE: LETTERS[code ^ 1]}
        move = spellings.get(query.moves, str(tile))
    return Hint(
        status=result.status,
        move=move,
        tile=tile,
        distance=result.length,
        lower_bound=result.lower_bound,
    )


async def _answer(request: Request, puzzle: Puzzle, boards: Boards) -> Result:
    cached = Result(*await request.app.state.lookups.look_up(puzzle, boards))
    if cached.status != Status.MISSING.word:
        return cached
    client, pages = request.app.state.client, [page_of(puzzle, boards)]
    options = SolveOptions.checked(time_limit=limits.HINT_SECONDS)
    [page] = await run_in_threadpool(solve_now, client, pages, options, limits.HINT_WAIT_SECONDS)
    return Result(page.answered[0])
