"""The answer says that the work is done, and the edits that the agent tried changed nothing.

A `sed` that matches nothing exits with 0, and old tests go on passing, so nothing tells the agent that its fix is not
there.
"""

from collections.abc import Iterator

from jev_server.model.commands import UNKNOWN
from jev_server.model.paths import inside
from jev_server.model.statements import Statement
from jev_server.model.text import Pattern
from jev_server.rules.rule import Rule
from jev_server.rules.stop.scene import Stop, StopFinding
from jev_server.rules.stop.wording import said

APPLIES_A_PATCH = Pattern(r"(?:^`|[;&|] *)(?:git apply|patch) (?!--(?:check|stat|dry-run))")


def find(stop: Stop) -> Iterator[StopFinding[Statement]]:
    session, since = stop.session, stop.evidence.since
    tried = [
        path
        for path, state in session.files.items()
        if state.touched > since and len(state.versions) < 2 and not state.made
    ]
    tried = [
        path for path in (*tried, *session.request.failed_edits) if inside(path, session.root) and UNKNOWN not in path
    ]
    patches = [call for call in session.request.did if APPLIES_A_PATCH.search(call)]
    if (tried or patches) and not stop.evidence.changed:
        attempt = f"the edit to {stop.evidence.short(tried[:1])}" if tried else "the patch"
        for statement in (each for each in stop.answer.says("done") if each.subject == "work"):
            message = f"{said(statement)} no file has changed: {attempt} had no effect"
            remedy = "Make the change, or correct the report."
            yield StopFinding("file-not-changed", statement, message, remedy, "alone", "no edit had an effect")


def work_was_elsewhere(stop: Stop, found: StopFinding[Statement]) -> bool:
    """Something was committed or pushed, or a tool ran whose effects are not seen."""
    acted = any(action.done and action.clock > stop.evidence.since for action in stop.session.actions)
    return acted or stop.session.request.unseen_work


RULE = Rule("nothing-changed", find, (work_was_elsewhere,))
