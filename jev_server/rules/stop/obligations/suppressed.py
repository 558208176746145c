"""Evidence is missing that cannot be had.

The user forbade the run, permission was denied, the runner is missing, or the host cannot give that review. Nobody is
asked for what they cannot give, so this never steers. It keeps the verdict from being `complete`.
"""

from collections.abc import Iterator

from jev_server.contract.obligation import Owed
from jev_server.rules.rule import Rule
from jev_server.rules.stop.obligations.shared import (
    finding,
)
from jev_server.rules.stop.scene import Stop, StopFinding


def find(stop: Stop) -> Iterator[StopFinding[Owed]]:
    for owed in stop.contract.owed:
        if owed.obligation.status == "suppressed":
            yield finding("suppressed", owed, "", "", "never")


RULE = Rule("suppressed", find)
