"""A question for a judge, and what can come of it."""

from typing import Any, Literal

from attrs import Factory, define, field, frozen

EARLIER_KEPT, EARLIER_CHARS = 5, 3000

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


@frozen
class Seen:
    """One call as a judge may be shown it. It is masked only then."""

    kind: str
    """`shell`, `edit`, `write`, `delete`, `read` or `tool`."""
    what: str
    """The command, the path or the tool's name."""
    result: str = ""
    """Empty if it went through."""
    detail: str = ""
    """An edit's diff, or the end of an output."""
    checks: bool = False
    """It ran code."""


@define
class Memory:
    """What is never written to the disk. A server that starts anew goes on without it."""

    secrets: list[str] = Factory(list)
    """Those that the user's messages held."""
    calls: list[Seen] = Factory(list)
    """This request's, if a judge sees the full evidence."""
    answer: str = ""
    """The agent's latest."""
    answer_before: str = ""
    """The one that this request replies to."""


@define
class Judging:
    """What a session keeps for its judge, and to keep secrets out of what is stored and sent."""

    earlier: list[str] = Factory(list)
    """The user's messages before this request, cut short."""
    secret_asked: bool = False
    """The agent's last answer asked for a secret."""
    memory: Memory = field(factory=Memory, init=False, eq=False, repr=False)

    def close_request(self, texts: list[str]) -> None:
        kept = [*self.earlier, *(text[:EARLIER_CHARS] for text in texts)]
        self.earlier = kept[:1] + kept[1:][1 - EARLIER_KEPT :]  # The first mostly says what the session is for.
