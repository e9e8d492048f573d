"""The ledger's rules, on a real Redis, with the test in the roles of worker and collector."""

import time

import numpy as np
import pytest

from tilesweep.services.cluster import Client
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Shape
from tilesweep.shared.boards.sweeps import MOST_BOARDS, RandomSweep
from tilesweep.shared.errors import FormatVersionError, ServiceError, UnknownJobError
from tilesweep.shared.ledger import collecting
from tilesweep.shared.ledger.producing import Submission
from tilesweep.shared.ledger.records import JobSpec
from tilesweep.shared.ledger.stores import Stores
from tilesweep.shared.ledger.working import Holder
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.vocabulary import Status
from tilesweep.shared.work.answers import Answered, Answers
from tilesweep.shared.work.chunks import (
    FoundChunk,
    Fringe,
    Outcome,
    PartChunk,
    Slice,
    SweepChunk,
)
from tilesweep.shared.work.pages import Page
from tilesweep.worker.tasks.crashes import verdict

PUZZLE = Puzzle.named(Shape(4, 4))


@pytest.fixture
def client(redis_server):
    with Client(redis_server.url) as client:
        yield client


@pytest.fixture
def ledger(client):
    return Stores.of(client.service).ledger


@pytest.fixture
def holders(ledger):
    return [Holder(ledger, "worker", process) for process in range(3)]


def page_of(count, first_row=0):
    chunk = SweepChunk(RandomSweep(PUZZLE, first_row + count), first_row, first_row + count)
    return Page(first_row, count, [chunk.generate()])


def submit(client, count, **settings):
    return client.submit_pages([page_of(count)], SolveOptions(), **settings)


def answer(chunk, status=Status.UNSOLVABLE, lower_bound=-1):
    chunk = chunk.generate() if isinstance(chunk, SweepChunk) else chunk
    answers = Answers.pending(len(chunk))
    answers.records["status"], answers.records["lower_bound"] = status, lower_bound
    return Answered(chunk.puzzle, chunk.rows, chunk.boards, answers)


def collect(ledger):
    collecting.patrol(ledger, "collector")
    for job in collecting.survey(ledger).uncollected:
        collecting.collect(ledger, job)


def drain(holder, ledger, status=Status.UNSOLVABLE):
    while claim := holder.claim():
        assert holder.commit(claim, Outcome(answer(claim.chunk, status, 40)))
    collect(ledger)


def expire_leases(redis_server, ledger):
    collecting.patrol(ledger, "collector")
    for holder in redis_server.redis.zrange("tilesweep:leases", 0, -1):
        redis_server.redis.zadd("tilesweep:leases", {holder: 0})
    collecting.patrol(ledger, "collector")


def rows_of(pages):
    return sorted(row for page in pages for group in page.answered for row in group.rows.tolist())


def test_a_commit_counts_once_however_often_it_is_sent(client, ledger, holders):
    job = submit(client, 10)
    claim = holders[0].claim()
    assert holders[0].commit(claim, Outcome(answer(claim.chunk)))
    assert not holders[0].commit(claim, Outcome(answer(claim.chunk)))
    collect(ledger)
    assert (job.status()["state"], job.status()["counts"]) == ("done", {"unsolvable": 10})


def test_a_holder_that_lost_its_lease_can_neither_renew_nor_commit(
    client, ledger, holders, redis_server
):
    job = submit(client, 10)
    frozen = holders[0].claim()
    expire_leases(redis_server, ledger)
    heir = holders[1].claim()
    first, second = heir.chunk.cut(5)
    assert holders[1].commit(heir, Outcome(answer(first), [second]))

    assert not holders[0].renew(frozen)
    assert not holders[0].commit(frozen, Outcome(answer(frozen.chunk)))
    drain(holders[0], ledger)
    assert rows_of(job.pages(follow=True)) == list(range(10))


def test_a_claim_whose_reply_was_lost_is_given_back_at_no_cost(client, holders):
    submit(client, 10)
    lost, again = holders[0].claim(), holders[0].claim()
    assert (again.chunk.first_row, again.strikes) == (0, 0)
    assert not holders[0].commit(lost, Outcome(answer(lost.chunk)))


def test_leases_that_ran_out_during_an_outage_are_forgiven(client, ledger, holders, redis_server):
    submit(client, 1)
    claim = holders[0].claim()
    redis_server.redis.zadd("tilesweep:leases", {"worker/0": 0})
    redis_server.redis.hset("tilesweep:service", "round", time.time() - 3600)
    collecting.patrol(ledger, "collector")
    assert holders[0].renew(claim)


