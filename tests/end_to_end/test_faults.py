"""Faults that each need a job of their own, with real processes."""

import signal
import subprocess
import time
from collections import Counter
from contextlib import ExitStack, closing

import pytest

import tilesweep
from tests.cluster import PASSWORD, POISONED, TILESWEEP, Cluster, RedisServer, free_port, until
from tests.namespaces import new_host, on_tiny_disk
from tests.reference import data_boards, published_histogram
from tilesweep.shared.ledger.ledger import MESSAGES_KEY
from tilesweep.shared.work.encoding import encode
from tilesweep.worker.tasks.app import TASK_NAME, make_app

LEASE = 2
# 80 moves from the goal: Manhattan distance alone would take years.
ENDLESS = {"algorithm": "idastar", "heuristic": "manhattan"}
ANTIPODE = "0 12 9 13 15 11 10 14 3 7 2 5 4 8 6 1"


@pytest.fixture
def service():
    with closing(Cluster(TILESWEEP_LEASE_SECONDS=str(LEASE))) as cluster:
        cluster.start_collector()
        yield cluster


def leases(cluster):
    return cluster.server.redis.hgetall("tilesweep:held")


def await_state(job, state):
    until(lambda: job.status()["state"] == state, what=state)
    return job.status()


def histogram_of(job):
    return {int(length): boards for length, boards in job.status()["histogram"].items()}


def test_status_says_which_part_is_missing(bare_cluster):
    job = bare_cluster.client.submit(["1 2 3 4 5 6 7 0 8"])
    assert job.status()["state"] == "waiting for a worker"
    bare_cluster.start_worker(1)
    assert job.status()["state"] == "waiting for a collector"
    assert "tilesweep collector" in job.status()["message"]
    bare_cluster.start_collector()
    assert job.results()[0].moves == "r"


def test_a_board_that_always_crashes_its_process_alone_fails_and_says_how(bare_cluster):
    boards, lengths = data_boards("random1000.tsv")
    bare_cluster.start_collector()
    poison = {"POISON": " ".join(map(str, boards[500]))}
    poisoned = bare_cluster.start_worker(1, program=POISONED, environment=poison)
    job = bare_cluster.client.submit(boards).wait(300)
    assert job.status()["counts"] == {"failed": 1, "solved": 999}
    assert "its process ended with signal 6" in job.results()[500].message

    poisoned.kill_all()
    bare_cluster.start_worker(1)
    assert job.retry() == 1
    assert job.results().lengths.tolist() == lengths


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        (b"\x92\x01\xc7\x05junk", "row 1 cannot be read from Redis. It is damaged"),
        (b"\x92\x63\xc0", "format version 99"),
        (encode("no chunk"), "row 1 crashed every time"),
    ],
    ids=["damaged", "newer", "no chunk"],
)
def test_an_unreadable_chunk_fails_its_job_after_the_rest_and_is_kept(service, stored, cause):
    job = service.client.submit(["1 2 3 4 5 6 0 7 8", "1 2 0 3"])
    redis, chunks = service.server.redis, f"tilesweep:job:{job.id}:chunks"
    [first] = redis.zrange(f"tilesweep:job:{job.id}:queue", 0, 0)
    sound = redis.hget(chunks, first)
    redis.hset(chunks, first, stored)
    service.start_worker(1)
    status = job.wait(120).status()
    assert (status["state"], status["histogram"]) == ("failed", {"1": 1})
    assert cause in status["message"]

    redis.hset(chunks, first, sound)
    assert job.retry() == 1
    assert job.results().lengths.tolist() == [2, 1]


def test_a_job_whose_specification_is_damaged_is_stopped_and_can_be_deleted(service):
    job = service.client.sweep("4x4", random=10**9, stats_only=True)
    service.server.redis.hset(f"tilesweep:job:{job.id}", "spec", b"\x92\x01")
    service.start_worker(1)
    until(lambda: not service.client.backlog()["jobs"], what="the job to stop")
    assert f"Job {job.id} cannot be read" in service.run("status", job.id).stderr
    assert service.run("delete", job.id).returncode == 0


def test_a_killed_producer_leaves_a_job_that_never_looks_complete(service):
    service.start_worker(1)
    producer = service.start("submit", stdin=subprocess.PIPE)
    with producer.stdin:
        while not any(job["total"] for job in service.client.jobs()):
            producer.stdin.write(b"1 2 3 4 5 6 7 0 8\n" * 50_000)
            producer.stdin.flush()
        producer.kill_all()
    job = service.client.job(service.client.jobs()[0]["id"])
    status = job.wait(120).status()
    assert (status["state"], status["counts"]) == ("incomplete", {"solved": status["total"]})

    output = service.server.folder / "rows.csv"
    followed = service.run("results", job.id, "--follow", "-o", output)
    assert (followed.returncode, output.exists()) == (2, False)
    assert "incomplete" in followed.stderr


def test_a_search_longer_than_its_lease_runs_once_and_cancel_stops_it(service):
    service.start_worker(2)
    job = service.client.submit([ANTIPODE], **ENDLESS)
    lease = until(lambda: leases(service))
    with pytest.raises(TimeoutError):
        job.wait(2.5 * LEASE)
    assert leases(service) == lease

    job.cancel()
    until(lambda: not leases(service), what="the search to stop")
    assert job.status()["state"] == "cancelled"
    assert job.retry(node_limit=1000) == 1
    assert job.results()[0].status == "limit"


