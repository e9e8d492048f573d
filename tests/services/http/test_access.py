"""Who is answered, and how much they may send."""

import socket
from contextlib import closing

import pytest

from tests.cluster import PASSWORD, Cluster, until
from tests.commands import run
from tests.web import BOARD, TOKEN, UNSOLVABLE, Api
from tilesweep.services.http import limits
from tilesweep.services.http.access import Access, parse_origin
from tilesweep.shared.errors import InputError

GAME = "https://game.example"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
HINT = f"/hint?board={UNSOLVABLE}"  # It needs no worker.


@pytest.fixture(scope="module")
def cluster():
    with closing(Cluster()) as cluster:
        yield cluster


@pytest.fixture(scope="module")
def locked(cluster):
    with Api(cluster, "--allow-origin", GAME, TILESWEEP_API_TOKEN=TOKEN) as api:
        yield api


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "localhost.example"])
def test_an_address_beyond_loopback_needs_a_token(host):
    with pytest.raises(InputError, match="TILESWEEP_API_TOKEN"):
        Access(host, hints_only=True)
    assert TOKEN not in repr(Access(host, TOKEN))


def test_the_command_refuses_to_start_in_the_open():
    ran = run("api", "--host", "0.0.0.0")
    assert ran.status == 2
    assert "TILESWEEP_API_TOKEN" in ran.stderr


def test_a_port_in_use_is_named(cluster, api):
    ran = cluster.run("api", "--port", api.base_url.port)
    assert ran.returncode == 2
    assert "Choose another --port" in ran.stderr


def test_a_host_that_is_no_name_is_named(cluster):
    ran = cluster.run("api", "--host", "é" * 70, TILESWEEP_API_TOKEN=TOKEN)
    assert (ran.returncode, "no host name" in ran.stderr) == (2, True)


def test_origins_are_spelled_as_browsers_spell_them():
    assert parse_origin("HTTPS://Game.Example:443/") == GAME
    assert parse_origin("http://localhost:8080") == "http://localhost:8080"
    for text in ["game.example", f"{GAME}/play", "null"]:
        with pytest.raises(InputError, match="--allow-origin"):
            parse_origin(text)


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": GAME},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "rebound.example", "Origin": "http://rebound.example"},
        {"Host": "localhost.rebound.example"},
        {"Host": "127.0.0.1@rebound.example"},
    ],
)
def test_another_site_can_neither_submit_nor_read(api, headers):
    before = api.get("/jobs").json()
    assert api.post("/jobs", content=BOARD, headers=headers).status_code == 403
    assert api.get("/jobs", headers=headers).status_code == 403
    assert api.get(HINT, headers=headers).status_code == 403
    assert len(api.get("/jobs").json()) == len(before)


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:9", "127.0.0.1:9", "[::1]:9"])
def test_every_name_of_loopback_is_answered(api, host):
    assert api.get("/jobs", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


def test_a_link_from_another_site_opens_the_dashboard_and_no_data(api):
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}
    page = api.get("/", headers=link)
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
    assert (page.status_code, api.get("/jobs", headers=link).status_code) == (200, 403)


def test_every_route_but_the_health_check_needs_the_token(locked):
    paths = locked.get("/openapi.json").json()["paths"]
    for path, methods in paths.items():
        for method in methods:
            for headers in [{}, {"Authorization": "Bearer guess"}, {"Authorization": TOKEN}]:
                status = locked.request(method, path, headers=headers).status_code
                assert status == (200 if path == "/healthz" else 401), path
    assert locked.get("/jobs", headers=BEARER | {"Host": "solver.example"}).status_code == 200


def test_a_ticket_opens_only_the_downloads_of_its_job(locked, monkeypatch):
    job, other = (locked.submit(content=BOARD, headers=BEARER) for _ in range(2))
    ticket = locked.post(f"{job}/ticket", headers=BEARER).json()
    assert locked.get(f"{job}/results", params=ticket).status_code == 200
    assert locked.get(f"{other}/results", params=ticket).status_code == 401
    assert locked.delete(job, params=ticket).status_code == 401

    monkeypatch.setattr("tilesweep.services.http.access.TICKET_SECONDS", -1)
    expired = Access(token=TOKEN).ticket(job.removeprefix("/jobs/"))
    assert locked.get(f"{job}/results", params={"ticket": expired}).status_code == 401


def test_an_allowed_origin_gets_hints_and_nothing_else(locked):
    hint = locked.get(HINT, headers={"Origin": GAME})
    assert hint.json()["status"] == "unsolvable"
    assert hint.headers["Access-Control-Allow-Origin"] == GAME
    assert locked.get(HINT, headers={"Origin": f"{GAME}.org"}).status_code == 403
    refusal = locked.get("/jobs", headers=BEARER | {"Origin": GAME})
    assert refusal.status_code == 403
    assert "Access-Control-Allow-Origin" not in refusal.headers


def test_hints_only_serves_no_other_route(cluster):
    with Api(cluster, "--hints-only", "--allow-origin", "*") as api:
        assert api.get(HINT, headers={"Origin": GAME}).status_code == 200
        for path in ["/", "/jobs", "/metrics", "/workers", f"/solutions?board={BOARD}"]:
            assert api.get(path).status_code == 404
        assert api.post("/solve", json={"boards": [BOARD]}).status_code == 404


def start_upload(api, length):
    connection = socket.create_connection((api.base_url.host, api.base_url.port))
    head = f"POST /jobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n"
    connection.sendall(f"{head}{BOARD}\n".encode())
    return connection


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(api):
    with start_upload(api, limits.MOST_UPLOAD_BYTES + 1) as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_body_of_no_declared_length_is_counted_as_it_streams(api):
    pieces = (b" " * 2**20 for _ in range(limits.MOST_JSON_BYTES // 2**20 + 1))
    for_json = {"Content-Type": "application/json"}
    response = api.post("/solutions/lookup", content=pieces, headers=for_json)
    assert response.status_code == 413
    assert f"{limits.MOST_JSON_BYTES:,} bytes" in response.json()["message"]


def test_a_broken_upload_leaves_no_job_and_no_traceback(api):
    before = len(api.get("/jobs").json())
    start_upload(api, 1000).close()
    api.submit(content=BOARD)
    assert len(api.get("/jobs").json()) == before + 1
    assert "Traceback" not in api.process.output()


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/solutions/lookup", {"boards": ["1230"] * (limits.MOST_LOOKUP_BOARDS + 1)}),
        ("/solve", {"boards": ["1230"] * (limits.MOST_SOLVE_BOARDS + 1)}),
        ("/jobs", {"sweep": {"shape": "4x4", "all": True}, "stats_only": True}),
    ],
)
def test_too_many_boards_are_refused(api, path, body):
    response = api.post(path, json=body)
    assert response.status_code == 413
    assert "at most" in response.json()["message"]


def test_solving_without_a_worker_says_so(api):
    response = api.get("/hint", params={"board": BOARD})
    assert response.status_code == 503
    assert "tilesweep worker" in response.json()["message"]


def test_it_answers_503_while_redis_is_away_and_then_recovers(cluster, api):
    cluster.server.kill()
    try:
        answers = [api.get(path) for path in ["/healthz", HINT, "/jobs", "/metrics"]]
        answers.append(api.post("/jobs", content=BOARD))
    finally:
        cluster.server.start()
    for answer in answers:
        assert answer.status_code == 503
        assert "Redis" in answer.json()["message"]
        assert PASSWORD not in answer.text
    assert not any("redis.sock" in answer.text for answer in answers[:2])
    until(lambda: api.get("/jobs").status_code == 200)
