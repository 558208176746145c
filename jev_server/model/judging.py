"""A question for a judge, and what can come of it."""

from typing import Any, Literal

from attrs import define, frozen

JudgeCheck = Literal["report", "progress", "goalCompletion"]

LABELS: dict[JudgeCheck, tuple[str, ...]] = {
    "report": ("complete", "omission", "contradiction", "needs-user", "unknown"),
    "progress": ("progress", "no-progress", "needs-user", "unknown"),
    "goalCompletion": ("complete", "omission", "needs-user", "unknown"),
}


@frozen
class Reference:
    """Something that an answer can point at."""

    id: str
    """`overall`, `requirement-N`, `todo-N`, `answer`, `none`, `goal` or `round-N`."""
    text: str


@frozen
class Question:
    """The server asks the client's model for a label."""

    session_id: str
    check: JudgeCheck
    material: dict[str, Any]
    """For `report`: `request` (a list of texts), `todos`, `answer` and `facts` (a list of texts).
    For a goal: `goal`, `criteria`, `rounds` (each with `round`, `did` and `said`) and `facts`."""
    labels: tuple[str, ...]
    references: tuple[Reference, ...]


@frozen
class Answer:
    """One of the labels, and the id of one of the references."""

    label: str
    reference: str


@frozen
class Ruling:
    """How one judging operation ended."""

    outcome: Literal["adopted", "not-adopted", "cancelled", "failed"]
    answer: Answer | None = None
    failure: str | None = None
    attempts: int = 1
    pointed: str | None = None
    """The text of the answer's reference, as the judge was shown it."""


@define
class Judging:
    """What a session remembers of its judge."""
