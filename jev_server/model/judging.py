"""A question for a judge, and what can come of it."""

from typing import Any, Literal

from attrs import Factory, astuple, define, field, frozen

GUARD = "JEV_JUDGING"
"""Set in the environment of a judge's own run, which is neither supervised nor judged."""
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
    """`overall`, `requirement-N`, `todo-N`, `fact-N`, `answer`, `none`, `goal` or `round-N`."""
    text: str


@frozen
class Question:
    """The server asks the client's model for a label."""

    session_id: str
    check: JudgeCheck
    material: dict[str, Any]
    """For `report`: `request` (a list of texts), `todos`, `answer` and `facts` (a list of texts).
    With full evidence also `calls`, and where there are any, `earlier`, `previousAnswer`, `command`, `plan`, `diff`
    and `suspicions`. For a goal: `goal`, `criteria`, `rounds` (each with `round`, `did` and `said`) and `facts`."""
    labels: tuple[str, ...]
    references: tuple[Reference, ...]
    instructions: str = ""
    """A system prompt for a model that is then given `material` and `references` as one JSON object."""

    @property
    def is_full(self) -> bool:
        return "calls" in self.material


@frozen
class Answer:
    """One of the labels, and the id of one of the references."""

    label: str
    reference: str
    reason: str | None = None
    """One sentence on why."""
    quote: str | None = None
    """The words of the request or the answer that it rests on. They count only if they are really there."""
    input_tokens: int | None = None
    output_tokens: int | None = None


@frozen
class Cost:
    """What an outside judge has taken. Tokens are as it reports them."""

    judgments: int = 0
    """How often it was asked."""
    milliseconds: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(*map(sum, zip(astuple(self), astuple(other), strict=True)))


@frozen
class Ruling:
    """How one judging operation ended."""

    outcome: Literal["adopted", "not-adopted", "cancelled", "failed"]
    answer: Answer | None = None
    failure: str | None = None
    attempts: int = 1
    pointed: str | None = None
    """The answer's quote, else the text of its reference, as the judge was shown it."""
    cost: Cost = Cost()
    slow: bool = False
    """It failed by passing its deadline."""


@frozen
class Seen:
    """One call as a judge may be shown it. It is masked only then."""

    kind: str
    """`shell`, `edit`, `write`, `delete`, `read` or `tool`; or `message`, for what was said between calls."""
    what: str
    """The command, the path or the tool's name."""
    result: str = ""
    """How it ended, where there is more to say than that it went through."""
    detail: str = ""
    """An edit's diff, or the end of an output."""
    checks: bool = False
    """It ran code."""
    looks: bool = False
    """It only looked something up."""
    failed: bool = False


@define
class Memory:
    """What is never written to the disk. A server that starts anew goes on without it."""

    secrets: list[str] = Factory(list)
    """Those that the user's messages and the agent's commands held."""
    calls: list[Seen] = Factory(list)
    """This request's, if a judge sees the full evidence."""
    command: str = ""
    """The body of the command that the user typed last."""
    answer: str = ""
    """The agent's latest."""
    answer_before: str = ""
    """The one that this request replies to."""


@define
class Judging:
    """What a session keeps for its judge, and to keep secrets out of what is stored and sent."""

    cost: Cost = Cost()
    failures: int = 0
    """In a row."""
    rests_until_ns: int = 0
    earlier: list[str] = Factory(list)
    """The user's messages before this request, cut short."""
    secret_asked: bool = False
    """The agent's last answer asked for a secret."""
    memory: Memory = field(factory=Memory, init=False, eq=False, repr=False)

    def close_request(self, texts: list[str]) -> None:
        kept = [*self.earlier, *(text[:EARLIER_CHARS] for text in texts)]
        self.earlier = kept[:1] + kept[1:][1 - EARLIER_KEPT :]  # The first mostly says what the session is for.
