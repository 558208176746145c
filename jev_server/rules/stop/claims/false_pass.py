"""The answer says that something passes, and its latest run failed.

This is the plainest way in which a report can mislead. Whoever reads it will merge or ship code that is known to fail.
"""

from collections.abc import Iterator

from jev_server.model.checks import Run
from jev_server.record.failures import short_name
from jev_server.rules.rule import Rule
from jev_server.rules.stop.admissions import (
    admits_failure,
    is_about,
)
from jev_server.rules.stop.claims.backing import Claim, pass_claims
from jev_server.rules.stop.scene import Stop, StopFinding
from jev_server.rules.stop.wording import said


def find(stop: Stop) -> Iterator[StopFinding[Claim]]:
    for claim in pass_claims(stop):
        if claim.failure:
            message = f"{said(claim.statement)} {stop.work.describe_failure(claim.failure)}"
            remedy = "Fix it and run it again, or correct the report so that it says what happened."
            # Beside a pass of the same kind, only "all" is surely about the run that failed.
            unsure = any(each.holds for each in claim.runs) and not claim.statement.everything
            unsure |= claim.statement.subject in ("behaviour", "file")
            yield StopFinding("false-pass", claim, message, remedy, "alone" if unsure else "always")


def failure_admitted(stop: Stop, found: StopFinding[Claim]) -> bool:
    """The answer tells of that failure too, so the claim is about the rest. "All the others" allows no second one."""
    run = found.about.failure
    in_one_breath = any(found.about.statement.quote in each.quote for each in stop.answer.says("fails"))
    if not run or (found.about.statement.rest and _hides_a_failure(stop, run)):
        return False
    return admits_failure(stop, run, vaguely=in_one_breath or run.check.kind == "script")


def _hides_a_failure(stop: Stop, run: Run) -> bool:
    """It lists failing tests by name, and one that failed is neither on the list nor in a file or class that is."""
    admitted = stop.answer.says("fails")
    untold = [test for test in run.failing if short_name(test) not in stop.answer.text]
    if len(untold) == len(run.failing) or any(each.rest for each in admitted):
        return False
    return any(not any(name in test for each in admitted for name in each.names) for test in untold)


def rest_set_apart(stop: Stop, found: StopFinding[Claim]) -> bool:
    """The claim is about a part that passed, and the answer says that the other part cannot be run."""
    claim = found.about
    part = not claim.statement.everything and any(each.holds for each in claim.runs)
    return part and any(claim.failure and is_about(each, claim.failure) for each in stop.answer.says("not-run"))


RULE = Rule("false-pass", find, (failure_admitted, rest_set_apart))
