"""`cache` and the solving commands give the same answers embedded and on the service."""

import json

import pytest

from tests.commands import run

NEAR, NEARER = "1 2 3 4 0 6 7 5 8", "1 2 3 4 5 6 7 0 8"


@pytest.fixture(params=["embedded", "service"])
def mode(request, monkeypatch):
    if request.param == "service":
        monkeypatch.setenv("TILESWEEP_REDIS_URL", request.getfixturevalue("cluster").url)
        run("cache", "clear")
    return request.param


def cached_boards():
    return json.loads(run("cache", "stats", "--json").stdout)["boards"]


def solutions(ran):
    return sorted(zip(*map(ran.column, ("board", "shape", "goal", "moves", "nodes")), strict=True))


def test_each_run_says_its_mode_and_a_second_one_comes_from_the_cache(mode):
    first, again = run("solve", NEAR, NEARER), run("solve", NEAR, NEARER)
    assert f"Mode: {mode}" in first.stderr
    assert first.column("moves") == again.column("moves") == ["dr", "r"]
    assert (first.column("cached"), again.column("cached")) == (["false"] * 2, ["true"] * 2)
    by_rank = run("lookup", "--shape", "3x3", "--rank", first.column("rank")[0])
    assert by_rank.column("moves") == run("lookup", NEAR).column("moves") == ["dr"]
    assert "2 moves, the shortest: dr" in run("show", NEAR).stdout


def test_a_sweep_of_statistics_only_writes_no_rows(mode, tmp_path):
    ran = run("sweep", "--shape", "2x3", "--all", "--stats-only", "--summary", tmp_path / "s.json")
    assert (ran.status, ran.stdout) == (0, "")
    assert json.loads((tmp_path / "s.json").read_text())["counts"] == {"solved": 360}


def test_a_detached_sweep_prints_only_its_id(cluster):
    ran = run("sweep", "--shape", "2x2", "--all", "--detach", "--redis", cluster.url)
    assert len(cluster.client.job(ran.stdout.strip()).results()) == 12


@pytest.mark.parametrize(
    ("ending", "trust"), [("csv", []), ("parquet", ["--trust"]), ("npz", ["--trust"])]
)
def test_an_export_restores_a_cleared_cache(mode, tmp_path, ending, trust):
    run("sweep", "--shape", "2x3", "--all")
    run("sweep", "--shape", "3x2", "--goal", "snail", "--random", 1)
    before, file = run("cache", "export"), tmp_path / f"cache.{ending}"
    run("cache", "export", "-o", file)
    assert cached_boards() == 361
    run("cache", "clear")
    assert cached_boards() == 0
    imported = run("cache", "import", file, *trust)
    assert (imported.status, "361 solutions imported" in imported.stderr) == (0, True)
    assert solutions(run("cache", "export")) == solutions(before)


def test_an_import_never_stores_a_longer_solution_as_the_shortest(mode):
    ran = run("cache", "import", stdin=f"board,status,moves\n{NEAR},solved,uddr\n")
    assert (ran.status, "a shorter solution exists" in ran.stderr) == (1, True)
    assert run("lookup", NEAR).column("moves") == ["dr"]


@pytest.mark.parametrize("trust", [[], ["--trust"]])
def test_even_a_trusted_import_takes_only_solved_rows_that_replay(trust):
    rows = [f"{NEAR},solved,{moves}" for moves in ("d", "drr", "dr?", "", "dr" + "lr" * 40_000)]
    rows += [f"{NEAR},unproven,dr", "1 1 2 3,solved,r", f"{NEARER},solved,r"]
    ran = run("cache", "import", *trust, stdin="\n".join(["board,status,moves", *rows]))
    assert ran.status == 1
    assert "5 rows refused, first row 1: its moves do not lead to the goal" in ran.stderr
    assert "1 row refused, first row 7: it is no board" in ran.stderr
    assert "1 row skipped" in ran.stderr
    assert run("cache", "export").column("board") == [NEARER]


def test_a_file_of_bare_boards_cannot_be_imported():
    ran = run("cache", "import", stdin=NEAR)
    assert (ran.status, "'status' column" in ran.stderr) == (2, True)
