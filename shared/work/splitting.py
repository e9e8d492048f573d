"""One board's search, spread over many workers. Threads and the ledger share this logic.

A carrier keeps one `SplitSearch` for each such row, and passes every slice through `advance`,
one at a time. When that returns no search, the row's other parts are of no more use.
"""

from dataclasses import dataclass, replace

import numpy as np

from tilesweep.shared.options import SolveOptions
from tilesweep.shared.vocabulary import Status
from tilesweep.shared.work.answers import Answered, Answers
from tilesweep.shared.work.chunks import Chunk, FoundChunk, Fringe, PartChunk, Slice

# More parts than cores, so that a core which exhausts one has another waiting.
PARTS_PER_CORE = 2

DEEPEST = 252  # In moves, as a depth is one byte.


@dataclass(frozen=True)
class SplitSearch:
    bound: int
    open_parts: int = 1
    share_done: float = 0.0
    nodes: int = 0
    seconds: float = 0.0


def advance(
    search: SplitSearch | None, turn: Slice, options: SolveOptions, cores: int
) -> tuple[SplitSearch | None, list[Chunk]]:
    """Take in a slice. Returns the search's new state, and the chunks to enqueue."""
    part = turn.part
    if turn.opens:
        search = SplitSearch(part.bound)
    if search is None:
        return None, []  # Another part has ended the search.
    search = replace(
        search,
        bound=part.bound,  # A part that is the whole tree may have gone through several.
        open_parts=search.open_parts - 1,
        share_done=search.share_done + turn.share_done,
        nodes=search.nodes + turn.nodes,
        seconds=search.seconds + turn.seconds,
    )
    if turn.solution is not None or search.bound > DEEPEST:
        return None, [_conclude(search, turn)]

    parts = _deal(part, max(1, PARTS_PER_CORE * cores - search.open_parts))
    if not parts and not search.open_parts:
        # Every solution of a board has the same parity.
        search = replace(search, bound=search.bound + 2, share_done=0.0)
        parts = [PartChunk(part.board, search.bound, fringe=None)]

    out_of_nodes = options.node_limit is not None and search.nodes >= options.node_limit
    if out_of_nodes or search.seconds >= options.seconds_for(part.board.puzzle.shape.cells):
        return None, [_conclude(search, turn)]
    return replace(search, open_parts=search.open_parts + len(parts)), parts


def _deal(part: PartChunk, wanted: int) -> list[Chunk]:
    """Deal the fringe out like cards, so that every part starts with promising nodes."""
    if part.fringe is None:
        return [part]
    paths, depths = part.fringe.paths, part.fringe.depths
    hands = min(wanted, len(depths))
    return [
        replace(part, fringe=Fringe(paths[at::hands], depths[at::hands]), share=part.share / hands)
        for at in range(hands)
    ]


def _conclude(search: SplitSearch, turn: Slice) -> FoundChunk:
    answers = Answers.pending(1)
    record = answers.records[0]
    record["nodes"], record["seconds"] = search.nodes, search.seconds
    record["lower_bound"] = search.bound
    if turn.solution is None:
        record["status"] = Status.LIMIT
        if search.bound > DEEPEST:
            answers.messages[0] = f"needs more than {DEEPEST} moves: use --algorithm anytime"
    else:
        record["status"], record["length"] = Status.SOLVED, search.bound
        answers.moves = turn.solution[np.newaxis]
    board = turn.part.board
    return FoundChunk(Answered(board.puzzle, board.rows, board.boards, answers))
