"""What suites are written with. A suite is a module of cases, and a case yields figures:

@case
def one_board(bench: Bench) -> Iterator[Figure]:
    run = bench.command("solve", "2 3 4 1 5 x 7 6 8")
    yield Figure("`solve` of one board", run.seconds, "s", at_most=1.2 * bench.slowness)
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from tests.reference import data_boards
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards, Shape
from tilesweep.shared.boards.sweeps import RandomSweep

TILESWEEP = str(Path(sys.executable).with_name("tilesweep"))
MILLION = 1_000_000

# Absolute targets are for a core on which the default peer takes this long for random1000.tsv.
REFERENCE_SECONDS = 1.8

# A child's peak memory starts from its parent's, so a small process starts and measures it.
_MEASURE = """
import json, os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
with open(sys.argv[1], "w") as file:
    json.dump([time.perf_counter() - start, peak], file)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    at_least: float | None = None
    at_most: float | None = None

    @property
    def met(self) -> bool | None:
        """Whether the target is met, if there is one."""
        if self.at_least is not None:
            return bool(self.value >= self.at_least)
        return None if self.at_most is None else bool(self.value <= self.at_most)


class Run(NamedTuple):
    seconds: float
    peak_bytes: int
    stdout: str
    stderr: str


class PeerRun(NamedTuple):
    seconds: float
    lengths: list[int]


@dataclass(eq=False)
class Bench:
    """One run's peer, seed and scratch folder. Each case starts with an empty TILESWEEP_HOME."""

    peer_command: list[str]
    seed: int
    folder: Path

    def run(self, *command: object, stdin: str = "", **environment: object) -> Run:
        """Time a whole process, which must succeed."""
        measured = self.folder / "measured.json"
        process = subprocess.run(
            [sys.executable, "-S", "-c", _MEASURE, measured, *map(str, command)],
            input=stdin,
            capture_output=True,
            text=True,
            env=os.environ | {name: str(value) for name, value in environment.items()},
        )
        if process.returncode:
            raise RuntimeError(f"{command} ended with {process.returncode}:\n{process.stderr}")
        seconds, peak_bytes = json.loads(measured.read_text())
        return Run(seconds, peak_bytes, process.stdout, process.stderr)

    def command(self, *arguments: object, stdin: str = "", **environment: object) -> Run:
        """Time `tilesweep` with these arguments."""
        return self.run(TILESWEEP, *arguments, stdin=stdin, **environment)

    def peer(self, boards: Boards) -> PeerRun:
        """Have the peer solve 4x4 boards. If it reports its solving time, start-up is left out."""
        run = self.run(*self.peer_command, stdin=lines_of(boards))
        lengths = list(map(int, run.stdout.split()))
        try:
            return PeerRun(float(run.stderr.splitlines()[-1]), lengths)
        except (IndexError, ValueError):
            return PeerRun(run.seconds, lengths)

    @cached_property
    def peer_seconds(self) -> float:
        """What the peer takes for random1000.tsv in this run."""
        boards, published = data_boards("random1000.tsv")
        runs = [self.peer(boards) for _ in range(2)]
        assert runs[0].lengths == published, "the peer's lengths are not the published ones"
        return min(run.seconds for run in runs)

    @property
    def slowness(self) -> float:
        """Multiply a target in seconds by this, and divide a target rate by it."""
        return self.peer_seconds / REFERENCE_SECONDS

    def random_boards(self, shape: str, count: int) -> Boards:
        """The first boards of this run's seed."""
        return RandomSweep(Puzzle.named(Shape.parse(shape)), count, self.seed).boards(0, count)

    def board_file(self, boards: Boards) -> Path:
        """A new text file with one board a line."""
        path = self.new_folder() / "boards.txt"
        path.write_text(lines_of(boards))
        return path

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.folder))


Case: TypeAlias = Callable[[Bench], Iterator[Figure]]
CASES: dict[str, Case] = {}


def case(function: Case) -> Case:
    """Register a case under the name `suite.function`."""
    CASES[f"{function.__module__.rpartition('.')[2]}.{function.__name__}"] = function
    return function


def best_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The shortest of several timings, which is the one least disturbed by other processes."""
    timings = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        timings.append(time.perf_counter() - start)
    return min(timings)


def peak_bytes_of(pid: int) -> int:
    """The most memory that a running process has held."""
    status = Path(f"/proc/{pid}/status").read_text()
    return 1024 * int(re.findall(r"VmHWM:\s*([0-9]+) kB", status)[0])


def lines_of(boards: Boards) -> str:
    words = np.array([f"{tile} " for tile in range(boards.shape[1])], "S4")[boards]
    ends = np.full((len(boards), 1), b"\n")
    return np.hstack([words, ends]).tobytes().replace(b"\0", b"").replace(b" \n", b"\n").decode()
