"""The routes, against a real Redis and real workers."""

import csv
import gzip
import io
import socket
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.cluster import until
from tests.reference import distances, play, published_histogram, slide
from tests.web import BOARD, UNSOLVABLE, Api
from tilesweep.services.http import limits
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.vocabulary import Format
from tilesweep.shared.work.pages import MOST_PAGE_ROWS

TILES = (2, 3, 4, 1, 5, 0, 7, 6, 8)
GOAL = (1, 2, 3, 4, 5, 6, 7, 8, 0)
TEXT = f"{BOARD}\n{UNSOLVABLE}\n".encode()


def rows_of(api, job, **query):
    return list(csv.DictReader(io.StringIO(api.get(f"{job}/results", params=query).text)))


def written(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


PARQUET = written(lambda file: pq.write_table(pa.table({"board": [BOARD, UNSOLVABLE]}), file))
NPY = written(lambda file: np.save(file, [TILES, (1, 2, 3, 4, 5, 6, 8, 7, 0)]))


@pytest.mark.parametrize(
    "request_",
    [
        {"content": TEXT},
        {"content": iter([TEXT[:5], TEXT[5:]])},
        {"content": TEXT, "headers": {"Content-Type": "application/x-www-form-urlencoded"}},
        {"content": gzip.compress(TEXT)},
        {"content": PARQUET},
        {"content": NPY},
        {"files": {"file": ("boards.txt", TEXT)}},
        {"json": {"boards": [[[2, 3, 4], [1, 5, 0], [7, 6, 8]], UNSOLVABLE]}},
        {"json": [{"board": BOARD}, {"board": UNSOLVABLE}]},
    ],
    ids=["text", "chunked", "curl", "gzip", "parquet", "npy", "form", "json", "json file"],
)
def test_boards_are_taken_in_any_form(api, request_):
    solved, unsolvable = rows_of(api, api.submit(**request_), follow=True)
    assert (solved["length"], unsolvable["status"]) == ("19", "unsolvable")
    assert play(TILES, 3, solved["moves"]) == GOAL


def test_a_text_is_never_taken_for_a_path(api, tmp_path):
    secret = tmp_path / "boards.txt"
    secret.write_text(BOARD)
    [row] = api.post("/solve", json={"boards": [str(secret)]}).json()
    assert row["status"] == "invalid"


def test_results_are_those_of_the_command_line_in_every_format(api, cluster):
    job = api.finish(
        content=f"id,board,note\n=1+1,{BOARD},é\nbad,1 1 2 0,\n", params="best_moves=1"
    )
    for format in set(Format) - {Format.PARQUET, Format.NPZ, Format.TABLE}:
        ran = cluster.run("results", job.split("/")[-1], "--format", format, "--moves", "tile")
        assert api.get(f"{job}/results?format={format}&moves=tile").text == ran.stdout
    parquet = pq.read_table(io.BytesIO(api.get(f"{job}/results?format=parquet").content))
    assert parquet["length"].to_pylist() == [19, None]
    arrays = np.load(io.BytesIO(api.get(f"{job}/results?format=npz").content))
    assert (arrays["lengths"].tolist(), arrays["best_moves"].shape) == ([19, -1], (2, 4))
    assert [row["id"] for row in api.get(f"{job}/rows?limit=1").json()] == ["=1+1"]


def test_a_sweep_gives_the_published_histogram(api):
    job = api.finish(json={"sweep": {"shape": "2x3", "all": True}})
    expected = published_histogram("2x3")
    assert Counter(int(row["length"]) for row in rows_of(api, job)) == expected
    assert api.get(job).json()["histogram"] == {str(key): n for key, n in expected.items()}


def test_a_job_without_rows_says_why_it_has_no_results(api):
    job = api.finish(json={"sweep": {"shape": "3x3", "random": 50}, "stats_only": True})
    assert api.get(job).json()["counts"] == {"solved": 50}
    assert "keeps no rows" in api.get(f"{job}/results").json()["message"]
    assert api.get(f"{job}/report").status_code == 200


def test_every_solving_option_is_taken_in_the_query_and_in_the_body(api):
    paths = api.get("/openapi.json").json()["paths"]
    for path in ("/jobs", "/solve"):
        names = {parameter["name"] for parameter in paths[path]["post"]["parameters"]}
        assert names >= {*SolveOptions.model_fields, "shape", "goal", "order"}
    body = {"boards": ["7 2 4 5 0 6 8 3 1"], "goal": "blank-first", "heuristic": "manhattan"}
    [row] = api.post("/solve?algorithm=astar", json=body).json()
    assert (row["length"], row["cached"]) == (26, False)


@pytest.mark.parametrize(
    ("query", "body"),
    [
        ({"heuristic": "pdb"}, {"algorithm": "astar"}),
        ({"weight": 3}, {"algorithm": "weighted"}),
        ({"algorithm": "dls"}, {"depth_limit": 3}),
    ],
    ids=str,
)
def test_options_that_belong_together_may_be_split_over_the_query_and_the_body(api, query, body):
    job = api.submit(params=query, json={"boards": [], **body})
    assert api.get(job).json()["options"].items() >= (query | body).items()


def test_boards_that_suit_another_goal_are_remarked_on(api):
    boards = {"boards": [[*range(16)]]}
    assert "blank-first" in api.post("/jobs", json=boards).json()["notes"][0]
    assert "blank-first" in api.post("/solve", json=boards).headers["Tilesweep-Notes"]


def test_a_job_is_retried_with_new_limits_and_deleted(api):
    job = api.finish(content=BOARD, params={"algorithm": "idastar", "node_limit": 5})
    assert api.get(job).json()["counts"] == {"limit": 1}
    api.post(f"{job}/retry?node_limit=0").raise_for_status()
    until(lambda: api.get(job).json()["counts"] == {"solved": 1})
    assert api.delete(job).status_code == 204
    assert api.get(job).status_code == api.delete(job).status_code == 404


def test_a_cancelled_job_never_looks_complete(api):
    job = api.submit(json={"sweep": {"shape": "3x3", "random": 10**8}, "cache": False})
    assert api.post(f"{job}/cancel").json()["state"] == "cancelled"
    partial = api.get(f"{job}/results")
    assert partial.headers["Tilesweep-State"] == "cancelled"
    assert "-partial.csv" in partial.headers["Content-Disposition"]
    assert api.get(f"{job}/results?follow=true").status_code == 409
    api.delete(job)


def test_a_lookup_finds_what_was_solved_and_never_searches(api):
    tiles = (4, 1, 2, 5, 0, 3)
    goal = play(tiles, 2, "urdlu")
    query = {"shape": "3x2", "goal": " ".join(map(str, goal))}
    assert api.get("/solutions", params=query | {"board": "412503"}).status_code == 404
    [solved] = api.post("/solve", json={"boards": [tiles], "shape": [3, 2], "goal": goal}).json()
    assert solved["length"] == distances(goal, 2)[tiles]

    found = api.get("/solutions", params=query | {"board": solved["board"]}).json()
    assert (found["moves"], found["cached"]) == (solved["moves"], True)
    assert api.get("/solutions", params=query | {"rank": solved["rank"]}).json() == found
    batch = {"boards": [solved["board"], play(tiles, 2, "u"), "1 4 2 5 0 3", "1"], **query}
    rows = api.post("/solutions/lookup", json=batch).json()
    assert [row["status"] for row in rows] == ["solved", "missing", "unsolvable", "invalid"]
    assert rows[0] == found


def test_lookups_at_the_same_time_each_get_their_own_board(api):
    lengths = distances((1, 2, 3, 4, 5, 0), 3)
    api.post("/solve?shape=2x3", json=list(lengths))

    def length_of(board):
        row = api.get("/solutions", params={"board": str(board), "shape": "2x3"}).json()
        assert play(board, 3, row["moves"]) == (1, 2, 3, 4, 5, 0)
        return row["length"]

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(length_of, lengths)) == list(lengths.values())