def test_jobs_take_turns_and_each_gives_its_earliest_rows_first(client, holders):
    large = client.submit_sweep(RandomSweep(PUZZLE, 10**6), SolveOptions(), stats_only=True)
    small = submit(client, 3000)
    turns = []
    for _ in range(5):
        claim = holders[0].claim()
        turns.append((claim.job, claim.chunk.first_row))
        holders[0].commit(claim, Outcome(answer(claim.chunk)))
    expected = [(large, 0), (small, 0), (large, 2048), (small, 2048), (large, 4096)]
    assert turns == [(job.id, row) for job, row in expected]


def test_the_largest_sweep_takes_no_room_and_is_cut_exactly(client, holders, redis_server):
    job = client.submit_sweep(RandomSweep(PUZZLE, MOST_BOARDS - 1), SolveOptions(), stats_only=True)
    assert redis_server.redis.memory_usage(f"tilesweep:job:{job.id}") < 2000
    redis_server.redis.hset(f"tilesweep:job:{job.id}", "uncut", 2047)
    chunk = holders[0].claim().chunk
    assert (chunk.first_row, chunk.end_row) == (MOST_BOARDS - 2048, MOST_BOARDS - 1)
    assert holders[1].claim() is None


def test_two_collectors_that_read_the_same_commits_count_them_once(
    client, ledger, holders, monkeypatch
):
    job = submit(client, 3000)
    first, second = holders[0].claim(), holders[1].claim()
    holders[0].commit(first, Outcome(answer(first.chunk)))
    rival, call = Stores.of(client.service).ledger, ledger.call

    def overtaken(function, *arguments, **request):
        if function == "collecting.fold_inbox":
            collecting.collect(rival, job.id)
            holders[1].commit(second, Outcome(answer(second.chunk)))
        return call(function, *arguments, **request)

    monkeypatch.setattr(ledger, "call", overtaken)
    collecting.collect(ledger, job.id)
    collect(rival)
    assert job.status()["counts"] == {"unsolvable": 3000}


def test_a_job_is_not_done_until_it_is_sealed(client, ledger, holders):
    submission = Submission(ledger, JobSpec(SolveOptions()))
    submission.open()
    submission.append(page_of(5))
    drain(holders[0], ledger)
    job = client.job(submission.job)
    assert (job.status()["done"], job.status()["ended"]) == (5, False)
    submission.seal()
    collect(ledger)
    assert job.status()["state"] == "done"


def test_a_producer_notices_pages_that_redis_has_lost(ledger, redis_server):
    submission = Submission(ledger, JobSpec(SolveOptions()))
    submission.open()
    submission.append(page_of(5))
    redis_server.redis.hset(f"tilesweep:job:{submission.job}", "pages", 0)
    with pytest.raises(ServiceError, match="lost a part"):
        submission.seal()


def test_a_fault_in_the_input_leaves_no_job_behind(client, redis_server):
    def pages():
        yield page_of(5)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        client.submit_pages(pages(), SolveOptions())
    assert client.jobs() == []
    assert redis_server.redis.keys("tilesweep:job*") == []


def test_a_running_job_gives_the_rows_that_are_answered(client, holders):
    job = submit(client, 10)
    claim = holders[0].claim()
    done, rest = np.array([0, 1, 4, 9]), np.array([2, 3, 5, 6, 7, 8])
    holders[0].commit(claim, Outcome(answer(claim.chunk.take(done)), [claim.chunk.take(rest)]))
    pages = list(job.pages())
    assert [(page.first_row, page.size) for page in pages] == [(0, 2), (4, 1), (9, 1)]
    assert rows_of(pages) == [0, 1, 4, 9]


def test_cancel_stops_holders_and_retry_goes_on(client, ledger, holders):
    job = submit(client, 5000)
    claim = holders[0].claim()
    job.cancel()
    assert not holders[0].renew(claim)
    solved, rest = claim.chunk.cut(1024)
    assert holders[0].commit(claim, Outcome(answer(solved), [rest]))
    assert holders[1].claim() is None
    with pytest.raises(ServiceError, match=r"cancelled.*retry"):
        job.results()

    assert job.retry() == 5000 - 1024
    drain(holders[1], ledger)
    assert rows_of(job.pages(follow=True)) == list(range(5000))


