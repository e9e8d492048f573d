"""The `table` format: aligned columns for people, without those that say nothing."""

import re
from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from tilesweep.services.columnar import flat, text_bytes
from tilesweep.services.writing.cells import terminal_cells
from tilesweep.shared.vocabulary import DEFAULT_GOAL

_SQUARE = re.compile(r"([0-9]+)x\1")
_WIDEST = 100  # A longer cell pushes its own row along, and not the whole column.
_LONG_TEXTS = ("moves", "solutions", "message")  # These go last, so the rest stays in view.


def terminal_bytes(tables: Iterable[pa.Table]) -> Iterator[bytes]:
    """Rows are printed as they come; the header is repeated when a page needs other columns."""
    widths: dict[str, int] = {}
    header = b""
    for table in filter(len, tables):
        names = [n for n in table.column_names if n in widths or _tells(table, n)]
        names.sort(key=lambda name: name in _LONG_TEXTS)
        titles = terminal_cells(pa.array(names)).to_pylist()
        columns = []
        for name, title in zip(names, titles, strict=True):
            cells = pa.concat_arrays([pa.array([title]), terminal_cells(flat(table[name]))])
            longest = min(pc.max(pc.utf8_length(cells)).as_py(), _WIDEST)
            widths[name] = max(widths.get(name, 0), longest)
            kind = table[name].type
            is_number = pa.types.is_integer(kind) or pa.types.is_floating(kind)
            columns.append((pc.utf8_lpad if is_number else pc.utf8_rpad)(cells, widths[name]))
        lines = pc.ascii_rtrim(pc.binary_join_element_wise(*columns, "  "), " ")
        lines = pc.binary_join_element_wise(lines, "", "\n")
        previous, header = header, text_bytes(lines[:1])
        yield text_bytes(lines[1:] if header == previous else lines)


def _tells(table: pa.Table, name: str) -> bool:
    column = table[name]
    if column.null_count == len(column):
        return False
    if "board" not in table.column_names:
        return True
    if name in ("shape", "goal"):
        values = filter(None, pc.unique(column).to_pylist())
        return not all(value == DEFAULT_GOAL or _SQUARE.fullmatch(value) for value in values)
    if name == "lower_bound" and column.type == table["length"].type:
        proven = pc.equal(column, table["length"]).fill_null(False)
        return bool(pc.any(pc.and_not(column.is_valid(), proven)).as_py())
    if name == "cached" and column.type == pa.bool_():
        return bool(pc.any(column).as_py())
    return name != "rank"
