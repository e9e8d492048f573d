"""Rows become pages: boards checked and grouped by puzzle, faults worded, labels kept."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tilesweep.services.columnar import as_text, common_schema, conformed
from tilesweep.services.reading.board.notation import board_as_text
from tilesweep.services.reading.board.puzzles import (
    UnknownShapeError,
    in_order,
    parse_goal,
    parse_shape,
    puzzle_for,
    resolve_puzzle,
    shape_text,
)
from tilesweep.services.reading.board.tiles import (
    Group,
    Parsed,
    parse_array,
    parse_ranks,
    parse_texts,
)
from tilesweep.services.reading.options import OnNote, ReadOptions
from tilesweep.services.reading.rows import Rows
from tilesweep.services.reading.sources import VALUES
from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Boards
from tilesweep.shared.errors import InputError
from tilesweep.shared.work.chunks import BoardChunk
from tilesweep.shared.work.pages import MOST_PAGE_ROWS, Page

_FULL_ENOUGH = MOST_PAGE_ROWS // 8  # Smaller pages are joined, as when each file is one board.


class Pager:
    """Makes the pages of one source."""

    def __init__(self, name: str, options: ReadOptions, on_note: OnNote) -> None:
        self._name, self._options, self._on_note = name, options, on_note
        self._shape, self._goal = shape_text(options.shape), board_as_text(options.goal)
        self._any_board = False
        self._suits_blank_first = not self._goal
        parse_goal(self._goal)
        if self._shape:
            puzzle_for(parse_shape(self._shape).cells, 0, self._shape, self._goal)

    def pages(self, batches: Iterable[Rows], first_row: int) -> Iterator[Page]:
        is_empty = True
        for rows in batches:
            for start in range(0, len(rows), MOST_PAGE_ROWS):
                page = self._page(rows.part(start, start + MOST_PAGE_ROWS), first_row)
                first_row, is_empty = first_row + page.size, False
                yield page
        if is_empty and self._name != VALUES:
            self._on_note(f"{self._name} holds no boards")
        if self._any_board and self._suits_blank_first:
            self._on_note(
                f"{self._name}: no board can reach the default goal, blank-last, and every one "
                "can reach blank-first. If that is the goal, give --goal blank-first"
            )

    def _page(self, rows: Rows, first_row: int) -> Page:
        faults: dict[int, str] = {}
        chunks = []
        shapeless: dict[int, str] = {}
        for group, shape, goal in self._groups(rows, faults):
            try:
                puzzle = puzzle_for(group.boards.shape[1], group.columns, shape, goal)
            except InputError as error:
                faults.update(dict.fromkeys(group.positions.tolist(), str(error)))
                if isinstance(error, UnknownShapeError):
                    shapeless[int(group.positions[0])] = str(error)
            else:
                chunks.append(BoardChunk(puzzle, group.positions + first_row, group.boards))
                if self._suits_blank_first:
                    self._suits_blank_first = not goal and _only_blank_first(chunks[-1])
        self._any_board |= bool(chunks)

        def placed(at: int, fault: str) -> str:
            return f"{self._name}, {rows.unit} {rows.numbers[at]}: {fault}"

        # Among boards that have a shape, one that has none is only a bad row.
        if shapeless and not self._any_board:
            raise InputError(placed(*min(shapeless.items())))
        faults |= rows.faults
        return Page(
            first_row,
            len(rows),
            unsolved=list(_by_puzzle(chunks)),
            invalid={first_row + at: placed(at, faults[at]) for at in sorted(faults)},
            labels=rows.labels,
        )

    def _groups(self, rows: Rows, faults: dict[int, str]) -> Iterator[tuple[Group, str, str]]:
        """The sound boards, each group with the texts of its shape and goal."""
        for positions, shape, goal in self._settings(rows):
            boards = rows.boards
            if len(positions) < len(rows):
                boards = (
                    boards[positions] if isinstance(boards, np.ndarray) else boards.take(positions)
                )
            if rows.are_ranks:
                parsed = self._parse_ranks(rows, boards, shape, goal)
            else:
                parsed = (
                    parse_array(boards) if isinstance(boards, np.ndarray) else parse_texts(boards)
                )
            faults.update({int(positions[at]): fault for at, fault in parsed.faults.items()})
            for places, tiles, columns in parsed.groups:
                if len(places):
                    tiles = tiles if rows.are_ranks else in_order(tiles, self._options)
                    yield Group(positions[places], tiles, columns), shape, goal

    def _settings(self, rows: Rows) -> Iterator[tuple[NDArray[np.intp], str, str]]:
        """The rows that share each shape and goal. A row's own cell wins over the option."""
        positions = np.delete(np.arange(len(rows)), list(rows.faults))
        shapes = _Coded.of(rows.columns.get("shape"), self._shape, len(rows))
        goals = _Coded.of(rows.columns.get("goal"), self._goal, len(rows))
        if len(positions) and len(shapes.texts) == len(goals.texts) == 1:
            yield positions, shapes.texts[0], goals.texts[0]
            return
        keys = (shapes.codes * len(goals.texts) + goals.codes)[positions]
        order = np.argsort(keys, kind="stable")
        for part in np.split(positions[order], np.diff(keys[order]).nonzero()[0] + 1):
            if len(part):
                yield part, shapes.texts[shapes.codes[part[0]]], goals.texts[goals.codes[part[0]]]

    def _parse_ranks(self, rows: Rows, texts: pa.Array, shape: str, goal: str) -> Parsed:
        try:
            cells = resolve_puzzle(shape, goal).shape.cells
        except InputError as error:
            if isinstance(error, UnknownShapeError) and "shape" not in rows.columns:
                raise InputError(f"{self._name} holds ranks, and {error}") from None
            return Parsed(faults=dict.fromkeys(range(len(texts)), str(error)))
        return parse_ranks(texts, cells)


