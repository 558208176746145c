"""The user asked for passing tests, the agent changed code, and no test has run.

"Make sure the tests pass" names no command, so it declares no check. A build or a script is still not what was asked
for.
"""

from collections.abc import Iterator

from jev_server.contract.obligation import hindrance_to_any_run
from jev_server.rules.rule import Rule
from jev_server.rules.stop.admissions import (
    admits_unfinished,
)
from jev_server.rules.stop.scene import Stop, StopFinding
from jev_server.rules.stop.wording import run_it


def find(stop: Stop) -> Iterator[StopFinding[None]]:
    wanted = stop.work.intends("wants-tests") or stop.session.request.full_verification
    runs = (run for run in stop.evidence.runs if run.started > stop.evidence.since)
    if (
        wanted
        and stop.evidence.owed
        and not any(run.check.kind in ("test", "script") or "test" in run.includes for run in runs)
    ):
        yield StopFinding(
            "unverified",
            None,
            "the user asked for passing tests, and none has run",
            f"{run_it(stop.work, stop.work.whole_test_command(), 'Run them')}, or say why you cannot.",
            "always" if stop.answer.readable else "alone",
            arguable=True,
            key="verify",
            repeat="never",
        )


def gap_admitted(stop: Stop, found: StopFinding[None]) -> bool:
    """The answer says that they were not run, or that the work is not finished."""
    return any(
        each.subject in ("tests", "behaviour") for each in stop.answer.says("not-run", "fails")
    ) or admits_unfinished(stop)


def cannot_be_seen(stop: Stop, found: StopFinding[None]) -> bool:
    """The tests cannot be run here, or a subagent or another tool may have run them."""
    return stop.session.request.unseen_work or hindrance_to_any_run(stop.work) is not None


RULE = Rule("tests-not-run", find, (gap_admitted, cannot_be_seen))
