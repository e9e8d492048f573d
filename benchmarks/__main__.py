"""Runs the chosen cases, and prints and saves their figures."""

import argparse
import compileall
import os
import secrets
import shlex
import sys
import tempfile
import time
import traceback
from importlib import import_module
from pathlib import Path

from benchmarks.harness import CASES, Bench
from benchmarks.record import Record, figure_line
from tests.reference import DATA

SUITES = ["core", "interfaces", "formats", "strategies", "service", "http"]
LONG_SUITES = ["survey"]
DEFAULT_PEER = DATA.parent / "yardstick" / "yardstick"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="SUITE_OR_CASE", help="by default, all but `survey`"
    )
    parser.add_argument("--list", action="store_true", help="list the cases and run none")
    parser.add_argument(
        "--peer",
        type=shlex.split,
        default=[str(DEFAULT_PEER)],
        metavar="COMMAND",
        help="reads 4x4 boards, one a line, and prints their optimal lengths; "
        "a number on the last line of its stderr is taken as its solving time in seconds",
    )
    parser.add_argument("--seed", type=int, default=secrets.randbits(32), help="fresh by default")
    parser.add_argument("--json", type=Path, metavar="FILE")
    parser.add_argument("--markdown", type=Path, metavar="FILE")
    return parser.parse_args()


def choose_cases(names: list[str]) -> list[str]:
    for suite in SUITES + LONG_SUITES:
        import_module(f"benchmarks.{suite}")
    chosen = []
    for name in names or SUITES:
        matches = [case for case in CASES if name in (case, *case.split("."))]
        chosen += matches or sys.exit(f"No suite or case is named {name}; see --list.")
    return list(dict.fromkeys(chosen))


def run_case(name: str, bench: Bench, record: Record) -> None:
    print(name, flush=True)
    os.environ["TILESWEEP_HOME"] = str(bench.new_folder())
    start = time.perf_counter()
    try:
        for figure in CASES[name](bench):
            record.figures.setdefault(name, []).append(figure)
            print(f"  {figure_line(figure)}", flush=True)
    except Exception:
        traceback.print_exc()
        record.failed.append(name)
    print(f"  ({time.perf_counter() - start:.0f} s)", flush=True)


def main() -> int:
    arguments = parse_arguments()
    cases = choose_cases(arguments.names)
    if arguments.list:
        print(*cases, sep="\n")
        return 0
    for setting in ("TILESWEEP_REDIS_URL", "TILESWEEP_CACHE_URL"):
        os.environ.pop(setting, None)
    # An installed copy has its bytecode, even where PYTHONDONTWRITEBYTECODE is set.
    for folder in ("shared", "worker", "services"):
        compileall.compile_dir(Path(__file__).parents[1] / folder, quiet=1)
    record = Record(arguments.seed)
    print(f"Seed {record.seed}, on {record.machine}")
    with tempfile.TemporaryDirectory(prefix="tilesweep-") as folder:
        bench = Bench(arguments.peer, arguments.seed, Path(folder))
        for name in cases:
            run_case(name, bench, record)
            record.peer_seconds = vars(bench).get("peer_seconds")
            record.save(arguments.json, arguments.markdown)
    return 1 if record.failed else 0


if __name__ == "__main__":
    sys.exit(main())
