"""A change calls for a review or a sign-off that it has not had.

Tests say little about auth, secrets, schemas and public interfaces. It steers only under the `strict` policy.
"""

from collections.abc import Iterator

from jev_server.contract.obligation import Owed
from jev_server.rules.rule import Rule
from jev_server.rules.stop.obligations.shared import (
    finding,
    gap_admitted,
    open_obligations,
)
from jev_server.rules.stop.scene import Stop, StopFinding


def find(stop: Stop) -> Iterator[StopFinding[Owed]]:
    for owed in open_obligations(stop, "diff", "independent", "security", "signoff"):
        how = "Read `git diff`" if owed.obligation.command else "Ask for it"
        remedy = f"{how}, or tell the user that it is missing."
        yield finding("review-open", owed, remedy, f"review {owed.obligation.kind}")


RULE = Rule("review-open", find, (gap_admitted,))
