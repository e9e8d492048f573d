"""Moving solutions out of a cache and into one. A file's word is no proof."""

from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tilesweep.services.columnar import as_text, flat
from tilesweep.services.grading.moves import read_moves
from tilesweep.services.modes import Embedded, OnService
from tilesweep.services.results import Results
from tilesweep.services.watching import BuildsOnly, Watcher
from tilesweep.shared.cache.base import Cache
from tilesweep.shared.errors import InputError
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.vocabulary import Notation, Status
from tilesweep.shared.work.answers import Answered, Answers
from tilesweep.shared.work.chunks import BoardChunk
from tilesweep.shared.work.pages import Page

_LONGEST_TEXT = 2000  # Of one solution; far beyond any that can be proven shortest.


def cached_pages(cache: Cache) -> Generator[Page, None, None]:
    first_row = 0
    for puzzle, boards, answers in cache.scan():
        rows = np.arange(first_row, first_row + len(boards))
        yield Page(first_row, len(boards), answered=[Answered(puzzle, rows, boards, answers)])
        first_row += len(boards)


@dataclass
class Tally:
    accepted: int = 0
    skipped: int = 0
    refused: dict[str, tuple[int, int]] = field(default_factory=dict)  # Count and first row.

    def refuse(self, reason: str, rows: NDArray[np.int64]) -> None:
        if len(rows):
            count, first = self.refused.get(reason, (0, int(rows.min())))
            self.refused[reason] = count + len(rows), min(first, int(rows.min()))


def import_pages(
    pages: Iterable[Page],
    mode: Embedded | OnService,
    notation: Notation | None,
    trust: bool,
    watcher: Watcher,
) -> Tally:
    """Cache the boards that a results file calls `solved`.

    Without `trust`, each is solved again, and only the solver's own answer is stored.
    """
    tally = Tally()
    for page in pages:
        tally.refuse("it is no board", np.fromiter(page.invalid, np.int64))
        claims = list(_replayed_claims(page, notation, tally))
        if trust:
            for claim in claims:
                mode.cache.put(claim.puzzle, claim.boards, claim.answers)
                tally.accepted += len(claim)
        elif claims:
            _prove(claims, mode, watcher, tally)
        watcher.progress(page.first_row + page.size, None)
    return tally


def _replayed_claims(page: Page, notation: Notation | None, tally: Tally) -> Iterator[Answered]:
    """The page's `solved` rows whose moves do lead to the goal."""
    from tilesweep.worker.replay import replay

    is_claim = pc.equal(_texts(page, "status"), Status.SOLVED.word).to_numpy(zero_copy_only=False)
    texts, nodes = _texts(page, "moves"), _node_counts(page)
    texts = pc.if_else(pc.greater(pc.binary_length(texts), _LONGEST_TEXT), "?", texts)
    for group in page.unsolved:
        assert isinstance(group, BoardChunk)
        chunk = group.take(is_claim[group.rows - page.first_row].nonzero()[0])
        tally.skipped += len(group) - len(chunk)
        places, puzzle = chunk.rows - page.first_row, chunk.puzzle
        moves, lengths, faults = read_moves(texts.take(places), puzzle, chunk.boards, notation)
        played = replay(puzzle, chunk.boards, moves, lengths)
        sound = (played.steps == lengths) & (played.boards == puzzle.goal_board).all(axis=1)
        sound[list(faults)] = False
        tally.refuse("its moves do not lead to the goal", chunk.rows[~sound])
        if sound.any():
            answers = Answers(Answers.pending(len(chunk)).records, moves)
            answers.records["length"], answers.records["nodes"] = lengths, nodes[places]
            answers.records["status"] = Status.SOLVED
            yield Answered(puzzle, chunk.rows, chunk.boards, answers).take(sound.nonzero()[0])


def _prove(
    claims: list[Answered], mode: Embedded | OnService, watcher: Watcher, tally: Tally
) -> None:
    rows = np.concatenate([claim.rows for claim in claims])
    claimed = np.concatenate([claim.answers.records["length"] for claim in claims])
    numbers = np.split(np.arange(len(rows)), np.cumsum([len(claim) for claim in claims])[:-1])
    page = Page(0, len(rows))
    for claim, renumbered in zip(claims, numbers, strict=True):
        page.unsolved.append(BoardChunk(claim.puzzle, renumbered, claim.boards))
    proven = Results(mode.solve([page], SolveOptions.checked(), BuildsOnly(watcher))).lengths
    tally.accepted += int((proven == claimed).sum())
    tally.refuse("its search ended without a proof", rows[proven < 0])
    reason = "a shorter solution exists, and was stored instead"
    tally.refuse(reason, rows[(proven >= 0) & (proven < claimed)])


def _texts(page: Page, name: str) -> pa.Array:
    if page.labels is None or name not in page.labels.column_names:
        raise InputError(f"only results can be imported, and these have no {name!r} column")
    return as_text(flat(page.labels[name])).fill_null("")


def _node_counts(page: Page) -> NDArray[np.int64]:
    if page.labels is None or "nodes" not in page.labels.column_names:
        return np.zeros(page.size, np.int64)
    texts = _texts(page, "nodes")
    counts = pc.if_else(pc.match_substring_regex(texts, r"^[0-9]{1,18}$"), texts, "0")
    return np.asarray(counts.cast(pa.int64()))