@pytest.mark.parametrize("stats_only", [False, True])
def test_retry_reopens_rows_at_their_proven_bound_under_new_limits(
    client, ledger, holders, stats_only
):
    job = submit(client, 10, stats_only=stats_only)
    drain(holders[0], ledger, Status.LIMIT)
    assert job.status()["counts"] == {"limit": 10}

    assert job.retry(node_limit=99) == 10
    assert not job.status()["ended"]
    claim = holders[0].claim()
    assert claim.chunk.lower_bounds.tolist() == [40] * 10
    assert claim.spec.options.node_limit == 99
    drain(holders[0], ledger)
    assert (job.status()["state"], job.status()["counts"]) == ("done", {"unsolvable": 10})
    assert job.retry() == 0


def test_delete_frees_every_key_of_a_running_job(client, ledger, holders, redis_server):
    job = submit(client, 5000)
    claim = holders[0].claim()
    holders[0].commit(claim, Outcome(answer(claim.chunk, Status.LIMIT)))
    claim = holders[0].claim()
    job.delete()
    assert not holders[0].commit(claim, Outcome(answer(claim.chunk)))
    collect(ledger)
    assert redis_server.redis.keys("tilesweep:job*") == []
    assert client.backlog()["running_chunks"] == 0
    for request in (job.status, job.cancel, job.retry, job.delete):
        with pytest.raises(UnknownJobError):
            request()


def test_a_transient_job_is_unlisted_and_deletes_itself(client, ledger, redis_server):
    job = submit(client, 1, transient=True)
    assert client.jobs() == []
    redis_server.redis.zadd("tilesweep:transient", {job.id: 0}, xx=True)
    collect(ledger)
    with pytest.raises(UnknownJobError):
        job.status()


def split_in_two(holder):
    claim = holder.claim()
    fringe = Fringe(np.zeros((4, 1), np.uint8), np.ones(4, np.uint8))
    opening = Slice(PartChunk(claim.chunk, 50, fringe), nodes=7, seconds=0.1, opens=True)
    assert holder.commit(claim, Outcome(slice=opening))


def exhausted(part, **found):
    nothing = Fringe(np.zeros((0, 1), np.uint8), np.zeros(0, np.uint8))
    return Outcome(slice=Slice(PartChunk(part.board, part.bound, nothing), 1, 0.1, 0.5, **found))


def test_the_next_bound_starts_only_when_every_part_is_exhausted(client, holders):
    job = submit(client, 1)
    split_in_two(holders[0])
    first, second = holders[0].claim(), holders[1].claim()
    holders[0].commit(first, exhausted(first.chunk))
    assert holders[0].claim() is None
    assert job.status()["searches"] == [{"row": 1, "bound": 50, "share_done": 0.5, "nodes": 8}]
    holders[1].commit(second, exhausted(second.chunk))
    assert holders[0].claim().chunk.bound == 52


def test_slices_that_cross_are_both_taken_in(client, ledger, holders, monkeypatch):
    job = submit(client, 1)
    split_in_two(holders[0])
    rival = Holder(Stores.of(client.service).ledger, "rival", 0)
    ours, theirs, call = holders[0].claim(), rival.claim(), ledger.call

    def overtaken(function, *arguments, **request):
        if function == "working.commit":
            rival.commit(theirs, exhausted(theirs.chunk))
        return call(function, *arguments, **request)

    monkeypatch.setattr(ledger, "call", overtaken)
    assert holders[0].commit(ours, exhausted(ours.chunk))
    assert job.status()["searches"] == [{"row": 1, "bound": 52, "share_done": 0, "nodes": 9}]


@pytest.mark.parametrize("sibling_runs", [False, True])
def test_a_solution_ends_its_sibling_parts(client, holders, sibling_runs):
    job = submit(client, 1)
    split_in_two(holders[0])
    finder = holders[0].claim()
    sibling = sibling_runs and holders[1].claim()
    holders[0].commit(finder, exhausted(finder.chunk, solution=np.zeros(13, np.uint8)))
    if sibling:
        assert not holders[1].renew(sibling)
        assert not holders[1].commit(sibling, exhausted(sibling.chunk))
    assert isinstance(holders[0].claim().chunk, FoundChunk)
    assert holders[2].claim() is None
    assert job.status()["searches"] == []


