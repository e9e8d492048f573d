"""The service as its users drive it, on a real Redis and real Celery processes."""

import csv
import io
import json
import os
import signal
import subprocess
import sys
from contextlib import closing

import pytest
from kombu.exceptions import OperationalError

import tilesweep
from tests.cluster import PASSWORD, Cluster, RedisServer, free_port, until
from tests.reference import data_boards, data_path, play, published_histogram
from tilesweep.services.cluster import Client
from tilesweep.shared.errors import InputError, ServiceError, TooLargeError
from tilesweep.worker.tasks.app import make_app

NINETEEN = "2 3 4 1 5 x 7 6 8"
ANTIPODE = "0 12 9 13 15 11 10 14 3 7 2 5 4 8 6 1"


def rows_of(run):
    assert run.returncode == 0, run.stderr
    return list(csv.DictReader(io.StringIO(run.stdout)))


def json_of(run):
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


def test_korfs_boards_get_their_lengths_and_come_from_the_cache_the_second_time(cluster):
    arguments = data_path("korf100.tsv"), "--goal", "blank-first"
    rows = rows_of(cluster.run("solve", *arguments))
    assert [int(row["length"]) for row in rows] == data_boards("korf100.tsv")[1]
    for row in rows:
        assert play(row["board"].split(), 4, row["moves"]) == tuple(range(16))

    job = cluster.run("submit", *arguments).stdout.strip()
    status = json_of(cluster.run("status", job, "--wait", "--json"))
    assert (status["state"], status["cache_hits"], status["nodes"]) == ("done", 100, 0)
    again = rows_of(cluster.run("results", job))
    assert [(row["id"], row["moves"]) for row in again] == [(r["id"], r["moves"]) for r in rows]

    for query in ([rows[7]["board"]], ["--shape", "4x4", "--rank", rows[7]["rank"]]):
        [found] = rows_of(cluster.run("lookup", *query, "--goal", "blank-first"))
        assert found["moves"] == rows[7]["moves"]


def test_a_thousand_random_boards_get_their_published_lengths(cluster):
    boards, lengths = data_boards("random1000.tsv")
    assert cluster.client.submit(boards).wait().results().lengths.tolist() == lengths


def test_a_sweep_of_every_3x3_board_gives_the_published_histogram(cluster):
    job = cluster.client.sweep("3x3", all=True, stats_only=True).wait()
    histogram = {int(length): n for length, n in job.status()["histogram"].items()}
    assert histogram == published_histogram("3x3")
    assert [hard["length"] for hard in job.status()["hardest"][:3]] == [31, 31, 30]
    with pytest.raises(InputError, match="keeps no rows"):
        job.results()


def test_a_sweep_gives_the_rows_of_an_embedded_one(cluster):
    options = {"random": 70_000, "seed": 5, "best_moves": True, "cache": False}
    ours, embedded = (
        cluster.client.sweep("3x3", **options).results(),
        tilesweep.sweep("3x3", **options),
    )
    for column in ("boards", "lengths", "best_moves"):
        assert (getattr(ours, column) == getattr(embedded, column)).all()


def test_bad_rows_mixed_shapes_and_labels_come_through(cluster):
    table = f"id,board,note\na,{NINETEEN},x\nb,1 1 2 0,y\nc,2 1 3 0,z\nd,1 2 0 3,w\n"
    run = cluster.run("solve", stdin=table)
    rows = [
        (row["id"], row["status"], row["note"]) for row in csv.DictReader(io.StringIO(run.stdout))
    ]
    expected = [("a", "solved", "x"), ("b", "invalid", "y"), ("c", "unsolvable", "z")]
    assert (run.returncode, rows) == (1, [*expected, ("d", "solved", "w")])