@dataclass
class _Coded:
    texts: list[str]
    codes: NDArray[np.int64]

    @classmethod
    def of(cls, column: pa.Array | None, default: str, count: int) -> "_Coded":
        if column is None:
            return cls([default], np.zeros(count, np.int64))
        coded = pc.dictionary_encode(as_text(column).fill_null(""))
        texts = [text.strip() or default for text in coded.dictionary.to_pylist()]
        return cls(texts, coded.indices.to_numpy().astype(np.int64))


def joined(pages: Iterable[Page], labels: pa.Schema | None) -> Iterator[Page]:
    """Pages of a useful size, each with at least the given columns of labels."""
    waiting: list[Page] = []
    for page in pages:
        if waiting and page.first_row + page.size - waiting[0].first_row > MOST_PAGE_ROWS:
            yield _join(waiting, labels)
            waiting = []
        waiting.append(page)
        if page.first_row + page.size - waiting[0].first_row >= _FULL_ENOUGH:
            yield _join(waiting, labels)
            waiting = []
    if waiting:
        yield _join(waiting, labels)


def _join(pages: list[Page], labels: pa.Schema | None) -> Page:
    if len(pages) == 1 and labels is None:
        return pages[0]
    schemas = [page.labels.schema for page in pages if page.labels is not None]
    schema = common_schema(schemas if labels is None else [labels, *schemas])
    tables = [conformed(page.labels, schema, page.size) for page in pages]
    chunks = [chunk for page in pages for chunk in page.unsolved if isinstance(chunk, BoardChunk)]
    return Page(
        pages[0].first_row,
        sum(page.size for page in pages),
        unsolved=list(_by_puzzle(chunks)),
        invalid={row: fault for page in pages for row, fault in page.invalid.items()},
        labels=pa.concat_tables(tables).combine_chunks() if schema.names else None,
    )


def _by_puzzle(chunks: list[BoardChunk]) -> Iterator[BoardChunk]:
    alike = defaultdict(list)
    for chunk in chunks:
        alike[chunk.puzzle].append(chunk)
    for puzzle, parts in alike.items():
        if len(parts) == 1:
            yield parts[0]
        else:
            rows = np.concatenate([part.rows for part in parts])
            boards = np.concatenate([part.boards for part in parts])
            yield BoardChunk(puzzle, rows, boards).take(np.argsort(rows, kind="stable"))


def _only_blank_first(chunk: BoardChunk) -> bool:
    other = Puzzle.named(chunk.puzzle.shape, "blank-first")

    def holds(boards: Boards) -> bool:
        return bool(other.solvable(boards).all() and not chunk.puzzle.solvable(boards).any())

    return holds(chunk.boards[:16]) and holds(chunk.boards)
