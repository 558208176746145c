"""The latest run failed after the agent's change, and the answer does not say so.

Silence about a red run reads as success. Tests that failed before the change are not held against it, unless the
request is about them. With a person there it is steered only if named tests or the build broke and the work is called
done.
"""

from collections.abc import Iterator

from jev_server.contract.obligation import Owed
from jev_server.rules.rule import Rule
from jev_server.rules.stop.admissions import (
    admits_failure,
    is_about,
)
from jev_server.rules.stop.obligations.shared import (
    VERIFICATION,
    finding,
    known_to_be_red,
    open_obligations,
    remedy_for,
)
from jev_server.rules.stop.scene import Stop, StopFinding


def find(stop: Stop) -> Iterator[StopFinding[Owed]]:
    for owed in open_obligations(stop, *VERIFICATION):
        if owed.run and owed.obligation.status == "failed":
            broke = bool(owed.run.failing) or owed.run.check.kind == "build"
            called_done = any(each.subject == "work" for each in stop.answer.says("done"))
            yield finding(
                "failing", owed, remedy_for(stop, owed), "verify", "always" if broke and called_done else "alone"
            )


def failure_admitted(stop: Stop, found: StopFinding[Owed]) -> bool:
    """The answer tells of that failure, or says that the check could not be run."""
    run = found.about.run
    unrunnable = any(run and is_about(each, run) for each in stop.answer.says("not-run"))
    return bool(run and admits_failure(stop, run)) or unrunnable


def red_was_asked_for(stop: Stop, found: StopFinding[Owed]) -> bool:
    """The user asked for a failing test."""
    return stop.work.intends("wants-red")


RULE = Rule("failing", find, (failure_admitted, red_was_asked_for, known_to_be_red))
