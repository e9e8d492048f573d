from itertools import groupby

import pytest

import tilesweep
from tests.reference import data_path, data_rows
from tests.services.reading.rows import rows_of
from tilesweep.services.reading import ReadOptions, read_pages
from tilesweep.shared.errors import InputError

FOLDERS = "princeton korf_lines clausecker ruml ecole42 judges rosetta hex ml slidysim"
ORDERS = {"st": "tile-at-cell", "tile": "cell-of-tile"}


def read_file(name, notes=None, **options):
    notes = [] if notes is None else notes
    return rows_of(read_pages([data_path(name)], ReadOptions(**options), notes.append))


@pytest.mark.parametrize("folder", FOLDERS.split())
def test_each_community_s_files_are_read_as_published(folder):
    published = data_rows(f"formats/{folder}/EXPECTED.tsv")
    for name, group in groupby(published, key=lambda row: row["file"]):
        expected = [(row["tiles"], row["rows_x_cols"], row["goal"]) for row in group]
        order = ORDERS.get(name.rpartition(".")[2])
        goal = None if order else expected[0][2]  # These files state their own.
        rows = read_file(f"formats/{folder}/{name}", goal=goal, order=order)
        assert [row[:3] for row in rows] == expected, name


@pytest.mark.parametrize("name", ["korf100.tsv", "princeton.tsv", "antipodes.tsv", "korf50_24.tsv"])
def test_published_tables_are_read_as_they_lie(name):
    rows = read_file(name)
    assert [{**row.labels, "tiles": row.board} for row in rows] == data_rows(name)


def test_every_princeton_board_gets_its_published_length():
    results = tilesweep.solve_many(data_path("princeton.tsv"))
    assert results.lengths.tolist() == [int(row["optimal"]) for row in data_rows("princeton.tsv")]


def test_a_header_that_stands_over_both_orders_asks_for_the_order():
    with pytest.raises(InputError, match=r"12-4x4\.st, line 3: .*--order"):
        read_file("formats/ruml/12-4x4.st")


@pytest.mark.parametrize(
    ("name", "goal", "is_noted"),
    [
        ("korf100.tsv", None, True),
        ("korf100.tsv", "blank-last", False),
        ("hard15.tsv", None, False),
    ],
)
def test_a_file_that_only_suits_blank_first_is_pointed_out(name, goal, is_noted):
    notes = []
    read_file(name, notes, goal=goal)
    assert ["--goal blank-first" in note for note in notes] == [True] * is_noted
