import pytest

from tilesweep.shared.errors import InputError
from tilesweep.shared.options import SolveOptions


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"algorithm": "dls"}, "dls needs --depth-limit"),
        ({"algorithm": "bfs", "heuristic": "manhattan"}, "--heuristic is for .*bfs does not"),
        ({"algorithm": "astar", "weight": 2}, "--weight is for --algorithm weighted"),
        ({"depth_limit": 5}, "--depth-limit is for .*auto does not"),
        ({"algorithm": "weighted", "weight": 0.5}, "--weight: .*greater than or equal to 1"),
        ({"heuristic": "manhattan", "partition": "1 2"}, "--partition is for --heuristic pdb"),
        ({"algorithm": "greedy", "best_moves": True}, "--best-moves needs an optimal algorithm"),
        ({"max_solutions": 5}, "--max-solutions is the cap of --all-solutions"),
        ({"no_cache": True}, "'no_cache' is no solving option; those are algorithm, .*, cache"),
    ],
)
def test_an_option_that_would_be_ignored_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        SolveOptions.checked(**options)


@pytest.mark.parametrize("options", [{"heuristic": "manhattan"}, {"partition": "1 2/3 4"}])
def test_a_heuristic_with_no_algorithm_is_searched_with_and_never_cached(options):
    chosen = SolveOptions.checked(**options)
    assert (chosen.algorithm, chosen.uses_cache) == ("idastar", False)
    assert SolveOptions(**chosen.model_dump()) == chosen


def test_pdb_with_no_algorithm_is_the_default_search():
    assert SolveOptions.checked(heuristic="pdb") == SolveOptions()
