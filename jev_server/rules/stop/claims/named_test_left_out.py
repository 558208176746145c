"""The answer says that a named test, file or package passes, and every run on the present code left it out.

A filter that matches nothing, or the tests of the package next door, still end in a green line.
"""

from collections.abc import Iterator

from jev_server.contract.work import quoted
from jev_server.model.secrets import clip
from jev_server.record.reach.names import included
from jev_server.rules.rule import Rule
from jev_server.rules.stop.claims.backing import pass_claims
from jev_server.rules.stop.scene import Stop, StopFinding
from jev_server.rules.stop.wording import said


def find(stop: Stop) -> Iterator[StopFinding[str]]:
    evidence, files = stop.evidence, stop.world.files
    for claim in pass_claims(stop):
        fresh = [run for run, stale in claim.runs if not stale]
        for name in claim.statement.names[:5] if claim.statement.subject == "tests" and claim.fresh_tests else ():
            if all(included(evidence, files, run, name) is False for run in fresh):
                yield StopFinding(
                    "unsupported-claim",
                    name,
                    f"{said(claim.statement)} {quoted(claim.fresh_tests[0])} did not run {clip(name, 100)}",
                    "Run it and report the result, or say that it was not run.",
                    "alone",
                    f"{clip(name, 40)} was not run",
                )


def passed_earlier(stop: Stop, found: StopFinding[str]) -> bool:
    """An earlier run of this request named it and passed, before a change that the later runs did test."""
    runs = (run for run in stop.evidence.runs if run.outcome == "passed" and run.started >= stop.evidence.since)
    return any(found.about in run.command for run in runs)


RULE = Rule("named-test-left-out", find, (passed_earlier,))
