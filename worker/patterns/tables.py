"""The file of tables behind a set of patterns: its name, its building and its loading."""

import hashlib
import math
import os
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from typing import Any

from numpy.typing import NDArray

from tilesweep.shared.boards.shape import Shape
from tilesweep.worker.patterns import store
from tilesweep.worker.patterns.frame import TableKey
from tilesweep.worker.patterns.numbering import build_numbering, numbering_from, sections_from
from tilesweep.worker.patterns.store import Arrays, OnBuild

_LAYOUT = 4  # Part of a file's name, so that one numbered in another way is never read.
_MOST_BUILD_THREADS = 4  # Each holds twice its table's size.

_loaded: dict[str, Arrays] = {}


def table_name(frame: Shape, keys: list[TableKey]) -> str:
    digest = hashlib.sha256(repr((_LAYOUT, keys)).encode())
    return f"patterns-{frame}-{digest.hexdigest()[:10]}"


def load_tables(frame: Shape, keys: list[TableKey], on_build: OnBuild | None) -> Arrays:
    """The numbering's arrays, and as `bits` the tables of `keys`, one after another."""
    name, what = table_name(frame, keys), f"{frame} tables"
    report = on_build or (lambda _what, _share: None)
    if name not in _loaded:
        sizes = "-".join(str(key.homes.bit_count()) for key in keys)
        _loaded[name] = store.load(
            name,
            about={"shape": str(frame), "holds": f"patterns of {sizes} tiles"},
            build=lambda: _build(frame, keys, what, report),
            waiting=lambda: report(what, 0.0),
        )
    return _loaded[name]


def _build(
    frame: Shape, keys: list[TableKey], what: str, report: OnBuild
) -> Iterator[tuple[str, NDArray[Any]]]:
    from tilesweep.worker.patterns.builder import build_table

    report(what, 0.0)
    sizes = [key.homes.bit_count() for key in keys]
    arrays = build_numbering(frame, set(sizes))
    numbering, sections = numbering_from(frame, arrays), sections_from(arrays)
    entries = sum(int(sections[size]["blocks"]) * math.factorial(size) for size in sizes)
    reached: list[int] = []
    abandoned = threading.Event()

    def count(more: int) -> None:
        if abandoned.is_set():
            raise CancelledError
        reached.append(more)

    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_BUILD_THREADS)) as threads:
        try:
            builds = [
                threads.submit(build_table, frame, numbering, sections[size], key, count)
                for key, size in zip(keys, sizes, strict=True)
            ]
            while builds:
                while wait(builds[:1], timeout=0.1).not_done:
                    report(what, min(sum(reached) / entries, 0.99))
                yield "bits", builds.pop(0).result()
        finally:
            abandoned.set()
            threads.shutdown(cancel_futures=True)
    yield from arrays.items()
    report(what, 1.0)
