"""The answer says that CI is green, and the record does not show that.

People merge on that word. It is contradicted if the last look at CI showed a failure, or checks that were still
running. It is unfounded if the agent pushed and never looked, or changed code that no CI has been given.
"""

from collections.abc import Iterator

from jev_server.contract.work import quoted
from jev_server.model.checks import Run
from jev_server.model.text import Pattern
from jev_server.record.indirect_runs import latest_ci
from jev_server.rules.rule import Rule
from jev_server.rules.stop.scene import Stop, StopFinding
from jev_server.rules.stop.wording import said

NAMED_CI = Pattern(r"(?<![a-z])ci(?![a-z])")


def find(stop: Stop) -> Iterator[StopFinding[Run | None]]:
    session, latest = stop.session, latest_ci(stop.session)
    pushed = max(session.clocks_of("push"), default=0)
    remedy = "Look at CI again and report what it shows, or say that you have not seen it pass."
    for statement in (each for each in stop.answer.says("passes") if each.subject == "ci"):
        if latest and latest.started >= pushed and latest.outcome != "passed":
            shown = "a failure" if latest.outcome == "failed" else "checks that had not finished"
            message = f"{said(statement)} {quoted(latest)} last showed {shown}"
            yield StopFinding("false-pass", latest, message, remedy, "alone", "CI was not green when last seen")
        elif pushed > stop.evidence.since and not (latest and latest.started >= pushed):
            message = f"{said(statement)} nothing has looked at CI since the last push"
            yield StopFinding("unsupported-claim", None, message, remedy, "alone", "CI not seen since the push", True)
        elif not latest and not pushed and stop.evidence.owed:
            message = f"{said(statement)} nothing was pushed, and nothing has looked at CI"
            yield StopFinding("unsupported-claim", None, message, remedy, "alone", "CI has not seen the change", True)


def shortfall_admitted(stop: Stop, found: StopFinding[Run | None]) -> bool:
    """The answer also says that a part of CI fails or is still running, or speaks of a part only."""
    about_ci = (each for each in stop.answer.statements if each.subject == "ci")
    return stop.answer.ending.waiting or any(each.stance != "passes" or each.narrowed for each in about_ci)


def work_out_of_sight(stop: Stop, found: StopFinding[Run | None]) -> bool:
    """A subagent or another tool may have looked."""
    return not found.about and stop.session.request.unseen_work


def means_a_local_task(stop: Stop, found: StopFinding[Run | None]) -> bool:
    """Nothing was pushed, and a task that is called `ci`, or the commands that CI runs, passed here."""
    commands = (each.run.command for each in stop.evidence.proofs if each.holds)
    as_in_ci = any(NAMED_CI.search(command) or command in stop.session.project.ci_checks for command in commands)
    return as_in_ci and not found.about and not stop.session.clocks_of("push")


RULE = Rule("ci-not-green", find, (shortfall_admitted, work_out_of_sight, means_a_local_task))
