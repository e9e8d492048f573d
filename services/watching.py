"""How a run reports its progress."""


class Watcher:
    """Hears of a run's progress, from any thread. This one ignores it."""

    def progress(self, done: int, total: int | None, remark: str = "") -> None:
        """`total` is `None` until the end of the input is known."""

    def building(self, what: str, fraction: float) -> None:
        """A table is being built."""


class BuildsOnly(Watcher):
    """For a run within a larger task, which counts its own progress."""

    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher

    def building(self, what: str, fraction: float) -> None:
        self._watcher.building(what, fraction)


UNWATCHED = Watcher()


def describe_search(row: int, bound: int, share_done: float) -> str:
    """A remark on a split search. Its row is counted from 1."""
    return f"row {row}: bound {bound}, {share_done:.0%} searched"