def test_a_file_whose_name_is_not_text_is_solved(cluster, tmp_path):
    file = tmp_path / os.fsdecode(b"caf\xe9.txt")
    file.write_text(f"{NINETEEN}\n1 1 2 3 4 5 6 7 0\n")
    rows = csv.DictReader(io.StringIO(cluster.run("solve", file).stdout))
    assert [row["status"] for row in rows] == ["solved", "invalid"]


def test_a_job_needs_no_name_and_any_limit_lists_it(cluster):
    job = cluster.client.submit([NINETEEN], name=None)
    newest = cluster.client.jobs(limit=10**30)[0]
    assert (newest["id"], newest["name"]) == (job.id, "")


def test_an_empty_sweep_is_done(cluster):
    assert len(cluster.client.sweep("3x3", random=0).results()) == 0


def test_lookup_knows_only_what_was_solved(cluster):
    assert cluster.client.lookup("1 2 0 3 4 5", shape="2x3", goal="blank-first") is None
    cluster.client.submit(["1 2 0 3 4 5"], shape="2x3", goal="blank-first").wait()
    assert cluster.client.lookup("1 2 0 3 4 5", shape="2x3", goal="blank-first").moves == "ll"


def test_retry_under_a_lifted_limit_solves_the_rest(cluster):
    boards, lengths = data_boards("random1000.tsv")
    job = cluster.client.submit(boards, node_limit=2000, cache=False).wait()
    limited = job.status()["counts"]["limit"]
    assert cluster.run("status", job.id, "--wait").returncode == 1
    assert f"{limited:,} rows" in cluster.run("retry", job.id, "--node-limit", 0).stderr
    assert job.results().lengths.tolist() == lengths
    assert job.status()["counts"] == {"solved": 1000}


def test_options_that_do_not_suit_the_shape_fail_the_job(cluster):
    job = cluster.client.submit([NINETEEN], algorithm="idastar", partition="1 2 3/4 15")
    assert job.wait().status()["state"] == "failed"
    with pytest.raises(InputError, match="15"):
        job.results()


def test_a_small_job_passes_a_sweep_that_would_take_years(cluster):
    sweep = cluster.run("sweep", "--shape", "4x4", "--all", "--stats-only", "--detach")
    job = cluster.client.job(sweep.stdout)
    until(lambda: job.status()["done"])
    assert cluster.client.submit([NINETEEN] * 10).wait(120).status()["counts"] == {"solved": 10}

    [worker] = json_of(cluster.run("workers", "--json"))
    assert (worker["cores"], worker["boards_per_second"] > 0) == (2, True)
    assert job.id in cluster.run("jobs").stdout
    assert "cancelled" in cluster.run("cancel", job.id).stderr
    assert cluster.run("delete", job.id).returncode == 0
    gone = cluster.run("status", job.id)
    assert (gone.returncode, "no job" in gone.stderr) == (2, True)


def test_ctrl_c_says_that_the_job_goes_on(cluster):
    options = "--algorithm", "idastar", "--heuristic", "manhattan"
    waiting = cluster.start("solve", ANTIPODE, *options)
    until(lambda: "Solving" in waiting.output())
    waiting.send_signal(signal.SIGINT)
    assert waiting.wait(60) == 130
    job = cluster.client.job(cluster.client.jobs()[0]["id"])
    assert f"Job {job.id} goes on" in waiting.output()
    partial = cluster.run("results", job.id)
    assert (partial.returncode, "is running" in partial.stderr) == (1, True)
    job.delete()


def test_commands_that_do_not_search_load_neither_numba_nor_celery(cluster):
    program = (
        f"import sys, tilesweep; job = tilesweep.Client().submit([{NINETEEN!r}]);"
        "print(job.results()[0].length, {'numba', 'celery'} & set(sys.modules))"
    )
    run = subprocess.run(
        [sys.executable, "-P", "-c", program], env=cluster.environment, capture_output=True
    )
    assert run.stdout == b"19 set()\n"