def test_a_lookup_spells_moves_in_any_notation(api):
    api.post("/solve", json={"boards": ["1 2 3 4 5 6 0 7 8"]})
    for notation, moves in {"blank": "rr", "tile": "ll", "numbers": "7 8"}.items():
        query = {"board": "123456078", "moves": notation}
        assert api.get("/solutions", params=query).json()["moves"] == moves
        assert api.get("/hint", params=query).json()["move"] == moves[0]


def test_following_hints_reaches_the_goal_in_the_fewest_moves(api):
    jobs = len(api.get("/jobs").json())
    board = (8, 7, 0, 6, 5, 4, 3, 2, 1)
    for distance in range(distances(GOAL, 3)[board], 0, -1):
        hint = api.get("/hint", params={"board": " ".join(map(str, board))}).json()
        blank, board = board.index(0), slide(board, 3, hint["move"])
        assert (hint["distance"], hint["tile"]) == (distance, board[blank])
    arrived = api.get("/hint", params={"board": "123456780"}).json()
    assert (board, arrived["move"], arrived["distance"]) == (GOAL, None, 0)
    assert len(api.get("/jobs").json()) == jobs


def test_a_board_too_hard_for_the_wait_ends_as_a_limit(api):
    body = {"boards": ["0 12 9 13 15 11 10 14 3 7 2 5 4 8 6 1"], "heuristic": "misplaced"}
    api.post("/solve?node_limit=1&wait=300", json=body)  # Compiles the search.
    [row] = api.post("/solve?wait=3", json=body).json()
    assert (row["status"], row["length"]) == ("limit", None)


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        ("GET /solutions", 400, "either `board`"),
        ("GET /solutions?board=1 1 2 0", 400, "tile 1 is repeated"),
        ("GET /solutions?board=4 1 2 5 0 3", 400, "shape"),
        ("GET /solutions?shape=2x2&rank=24", 400, "too large"),
        ("GET /hint?board=1230&gaol=snail", 400, "gaol: no such option"),
        ("GET /jobs?limt=1", 400, "limt"),
        ("GET /jobs/nothing", 404, "nothing"),
        ("GET /elsewhere", 404, "Not Found"),
        ("POST /jobs?algorithm=dls", 400, "depth-limit"),
        ("POST /solve", 400, "JSON"),
    ],
)
def test_an_error_names_its_cause(api, request_, status, cause):
    response = api.request(*request_.split(" ", 1))
    assert response.status_code == status
    assert cause in response.json()["message"]


