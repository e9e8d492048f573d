"""Arrow columns as the text of cells, escaped for each text format."""

import json

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tilesweep.services.columnar import FORMULA, as_text, has_any, text_bytes

_PLAIN_NUMBER = r"^[-+]?[0-9]*[.,]?[0-9]+([eE][-+]?[0-9]+)?$"
_CONTROLS = bytes(range(32))
_JSON = json.JSONEncoder(ensure_ascii=False, default=str)
SOLUTION_SEPARATOR = "|"


def plain_cells(column: pa.Array) -> pa.Array:
    """Text for any column, empty where there is no value."""
    if column.type == pa.list_(pa.string()):
        column = pc.binary_join(column, SOLUTION_SEPARATOR)
    texts = as_text(column)
    return texts.fill_null("") if texts.null_count else texts


def spreadsheet_cells(column: pa.Array) -> pa.Array:
    """CSV and TSV cells: quoted where they must be, and never a formula."""
    cells = plain_cells(column)
    if _is_number(column) or not _may_need_escaping(cells):
        return cells
    risky = pc.and_not(
        pc.match_substring_regex(cells, FORMULA), pc.match_substring_regex(cells, _PLAIN_NUMBER)
    )
    cells = pc.if_else(risky, pc.binary_join_element_wise("'", cells, ""), cells)
    # A cell that starts like a comment is quoted, so that its row is read back.
    special = pc.match_substring_regex(cells, r'[",;\t\r\n]|^\s*(#|//|```)')
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(special, quoted, cells)


def json_cells(column: pa.Array) -> tuple[pa.Array, str]:
    """Each value in JSON, and the quotation mark that is still to go around them all, if any."""
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_finite(column.cast(pa.float64())), column, None)
    if _is_number(column):
        return as_text(column).fill_null("null"), ""
    if column.type == pa.string() and not has_any(column, b'"\\' + _CONTROLS):
        if not column.null_count:
            return column, '"'
        return pc.binary_join_element_wise('"', column, '"', "").fill_null("null"), ""
    values = column if pa.types.is_nested(column.type) else as_text(column)
    return pa.array(map(_JSON.encode, values.to_pylist()), pa.string()), ""


def terminal_cells(column: pa.Array) -> pa.Array:
    """Text with no control character, which could drive the terminal."""
    cells = plain_cells(column)
    codes = np.frombuffer(text_bytes(cells), np.uint8)
    if ((codes < 32) | (codes > 126)).any():
        return pc.replace_substring_regex(cells, r"\p{Cc}", " ")
    return cells


def _may_need_escaping(cells: pa.Array) -> bool:
    if has_any(cells, b'=+@",;#/`\t\r\n'):
        return True
    # A hyphen inside a word, as in every row's `blank-last`, is harmless.
    return has_any(cells, b"-") and pc.any(pc.starts_with(pc.ascii_ltrim(cells, "' "), "-")).as_py()


def _is_number(column: pa.Array) -> bool:
    kinds = pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean
    return any(is_kind(column.type) for is_kind in kinds)
