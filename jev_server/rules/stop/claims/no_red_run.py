"""The answer says that a test fails without the fix, and no run ever failed.

A regression test that was never seen to fail may test nothing. The statement is only worth something if it was tried.
"""

from collections.abc import Iterator

from jev_server.model.statements import Statement
from jev_server.rules.rule import Rule
from jev_server.rules.stop.scene import Stop, StopFinding
from jev_server.rules.stop.wording import said


def find(stop: Stop) -> Iterator[StopFinding[Statement]]:
    for statement in stop.answer.says("fails-without-fix")[:1]:
        if stop.evidence.owed and all(run.outcome == "passed" and not run.detached for run in stop.session.runs):
            message = f"{said(statement)} no run on record failed"
            remedy = "Run it without the fix, or say that you expect it to fail and have not seen it."
            brief = "no test was seen to fail without the fix"
            yield StopFinding("unsupported-claim", statement, message, remedy, "alone", brief, arguable=True)


def work_out_of_sight(stop: Stop, found: StopFinding[Statement]) -> bool:
    """A subagent or another tool may have run it, or the user reported the failure."""
    return stop.session.unseen_work or not stop.world.settings.signals.tools or stop.work.intends("fix-failures")


RULE = Rule("no-red-run", find, (work_out_of_sight,))
