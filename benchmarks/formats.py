"""Each reader and writer, and grading."""

import gzip
import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import tilesweep
from benchmarks.harness import MILLION, TILESWEEP, Bench, Figure, best_seconds, case, lines_of
from tilesweep.services.reading import read_board, read_pages, resolve_puzzle
from tilesweep.services.writing import result_bytes, write_boards
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.vocabulary import Format
from tilesweep.shared.work.pages import Page

ABOUT_A_SECOND = 1.2


def _files(boards: Boards, folder: Path) -> Iterator[tuple[str, Path]]:
    """The same 4x4 boards in each kind of file."""
    path = folder / "boards"
    for format in (Format.CSV, Format.JSONL, Format.PARQUET, Format.NPZ):
        write_boards([boards], resolve_puzzle("4x4"), path, format)
        yield format.value, path
    with path.open("wb") as file:
        np.save(file, boards)
    yield "npy", path

    text = lines_of(boards)
    path.write_bytes(gzip.compress(text.encode(), 1))
    yield "text.gz", path
    header = ",".join(f"cell_{cell}" for cell in range(16))
    spellings = {
        "text": lambda: text,
        "text with ids": lambda: "".join(f"{n} {t}\n" for n, t in enumerate(text.splitlines())),
        "csv with a column for each cell": lambda: f"{header}\n{text.replace(' ', ',')}",
        "grids": lambda: re.sub(r"(\d+ \d+ \d+ \d+) ", "\\1\n", text.replace("\n", "\n\n")),
        "json": lambda: json.dumps(boards.tolist()),
    }
    for name, spell in spellings.items():
        path.write_text(spell())
        yield name, path


def _read(path: Path, count: int) -> None:
    assert sum(page.size - len(page.invalid) for page in read_pages([path])) == count


@case
def read(bench: Bench) -> Iterator[Figure]:
    for count in (1000, MILLION):
        for name, path in _files(bench.random_boards("4x4", count), bench.new_folder()):
            seconds = best_seconds(partial(_read, path, count), repeats=2)
            has_target = count == MILLION and name in ("text", "csv")
            target = ABOUT_A_SECOND * bench.slowness if has_target else None
            yield Figure(f"Read {count:,} 4x4 boards from {name}", seconds, "s", at_most=target)
    boards = ["2 3 4 1 5 x 7 6 8"] * 10_000
    seconds = best_seconds(lambda: list(map(read_board, boards)))
    yield Figure("Read one 3x3 board", seconds / len(boards) * 1e6, "µs")


@case
def write(bench: Bench) -> Iterator[Figure]:
    for count in (1000, MILLION):
        pages = tilesweep.solve_many(bench.random_boards("3x3", count), cache=False).pages
        for format in Format:
            seconds = best_seconds(partial(_write, pages, format), repeats=2)
            yield Figure(f"Write {count:,} 3x3 results as {format}", seconds, "s")


def _write(pages: list[Page], format: Format) -> None:
    assert sum(map(len, result_bytes(pages, format)))


@case
def verify(bench: Bench) -> Iterator[Figure]:
    for count in (1, 1000, MILLION):
        folder = bench.new_folder()
        answers, grades = folder / "answers.csv", folder / "grades.csv"
        tilesweep.solve_many(bench.random_boards("3x3", count), cache=False).write(answers)
        run = bench.command("verify", answers, "--no-cache", "-o", grades)
        yield Figure(f"`verify` of {count:,} 3x3 solutions", run.seconds, "s")
        seconds = best_seconds(partial(tilesweep.verify, answers, cache=False), repeats=1)
        yield Figure(f"`tilesweep.verify` of {count:,} 3x3 solutions", seconds, "s")
    run = bench.command("verify", answers, "--boards", answers, "--no-cache", "-o", grades)
    yield Figure(f"`verify --boards` of {count:,} 3x3 solutions", run.seconds, "s")


@case
def refusal(bench: Bench) -> Iterator[Figure]:
    for name, character in {"a 1 GB line": "1", "1 GB of nested JSON": "["}.items():
        endless = f"head -c 1000000000 /dev/zero | tr '\\0' '{character}'"
        run = bench.run("sh", "-c", f'{endless} | "$0" solve; test $? = 2', TILESWEEP)
        yield Figure(f"Refuse {name}", run.seconds, "s")
        yield Figure(f"Peak memory in refusing {name}", run.peak_bytes / 1e6, "MB")
