import numpy as np
import pytest

from tilesweep.shared.boards.puzzle import Puzzle
from tilesweep.shared.boards.shape import Shape
from tilesweep.shared.boards.sweeps import RankSweep
from tilesweep.shared.errors import FormatVersionError
from tilesweep.shared.options import SolveOptions
from tilesweep.shared.vocabulary import Status
from tilesweep.shared.work.chunks import BoardChunk, Fringe, PartChunk, Slice, SweepChunk
from tilesweep.shared.work.encoding import decode, encode
from tilesweep.shared.work.splitting import SplitSearch, advance

PUZZLE = Puzzle.named(Shape(4, 4))
BOARD = BoardChunk(PUZZLE, np.array([7]), PUZZLE.goal_board[np.newaxis])


def test_ranks_past_64_bits_survive_the_encoding():
    chunk = SweepChunk(RankSweep(Puzzle.named(Shape(5, 5)), 2**80, 2**80 + 99), 3, 9)
    assert decode(encode(chunk)) == chunk


def test_arrays_come_back_equal_and_writable():
    boards = decode(encode(BOARD)).boards
    assert boards.tolist() == BOARD.boards.tolist()
    assert boards.flags.writeable


def test_a_newer_encoding_is_refused_by_name():
    message = bytearray(encode(BOARD))
    message[1] = 9
    with pytest.raises(FormatVersionError, match="format version 9"):
        decode(bytes(message))


def turn(paths_left, **fields):
    fringe = Fringe(np.zeros((paths_left, 1), np.uint8), np.arange(paths_left, dtype=np.uint8))
    return Slice(PartChunk(BOARD, 50, fringe), nodes=100, seconds=1.0, **fields)


def test_a_search_that_opens_is_dealt_out_with_no_path_lost():
    search, parts = advance(None, turn(10, opens=True), SolveOptions(), cores=2)
    assert [part.fringe.depths.tolist() for part in parts] == [[0, 4, 8], [1, 5, 9], [2, 6], [3, 7]]
    assert search.open_parts == 4


def test_the_next_bound_waits_for_the_last_part():
    search, parts = advance(SplitSearch(50, open_parts=2), turn(0), SolveOptions(), cores=2)
    assert (search.bound, parts) == (50, [])
    search, [part] = advance(search, turn(0), SolveOptions(), cores=2)
    assert (search.bound, part.bound, part.fringe) == (52, 52, None)


def test_limits_apply_to_the_sum_of_the_parts_and_leave_the_proven_bound():
    search, [chunk] = advance(SplitSearch(50, nodes=950), turn(5), SolveOptions(node_limit=1000), 2)
    record = chunk.found.answers.records[0]
    assert search is None
    assert (record["status"], record["lower_bound"], record["nodes"]) == (Status.LIMIT, 50, 1050)


def test_a_slice_that_comes_after_the_end_changes_nothing():
    late = turn(0, solution=np.zeros(13, np.uint8))
    assert advance(None, late, SolveOptions(), cores=2) == (None, [])
