"""Runs the code blocks of the docs that follow a `<!-- tested -->` line, and checks the links.

A `pycon` block is a doctest. An `sh` block must succeed. In a `console` block each command must
print the lines below it on standard output, where `...` stands for anything.
"""

import doctest
import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.commands import TILESWEEP, run
from tilesweep.services.cli.main import COMMANDS

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TESTED = re.compile(r"<!-- tested -->\n+```(\w+)\n(.*?)```", re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def shell(script):
    path = os.pathsep.join([str(Path(TILESWEEP).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "COLUMNS": "80"}
    return subprocess.run(
        ["bash", "-ec", script], input="", capture_output=True, text=True, env=environment
    )


def check_console(block):
    for command, shown in re.findall(
        r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE
    ):
        ran = shell(command)
        assert ran.returncode in (0, 1), ran.stderr
        assert doctest.OutputChecker().check_output(shown, ran.stdout, FLAGS), ran.stdout


@pytest.mark.parametrize(
    "page", [page for page in PAGES if TESTED.search(page.read_text())], ids=lambda page: page.name
)
def test_the_examples_of_a_page_run_as_shown(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    names = {}
    for language, block in TESTED.findall(page.read_text()):
        if language == "pycon":
            example = doctest.DocTestParser().get_doctest(block, names, page.name, None, 0)
            assert (
                not doctest.DocTestRunner(optionflags=FLAGS).run(example, clear_globs=False).failed
            )
            names = example.globs
        elif language == "console":
            check_console(block)
        else:
            ran = shell(block)
            assert ran.returncode == 0, ran.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_and_a_place_in_the_manual(command):
    assert run(command, "--help").stdout.startswith(f"Usage: tilesweep {command}")
    assert f"`{command}" in (ROOT / "docs" / "commands.md").read_text()
