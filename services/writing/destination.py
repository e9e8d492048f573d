"""Output files: complete or absent, and never in place of an input."""

import gzip
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

from tilesweep.shared.errors import InputError, StorageError

_STANDARD_INPUT = 0


def check_destination(path: Path, inputs: Iterable[object]) -> None:
    """Refuse, before any work, a path that cannot be written or that would replace an input."""
    if os.path.isdir(path):  # noqa: PTH112 (unlike Path's, it is false for an overlong name)
        raise InputError(f"{path} is a folder: name a file to write")
    if not os.path.isdir(path.parent):  # noqa: PTH112
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if not os.path.lexists(path) and not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write {path}: the folder {path.parent} is not writable")
    if not os.path.isfile(path):  # noqa: PTH113
        return
    places = [place.stat() for place in (path, *path.resolve().parents)]
    for source in list(inputs) or ["-"]:
        if isinstance(source, str | Path):
            with suppress(OSError, ValueError):  # A board is no path.
                found = os.fstat(_STANDARD_INPUT) if source == "-" else Path(source).stat()
                if any(os.path.samestat(found, place) for place in places):
                    break
    else:
        return
    raise InputError(f"{path} is also an input, and would be overwritten: write to another file")


@contextmanager
def open_output(path: Path) -> Iterator[BinaryIO]:
    """A file that takes its name only when the block ends well. `.gz` is compressed."""
    with _failing_as(str(path)), _open_atomically(path) as file:
        if path.suffix.lower() == ".gz":
            with gzip.GzipFile("", "wb", compresslevel=1, fileobj=file) as packed:
                yield cast(BinaryIO, packed)
        else:
            yield file


def write_bytes(pieces: Iterable[bytes], destination: Path | BinaryIO) -> None:
    if isinstance(destination, Path):
        with open_output(destination) as file:
            file.writelines(pieces)
        return
    with _failing_as("the output"):
        for piece in pieces:
            destination.write(piece)
            destination.flush()


@contextmanager
def _open_atomically(path: Path) -> Iterator[BinaryIO]:
    if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
        with path.open("wb") as file:
            yield file
        return
    target = path.resolve()  # A link keeps pointing at the results.
    partial = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            if target.exists():
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def _failing_as(name: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # The reader has seen enough, as with `| head`.
    except OSError as error:
        raise StorageError(f"cannot write {name}: {error.strerror or error}") from None
