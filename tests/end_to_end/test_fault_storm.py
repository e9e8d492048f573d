"""One job under every fault that can strike it in mid-run, in a seeded order.

The long form is `FAULT_ROUNDS=10 FAULT_SEED=7 pytest tests/end_to_end/test_fault_storm.py`.
"""

import os
import random
import signal
import time
from collections import Counter
from contextlib import closing

import numpy as np

import tilesweep
from tests.cluster import POISONED, Cluster, until
from tilesweep.shared.boards.puzzle import Puzzle, board_text
from tilesweep.shared.boards.shape import Shape
from tilesweep.shared.boards.sweeps import RandomSweep
from tilesweep.shared.ledger.ledger import MESSAGES_KEY
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.work.chunks import BoardChunk
from tilesweep.shared.work.pages import Page
from tilesweep.worker.tasks.app import TASK_NAME, make_app

SEED = int(os.environ.get("FAULT_SEED", 1))
ROUNDS = int(os.environ.get("FAULT_ROUNDS", 1))

PUZZLE = Puzzle.named(Shape(4, 4))
BOARDS = RandomSweep(PUZZLE, 10**9, SEED)
PAGE_ROWS = 1500
POISONED_ROW = 700


def boards_of(first_row, end_row):
    """Random boards, of which every hundredth is made unsolvable."""
    boards = BOARDS.boards(first_row, end_row)
    spoilt = (np.arange(first_row, end_row) % 100 == 1)[:, np.newaxis]
    boards[spoilt & ((boards == 1) | (boards == 2))] ^= 3
    return boards


class Storm:
    """Feeds a job page by page, and strikes whenever a worker is caught holding a chunk."""

    def __init__(self, cluster):
        self.cluster, self.client, self.redis = cluster, cluster.client, cluster.server.redis
        self.collectors = [cluster.start_collector(), cluster.start_collector()]
        self.workers = {}
        self.hire()
        self.hire()
        self.rows = 0

    def hire(self):
        worker = self.cluster.start_worker(1, program=POISONED)
        self.workers[worker.name] = worker

    def pages(self, faults):
        for fault in faults:
            holders = None
            while not holders:
                yield self.next_page()
                [holders] = until(self.holders_or_idleness, what=f"work for {fault.__name__}")
            name, _, process = holders[0].partition("/")
            print(f"{fault.__name__} at row {self.rows}")
            fault(self, self.workers[name], int(process))

    def next_page(self):
        first, self.rows = self.rows, self.rows + PAGE_ROWS
        chunk = BoardChunk(PUZZLE, np.arange(first, self.rows), boards_of(first, self.rows))
        return Page(first, PAGE_ROWS, [chunk])

    def holders(self):
        return [holder.decode() for holder in self.redis.hkeys("tilesweep:held")]

    def holders_or_idleness(self):
        live = [holder for holder in self.holders() if holder.partition("/")[0] in self.workers]
        return [live] if live or not self.client.backlog()["jobs"] else None


def kill_process(storm, worker, process):
    worker.signal_member(process, signal.SIGKILL)


def kill_celery(storm, worker, process):
    for celery in worker.children():
        worker.signal_member(celery, signal.SIGKILL)


def kill_worker(storm, worker, process):
    storm.workers.pop(worker.name).kill_all()
    storm.hire()


def terminate_worker(storm, worker, process):
    storm.workers.pop(worker.name).signal_all(signal.SIGTERM)
    assert worker.wait(60) == 0
    assert not any(holder.startswith(worker.name) for holder in storm.holders())
    storm.hire()


def freeze_worker(storm, worker, process):
    worker.signal_all(signal.SIGSTOP)
    until(lambda: f"{worker.name}/{process}" not in storm.holders(), what="the lease to end")
    worker.signal_all(signal.SIGCONT)


def kill_collectors(storm, worker, process):
    for collector in storm.collectors:
        collector.kill_all()
    until(lambda: storm.client.jobs()[0]["state"] == "waiting for a collector")
    storm.collectors = [storm.cluster.start_collector(), storm.cluster.start_collector()]


def kill_redis(storm, worker, process):
    storm.cluster.server.kill()
    time.sleep(1)
    storm.cluster.server.start()


def fill_redis(storm, worker, process):
    storm.redis.config_set("maxmemory", 1)
    until(lambda: not storm.holders(), what="running chunks to commit")
    time.sleep(1)
    storm.redis.config_set("maxmemory", 0)


def lose_messages(storm, worker, process):
    for each in storm.workers.values():
        each.signal_all(signal.SIGSTOP)
    for _ in range(3):
        until(lambda: storm.redis.delete(MESSAGES_KEY) or not storm.client.backlog()["jobs"])
    for each in storm.workers.values():
        each.signal_all(signal.SIGCONT)


def repeat_messages(storm, worker, process):
    with make_app(storm.client.service.ledger) as app:
        for _ in range(50):
            app.send_task(TASK_NAME, task_id="the same every time")


FAULTS = [
    *(kill_process, kill_celery, kill_worker, terminate_worker, freeze_worker),
    *(kill_collectors, kill_redis, fill_redis, lose_messages, repeat_messages),
]


def test_a_job_under_every_fault_equals_an_undisturbed_run():
    faults = random.Random(SEED).sample(FAULTS * ROUNDS, len(FAULTS) * ROUNDS)
    poison = board_text(boards_of(POISONED_ROW, POISONED_ROW + 1)[0])
    tilesweep.sweep("4x4", random=1000, cache=False)  # Builds the tables, if need be.
    with closing(Cluster(TILESWEEP_LEASE_SECONDS="2", POISON=poison)) as cluster:
        storm = Storm(cluster)
        job = cluster.client.submit_pages(storm.pages(faults), SolveOptions())
        status, results = job.wait(300).status(), job.results()

    boards = boards_of(0, storm.rows)
    undisturbed = tilesweep.solve_many(boards, cache=False)
    statuses, lengths = undisturbed.status.tolist(), undisturbed.lengths.tolist()
    statuses[POISONED_ROW], lengths[POISONED_ROW] = "failed", -1

    assert np.array_equal(results.boards, boards)
    assert results.status.tolist() == statuses
    assert results.lengths.tolist() == lengths
    assert "crashed every time" in results[POISONED_ROW].message
    assert (status["state"], status["total"]) == ("done", storm.rows)
    assert status["counts"] == Counter(statuses)
    assert status["histogram"] == Counter(str(length) for length in lengths if length >= 0)
