"""What kind of file a stream holds."""

import io
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from tilesweep.services.reading.lines import BLOCK_CHARACTERS, blocks
from tilesweep.services.reading.options import ReadOptions
from tilesweep.services.reading.paging import OnNote
from tilesweep.services.reading.rows import Rows


def stream_rows(
    stream: BinaryIO, name: str, options: ReadOptions, on_note: OnNote
) -> Iterator[Rows]:
    text = io.TextIOWrapper(stream, "utf-8-sig")
    for block in blocks(text.read(BLOCK_CHARACTERS), text):
        lines = block.text.split("\n")
        kept = [at for at, line in enumerate(lines) if line.strip()]
        yield Rows(pa.array([lines[at] for at in kept]), np.array(kept) + block.first_line)
