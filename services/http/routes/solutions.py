"""Solutions by board: from the cache, or from the workers while the caller waits."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse

from tilesweep.services.http import limits
from tilesweep.services.http.requests import (
    BoardsBody,
    LookupQuery,
    SolutionQuery,
    SolveQuery,
    documented,
)
from tilesweep.services.http.responses import Row
from tilesweep.services.http.routes.context import ServiceClient
from tilesweep.services.http.streaming import ROW_FORMATS, RowStream, noted
from tilesweep.services.http.waiting import solve_now
from tilesweep.services.lookup import look_up_pages
from tilesweep.services.reading import pages_of, read_board, read_rank
from tilesweep.services.result import Result
from tilesweep.services.writing import WriteOptions, spell_moves
from tilesweep.shared.vocabulary import Notation, Status

router = APIRouter(tags=["solutions"])

_BOARDS_TO_ROWS: dict[str, Any] = {
    "openapi_extra": documented(BoardsBody),
    "response_model": list[Row],
    "responses": ROW_FORMATS,
}


async def _given_boards(request: Request) -> BoardsBody:
    """Whatever the Content-Type, since `curl -d` calls JSON a form."""
    return await run_in_threadpool(BoardsBody.model_validate_json, await request.body())


GivenBoards = Annotated[BoardsBody, Depends(_given_boards)]


@router.get("/solutions", response_model=Row, openapi_extra=SolutionQuery.documented())
async def solution(request: Request) -> Response:
    """One board's cached row, or 404. It never searches."""
    query = SolutionQuery.of(request)
    if query.rank is None:
        puzzle, boards = read_board(query.board, query.reading())
    else:
        puzzle, boards = read_rank(query.rank, query.reading())
    answered, at = await request.app.state.lookups.look_up(puzzle, boards)
    row = Result(answered, at).as_dict()
    if row["status"] == Status.MISSING.word:
        raise HTTPException(404, "this board is not in the cache: POST /solve solves it")
    if query.moves is not Notation.BLANK:
        moves, lengths = answered.answers.moves[[at]], answered.answers.records["length"][[at]]
        spelled = await run_in_threadpool(spell_moves, puzzle, boards, moves, lengths, query.moves)
        row["moves"] = spelled[0].as_py()
    return JSONResponse(row)


@router.post("/solutions/lookup", **_BOARDS_TO_ROWS)
def lookup(
    body: GivenBoards, query: Annotated[LookupQuery, Query()], client: ServiceClient
) -> Response:
    """A row for each board, which is `missing` if the cache lacks it."""
    query = query.joined_by(body)
    notes: list[str] = []
    pages = pages_of(body.boards, query.reading(), notes.append)
    answered = list(look_up_pages(client.cache, limits.at_most(limits.MOST_LOOKUP_BOARDS, pages)))
    return RowStream(answered, query.format, WriteOptions(query.moves), noted(notes))


@router.post("/solve", **_BOARDS_TO_ROWS)
def solve(
    body: GivenBoards, query: Annotated[SolveQuery, Query()], client: ServiceClient
) -> Response:
    """Solve a few boards on the workers, and wait up to `wait` seconds for them."""
    query = query.joined_by(body)
    options = query.solving()
    if options.time_limit is None:  # A board that is too hard ends as `limit`, within the wait.
        options = options.model_copy(update={"time_limit": query.wait / 2})
    notes: list[str] = []
    pages = pages_of(body.boards, query.reading(), notes.append)
    answered = solve_now(
        client, list(limits.at_most(limits.MOST_SOLVE_BOARDS, pages)), options, query.wait
    )
    return RowStream(answered, query.format, query.writing(options), noted(notes))
