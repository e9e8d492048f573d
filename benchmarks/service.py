"""The service, on a Redis, a collector and Celery workers that each case starts for itself."""

import math
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from io import StringIO
from unittest.mock import patch

import numpy as np

from benchmarks.core import FIFTEEN, TWENTY_FOUR, easiest_24_puzzles
from benchmarks.harness import MILLION, Bench, Figure, case, lines_of, peak_bytes_of
from tests.cluster import Cluster, until
from tests.reference import data_boards, published_histogram
from tilesweep.shared.boards.sweeps import RandomSweep
from tilesweep.shared.cache import redis as redis_cache
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.work.chunks import SweepChunk
from tilesweep.worker.budget import stop_flag
from tilesweep.worker.solver import ChunkSolver, build_tables


@contextmanager
def service(workers: int, cores: int = 1) -> Iterator[Cluster]:
    """Workers of so many cores each, ready to solve."""
    build_tables(FIFTEEN)
    cluster = Cluster()
    try:
        cluster.start_collector()
        for _ in range(workers):
            cluster.start_worker(cores)
        yield cluster
    finally:
        with redirect_stdout(StringIO()):  # The processes' logs.
            cluster.close()


def redis_seconds(cluster: Cluster) -> float:
    """Processor time of Redis's main thread, which is what limits it."""
    used = cluster.server.redis.info("cpu")
    return used["used_cpu_user_main_thread"] + used["used_cpu_sys_main_thread"]


def chi_square_p(histogram: dict[str, int]) -> float:
    """How likely uniform boards stray as far from the published 4x4 histogram, or further."""
    states = published_histogram("4x4")
    scale = sum(histogram.values()) / sum(states.values())
    common = [length for length, count in states.items() if count * scale >= 5]
    observed, expected = Counter[int](), Counter[int]()
    for length, count in states.items():
        pooled = min(max(length, min(common)), max(common))
        observed[pooled] += histogram.get(str(length), 0)
        expected[pooled] += count * scale
    freedom = len(common) - 1
    statistic = sum((observed[at] - expected[at]) ** 2 / expected[at] for at in expected)
    # Wilson and Hilferty: the cube root of chi-square is close to normal.
    variance = 2 / (9 * freedom)
    z = ((statistic / freedom) ** (1 / 3) - 1 + variance) / math.sqrt(variance)
    return math.erfc(z / math.sqrt(2)) / 2


@case
def sweep(bench: Bench) -> Iterator[Figure]:
    """A million random boards with the cache on, whole command against whole command."""
    output = bench.new_folder() / "rows.csv"
    command = "sweep", "--shape", "4x4", "--random", MILLION, "--seed", bench.seed, "-o", output
    with service(workers=2) as cluster:
        served = bench.command(*command, "--redis", cluster.url).seconds
        [status] = cluster.client.jobs()
    embedded = bench.command(*command, "--workers", 2).seconds
    yield Figure("Sweep of 1,000,000 4x4 boards, two workers", MILLION / served, "boards/s")
    yield Figure("The same, embedded on two cores", MILLION / embedded, "boards/s")
    yield Figure("The service's share of the embedded rate", 100 * embedded / served, "%", 85)
    yield Figure("Mean length of that sweep", status["mean_length"], "moves")
    yield Figure("Chi-square test of its histogram", chi_square_p(status["histogram"]), "p", 0.001)


@case
def scaling(bench: Bench) -> Iterator[Figure]:
    """Two workers against one, and what a board costs Redis with its row and cache entry.

    That cost includes the collector's rounds and the client's polling, which do not grow with
    the workers, so one Redis can feed at least as many cores as this says.
    """
    boards, seconds, cost = 150_000, {}, {}
    for workers in (1, 2):
        with service(workers) as cluster:
            before = redis_seconds(cluster)
            job = cluster.client.sweep("4x4", random=boards, seed=bench.seed)
            job.results()
            seconds[workers] = job.status()["seconds"]
            cost[workers] = redis_seconds(cluster) - before
    yield Figure("Two workers against one, 150,000 boards", seconds[1] / seconds[2], "times", 1.8)
    yield Figure("Redis's time for a 4x4 board, cache on", 1e6 * cost[2] / boards, "µs")
    yield Figure("Worker cores that one Redis can feed, cache on", seconds[1] / cost[2], "cores")
    with service(workers=2) as cluster:
        before = redis_seconds(cluster)
        options = {"seed": bench.seed, "cache": False, "stats_only": True}
        cluster.client.sweep("4x4", random=boards, **options).wait()
        bare_cost = redis_seconds(cluster) - before
    yield Figure("The same with `--no-cache --stats-only`", seconds[1] / bare_cost, "cores")


def fill_cache(cluster: Cluster, seed: int, count: int) -> None:
    """Store the seed's first boards with other boards' answers, which are of a true size."""
    sweep = RandomSweep(FIFTEEN, count, seed)
    solver, options = ChunkSolver(None), SolveOptions()
    real = solver.solve(SweepChunk(sweep, 0, 2048), options, stop_flag()).answered.answers
    for chunk in SweepChunk(sweep, 0, count).cut(100_000):
        answers = real.take(np.arange(len(chunk)) % len(real))
        cluster.client.cache.put(FIFTEEN, chunk.generate().boards, answers)


