"""Jobs: starting, watching and controlling them, and their results."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse

from tilesweep.services.cluster import Client, Job
from tilesweep.services.generation import make_sweep
from tilesweep.services.http import limits, waiting
from tilesweep.services.http.guard import carries_file
from tilesweep.services.http.requests import (
    JobBody,
    JobQuery,
    JobsQuery,
    ResultsQuery,
    RetryQuery,
    RowsQuery,
    SweepBody,
    documented,
)
from tilesweep.services.http.responses import JobStatus, NewJob, Row, Ticket
from tilesweep.services.http.routes.context import NamedJob, ServiceClient
from tilesweep.services.http.streaming import (
    ROW_FORMATS,
    RowStream,
    attachment,
    first_rows_response,
)
from tilesweep.services.http.uploads import unlabelled_json, uploaded_file
from tilesweep.services.reading import pages_of
from tilesweep.services.report import report_page
from tilesweep.shared.errors import TooLargeError
from tilesweep.shared.ledger.progress import State
from tilesweep.shared.vocabulary import Format

router = APIRouter(prefix="/jobs", tags=["jobs"])

_FILE = {"type": "string", "format": "binary"}
_FORM = {"type": "object", "properties": {"file": _FILE}}
_FILE_OR_JSON = documented(
    JobBody, {"application/octet-stream": _FILE, "multipart/form-data": _FORM}
)


@router.post("", status_code=201, response_model=NewJob, openapi_extra=_FILE_OR_JSON)
async def submit(
    request: Request, response: Response, query: Annotated[JobQuery, Query()], client: ServiceClient
) -> dict[str, Any]:
    """Start a job from a file in any format that `submit` reads, from JSON boards, or a sweep."""
    notes: list[str] = []
    if carries_file(request):
        async with uploaded_file(request, query.name) as file:
            if text := await run_in_threadpool(unlabelled_json, request, file, query.reading()):
                job = await run_in_threadpool(_submit_json, client, text, query, notes)
            else:
                query = query.model_copy(update={"name": file.name})
                job = await run_in_threadpool(_submit_boards, client, file, query, notes)
    else:
        job = await run_in_threadpool(_submit_json, client, await request.body(), query, notes)
    response.headers["Location"] = f"jobs/{job.id}"
    return await run_in_threadpool(job.status) | {"notes": notes}


def _submit_json(client: Client, text: bytes, query: JobQuery, notes: list[str]) -> Job:
    body = JobBody.model_validate_json(text)
    if body.sweep is not None:
        return _submit_sweep(client, body.sweep, query.joined_by(body))
    return _submit_boards(client, body.boards, query.joined_by(body), notes)


def _submit_boards(client: Client, boards: Any, query: JobQuery, notes: list[str]) -> Job:
    pages = waiting.while_wanted(pages_of(boards, query.reading(), notes.append))
    return client.submit_pages(
        limits.at_most(limits.MOST_UPLOAD_BOARDS, pages),
        query.solving(),
        name=query.name,
        stats_only=query.stats_only,
    )


def _submit_sweep(client: Client, body: SweepBody, query: JobQuery) -> Job:
    puzzle: dict[str, Any] = {"shape": query.shape, "goal": query.goal}
    sweep = make_sweep(**puzzle | body.model_dump(exclude_none=True))
    if sweep.size > limits.MOST_SWEEP_BOARDS:
        raise TooLargeError(
            f"a sweep over HTTP has at most {limits.MOST_SWEEP_BOARDS:,} boards, "
            f"and this has {sweep.size:,}"
        )
    return client.submit_sweep(sweep, query.solving(), name=query.name, stats_only=query.stats_only)


@router.get("", response_model=list[JobStatus])
def jobs(client: ServiceClient, query: Annotated[JobsQuery, Query()]) -> list[dict[str, Any]]:
    """The newest jobs."""
    return client.jobs(query.limit)


@router.get("/{id}", response_model=JobStatus)
def status(job: NamedJob) -> dict[str, Any]:
    return job.status()


@router.get("/{id}/results", response_class=Response, responses=ROW_FORMATS)
def results(job: NamedJob, query: Annotated[ResultsQuery, Query()]) -> Response:
    """The rows answered so far, or with `follow` every row, streamed in input order."""
    progress = job.progress()
    pages = waiting.follow(job) if query.follow else job.pages()
    whole = query.follow or progress.state is State.DONE
    ending = "txt" if query.format in (Format.TABLE, Format.MOVES) else query.format
    headers = attachment(f"{job.id}{'' if whole else '-partial'}.{ending}")
    headers["Tilesweep-State"] = progress.state
    return RowStream(pages, query.format, query.writing(progress.spec.options), headers)


@router.get("/{id}/rows", response_model=list[Row])
def rows(job: NamedJob, query: Annotated[RowsQuery, Query()]) -> Response:
    """The first rows that are answered."""
    return first_rows_response(job.pages(), query.limit, query.writing(job.options))


@router.get(
    "/{id}/report", response_class=Response, responses={200: {"content": {"text/html": {}}}}
)
def report(job: NamedJob) -> Response:
    """The page that `tilesweep report` writes."""
    return HTMLResponse(report_page(job), headers=attachment(f"{job.id}.html"))


@router.post("/{id}/ticket")
async def ticket(job: NamedJob, request: Request) -> Ticket:
    """For a minute, `?ticket=` stands for the token in a link to the job's results or report."""
    return Ticket(ticket=request.app.state.access.ticket(job.id))


@router.post("/{id}/cancel", response_model=JobStatus)
def cancel(job: NamedJob) -> dict[str, Any]:
    """Stop the job. What is solved stays."""
    job.cancel()
    return job.status()


@router.post("/{id}/retry", response_model=JobStatus)
def retry(job: NamedJob, query: Annotated[RetryQuery, Query()]) -> dict[str, Any]:
    """Run the rows that have no final answer."""
    job.retry(**query.model_dump())
    return job.status()


@router.delete("/{id}", status_code=204)
def delete(job: NamedJob) -> None:
    """Stop the job and free its memory. Its solutions stay in the cache."""
    job.delete()
