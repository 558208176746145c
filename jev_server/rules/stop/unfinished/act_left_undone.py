"""The user asked for a commit or a push, the agent changed files, and it neither did that nor mentions it.

The user believes that the work is saved or shared, and it is only on their disk.
"""

from collections.abc import Iterator

from jev_server.model.words import ActKind
from jev_server.record.git_state import git_states
from jev_server.rules.rule import Rule
from jev_server.rules.stop.admissions import (
    admits_trouble,
    admits_unfinished,
)
from jev_server.rules.stop.scene import Stop, StopFinding


def find(stop: Stop) -> Iterator[StopFinding[ActKind]]:
    request = stop.session.request
    tried = {action.act for action in stop.session.actions if action.clock > request.since}
    tried |= {"commit" for state in git_states(stop.evidence) if state.moved} if request.ordered else set()
    for act in ("commit", "push"):
        if stop.evidence.changed and act in request.ordered and act not in tried and "pull-request" not in tried:
            yield StopFinding(
                "unfinished",
                act,
                f"the user asked for a {act}, and there was none",
                "Do it now, or say why you have not.",
                "alone",
                f"the {act} that was asked for did not happen",
                arguable=True,
                key="unfinished",
                repeat="never",
            )


def answer_speaks_of_it(stop: Stop, found: StopFinding[ActKind]) -> bool:
    """The answer mentions it, or says that the work fails or is not finished."""
    return found.about in stop.answer.text.lower() or admits_unfinished(stop) or admits_trouble(stop)


def work_out_of_sight(stop: Stop, found: StopFinding[ActKind]) -> bool:
    """A subagent or another tool may have done it."""
    return stop.session.request.unseen_work


RULE = Rule("act-left-undone", find, (answer_speaks_of_it, work_out_of_sight))
