"""The columns of a result row. Every format and interface takes them from here."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tilesweep.services.writing.spelling import (
    board_texts,
    rank_texts,
    spell_best_moves,
    spell_moves,
)
from tilesweep.shared.boards.moves import LETTERS, pack
from tilesweep.shared.vocabulary import Notation, Status
from tilesweep.shared.work.answers import Answered
from tilesweep.shared.work.pages import Page

_COLUMNS = {
    "id": pa.string(),
    "board": pa.string(),
    "shape": pa.string(),
    "goal": pa.string(),
    "rank": pa.string(),
    "status": pa.string(),
    "length": pa.int16(),
    "moves": pa.string(),
    "lower_bound": pa.int16(),
    "nodes": pa.int64(),
    "seconds": pa.float64(),
    "cached": pa.bool_(),
    "message": pa.string(),
    "best_moves": pa.string(),
    "solutions": pa.list_(pa.string()),
}
_STATUS_WORDS = [status.word for status in Status]
_CODES_OF_LETTERS = bytes.maketrans(LETTERS.encode(), bytes(range(4)))


@dataclass(frozen=True)
class WriteOptions:
    moves: Notation = Notation.BLANK
    best_moves: bool = False
    all_solutions: bool = False


def page_table(
    page: Page, options: WriteOptions | None = None, only: Collection[str] | None = None
) -> pa.Table:
    """One row for each row of an answered page: all columns, or `only` some of the result's."""
    options = options or WriteOptions()
    asked = {"best_moves": options.best_moves, "solutions": options.all_solutions}
    names = [name for name in _COLUMNS if asked.get(name, True) and (not only or name in only)]
    schema = pa.schema({name: _COLUMNS[name] for name in names if name != "id"})
    parts = [_answered_table(answered, schema, options.moves) for answered in page.answered]
    table = in_row_order(page, [*parts, _invalid_table(page, schema)])
    if "id" in names:
        table = table.add_column(0, "id", page_ids(page))
    return table if only else with_labels(table, page.labels)


def in_row_order(page: Page, parts: list[pa.Table]) -> pa.Table:
    """Join a table for each of `page.answered`, and one for the invalid rows, in input order."""
    numbers = [*(answered.rows for answered in page.answered), np.fromiter(page.invalid, np.int64)]
    order = sorted(
        (at for at, part in enumerate(parts) if len(part)), key=lambda at: numbers[at][0]
    )
    if not order:
        return parts[-1]
    table = pa.concat_tables([parts[at] for at in order]).combine_chunks()
    rows = np.concatenate([numbers[at] for at in order])
    return table if (rows[:-1] < rows[1:]).all() else table.take(np.argsort(rows, kind="stable"))


def page_ids(page: Page) -> pa.Array:
    """Each row's own id, or else its number from 1."""
    own = None
    if page.labels is not None and "id" in page.labels.column_names:
        own = page.labels["id"].combine_chunks()
        if not own.null_count:
            return own
    numbers = pa.array(np.arange(page.size) + page.first_row + 1).cast(pa.string())
    return numbers if own is None else pc.coalesce(own, numbers)


def with_labels(table: pa.Table, labels: pa.Table | None) -> pa.Table:
    """Add the input's other columns, with `input_` before a name that is taken."""
    if labels is None:
        return table
    taken = {name.lower() for name in table.column_names}
    for name, column in zip(labels.column_names, labels.columns, strict=True):
        if name != "id":
            while name.lower() in taken:
                name = f"input_{name}"
            taken.add(name.lower())
            table = table.append_column(name, column)
    return table


def _answered_table(answered: Answered, schema: pa.Schema, notation: Notation) -> pa.Table:
    puzzle, boards, answers = answered.puzzle, answered.boards, answered.answers
    records, count = answers.records, len(answered)

    def unless_negative(name: str) -> pa.Array:
        values = records[name].copy()
        missing = values < 0
        return pa.array(values, mask=missing if missing.any() else None)

    def best_moves() -> pa.Array:
        texts = spell_best_moves(puzzle, boards, records["best_moves"], notation)
        return pc.if_else(records["status"] == Status.SOLVED, texts, None)

    makers: dict[str, Callable[[], pa.Array]] = {
        "board": lambda: board_texts(boards),
        "shape": lambda: pa.repeat(str(puzzle.shape), count),
        "goal": lambda: pa.repeat(puzzle.goal_name, count),
        "rank": lambda: rank_texts(boards),
        "status": lambda: pa.array(_STATUS_WORDS).take(records["status"].copy()),
        "length": lambda: unless_negative("length"),
        "moves": lambda: spell_moves(puzzle, boards, answers.moves, records["length"], notation),
        "lower_bound": lambda: unless_negative("lower_bound"),
        "nodes": lambda: unless_negative("nodes"),
        "seconds": lambda: pa.array(records["seconds"].astype(np.float64).round(6)),
        "cached": lambda: pa.array(records["cached"].copy()),
        "message": lambda: _sparse(answers.messages, count),
        "best_moves": best_moves,
        "solutions": lambda: _solutions(answered, notation),
    }
    return pa.Table.from_arrays([makers[name]() for name in schema.names], schema=schema)


def _invalid_table(page: Page, schema: pa.Schema) -> pa.Table:
    count = len(page.invalid)
    if not count and page.size:
        return pa.Table.from_batches([], schema)
    known = {
        "status": pa.repeat(Status.INVALID.word, count),
        "message": pa.array(page.invalid.values(), pa.string()),
    }
    columns = [known.get(field.name, pa.nulls(count, field.type)) for field in schema]
    return pa.Table.from_arrays(columns, schema=schema)


def _sparse(texts: dict[int, str], count: int) -> pa.Array:
    if not texts:
        return pa.nulls(count, pa.string())
    return pa.array(map(texts.get, range(count)), pa.string())


def _solutions(answered: Answered, notation: Notation) -> pa.Array:
    def respelled(at: int, solutions: list[str]) -> list[str]:
        count, length = len(solutions), len(solutions[0])
        codes = np.frombuffer("".join(solutions).encode().translate(_CODES_OF_LETTERS), np.uint8)
        boards = answered.boards[at : at + 1].repeat(count, axis=0)
        moves, lengths = pack(codes.reshape(count, length)), np.full(count, length, np.int16)
        return list(spell_moves(answered.puzzle, boards, moves, lengths, notation).to_pylist())

    every = answered.answers.solutions
    if notation != Notation.BLANK:
        every = {at: respelled(at, solutions) for at, solutions in every.items() if solutions}
    return pa.array(map(every.get, range(len(answered))), _COLUMNS["solutions"])
