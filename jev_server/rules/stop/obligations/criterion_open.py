"""A required criterion of the approved plan is not met.

The user approved the plan on those terms. It is asked for only on a host that can report a criterion as met.
"""

from collections.abc import Iterator

from jev_server.contract.obligation import Owed
from jev_server.rules.rule import Rule
from jev_server.rules.stop.admissions import (
    admits_unfinished,
)
from jev_server.rules.stop.obligations.shared import (
    finding,
    gap_admitted,
    open_obligations,
)
from jev_server.rules.stop.scene import Stop, StopFinding


def find(stop: Stop) -> Iterator[StopFinding[Owed]]:
    for owed in open_obligations(stop, "criterion", "change"):
        remedy = "Meet it and record that, or say why it cannot be met."
        failed = owed.obligation.status == "failed"
        yield finding("blocked" if failed else "criterion-open", owed, remedy, owed.obligation.message)


def shortfall_admitted(stop: Stop, found: StopFinding[Owed]) -> bool:
    """The answer says that the work is not finished, or does not work."""
    return admits_unfinished(stop) or gap_admitted(stop, found)


RULE = Rule("criterion-open", find, (shortfall_admitted,))
