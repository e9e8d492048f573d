"""The strategies to compare, from names such as `astar:manhattan` or `weighted:pdb:1.5`."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from tilesweep.shared.errors import InputError
from tilesweep.shared.options import ALGORITHMS_TAKING, SolveOptions
from tilesweep.shared.vocabulary import COMPARE_NODE_LIMIT, INFORMED, Algorithm, Heuristic

USUAL_NAMES = ("astar:misplaced", "astar:manhattan", "astar:linear-conflict")


class Contender(NamedTuple):
    name: str
    options: SolveOptions


def read_contenders(names: Iterable[str] | None, **shared: Any) -> list[Contender]:
    """A shared option goes to each strategy that can use it and does not name its own."""
    shared = {option: value for option, value in shared.items() if value is not None}
    shared.setdefault("node_limit", COMPARE_NODE_LIMIT)
    contenders, unused = [], set(shared)
    for name in dict.fromkeys(names or USUAL_NAMES):
        own = _own_options(name)
        taken = {option: value for option, value in shared.items() if _takes(own, shared, option)}
        unused -= taken.keys()
        contenders.append(Contender(name, SolveOptions.checked(**taken, **own, cache=False)))
    if unused:
        option = min(unused).replace("_", "-")
        raise InputError(f"--{option} is given, but none of the strategies would use it")
    return contenders


def _own_options(name: str) -> dict[str, Any]:
    algorithm, *details = str(name).split(":")
    if algorithm not in list(Algorithm):
        raise InputError(f"--algorithm is one of {', '.join(Algorithm)}, not {algorithm[:40]!r}")
    own = {"algorithm": algorithm}
    number = "weight" if algorithm == Algorithm.WEIGHTED else "depth_limit"
    for detail in details:
        option = number if detail[:1].isdigit() else "heuristic"
        if option in own or (option == "heuristic" and detail not in list(Heuristic)):
            raise InputError(
                f"--algorithm {name[:60]!r}: after the colon comes a heuristic "
                f"({', '.join(Heuristic)}), a number (the weight or depth limit), or one of each"
            )
        own[option] = detail
    return own


def _takes(own: dict[str, Any], shared: dict[str, Any], option: str) -> bool:
    if option == "partition":
        heuristic = own.get("heuristic") or shared.get("heuristic") or Heuristic.PDB
        return own["algorithm"] in INFORMED and heuristic == Heuristic.PDB
    return option not in own and own["algorithm"] in ALGORITHMS_TAKING.get(option, list(Algorithm))