def test_rows_that_cannot_fit_are_refused_and_leave_no_job(bare_cluster):
    client = bare_cluster.client
    bare_cluster.server.redis.config_set("maxmemory", "8mb")
    with pytest.raises(TooLargeError, match="--stats-only"):
        client.sweep("4x4", random=200_000)
    with pytest.raises(TooLargeError, match="--stats-only"):
        client.submit(tilesweep.generate("4x4", random=200_000))
    assert client.jobs() == []
    assert client.sweep("4x4", random=10**9, stats_only=True).status()["total"] == 10**9


def test_a_cache_of_its_own_that_fills_up_or_dies_stops_no_job(redis_server):
    with closing(Cluster(TILESWEEP_CACHE_URL=redis_server.url)) as cluster:
        cluster.start_collector()
        cluster.start_worker(1)
        client = cluster.client
        client.submit([NINETEEN]).wait(120)
        assert Client(redis_server.url).lookup(NINETEEN).length == 19
        assert client.lookup(NINETEEN) is None

        redis_server.redis.config_set("maxmemory", 1)
        assert client.sweep("3x3", random=50).wait(120).status()["counts"] == {"solved": 50}
        redis_server.kill()
        assert client.sweep("3x3", random=50).wait(120).status()["counts"] == {"solved": 50}


@pytest.mark.parametrize("command", ["worker", "collector", "submit"])
def test_no_part_starts_on_a_redis_that_may_evict_the_ledger(bare_cluster, command):
    bare_cluster.server.redis.config_set("maxmemory-policy", "allkeys-lru")
    run = bare_cluster.run(command, stdin=NINETEEN)
    assert (run.returncode, "noeviction" in run.stderr) == (2, True)


def test_a_wrong_password_and_an_absent_redis_are_errors_that_show_no_password(bare_cluster):
    wrong = bare_cluster.run("jobs", "--redis", bare_cluster.url.replace(PASSWORD, "guess"))
    assert (wrong.returncode, "refused the password" in wrong.stderr) == (2, True)
    bare_cluster.server.kill()
    absent = bare_cluster.run("solve", NINETEEN)
    assert (absent.returncode, "Cannot reach Redis" in absent.stderr) == (2, True)
    assert "guess" not in wrong.stderr
    assert PASSWORD not in absent.stderr


def test_without_a_service_the_error_says_how_to_start_one():
    with pytest.raises(ServiceError, match="tilesweep up"):
        Client()


def test_tls_is_verified_by_every_part_and_no_log_shows_the_password(tmp_path):
    key, certificate, port = tmp_path / "key.pem", tmp_path / "certificate.pem", free_port()
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"]
    request += ["-addext", "subjectAltName=DNS:localhost", "-keyout", key, "-out", certificate]
    subprocess.run(request, check=True, capture_output=True)
    server = RedisServer(
        *("--bind", "127.0.0.1", "--tls-port", port, "--tls-auth-clients", "no"),
        *("--tls-cert-file", certificate, "--tls-key-file", key),
    )
    server.url = f"rediss://:{PASSWORD}@localhost:{port}/1?ssl_ca_certs={certificate}"
    with closing(Cluster(server)) as cluster:
        parts = cluster.start_collector(), cluster.start_worker(1)
        assert cluster.client.submit([NINETEEN]).wait(120).results()[0].length == 19

        for url in (server.url.partition("?")[0], server.url.replace("localhost", "127.0.0.1")):
            with pytest.raises(ServiceError, match="certificate verify failed"):
                Client(url).check()
            broker = make_app(Client(url).service.ledger).connection_for_write()
            with broker, pytest.raises(OperationalError, match="certificate verify failed"):
                broker.ensure_connection(max_retries=0)

        server.kill()
        until(lambda: "Cannot reach" in parts[0].output())
        server.start()
        assert cluster.client.submit([NINETEEN]).wait(120).results()[0].cached
        assert not any(PASSWORD in part.output() for part in parts)
