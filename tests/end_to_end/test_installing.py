"""The package works away from the checkout, where the links in `src/tilesweep` are absent."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.commands import run_process
from tests.reference import require

ROOT = Path(__file__).parents[2]


def succeed(*command, **settings):
    ran = run_process(*command[1:], program=command[0], **settings)
    assert ran.status == 0, ran.stderr
    return ran


def wheel(folder):
    succeed(sys.executable, "-m", "build", "--outdir", folder, ROOT)  # By way of an sdist.
    [built] = folder.glob("*.whl")
    return built


def git_url(_folder):
    require(shutil.which("git") and (ROOT / ".git").exists(), "a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_is_whole_and_runs_the_main_job(tmp_path, source):
    site = tmp_path / "site"
    succeed(sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, source(tmp_path))
    tracked = subprocess.check_output(
        ["git", "ls-tree", "-r", "--name-only", "HEAD", "shared", "worker", "services"],
        cwd=ROOT,
        text=True,
    )
    assert [name for name in tracked.split() if not (site / "tilesweep" / name).is_file()] == []

    there = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    found = succeed(sys.executable, "-c", "import tilesweep; print(tilesweep.__file__)", **there)
    assert found.stdout.startswith(str(site))
    assert succeed(site / "bin" / "tilesweep", "--version", **there).stdout.startswith("tilesweep ")
    shutil.copy(ROOT / "examples" / "random-4x4.txt", tmp_path)
    ran = succeed(site / "bin" / "tilesweep", "solve", "random-4x4.txt", **there)
    assert ran.column("status") == ["solved"] * 1000
