"""One `tilesweep api` process, in front of Redis, a collector and a worker of two cores.

Boards are 4x4. A million of them are the same few thousand over and over, which the cache answers,
so that the figures are HTTP's and not the search's.
"""

import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from urllib.parse import quote_plus

from benchmarks.harness import MILLION, Bench, Figure, best_seconds, case, lines_of, peak_bytes_of
from benchmarks.service import service
from tests.web import Api
from tilesweep.services.http import limits
from tilesweep.shared.vocabulary import Format

CACHED = 20_000
CONNECTIONS = 8


@case
def lookups(bench: Bench) -> Iterator[Figure]:
    with _service(bench) as (api, boards):
        paths = [f"/solutions?board={quote_plus(board)}" for board in boards]
        target = 1000 / bench.slowness
        seconds = best_seconds(partial(_get_each, api, paths[:1000]))
        yield Figure("`GET /solutions`, one connection", 1000 / seconds, "a second", target)
        shares = [paths[at * 250 :][:250] for at in range(CONNECTIONS)]
        with ThreadPoolExecutor(CONNECTIONS) as pool:
            seconds = best_seconds(lambda: list(pool.map(partial(_get_each, api), shares)))
        name = f"`GET /solutions`, {CONNECTIONS} connections"
        yield Figure(name, 250 * CONNECTIONS / seconds, "a second", target)

        hints = [path.replace("solutions", "hint") for path in paths[:1000]]
        seconds = best_seconds(partial(_get_each, api, hints))
        yield Figure("`GET /hint`, cached", 1000 / seconds, "a second")

        def batch(size: int, times: int = 1) -> float:
            body = json.dumps({"boards": _repeated(boards, size)}).encode()
            assert _post(api, "/solutions/lookup", body).count(b'"solved"') == size
            work = partial(_post, api, "/solutions/lookup", body)
            return best_seconds(lambda: [len(work()) for _ in range(times)], 3 if times == 1 else 1)

        target = 100_000 / bench.slowness
        yield Figure("`POST /solutions/lookup` of 1", batch(1) * 1000, "ms")
        yield Figure("`POST /solutions/lookup` of 1,000", 1000 / batch(1000), "boards/s")
        size = limits.MOST_LOOKUP_BOARDS
        name = f"`POST /solutions/lookup` of 1,000,000, {size:,} at a time"
        yield Figure(name, MILLION / batch(size, MILLION // size), "boards/s", target)

        fresh = _texts(bench, CACHED + 100)[CACHED:]
        hints = [f"/hint?board={quote_plus(board)}" for board in fresh]
        seconds = best_seconds(partial(_get_each, api, hints), 1)
        yield Figure("`GET /hint`, not cached, mean", seconds / len(fresh) * 1000, "ms")
        for size in (1, 1000):
            body = json.dumps({"boards": boards[:size], "cache": False}).encode()
            for option in ("", "?best_moves=true"):
                seconds = best_seconds(partial(_post, api, f"/solve{option}", body))
                yield Figure(f"`POST /solve{option}` of {size:,}, no cache", seconds * 1000, "ms")


@case
def jobs(bench: Bench) -> Iterator[Figure]:
    with _service(bench) as (api, boards):
        for size in (1, 1000):
            seconds = best_seconds(partial(_round_trip, api, boards, size))
            yield Figure(f"Upload, solve and download {size:,} cached", seconds * 1000, "ms")

        _round_trip(api, boards, MILLION // 4)
        peak = _peak_megabytes(api)
        seconds = best_seconds(partial(_round_trip, api, boards, MILLION), 1)
        yield Figure("Upload, solve and download 1,000,000 cached", MILLION / seconds, "boards/s")
        yield Figure("The API's peak memory after 1,000,000", _peak_megabytes(api), "MB")
        growth = _peak_megabytes(api) - peak
        yield Figure("Its growth from 250,000 to 1,000,000 boards", growth, "MB", at_most=25)

        job = f"/jobs/{api.get('/jobs').json()[0]['id']}"
        for format in (Format.CSV, Format.JSONL, Format.PARQUET, Format.NPZ, Format.MOVES):
            seconds = best_seconds(partial(_download, api, f"{job}/results?format={format}"), 1)
            yield Figure(f"Download 1,000,000 as {format}", MILLION / seconds, "boards/s")
        seconds = best_seconds(partial(_download, api, f"{job}/report"), 1)
        yield Figure("Report on a job of 1,000,000", seconds, "s")
        for name, path in {"/jobs/{id}": job, "/jobs": "/jobs", "/metrics": "/metrics"}.items():
            yield Figure(f"`GET {name}`", best_seconds(partial(_download, api, path)) * 1000, "ms")

        for size in (1, 1000, MILLION):
            sweep = {"sweep": {"shape": "3x3", "random": size}, "cache": False}
            seconds = best_seconds(partial(_sweep, api, sweep), 1 if size == MILLION else 3)
            yield Figure(f"Sweep and download {size:,} 3x3, no cache", seconds * 1000, "ms")


@case
def reports(bench: Bench) -> Iterator[Figure]:
    folder = bench.new_folder()
    for size in (1, 1000, MILLION):
        results = folder / f"{size}.csv"
        bench.command("sweep", "--shape", "3x3", "--random", size, "--no-cache", "-o", results)
        run = bench.command("report", results, "-o", folder / "report.html")
        yield Figure(f"`report` on a CSV of {size:,}", run.seconds, "s")


@contextmanager
def _service(bench: Bench) -> Iterator[tuple[Api, list[str]]]:
    """The API, and boards that are in its cache."""
    with service(workers=1, cores=2) as cluster:
        boards = _texts(bench, CACHED)
        cluster.client.submit(boards).wait().delete()
        with Api(cluster) as api:
            yield api, boards


def _texts(bench: Bench, count: int) -> list[str]:
    return lines_of(bench.random_boards("4x4", count)).splitlines()


def _repeated(boards: list[str], count: int) -> list[str]:
    return (boards * -(-count // len(boards)))[:count]


def _get_each(api: Api, paths: list[str]) -> None:
    # The standard library's client takes less of the machine than httpx does.
    with closing(HTTPConnection(api.base_url.host, api.base_url.port)) as connection:
        for path in paths:
            connection.request("GET", path)
            assert b'"solved"' in connection.getresponse().read()


def _post(api: Api, path: str, body: bytes) -> bytes:
    return bytes(api.post(path, content=body).raise_for_status().content)


def _download(api: Api, path: str) -> int:
    """The number of lines."""
    with api.stream("GET", path) as response:
        return sum(piece.count(b"\n") for piece in response.raise_for_status().iter_raw())


def _round_trip(api: Api, boards: list[str], size: int) -> None:
    job = api.submit(content="\n".join(_repeated(boards, size)))
    assert _download(api, f"{job}/results?follow=true") == size + 1


def _sweep(api: Api, body: dict[str, object]) -> None:
    _download(api, f"{api.submit(json=body)}/results?follow=true")


def _peak_megabytes(api: Api) -> float:
    return peak_bytes_of(api.process.pid) / 1e6
