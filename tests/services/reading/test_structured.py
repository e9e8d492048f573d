import gzip
import io
import json

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.services.reading.rows import A, B, C, boards, read, rows_of
from tilesweep.services.reading import ReadOptions, pages_of, read_pages
from tilesweep.shared.errors import InputError

FLAT = np.array([A.split(), B.split()], int)
LISTS, GRIDS = FLAT.tolist(), FLAT.reshape(2, 3, 3).tolist()
VALUES = [
    [A, B],
    LISTS,
    GRIDS,
    [A, GRIDS[1]],
    [{"id": 1, "Board": A}, {"id": "b", "board": LISTS[1]}],
    [{"state": GRIDS[0]}, {"state": GRIDS[1]}],
    [[GRIDS[0], [8]], [GRIDS[1], [8, 6]]],
    {"name": "set", "boards": LISTS},
    {"data": {"items": [{"tiles": A}, {"tiles": B}]}},
    {"id": [5, 6], "board": [A, B]},
    {"rank": [46232, 92306], "shape": "3x3"},
    {"first": A, "second": B},
    [{"rank": 46232, "shape": "3x3"}, {"rank": "92306", "shape": [3, 3]}],
]


def saved(save, *values, **named):
    buffer = io.BytesIO()
    save(buffer, *values, **named)
    return buffer.getvalue()


def parquet(**columns):
    return saved(lambda file: pq.write_table(pa.table(columns), file))


@pytest.mark.parametrize("value", VALUES, ids=json.dumps)
def test_json_and_python_values_of_any_usual_form_are_read(value):
    assert boards(json.dumps(value)) == boards(json.dumps(value, indent=2)) == [A, B]
    assert [row.board for row in rows_of(pages_of(value))] == [A, B]
    if isinstance(value, list):
        assert boards("\n".join(map(json.dumps, value))) == [A, B]


@pytest.mark.parametrize(
    "value", [LISTS[0], GRIDS[0], FLAT[0], FLAT[0].reshape(3, 3), A, {"board": A}]
)
def test_one_board_is_one_row_and_not_a_list_of_rows(value):
    assert [row.board for row in rows_of(pages_of(value))] == [A]


def test_a_wrapper_s_goal_holds_for_its_boards():
    rows = read(json.dumps({"boards": [A, B], "goal": [[1, 2, 3], [8, 0, 4], [7, 6, 5]]}))
    assert [row.goal for row in rows] == ["snail", "snail"]


def test_a_bad_line_of_json_lines_is_one_invalid_row():
    rows = read(f'{{"board": "{A}", "cost": 1}}\n{{"board": \n\n{{"cost": 2}}\n{{"board": "{B}"}}')
    assert [row.board for row in rows] == [A, None, None, B]
    assert rows[1].fault.startswith("input, line 2: this is not JSON")
    assert [row.labels["cost"] for row in rows] == [1, None, 2, None]


def test_a_long_json_array_is_streamed_and_its_faults_are_placed():
    text = json.dumps([{"id": at, "board": A} for at in range(40_000)], indent=0)
    assert [row.labels["id"] for row in read(text)] == list(map(str, range(40_000)))
    with pytest.raises(InputError, match="line 160001: this is not JSON"):
        read(text[:-2])


@pytest.mark.parametrize(
    "content",
    [
        saved(np.save, FLAT),
        saved(np.save, FLAT.reshape(2, 3, 3).astype(np.float32)),
        saved(np.save, np.asfortranarray(FLAT.astype(">i2"))),
        saved(np.save, np.array([A, B])),
        saved(np.savez_compressed, x=FLAT, y=[1, 19]),
        parquet(board=[A, B]),
        parquet(tiles=LISTS),
        parquet(state=GRIDS),
        parquet(board=pa.array([A, B], pa.large_string()).dictionary_encode()),
        parquet(**{f"cell_{at}": column for at, column in enumerate(FLAT.T)}),
        f"{A}\n{B}\n".encode(),
    ],
    ids=range(11),
)
def test_binary_files_are_known_by_their_content_and_may_be_compressed(content):
    assert boards(content) == boards(gzip.compress(content)) == [A, B]
    for damaged in (gzip.compress(content)[:-12], *[content[:-9]] * (content[:1] != b"1")):
        with pytest.raises(InputError, match=r"damaged|cut short"):
            read(damaged)