def test_a_restart_of_redis_spares_a_running_search_and_the_free_core_beside_it(service):
    service.start_worker(2)
    service.client.submit([ANTIPODE], **ENDLESS)
    lease = until(lambda: leases(service))
    service.server.kill()
    time.sleep(1.5 * LEASE)
    service.server.start()
    assert service.client.submit(["1 2 3 4 5 6 7 0 8"]).wait(120).results()[0].length == 1
    assert leases(service) == lease


def test_sigterm_hands_a_running_search_back(service):
    worker = service.start_worker(1)
    job = service.client.submit([ANTIPODE], **ENDLESS)
    until(lambda: leases(service))
    worker.terminate()
    assert worker.wait(60) == 0
    assert (leases(service), service.client.workers()) == ({}, [])
    assert service.client.backlog()["queued_chunks"] == 1
    assert not service.server.redis.exists(f"tilesweep:job:{job.id}:strikes")


def test_a_job_waits_while_redis_is_full_and_then_goes_on(service):
    job = service.client.sweep("3x3", all=True)
    service.server.redis.config_set("maxmemory", 1)
    service.start_worker(1)
    assert "maxmemory" in await_state(job, "waiting for memory")["message"]
    service.server.redis.config_set("maxmemory", 0)
    assert histogram_of(job.wait(120)) == published_histogram("3x3")


def test_a_worker_that_takes_no_more_messages_is_restarted(service):
    worker = service.start_worker(1)
    [celery] = worker.children()
    worker.signal_member(celery, signal.SIGSTOP)
    assert service.client.submit(["1 2 3 4 5 6 7 0 8"]).wait(120).results()[0].length == 1
    assert "takes no more messages" in worker.output()


def test_only_msgpack_is_taken_from_the_queue(service):
    worker = service.start_worker(1)
    with make_app(service.client.service.ledger) as app:
        app.send_task(TASK_NAME, serializer="pickle")
    until(lambda: "untrusted content of type pickle" in worker.output())
    service.server.redis.lpush(MESSAGES_KEY, "no message at all")
    assert service.client.submit(["1 2 3 4 5 6 7 0 8"]).wait(120).results()[0].length == 1


def test_a_full_disk_under_the_tables_holds_a_job_until_another_worker_comes(service, tmp_path):
    tables = tmp_path / "tables"
    program = (*on_tiny_disk(tables), TILESWEEP)
    service.start_worker(1, program=program, environment={"TILESWEEP_TABLES": str(tables)})
    job = service.client.sweep("3x3", all=True, stats_only=True)
    assert "space" in await_state(job, "waiting for storage")["message"]
    service.start_worker(1)
    assert histogram_of(job.wait(120)) == published_histogram("3x3")


def test_a_full_disk_under_the_output_leaves_no_file_and_keeps_the_job(service, tmp_path):
    service.start_worker(1)
    job = service.client.sweep("3x3", random=5000).wait(120)
    disk = tmp_path / "disk"
    script = '"$0" results "$1" -o "$2/rows.csv"; echo "$?"; ls -A "$2"'
    command = [*on_tiny_disk(disk), "sh", "-c", script, TILESWEEP, job.id, disk]
    ran = subprocess.run(command, env=service.environment, capture_output=True, text=True)
    assert ran.stdout.split() == ["2"]
    assert "space" in ran.stderr
    assert len(job.results()) == 5000


def test_a_split_search_keeps_its_length_when_a_worker_is_killed(service):
    boards, lengths = data_boards("antipodes.tsv")
    tilesweep.sweep("4x4", random=1000, cache=False)  # Builds the tables, if need be.
    doomed = service.start_worker(1)
    job = service.client.submit(boards[:5])

    def caught_in_mid_search():
        doomed.signal_all(signal.SIGSTOP)
        status = job.status()
        assert not status["ended"], "the search was too short to be caught"
        if status["searches"] and leases(service):
            return status["searches"][0]
        return doomed.signal_all(signal.SIGCONT)

    assert until(caught_in_mid_search)["bound"] <= lengths[0]
    doomed.kill_all()
    service.start_worker(2)
    assert job.wait(300).results().lengths.tolist() == lengths[:5]


def test_a_job_finishes_exactly_although_one_of_two_hosts_is_cut_off():
    expected = tilesweep.sweep("4x4", random=12_000, cache=False).lengths.tolist()
    with ExitStack() as stack:
        hub, port = stack.enter_context(new_host()), free_port()
        server = RedisServer("--port", port, "--bind", "0.0.0.0", prefix=hub.prefix)
        cluster = Cluster(server, TILESWEEP_LEASE_SECONDS=str(LEASE))
        hosts = {"near": "192.0.2", "far": "198.51.100"}
        prefixes = {}
        for name, network in hosts.items():
            host = stack.enter_context(new_host())
            hub.link(host, name, network)
            prefixes[name] = host.prefix
        stack.enter_context(closing(cluster))
        cluster.start_collector()
        near, far = (
            cluster.start_worker(
                1,
                program=(*prefixes[name], TILESWEEP),
                environment={"TILESWEEP_REDIS_URL": f"redis://:{PASSWORD}@{network}.1:{port}"},
            )
            for name, network in hosts.items()
        )

        job = cluster.client.sweep("4x4", random=len(expected))
        until(lambda: len(leases(cluster)) == 2, what="both hosts to hold a chunk")
        hub.ip("link", "set", "far", "down")
        job.wait(300)
        until(lambda: [worker["name"] for worker in cluster.client.workers()] == [near.name])

        hub.ip("link", "set", "far", "up")
        near.kill_all()
        assert cluster.client.submit(["1 2 3 4 5 6 7 0 8"]).wait(120).results()[0].length == 1
        assert far.poll() is None
        assert job.results().lengths.tolist() == expected
        assert histogram_of(job) == Counter(expected)
