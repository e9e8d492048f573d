"""How much one request may ask for."""

from collections.abc import Iterable, Iterator

from tilesweep.shared.errors import TooLargeError
from tilesweep.shared.work.pages import Page

MOST_UPLOAD_BYTES = 2**30
MOST_JSON_BYTES = 16 * 2**20  # JSON is parsed whole, so it gets less room than a streamed file.
MOST_UPLOAD_BOARDS = 10**8  # A compressed file may hold more than its bytes suggest.
MOST_SWEEP_BOARDS = 10**9
MOST_LOOKUP_BOARDS = 100_000
MOST_SOLVE_BOARDS = 1000
MOST_PREVIEW_ROWS = 1000
MOST_LISTED_JOBS = 1000

SOLVE_SECONDS = 30.0  # How long /solve waits unless it is told otherwise.
MOST_SOLVE_SECONDS = 300.0
HINT_SECONDS = 2.0  # Of search.
HINT_WAIT_SECONDS = 5.0
MOST_WAITING = 100  # Requests that wait for the workers at once, each on a thread.


def at_most(boards: int, pages: Iterable[Page]) -> Iterator[Page]:
    for page in pages:
        if page.first_row + page.size > boards:
            raise TooLargeError(f"this request may hold at most {boards:,} boards")
        yield page
