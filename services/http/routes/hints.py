"""The one route that a game's page needs."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Query

from tilesweep.services.cluster import Client
from tilesweep.services.http import limits
from tilesweep.services.http.requests import HintQuery
from tilesweep.services.http.responses import Hint
from tilesweep.services.http.routes.context import ServiceClient
from tilesweep.services.http.waiting import solve_now
from tilesweep.services.lookup import look_up_pages
from tilesweep.services.reading import read_board
from tilesweep.services.result import Result
from tilesweep.shared.boards.moves import LETTERS
from tilesweep.shared.boards.shape import neighbours
from tilesweep.shared.errors import ServiceError
from tilesweep.shared.network.connection import OutageError
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.vocabulary import Notation, Status
from tilesweep.shared.work.pages import Page, page_of

router = APIRouter(tags=["solutions"])


@router.get("/hint")
def hint(query: Annotated[HintQuery, Query()], client: ServiceClient) -> Hint:
    """The next move of a shortest solution. A board that is not cached is solved, briefly."""
    puzzle, boards = read_board(query.board, query.reading())
    try:
        result = _answer(client, page_of(puzzle, boards))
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


def _answer(client: Client, board: Page) -> Result:
    [page] = look_up_pages(client.cache, [board])
    if Result(page.answered[0]).status == Status.MISSING.word:
        options = SolveOptions.checked(time_limit=limits.HINT_SECONDS)
        [page] = solve_now(client, [board], options, limits.HINT_WAIT_SECONDS)
    return Result(page.answered[0])
