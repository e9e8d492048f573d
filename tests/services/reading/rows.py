"""Pages as plain rows, for tests to compare."""

import io
from typing import NamedTuple

from tilesweep.services.reading import NamedStream, ReadOptions, read_pages

A = "1 2 3 4 5 6 7 0 8"
B = "2 3 4 1 5 0 7 6 8"
C = "1 2 3 4 5 6 7 8 9 10 11 0 13 14 15 12"


class Row(NamedTuple):
    board: str | None
    shape: str | None
    goal: str | None
    fault: str | None
    labels: dict


def rows_of(pages):
    rows = []
    for page in pages:
        assert page.first_row == len(rows)
        found = [(row, (None, None, None, fault)) for row, fault in page.invalid.items()]
        for chunk in page.unsolved:
            assert chunk.rows.tolist() == sorted(chunk.rows.tolist())
            puzzle = str(chunk.puzzle.shape), chunk.puzzle.goal_name
            for row, board in zip(chunk.rows.tolist(), chunk.boards.tolist(), strict=True):
                assert sorted(board) == list(range(chunk.puzzle.shape.cells))
                found.append((row, (" ".join(map(str, board)), *puzzle, None)))
        found.sort()
        assert [row for row, _ in found] == list(range(len(rows), len(rows) + page.size))
        labels = [{}] * page.size if page.labels is None else page.labels.to_pylist()
        rows += [Row(*row, label) for (_, row), label in zip(found, labels, strict=True)]
    return rows


def read(content, name="input", notes=None, **options):
    """The rows of a file with this content, which arrives as a stream."""
    stream = io.BytesIO(content.encode() if isinstance(content, str) else content)
    notes = [] if notes is None else notes
    return rows_of(read_pages([NamedStream(name, stream)], ReadOptions(**options), notes.append))


def boards(content, **options):
    return [row.board for row in read(content, **options)]
