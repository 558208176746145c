"""Facts: the only way that a session changes, and what the journal stores.

A fact holds a conclusion, and `apply` only files it. So recovery never decides again, and new rules cannot change old
decisions. Class and field names are part of the stored format.
"""

from jev_server.model.facts.base import Fact, fold
from jev_server.model.facts.decisions import (
    Acknowledged,
    Briefed,
    CompletionJudged,
    Judged,
    Objected,
    RoundEnded,
    Stopped,
)
from jev_server.model.facts.task import GoalSet, Noted, Placed, PlanSet, Resolved, Reviewed, TodosSet, Told, TurnBegan
from jev_server.model.facts.work import (
    Acted,
    Called,
    CallOpened,
    Changed,
    Edited,
    Obstructed,
    Ran,
    RemoteSet,
    Scanned,
    Stashed,
    Touched,
)

__all__ = [
    "FACTS",
    "Acknowledged",
    "Acted",
    "Briefed",
    "CallOpened",
    "Called",
    "Changed",
    "CompletionJudged",
    "Edited",
    "Fact",
    "GoalSet",
    "Judged",
    "Noted",
    "Objected",
    "Obstructed",
    "Placed",
    "PlanSet",
    "Ran",
    "RemoteSet",
    "Resolved",
    "Reviewed",
    "RoundEnded",
    "Scanned",
    "Stashed",
    "Stopped",
    "TodosSet",
    "Told",
    "Touched",
    "TurnBegan",
    "fold",
]

FACTS: dict[str, type[Fact]] = {
    name: kind for name, kind in list(globals().items()) if isinstance(kind, type) and Fact in kind.__bases__
}