def test_an_npz_file_gives_its_goal_and_its_other_arrays():
    rows = read(saved(np.savez, boards=FLAT, cost=[1, 19], goal=np.arange(9), shape=[3, 3]))
    assert [(row.goal, row.labels) for row in rows] == [
        ("blank-first", {"cost": n}) for n in (1, 19)
    ]


def test_pickled_arrays_are_refused():
    with pytest.raises(InputError, match="pickled"):
        read(saved(np.save, np.array([A, None], object)))


def test_numbers_that_only_wrap_around_to_tiles_are_invalid():
    array = np.array(
        [[1, 2, 3, 0], [257, 2, 3, 0], [-255, 2, 3, 0], [1.5, 2, 3, 0], [np.nan, 2, 3, 1]]
    )
    assert [row.board for row in rows_of(pages_of(array))] == ["1 2 3 0", None, None, None, None]


def test_a_python_string_never_names_a_file(tmp_path):
    (tmp_path / "boards").write_text(A)
    assert rows_of(pages_of(tmp_path / "boards"))[0].board == A
    assert rows_of(pages_of(str(tmp_path / "boards")))[0].board is None


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["2", "3", "4", "1", "5", "-", "7", "6", "8"], [B]),
        (["2,", "3,", "4,", "1,", "5,", ".", "7,", "6,", "8"], [B]),
        (["2", "3", "4/1", "5", "0/7", "6", "8"], [B]),
        ([A, "23415x768", "1 1 1 2 2 2 3 3 0", C], [A, B, None, C]),
    ],
)
def test_boards_may_be_arguments_quoted_or_not(arguments, expected):
    assert [row.board for row in rows_of(read_pages(arguments))] == expected


def test_a_file_that_is_absent_is_named():
    with pytest.raises(InputError, match=r"cannot read set1\.txt: No such file"):
        read_pages(["set1.txt"])


def test_a_folder_is_read_in_natural_order_with_every_file_s_columns(tmp_path):
    (tmp_path / "set10.csv").write_text(f"id,board,cost\nx,{B},19\n")
    (tmp_path / "set9.txt").write_text(A)
    (tmp_path / "README.md").write_text("Boards")
    (tmp_path / ".hidden").write_text(C)
    (page,) = read_pages([tmp_path], ReadOptions())
    assert [(row.board, row.labels) for row in rows_of([page])] == [
        (A, {"source": str(tmp_path / "set9.txt"), "id": None, "cost": None}),
        (B, {"source": str(tmp_path / "set10.csv"), "id": "x", "cost": "19"}),
    ]


@pytest.mark.parametrize(
    "last", [{}, {"new": 1}, {"day": 5}, {"id": 2**70}, {"board": [1, 1, 2, 3]}]
)
def test_long_json_lines_are_read_whatever_the_last_one_brings(last):
    records = [{"id": at, "board": LISTS[0], "day": "2026-01-02"} for at in range(50)]
    records[-1] |= last
    rows = read("\n".join(map(json.dumps, records)))
    assert [row.labels["id"] for row in rows] == [str(record["id"]) for record in records]
    assert [row.labels["day"] for row in rows] == [str(record["day"]) for record in records]
    assert rows[-1].fault == ("input, line 50: tile 1 is repeated" if "board" in last else None)


@pytest.mark.parametrize("item", [LISTS[1], GRIDS[1], B, {"board": B, "note": [{"a": "x, {y"}]}])
def test_a_long_json_array_is_cut_only_between_its_items(item):
    assert boards(json.dumps([item] * 30_000 + [A])) == [B] * 30_000 + [A]


@pytest.mark.parametrize("odd", [[256, *range(1, 9)], [0.5, *range(1, 9)], [1] * 9, [1, 2], "?"])
def test_one_bad_item_in_a_long_json_array_is_one_invalid_row(odd):
    rows = read(json.dumps([LISTS[0]] * 25_000 + [odd] + [LISTS[1]] * 25_000))
    assert [row.board for row in rows] == [A] * 25_000 + [None] + [B] * 25_000
    assert rows[25_000].fault.startswith("input, item 25001: ")
