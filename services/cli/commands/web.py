"""The commands for browsers and other programs: `api` and `report`."""

import os
import re
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from tilesweep.services.cli.options import RedisOption


def api(
    host: Annotated[
        str,
        Option("--host", metavar="ADDRESS", help="Any but loopback needs TILESWEEP_API_TOKEN."),
    ] = "127.0.0.1",
    port: Annotated[
        int, Option("--port", metavar="P", min=0, max=65535, help="0 takes any free port.")
    ] = 8000,
    allow_origin: Annotated[
        list[str] | None,
        Option("--allow-origin", metavar="ORIGIN", help="A site that may call /hint; repeatable."),
    ] = None,
    hints_only: Annotated[
        bool, Option("--hints-only", help="Serve nothing but /hint and /healthz.")
    ] = False,
    redis: RedisOption = None,
) -> None:
    """Serve the HTTP API and the dashboard."""
    from tilesweep.services.cluster import Client
    from tilesweep.services.http.access import Access, configured_token, parse_origin
    from tilesweep.services.http.server import serve

    origins = frozenset(map(parse_origin, allow_origin or ()))
    access = Access(host, configured_token(), origins, hints_only)
    with Client(redis) as client:
        serve(client, access, port)


def report(
    source: Annotated[str, Argument(metavar="JOB|FILE", help="A job's id, or a file of results.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="Where to write the page.")
    ] = Path("report.html"),
    title: Annotated[
        str | None, Option("--title", metavar="TEXT", help="By default, the job's or file's name.")
    ] = None,
    redis: RedisOption = None,
) -> None:
    """Write one self-contained HTML page of statistics."""
    from tilesweep.services.report import report

    if os.path.lexists(source) or not re.fullmatch("[0-9a-f]+", source):
        report(source, output, title=title)
    else:
        from tilesweep.services.cluster import Client

        with Client(redis) as client:
            report(client.job(source), output, title=title)
    print(f"Wrote {output}", file=sys.stderr)
