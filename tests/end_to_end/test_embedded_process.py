"""What only a real process shows: its imports, its signals, its pipes and its terminal."""

import os
import pty
import re
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

import tilesweep
from tests.commands import TILESWEEP, run, run_process
from tilesweep.shared.cache.sqlite import SqliteCache

BOARD = "2 3 4 1 5 x 7 6 8"
LONG_SWEEP = ["sweep", "--shape", "4x4", "--random", "10000000"]
ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("arguments", "needed", "spared"),
    [
        (["--help"], "typer", {"numpy", "pydantic", "rich"}),
        (["lookup", BOARD], "sqlite3", {"numba", "celery", "redis"}),
        (["generate", "--shape", "4x4", "--walk", 9], "numpy", {"numba", "celery", "redis"}),
        (["solve", BOARD], "numba", {"celery", "redis", "fastapi"}),
    ],
)
def test_a_command_imports_only_what_it_needs(arguments, needed, spared):
    ran = run_process(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = set(re.findall(r"\| +(\w+)", ran.stderr))
    assert needed in imported
    assert not imported & spared


@pytest.mark.parametrize(
    ("folder", "above"), [("shared", "worker|services"), ("worker", "services")]
)
def test_imports_go_one_way(folder, above):
    sources = list((ROOT / folder).rglob("*.py"))
    upward = re.compile(rf"(from|import) tilesweep\.({above})")
    assert sources
    assert [source for source in sources if upward.search(source.read_text())] == []


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_keeps_what_it_solved_and_leaves_no_output(tmp_path, ending):
    cache, folder = SqliteCache(tmp_path / "home"), tmp_path / "output"
    folder.mkdir()
    command = [TILESWEEP, *LONG_SWEEP, "-o", folder / "results.csv"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not cache.counts():
            time.sleep(0.05)
        process.send_signal(ending)
        _, errors = process.communicate(timeout=60)
    assert process.returncode == 128 + ending
    assert "Traceback" not in errors
    assert ending == signal.SIGTERM or "resumes" in errors
    assert not list(folder.iterdir())
    assert tilesweep.sweep("4x4", random=2048, node_limit=1).cached.any()


def test_a_reader_that_leaves_early_ends_the_run_quietly():
    command = [TILESWEEP, "sweep", "--shape", "3x3", "--random", "1000000000", "--no-cache"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"id,board,")
        process.stdout.close()
        assert process.stderr.read() == b""


def test_a_terminal_shows_a_bar_with_the_rate_and_the_time_left():
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    command = [TILESWEEP, *LONG_SWEEP, "--stats-only", "--no-cache"]
    with subprocess.Popen(command, stderr=terminal, env=environment) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while b" left" not in shown:
                shown += os.read(screen, 4096)
        process.kill()
    os.close(screen)
    assert re.search(rb"[\d,]+ of 10,000,000 boards, [\d,.]+ a second, [\w ,:]+ left", shown)


def test_the_bundled_example_is_what_the_project_generates():
    generated = run("generate", "--shape", "4x4", "--random", 1000, "--seed", 1).stdout
    assert (ROOT / "examples" / "random-4x4.txt").read_text() == generated
