"""The answer says that the agent looked at the result in a browser, and it used none.

For a change to how a page looks, that look is the only check there is.
"""

from collections.abc import Iterator

from jev_server.model.statements import Statement
from jev_server.model.text import Pattern
from jev_server.rules.rule import Rule
from jev_server.rules.stop.scene import Stop, StopFinding
from jev_server.rules.stop.wording import said

DRIVES = Pattern(r"playwright|cypress|selenium|e2e|system")


def find(stop: Stop) -> Iterator[StopFinding[Statement]]:
    looked = any(run.via == "browser" for run in stop.session.runs)
    for statement in () if looked or not stop.work.behaviour else stop.answer.says("done", "passes"):
        if statement.subject == "browser":
            message = f"{said(statement)} the record has no use of a browser"
            remedy = "Look at it, or say that you have not."
            yield StopFinding("unsupported-claim", statement, message, remedy, "alone", "not seen in a browser", True)


def other_means(stop: Stop, found: StopFinding[Statement]) -> bool:
    """A script, an end-to-end suite, a subagent or another tool ran, which may have driven one."""
    runs = (run for run in stop.session.runs if run.started >= stop.evidence.since)
    return stop.session.unseen_work or any(run.check.kind == "script" or DRIVES.search(run.command) for run in runs)


RULE = Rule("not-looked-at", find, (other_means,))
