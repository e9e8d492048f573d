import gzip
import os
import resource
import stat
from pathlib import Path

import pytest

from tests.reference import require
from tilesweep.services.writing import check_destination, choose_format
from tilesweep.services.writing.destination import write_bytes
from tilesweep.shared.errors import InputError, StorageError
from tilesweep.shared.vocabulary import Format


def test_an_interrupted_file_leaves_nothing_and_spares_the_earlier_one(tmp_path):
    path = tmp_path / "results.csv"

    def pieces():
        yield b"half"
        assert path.read_bytes() == b"earlier"
        raise KeyboardInterrupt

    path.write_bytes(b"earlier")
    with pytest.raises(KeyboardInterrupt):
        write_bytes(pieces(), path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"earlier"]


@pytest.mark.parametrize("name", ["results.csv", "results.csv.gz"])
def test_a_file_that_does_not_fit_is_reported_and_removed(tmp_path, name):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, limits[1]))
    try:
        with pytest.raises(StorageError, match=f"cannot write .*{name}"):
            write_bytes((os.urandom(1000) for _ in range(2000)), tmp_path / name)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(tmp_path.iterdir()) == []


def test_a_missing_folder_is_refused_before_any_work(tmp_path):
    with pytest.raises(InputError, match="there is no folder"):
        check_destination(tmp_path / "absent" / "results.csv", [])


def test_a_full_device_is_reported():
    require(Path("/dev/full").exists(), "/dev/full")
    with pytest.raises(StorageError, match="No space left"):
        write_bytes([b"rows"], Path("/dev/full"))


def test_a_replaced_file_keeps_its_links_and_its_privacy(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link.gz"
    target.touch(0o600)
    link.symlink_to(target)
    write_bytes([b"rows"], link)
    assert gzip.decompress(target.read_bytes()) == b"rows"
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


def test_an_input_is_never_the_output_by_any_name(tmp_path):
    boards, link, other = (tmp_path / name for name in ("boards.csv", "link.csv", "other.csv"))
    boards.touch()
    other.touch()
    link.hardlink_to(boards)
    for output, source in [(boards, str(boards)), (link, boards), (boards, tmp_path)]:
        with pytest.raises(InputError, match="also an input"):
            check_destination(output, ["1 2 3 0", source])
    check_destination(other, [boards])


def test_the_ending_decides_the_format():
    assert choose_format(None, Path("a.TSV.gz")) == Format.TSV
    assert choose_format(Format.JSONL, Path("a.csv")) == Format.JSONL
    assert choose_format(None, None, terminal=True) == Format.TABLE
    assert choose_format(None, None) == Format.CSV
    with pytest.raises(InputError, match="--format"):
        choose_format(None, Path("a.xlsx"))
