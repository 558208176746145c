"""The agent changed code, and nothing has run it.

Code that never ran is a guess. A run counts only if it can have reached the change. With a person there, a small
change, and a run whose result was not seen, are for the receipt.
"""

from collections.abc import Iterator

from jev_server.contract.obligation import Owed
from jev_server.model.paths import names_file
from jev_server.rules.rule import Rule
from jev_server.rules.stop.obligations.shared import (
    VERIFICATION,
    by_size,
    finding,
    gap_admitted,
    known_to_be_red,
    open_obligations,
    person_tests,
    remedy_for,
)
from jev_server.rules.stop.scene import Stop, StopFinding


def find(stop: Stop) -> Iterator[StopFinding[Owed]]:
    for owed in open_obligations(stop, *VERIFICATION):
        if owed.obligation.status == "pending":
            yield finding("unverified", owed, remedy_for(stop, owed), "verify", by_size(stop))


def user_chose_the_tests(stop: Stop, found: StopFinding[Owed]) -> bool:
    """The user said which tests to run, and those passed on the present code."""
    request = stop.session.request
    checks = (each.run.check for each in stop.evidence.proofs if each.holds and each.run.check.kind == "test")
    chosen = any(names_file(item, target) for check in checks for target in check.targets for item in request.items)
    return chosen and "test" in request.ordered and found.about.obligation.kind == "targeted"


RULE = Rule("unverified", find, (gap_admitted, user_chose_the_tests, person_tests, known_to_be_red))