def test_a_part_that_always_crashes_fails_its_row_and_keeps_the_bound(client, ledger, holders):
    job = submit(client, 1)
    split_in_two(holders[0])
    crashes = 0
    while (outcome := verdict(claim := holders[0].claim())) is None:
        holders[0].report_crash("on purpose")
        crashes += 1
    assert holders[0].commit(claim, outcome)
    assert (crashes, holders[0].claim(), job.status()["searches"]) == (3, None, [])
    collect(ledger)
    [row] = job.results()
    assert (row.status, row.lower_bound, "on purpose" in row.message) == ("failed", 50, True)


def test_a_part_that_is_set_aside_fails_the_job_unless_a_sibling_finds_the_solution(
    client, ledger, holders
):
    job = submit(client, 1)
    split_in_two(holders[0])
    first, second = holders[0].claim(), holders[1].claim()
    holders[0].set_aside(first, "On purpose.")
    collect(ledger)
    assert not job.status()["ended"]
    holders[1].commit(second, exhausted(second.chunk))
    collect(ledger)
    assert (job.status()["state"], "On purpose" in job.status()["message"]) == ("failed", True)

    job.retry()
    again = holders[0].claim()
    holders[0].commit(again, Outcome(slice=Slice(again.chunk, 1, 0.1)))
    first, second = holders[0].claim(), holders[1].claim()
    holders[0].set_aside(first, "On purpose.")
    holders[1].commit(second, exhausted(second.chunk, solution=np.zeros(13, np.uint8)))
    job.retry()
    assert isinstance(holders[0].claim().chunk, FoundChunk)
    assert holders[1].claim() is None


def test_a_chunk_that_is_set_aside_does_not_keep_an_abandoned_job_running(
    client, ledger, holders, redis_server
):
    submission = Submission(ledger, JobSpec(SolveOptions()))
    submission.open()
    submission.append(page_of(5))
    collect(ledger)
    redis_server.redis.zadd("tilesweep:producers", {submission.job: 0})
    redis_server.redis.zadd("tilesweep:workers", {"worker": time.time() + 3600})
    job, claim = client.job(submission.job), holders[0].claim()
    assert job.status()["state"] == "running"
    holders[0].set_aside(claim, "On purpose.")
    assert job.status()["state"] == "incomplete"


def test_damaged_statistics_fail_their_job_and_no_other(client, ledger, holders, redis_server):
    damaged, sound = submit(client, 1), submit(client, 1)
    redis_server.redis.rpush(f"tilesweep:job:{damaged.id}:inbox", b"\x92\x01")
    drain(holders[0], ledger)
    assert [job.status()["state"] for job in (damaged, sound)] == ["failed", "done"]
    assert "statistics" in damaged.status()["message"]
    assert collecting.survey(ledger).uncollected == []


def test_one_vanished_worker_does_not_cut_a_chunk_up(client, ledger, holders, redis_server):
    submit(client, 64)
    holders[0].claim()
    expire_leases(redis_server, ledger)
    assert verdict(holders[1].claim()) is None
    holders[1].report_crash("on purpose")
    assert [len(piece) for piece in verdict(holders[1].claim()).rest] == [2] * 32


def test_a_full_redis_refuses_claims_and_allows_all_that_ends_work(
    client, ledger, holders, redis_server
):
    job = submit(client, 5000)
    claim = holders[0].claim()
    redis_server.redis.config_set("maxmemory", 1)
    with pytest.raises(ServiceError, match="out of memory"):
        holders[1].claim()
    assert holders[0].renew(claim)
    assert holders[0].commit(claim, Outcome(answer(claim.chunk)))
    collect(ledger)
    assert (job.status()["state"], job.status()["done"]) == ("waiting for memory", 2048)
    assert len(rows_of(job.pages())) == 2048
    job.cancel()
    job.delete()


def test_a_newer_format_is_refused_by_name(client, redis_server):
    redis_server.redis.set("tilesweep:format", 99)
    with pytest.raises(FormatVersionError, match="version 99"):
        client.jobs()


def test_an_eviction_policy_that_could_delete_jobs_is_refused_with_the_fix(client, redis_server):
    redis_server.redis.config_set("maxmemory-policy", "allkeys-lru")
    with pytest.raises(ServiceError, match="maxmemory-policy noeviction"):
        submit(client, 1)


def test_rows_that_a_page_brings_answered_or_invalid_are_counted(client, ledger):
    chunk = page_of(2).unsolved[0]
    page = Page(0, 3, answered=[answer(chunk)], invalid={2: "no board"})
    job = client.submit_pages([page], SolveOptions())
    collect(ledger)
    assert job.status()["counts"] == {"invalid": 1, "unsolvable": 2}
    assert next(job.pages(follow=True)).invalid == {2: "no board"}
