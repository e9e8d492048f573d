"""The commands that submit, watch and control the service's jobs."""

import json
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from tilesweep.services.cli.options import (
    Inputs,
    JsonOption,
    Output,
    Reading,
    RedisOption,
    Solving,
    job_name,
)

if TYPE_CHECKING:
    from tilesweep.services.cluster import Client

JobArgument = Annotated[str, Argument(metavar="JOB", help="The id that `submit` printed.")]


def submit(
    reading: Reading,
    solving: Solving,
    inputs: Inputs = None,
    name: Annotated[
        str | None, Option("--name", metavar="TEXT", help="What `jobs` calls it.")
    ] = None,
    stats_only: Annotated[
        bool, Option("--stats-only", help="Keep the statistics and the hardest boards, no rows.")
    ] = False,
    redis: RedisOption = None,
) -> None:
    """Enqueue boards on the service, and print the job's id."""
    from tilesweep.services.cli.delivery import INTERRUPTED
    from tilesweep.services.cli.display import say

    client, options = _client(redis), solving.options()
    pages, name = reading.pages(inputs), name or job_name(inputs)
    try:
        job = client.submit_pages(pages, options, name=name, stats_only=stats_only)
    except KeyboardInterrupt:
        say("Interrupted. No job was submitted.")
        raise Exit(INTERRUPTED) from None
    print(job.id, flush=True)
    progress = job.progress()
    say(f"Submitted {progress.total:,} rows to the service at {client.address}.")
    if progress.message:
        say(_state_line(progress.as_dict()))


def status(
    job: JobArgument,
    wait: Annotated[
        bool, Option("--wait", help="Until the job ends; exit with 1 if a row has no answer.")
    ] = False,
    as_json: JsonOption = False,
    redis: RedisOption = None,
) -> None:
    """Show a job's state, progress, rate and statistics."""
    from tilesweep.services.cli.delivery import INTERRUPTED, ROWS_WITHOUT_ANSWER
    from tilesweep.services.cli.display import Display, say
    from tilesweep.services.modes import report_job

    found = _client(redis).job(job)
    if wait:
        try:
            with Display() as display:
                found.wait(on_progress=lambda now: report_job(now.as_dict(), display))
        except KeyboardInterrupt:
            say(f"Interrupted. Job {found.id} goes on; `tilesweep cancel {found.id}` stops it.")
            raise Exit(INTERRUPTED) from None
    progress = found.progress()
    shown = progress.as_dict()
    print(json.dumps(shown, indent=2) if as_json else "\n".join(_status_lines(shown)))
    if wait and not (progress.state == "done" and progress.statistics.all_final):
        raise Exit(ROWS_WITHOUT_ANSWER)


def results(
    job: JobArgument,
    output: Output,
    follow: Annotated[
        bool, Option("--follow", help="Wait for every row; otherwise write those answered so far.")
    ] = False,
    redis: RedisOption = None,
) -> None:
    """Write a job's results, like `solve`."""
    from tilesweep.services.cli.delivery import deliver_job

    deliver_job(_client(redis).job(job), output, follow)


def jobs(
    limit: Annotated[int, Option(metavar="N", min=1, help="How many of the newest.")] = 100,
    as_json: JsonOption = False,
    redis: RedisOption = None,
) -> None:
    """List the service's jobs, newest first."""
    found = _client(redis).jobs(limit)
    rows = [
        {
            "id": job["id"],
            "name": job["name"],
            "state": job["state"],
            "done": job["done"],
            "total": job["total"],
            "boards/s": round(job["boards_per_second"]),
            "left": _time_left(job),
            "submitted": f"{datetime.fromtimestamp(job['created']):%Y-%m-%d %H:%M}",
        }
        for job in found
    ]
    _list(found, rows, as_json, "There are no jobs. `tilesweep submit FILE` makes one.")


def workers(as_json: JsonOption = False, redis: RedisOption = None) -> None:
    """List the service's workers."""
    found = _client(redis).workers()
    rows = [
        {
            "name": worker["name"],
            "host": worker["host"],
            "cores": worker["cores"],
            "busy": worker["busy"],
            "boards/s": round(worker["boards_per_second"]),
            "nodes/s": round(worker["nodes_per_second"]),
            "last seen": f"{worker['last_seen']:.0f} s ago",
            "activity": worker["activity"] or "",
        }
        for worker in found
    ]
    _list(found, rows, as_json, "There are no workers. `tilesweep worker` starts one.")


def cancel(job: JobArgument, redis: RedisOption = None) -> None:
    """Stop a job's searches, and keep what is solved."""
    from tilesweep.services.cli.display import say

    found = _client(redis).job(job)
    found.cancel()
    now = found.status()
    say(
        f"Job {found.id} is {now['state']}, with {now['done']:,} of {now['total']:,} rows answered."
    )


def retry(
    job: JobArgument,
    time_limit: Annotated[
        float | None, Option(metavar="SECONDS", help="A new limit for each board; 0 is none.")
    ] = None,
    node_limit: Annotated[
        int | None, Option(metavar="N", help="A new limit for each board; 0 is none.")
    ] = None,
    redis: RedisOption = None,
) -> None:
    """Run a job's rows that have no final answer, from the bounds already proven."""
    from tilesweep.services.cli.display import say
    from tilesweep.services.cli.summary import counted

    found = _client(redis).job(job)
    rows = found.retry(time_limit=time_limit, node_limit=node_limit)
    say(f"Job {found.id} has {counted(rows, 'row')} to run.")


def delete(job: JobArgument, redis: RedisOption = None) -> None:
    """Stop a job and free its rows. Its solutions stay in the cache."""
    from tilesweep.services.cli.display import say

    found = _client(redis).job(job)
    found.delete()
    say(f"Job {found.id} is deleted.")


def _client(redis: str | None) -> "Client":
    from tilesweep.services.cluster import Client

    return Client(redis)


def _list(found: list[Any], rows: list[dict[str, Any]], as_json: bool, if_none: str) -> None:
    from tilesweep.services.cli.display import say
    from tilesweep.services.cli.summary import print_table

    if as_json:
        print(json.dumps(found, indent=2))
    elif rows:
        print_table(rows)
    else:
        say(if_none)


def _state_line(status: dict[str, Any]) -> str:
    line = f"Job {status['id']}: {status['state']}."
    return f"{line} {status['message']}" if status["message"] else line


def _time_left(status: dict[str, Any]) -> str:
    from tilesweep.services.cli.display import duration

    return "" if status["seconds_left"] is None else duration(status["seconds_left"])


def _status_lines(status: dict[str, Any]) -> list[str]:
    from tilesweep.services.cli.summary import summary_lines
    from tilesweep.services.watching import describe_search

    lines = [_state_line(status)]
    if status["state"] != "done":
        left = _time_left(status)
        answered = f"{status['done']:,} of {status['total']:,} rows are answered"
        lines.append(f"{answered}, with about {left} left." if left else f"{answered}.")
    lines += [
        describe_search(search["row"], search["bound"], search["share_done"])
        for search in status["searches"]
    ]
    return [*lines, *summary_lines(status, hardest=True)] if status["done"] else lines
