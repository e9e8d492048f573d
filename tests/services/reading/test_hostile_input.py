import io
import json
import random
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.services.reading.rows import A, B, C, read, rows_of
from tests.services.reading.test_structured import FLAT, VALUES, parquet, saved
from tilesweep.services.reading import NamedStream, pages_of, read_pages
from tilesweep.services.reading.board.notation import parse_board
from tilesweep.services.reading.board.tiles import parse_texts
from tilesweep.shared.errors import InputError

SAMPLES = [
    f"{A}\n{C}\n23415x768\n4 1/2 5/0 3\n",
    f"1 {A} 1\n2 {B} 19\n",
    "2\nStart:\n3\n1 2 3\n4 5 6\n7 0 8\n\nGoal:\n123\n456\n780\n2 2\n1\n2\n3\n0\n",
    f'Title\nid,board,shape,goal,note\n1,{A},3x3,snail,"a\nb"\n2,{B},,,\n',
    "id\trank\tshape\n1\t46233\t3x3\n",
    "0,1,2,3,cost\n1,2,3,0,0\n1,2,0,3,1\n",
    *map(json.dumps, VALUES),
    *("\n".join(map(json.dumps, value)) for value in VALUES[:7]),
]
FILES = [
    *(sample.encode() for sample in SAMPLES),
    saved(np.save, FLAT),
    saved(np.savez, boards=FLAT, id=["a", "b"], goal="snail"),
    parquet(id=[1, 2], board=[A, B]),
]
PIECES = [
    *"\n\t \0,;|/\"'#:=[]{}x-09\u00e9\u00b2\u2028",
    "",
    "goal",
    "board",
    "null",
    "1e999",
    "\\ud800",
    "9" * 30,
]

json_values = st.recursive(
    st.sampled_from(
        [None, True, 0, 1, 2, 3, 2**70, 1.5, "", "x", "ul", A, FLAT[0].tolist(), [1, 2, 3, 0]]
    ),
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(
            st.sampled_from(["board", "id", "goal", "shape", "rank", "moves", "a", ""]), inner
        )
    ),
    max_leaves=12,
)


def mutated(content, generator):
    for _ in range(generator.randint(1, 4)):
        at = generator.randrange(len(content) + 1)
        piece = generator.choice(PIECES).encode()
        is_binary = b"\0" in content
        content = (
            content[:at]
            + piece
            + content[at + (len(piece) if is_binary else generator.randint(0, 3)) :]
        )
    return content


@pytest.mark.filterwarnings(
    "ignore:Reading `.npy`", "ignore::DeprecationWarning", "ignore::SyntaxWarning"
)
@pytest.mark.parametrize("seed", range(len(FILES)))
def test_a_damaged_file_gives_sound_rows_or_a_clear_error(seed):
    generator = random.Random(seed)
    for _ in range(80):
        options = generator.choice([{}, {}, {"shape": "3x3"}, {"order": "cell-of-tile"}])
        with suppress(InputError):
            read(mutated(FILES[seed], generator), **options)  # Which checks every row.


@given(json_values)
def test_any_json_gives_sound_rows_or_a_clear_error(value):
    with suppress(InputError):
        read(json.dumps(value), name="boards.json")
    with suppress(InputError):
        rows_of(pages_of(value, on_note=lambda _: None))


@pytest.mark.parametrize("cells", [4, 9, 16, 100, 256])
@pytest.mark.parametrize("style", ["spaces", "list", "rows", "compact", "padded"])
def test_the_quick_path_agrees_with_the_rules(cells, style):
    generator, side = random.Random(cells), round(cells**0.5)

    def spelled():
        tiles = generator.sample(range(cells), cells)
        text = {
            "spaces": " ".join(str(tile or "x") for tile in tiles),
            "list": str(tiles),
            "rows": "/".join(" ".join(map(str, row)) for row in np.reshape(tiles, (side, side))),
            "compact": "".join(f"{tile:X}" for tile in tiles),
            "padded": " ".join(f"{tile:03}" for tile in tiles),
        }[style].encode()
        return (mutated(text, generator) if generator.random() < 0.4 else text).decode(
            errors="replace"
        )

    texts, expected = [spelled() for _ in range(300)], {}
    for at, text in enumerate(texts):
        with suppress(InputError):
            expected[at] = tuple(parse_board(text))
    parsed = parse_texts(pa.array(texts))
    assert expected == {
        at: (board, group.columns)
        for group in parsed.groups
        for at, board in zip(group.positions.tolist(), group.boards.tolist(), strict=True)
    }
    assert parsed.faults.keys() == set(range(len(texts))) - expected.keys()


class Endless(io.RawIOBase):
    """An opening, and then a gigabyte of one pattern."""

    def __init__(self, opening, pattern):
        self.opening, self.pattern, self.served = opening + pattern * 4, pattern, 0

    def read(self, size):
        if self.opening:
            data, self.opening = self.opening[:size], self.opening[size:]
            return data
        self.served += size
        return self.pattern * max(size // len(self.pattern), 1) if self.served < 10**9 else b""


@pytest.mark.parametrize(
    ("opening", "pattern"),
    [
        (b"", b"1 "),
        (b"", b" "),
        (b"", b"["),
        (b"", b'{"":'),
        (b"id,board\n1,", b"x"),
        (b'{"board": "', b"x"),
        (b'[{"board": [', b"1,"),
        (b'["123456780", ', b"["),
        (b'{"board": "123456780"}\n', b"["),
    ],
)
def test_an_endless_line_or_nesting_is_refused_early_in_bounded_memory(opening, pattern):
    stream = Endless(opening, pattern)
    with pytest.raises(InputError, match=r"at most|too deeply"):
        list(read_pages([NamedStream("input", stream)]))
    assert stream.served < 40 * 2**20