@pytest.mark.parametrize("path", ["/jobs", "/solve", "/solutions/lookup"])
@pytest.mark.parametrize(
    "body", [b"{", b"\xff", b"[" * 100_000, b'{"boards": ["\\ud800"], "\\ud800": 1}']
)
def test_malformed_json_is_the_callers_fault(api, path, body):
    response = api.post(path, content=body, headers={"Content-Type": "application/json"})
    assert response.status_code == 400


def test_metrics_show_the_backlog(bare_cluster):
    with Api(bare_cluster) as api:
        api.submit(json={"sweep": {"shape": "4x4", "random": 1234}})
        families = text_string_to_metric_families(api.get("/metrics").text)
        metrics = {family.name: family.samples[0].value for family in families}
        assert (metrics["tilesweep_backlog_boards"], metrics["tilesweep_workers"]) == (1234, 0)


def test_callers_who_hang_up_give_back_their_places(bare_cluster):
    with Api(bare_cluster) as api:
        following = f"{api.submit(content=BOARD)}/results?follow=true"
        request = f"GET {following} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
        address = api.base_url.host, api.base_url.port
        with ExitStack() as callers:
            for _ in range(limits.MOST_WAITING + 1):
                callers.enter_context(socket.create_connection(address)).sendall(request)
            until(lambda: api.get("/hint", params={"board": BOARD}).status_code == 429)
            assert api.get("/jobs").status_code == 200
        until(lambda: api.get("/hint", params={"board": BOARD}).status_code == 503)
        assert "Traceback" not in api.process.output()


def test_workers_are_listed(api):
    assert [worker["cores"] for worker in api.get("/workers").json()] == [2]


@pytest.mark.parametrize("kind", ["application/x-www-form-urlencoded", "text/plain", ""])
def test_json_that_is_sent_without_its_type_keeps_its_meaning(api, kind):
    def status(body):
        return api.get(api.finish(content=body, headers={"Content-Type": kind})).json()

    assert status('{"sweep": {"shape": [2, 2], "all": true}}')["counts"] == {"solved": 12}
    assert status(f'{{"boards": ["{BOARD}"], "best_moves": true}}')["options"]["best_moves"]
    assert status(f'{{"board": "{BOARD}"}}\n' * 2)["histogram"] == {"19": 2}


def test_a_file_that_curl_has_robbed_of_its_line_breaks_is_refused(api):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    table = f"id,board\na,{BOARD}\nb,{BOARD}\n"
    refused = api.post("/jobs", content=table.replace("\n", ""), headers=form)
    assert (refused.status_code, "--data-binary" in refused.json()["message"]) == (400, True)
    for body, rows in [(table, 2), (gzip.compress(table.encode()), 2), (BOARD, 1)]:
        assert api.get(api.finish(content=body, headers=form)).json()["histogram"] == {"19": rows}


@pytest.mark.parametrize("ending", ["cancel", "terminate"])
def test_a_download_that_cannot_be_completed_is_cut(bare_cluster, ending):
    with Api(bare_cluster) as api:
        job = api.submit(json=["no board"] * MOST_PAGE_ROWS + [BOARD])  # A page needs no worker.
        with api.stream("GET", f"{job}/results?follow=true", timeout=30) as download:
            if ending == "cancel":
                api.post(f"{job}/cancel")
            else:
                api.process.terminate()
                api.process.wait(30)
            with pytest.raises(httpx.RemoteProtocolError):
                download.read()
        assert "Traceback" not in api.process.output()
