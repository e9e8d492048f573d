"""Running the `tilesweep` command in tests."""

import contextlib
import csv
import io
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from tilesweep.services.cli.main import run_command

TILESWEEP = str(Path(sys.executable).with_name("tilesweep"))


class Ran(NamedTuple):
    status: int
    stdout: str
    stderr: str

    def column(self, name):
        return [row[name] for row in csv.DictReader(io.StringIO(self.stdout))]


def run(*arguments, stdin=""):
    """Run the command in this process, which saves loading the kernels again."""
    streams = [io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8") for text in (stdin, "", "")]
    argv, status = ["tilesweep", *map(str, arguments)], 0
    with (
        mock.patch.multiple(sys, argv=argv, stdin=streams[0]),
        contextlib.redirect_stdout(streams[1]),
        contextlib.redirect_stderr(streams[2]),
    ):
        try:
            run_command()
        except SystemExit as ending:
            status = ending.code
    for stream in streams[1:]:
        stream.seek(0)
    return Ran(status, streams[1].read(), streams[2].read())


def run_process(*arguments, stdin="", program=TILESWEEP, **settings):
    command = [program, *map(str, arguments)]
    ended = subprocess.run(command, input=stdin, capture_output=True, text=True, **settings)
    return Ran(ended.returncode, ended.stdout, ended.stderr)
