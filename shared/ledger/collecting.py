"""The ledger as a collector sees it: statistics to add up, and work that has lost its worker."""

from typing import NamedTuple

from tilesweep.shared.ledger.ledger import MESSAGES_KEY, Ledger
from tilesweep.shared.ledger.records import Tally, UnreadableError, reading
from tilesweep.shared.ledger.working import VANISH_STRIKES
from tilesweep.shared.network.connection import Access
from tilesweep.shared.work.encoding import decode


class Survey(NamedTuple):
    uncollected: list[str]  # Jobs with new commits.
    running_chunks: int
    missing_messages: int  # How many more it takes to wake the idle workers.


def patrol(ledger: Ledger, collector: str) -> None:
    """Show that a collector is alive, and take back what has outlived its lease."""
    ledger.call(
        "collecting.patrol",
        Access.SETTLES,
        collector=collector,
        lease=ledger.lease_seconds,
        strikes=VANISH_STRIKES,
        cause="its worker vanished",
    )


def survey(ledger: Ledger) -> Survey:
    reply = ledger.call("collecting.survey", Access.READS, messages=MESSAGES_KEY)
    jobs = [job.decode() for job in reply["uncollected"]]
    return Survey(jobs, reply["running"], max(0, reply["messages"]))


def collect(ledger: Ledger, job: str) -> None:
    """Add a job's new commits to its statistics, and mark it done after the last."""
    inbox = ledger.call("collecting.read_inbox", Access.READS, job=job)
    try:
        with reading(f"The statistics of job {job}"):
            tally = Tally.decoded(inbox["tally"])
            tally.add([decode(commit) for commit in inbox["commits"]], inbox["now"])
    except UnreadableError as error:  # The other jobs still need their collector.
        ledger.call("collecting.give_up", Access.SETTLES, job=job, message=str(error))
        return
    ledger.call(
        "collecting.fold_inbox",
        Access.SETTLES,
        job=job,
        version=inbox["version"],
        commits=len(inbox["commits"]),
        tally=tally.encoded(),
    )


def remove_collector(ledger: Ledger, collector: str) -> None:
    ledger.call("collecting.leave", Access.SETTLES, collector=collector)
