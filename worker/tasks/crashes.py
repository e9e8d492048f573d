"""What becomes of a chunk that has crashed its process: it is cut down to the guilty board."""

from dataclasses import replace

import numpy as np

from tilesweep.shared.ledger.working import CRASH_STRIKES, MOST_STRIKES, Claim
from tilesweep.shared.vocabulary import Status
from tilesweep.shared.work.answers import Answered, Answers
from tilesweep.shared.work.chunks import BoardChunk, Chunk, Outcome, PartChunk, SweepChunk

# Each cut costs one more crash, so a few wide cuts beat many halvings.
_PIECES = 32


def verdict(claim: Claim) -> Outcome | None:
    """What to commit in place of solving the chunk, or None if it deserves another try."""
    chunk = claim.chunk
    if isinstance(chunk, BoardChunk | SweepChunk) and len(chunk) > 1:
        if claim.strikes < CRASH_STRIKES:
            return None
        return Outcome(rest=list(chunk.cut(-(-len(chunk) // _PIECES))))
    if claim.strikes < MOST_STRIKES:
        return None

    board = _lone_board(chunk)
    answers = Answers.pending(1)
    answers.records["status"] = Status.FAILED
    if board.lower_bounds is not None:
        answers.records["lower_bound"] = board.lower_bounds
    answers.messages[0] = f"solving it crashed every time: {claim.last_crash}"
    return Outcome(Answered(board.puzzle, board.rows, board.boards, answers))


def _lone_board(chunk: Chunk) -> BoardChunk:
    if isinstance(chunk, BoardChunk):
        return chunk
    if isinstance(chunk, SweepChunk):
        return chunk.generate()
    if isinstance(chunk, PartChunk):
        return replace(chunk.board, lower_bounds=np.array([chunk.bound], np.int16))
    found = chunk.found
    return BoardChunk(found.puzzle, found.rows, found.boards, found.answers.records["lower_bound"])
