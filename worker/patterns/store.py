"""Table files: built once under a lock, renamed into place, checksummed, and mapped.

    | arrays, each on a 64-byte boundary | contents (JSON) | its length (8) | checksum (8) |

The checksum covers all that precedes it. Every process maps the same pages of the file.
"""

import contextlib
import json
import mmap
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import numpy as np
import xxhash
from numpy.typing import NDArray

from tilesweep.shared.errors import FormatVersionError, StorageError
from tilesweep.shared.settings import load_settings

FORMAT_VERSION = 1

Arrays: TypeAlias = dict[str, NDArray[Any]]
# Named flat arrays; consecutive ones of one name are joined.
Pieces: TypeAlias = Iterable[tuple[str, NDArray[Any]]]
# Told what is being built and the share that is done. It may raise to abandon the build.
OnBuild: TypeAlias = Callable[[str, float], None]

_ALIGNMENT = 64
_WORD = 8


def is_stored(name: str) -> bool:
    return _path(name).exists()


def load(
    name: str, about: dict[str, Any], build: Callable[[], Pieces], waiting: Callable[[], None]
) -> Arrays:
    """Map a table, first building it if it is missing or damaged.

    `waiting` is called a few times a second while another process builds it.
    """
    path = _path(name)
    try:
        return _read(path) or _build_once(path, about, build, waiting)
    except OSError as error:
        raise StorageError(
            f"cannot keep tables in {path.parent}: {error.strerror}. "
            "Make room there, or set TILESWEEP_TABLES to another folder."
        ) from None


def list_tables() -> list[dict[str, Any]]:
    """What each stored table is for, where it lies, its size, and whether it is intact."""
    tables = []
    for path in sorted(load_settings().tables.glob("*.table")):
        opened = _open(path)
        about = opened[1]["about"] if opened else {}
        size = path.stat().st_size
        tables.append(
            {"name": path.stem, **about, "bytes": size, "intact": bool(opened), "path": str(path)}
        )
    return tables


def _path(name: str) -> Path:
    return load_settings().tables / f"{name}.table"


def _build_once(
    path: Path, about: dict[str, Any], build: Callable[[], Pieces], waiting: Callable[[], None]
) -> Arrays:
    import filelock  # Slow to import, and most runs build nothing.

    path.parent.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(path.with_suffix(".lock"), timeout=0.2)
    while not lock.is_locked:
        try:
            lock.acquire()
        except filelock.Timeout:
            waiting()
    draft = path.with_suffix(".draft")
    try:
        if arrays := _read(path):
            return arrays
        with draft.open("wb") as file:
            _write(file, about, build())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
        lock.release()
    if arrays := _read(path):
        return arrays
    raise StorageError(f"{path} did not read back as it was written; the disk may be faulty")


def _write(file: BinaryIO, about: dict[str, Any], pieces: Pieces) -> None:
    checksum = xxhash.xxh3_64()
    arrays: dict[str, dict[str, Any]] = {}

    def append(data: Any) -> None:
        checksum.update(data)
        file.write(data)

    for name, piece in pieces:
        if name not in arrays:
            append(bytes(-file.tell() % _ALIGNMENT))
            arrays[name] = {"dtype": piece.dtype.str, "count": 0, "offset": file.tell()}
        arrays[name]["count"] += piece.size
        append(piece.data)
    contents = json.dumps({"version": FORMAT_VERSION, "about": about, "arrays": arrays}).encode()
    append(contents + len(contents).to_bytes(_WORD))
    file.write(checksum.digest())
    file.flush()
    os.fsync(file.fileno())
    if hasattr(os, "posix_fadvise"):
        # Pages cached by writing are small. Read anew through the mapping, they come back huge.
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _read(path: Path) -> Arrays | None:
    if not (opened := _open(path)):
        return None
    data, contents = opened
    if contents["version"] > FORMAT_VERSION:
        raise FormatVersionError(str(path), contents["version"], FORMAT_VERSION)
    return {name: np.frombuffer(data, **place) for name, place in contents["arrays"].items()}


def _open(path: Path) -> tuple[memoryview, dict[str, Any]] | None:
    """A table's bytes and contents, or None if it is missing or damaged."""
    if not path.exists() or path.stat().st_size < 2 * _WORD:
        return None
    with path.open("rb") as file:
        mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    with contextlib.suppress(AttributeError, OSError):  # Only some Linux kernels take the advice.
        mapping.madvise(mmap.MADV_HUGEPAGE)
    data = memoryview(mapping)
    if xxhash.xxh3_64_digest(data[:-_WORD]) != data[-_WORD:]:
        return None
    end = len(data) - 2 * _WORD
    return data, json.loads(bytes(data[end - int.from_bytes(data[end:-_WORD]) : end]))