@case
def from_cache(bench: Bench) -> Iterator[Figure]:
    boards = bench.board_file(bench.random_boards("4x4", MILLION))
    with service(workers=2) as cluster:
        fill_cache(cluster, bench.seed, MILLION)
        command = "solve", boards, "-o", boards.with_suffix(".csv"), "--redis", cluster.url
        seconds = min(bench.command(*command).seconds for _ in range(2))
        assert all(job["cache_hits"] == MILLION for job in cluster.client.jobs())
    name = "1,000,000 boards from the service's cache, file to CSV"
    yield Figure(name, MILLION / seconds, "boards/s", at_least=200_000 / bench.slowness)


@case
def cache_memory(bench: Bench) -> Iterator[Figure]:
    def bytes_taken(boards: int) -> int:
        with service(workers=0) as cluster:
            cluster.server.redis.config_set("appendonly", "no")
            before = cluster.client.health()["memory_used"]
            fill_cache(cluster, bench.seed, boards)
            return cluster.client.health()["memory_used"] - before

    each = (bytes_taken(10 * MILLION) - 30 * MILLION) / (10 * MILLION)
    yield Figure("Cache of ten million 4x4 boards, beyond 30 MB", each, "bytes a board", at_most=40)
    # A hundredth of the boards in a hundredth of the buckets fills each bucket as far.
    with patch.object(redis_cache, "_bucket_count", lambda _: redis_cache._MOST_BUCKETS // 100):
        each = bytes_taken(MILLION) / MILLION
    yield Figure("Buckets as full as at a hundred million", each, "bytes a board", at_most=40)


@case
def peak_memory(bench: Bench) -> Iterator[Figure]:
    """With 3x3 boards, which pass through these three parts fastest."""
    lines, peaks = lines_of(bench.random_boards("3x3", MILLION)), {}
    for millions in (1, 10):
        boards = bench.new_folder() / "boards.txt"
        with boards.open("w") as file:
            file.writelines([lines] * millions)
        with service(workers=2) as cluster:
            submit = bench.command("submit", boards, "--no-cache", "--redis", cluster.url)
            job, output = submit.stdout.strip(), boards.with_suffix(".csv")
            results = bench.command(
                "results", job, "--follow", "-o", output, "--redis", cluster.url
            )
            collector = peak_bytes_of(cluster.processes[0].pid)
        peaks[millions] = submit.peak_bytes, collector, results.peak_bytes
        boards.unlink()
        output.unlink()
    for part, one, ten in zip(
        ("`submit`", "the collector", "`results`"), *peaks.values(), strict=True
    ):
        yield Figure(f"Peak memory of {part}, one million boards", one / 1e6, "MB")
        yield Figure(
            f"Peak memory of {part}, ten million", ten / 1e6, "MB", at_most=1.25 * one / 1e6
        )


@case
def fairness(bench: Bench) -> Iterator[Figure]:
    files = [bench.board_file(ten) for ten in np.split(bench.random_boards("4x4", 30), 3)]
    with service(workers=2) as cluster:
        large = cluster.client.sweep("4x4", random=10**8, seed=bench.seed + 1, stats_only=True)
        until(lambda: large.status()["done"])
        slowest = max(bench.command("solve", ten, "--redis", cluster.url).seconds for ten in files)
    yield Figure("`solve` of ten boards beside a large sweep", slowest, "s", at_most=3)


@case
def recovery(bench: Bench) -> Iterator[Figure]:
    boards, _ = data_boards("antipodes.tsv")
    with service(workers=1) as cluster:
        doomed = cluster.processes[-1]
        cluster.client.submit(boards[:1], algorithm="idastar", heuristic="manhattan")
        lease = until(lambda: cluster.server.redis.hkeys("tilesweep:held"))
        cluster.start_worker(1)
        doomed.kill_all()
        start = time.perf_counter()
        until(lambda: cluster.server.redis.hkeys("tilesweep:held") not in (lease, []))
        seconds = time.perf_counter() - start
    yield Figure("A killed worker's chunk runs again after", seconds, "s", at_most=30)


@case
def hard_boards(bench: Bench) -> Iterator[Figure]:
    with service(workers=2) as cluster:
        for name in ("antipodes.tsv", "hard15.tsv"):
            boards, published = data_boards(name)
            job = cluster.client.submit(boards)
            assert job.results().lengths.tolist() == published
            yield Figure(f"`{name}` on two workers", job.status()["seconds"], "s")


@case
def split_search(bench: Bench) -> Iterator[Figure]:
    """Ten 5x5 boards, one at a time, so that workers can only gain by sharing a search."""
    boards, published = data_boards("korf50_24.tsv")
    options = {"goal": "blank-first", "cache": False, "time_limit": 0}
    build_tables(TWENTY_FOUR)
    seconds = {}
    for workers in (1, 2):
        with service(workers) as cluster:
            # Long enough for every worker to load the tables.
            cluster.client.submit(boards[[9]], **options | {"time_limit": 5}).wait()
            start = time.perf_counter()
            for at in easiest_24_puzzles():
                [result] = cluster.client.submit(boards[[at]], **options).results()
                assert result.length == published[at]
            seconds[workers] = time.perf_counter() - start
            if workers == 2:
                job = cluster.client.submit(boards[[at]], **options)
                until(lambda: cluster.client.backlog()["running_chunks"] == 2)
                cluster.processes[-1].kill_all()
                assert job.results()[0].length == published[at], "wrong after a kill"
    yield Figure("Ten 5x5 boards one at a time, one worker", seconds[1], "s")
    yield Figure("Two workers against one on those", seconds[1] / seconds[2], "times", at_least=1.7)
