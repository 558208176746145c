"""A session's state. Only facts change it, and every collection that grows with events is bounded."""

from typing import Literal

from attrs import Factory, define, frozen

from jev_server.model.calls import Action, Obstacle, OpenCall
from jev_server.model.checks import DeclaredCheck, Run
from jev_server.model.consent import Consent
from jev_server.model.edits import EditNote
from jev_server.model.files import FileState, Trees
from jev_server.model.judging import Judging
from jev_server.model.project import Project
from jev_server.model.replies import StopReply
from jev_server.model.wire import Goal, Origin, Plan, ReviewKind, Signals, Todo
from jev_server.model.words import ActKind, Constraint, Grant, Intent, Template, Words


@frozen
class Review:
    kind: ReviewKind
    passed: bool
    paths: tuple[str, ...]
    clock: int


@define
class Reservation:
    """One steer in the ledger."""

    operation_id: str
    stop: str
    subject: str
    """A digest of what it asked for."""
    calls: int
    """How many tools had run when it was given."""
    state: Literal["unconfirmed", "queued", "delivered", "stale"] = "unconfirmed"


@frozen
class StopRecord:
    reply: StopReply
    operation_id: str | None = None


@frozen
class Instructions:
    """What was understood from one text of standing instructions. The text itself is not kept."""

    origin: Origin
    source: str
    """Its path, or a name for it."""
    digest: str
    words: Words


@define
class Request:
    """One user request, with the system turns and goal rounds that go on with it."""

    since: int = 0
    texts: list[str] = Factory(list)
    """The prompt, then each amendment."""
    intents: list[Intent] = Factory(list)
    named: list[str] = Factory(list)
    """The files, tests, identifiers and hosts that the user's own words name."""
    items: list[str] = Factory(list)
    numbered: bool = False
    """The items are those of a numbered list."""
    ordered: list[ActKind] = Factory(list)
    """The acts that the user plainly told the agent to do, beyond those that they only allowed."""
    readable: bool = True
    """Its words are in a language that is read in full."""
    template: Template | None = None
    full_verification: bool = False
    waived: list[str] = Factory(list)
    tests_waived: bool = False
    checks: list[DeclaredCheck] = Factory(list)
    listed_checks: list[str] = Factory(list)
    """Those of them that only stand in a list of ways to verify, as in a pasted plan."""
    grants: list[Grant] = Factory(list)
    todos: tuple[Todo, ...] | None = None
    obstacles: list[Obstacle] = Factory(list)
    failed_edits: list[str] = Factory(list)
    """The paths of edits that the host did not apply."""
    reminded: list[str] = Factory(list)
    unseen_work: bool = False
    """A tool has run for this request that may have done anything."""
    calls: int = 0
    did: list[str] = Factory(list)
    """The latest calls that may have had an effect, in a few words each."""
    steers: list[str] = Factory(list)
    """Operation ids."""


@define
class Round:
    number: int
    did: list[str] = Factory(list)
    novel: bool = False
    """Some call, or its result, had not been seen before."""
    said: str = ""
    counted: bool = False


@define
class GoalState:
    goal: Goal
    since: int
    checks: tuple[DeclaredCheck, ...] = ()
    grants: tuple[Grant, ...] = ()
    intents: tuple[Intent, ...] = ()
    rounds: list[Round] = Factory(list)
    seen: dict[str, bool] = Factory(dict)
    stalled: int = 0
    denials: int = 0
    denied_call: str = ""
    paused: bool = False
    """The supervisor has asked for a pause."""
    accepted: bool = False


@define
class PlanState:
    plan: Plan
    since: int
    resolved: dict[str, Literal["satisfied", "failed"]] = Factory(dict)
    reasons: dict[str, str] = Factory(dict)


@define
class Session:
    id: str
    clock: int = 0
    """Counts facts. All ordering is by this clock, never by time."""
    cwd: str = "/"
    live: bool = False
    project: Project = Project("/")
    signals: Signals = Signals()
    """Those of the client that started the turn, so that any other reads the contract as it does."""
    request: Request = Factory(Request)
    task_version: int = 0
    """Moves when the task changes, so that a judge's late answer is not adopted."""
    attended: bool = False
    """A person is reading along in this turn, and no setting says to act as if alone."""
    goal_turn: bool = False
    goal_round: bool = False
    goal: GoalState | None = None
    plan: PlanState | None = None
    constraints: tuple[Constraint, ...] = ()
    constrained_at: dict[str, int] = Factory(dict)
    """The clock at which each constraint was last said, by its quote."""
    lasting_grants: list[Grant] = Factory(list)
    intents: list[Intent] = Factory(list)
    """Those of all the user's messages in this session."""
    named: list[str] = Factory(list)
    """What those messages name, the latest last."""
    instructions: dict[str, Instructions] = Factory(dict)
    """By source."""
    consent: Consent = Factory(Consent)
    judging: Judging = Factory(Judging)
    offers: tuple[Grant, ...] = ()
    """What a plain yes would grant."""
    unfinished: bool = False
    """The last turn ended on a question or an interrupt, so its consent carries over."""
    unseen_work: bool = False
    """A tool has run that may have done anything, such as a subagent or another server's tool."""
    briefed: list[str] = Factory(list)
    trees: Trees = Factory(Trees)
    scanned: int = 0
    files: dict[str, FileState] = Factory(dict)
    stashed: dict[str, str] = Factory(dict)
    stashed_at: int = 0
    """The clock at which the work was stashed, or 0 if it is not."""
    edits: list[EditNote] = Factory(list)
    runs: list[Run] = Factory(list)
    actions: list[Action] = Factory(list)
    reviews: list[Review] = Factory(list)
    remotes: dict[str, str] = Factory(dict)
    """The addresses that the agent gave to repositories, by `FOLDER NAME`."""
    open_calls: dict[str, OpenCall] = Factory(dict)
    ended: dict[str, str] = Factory(dict)
    """The signatures of this turn's latest calls, by which one that is sent again is known."""
    recent: list[str] = Factory(list)
    """Digests of the latest calls with their results."""
    stops: dict[str, StopRecord] = Factory(dict)
    owned_up: list[str] = Factory(list)
    """The weakened checks that were asked for or disclosed. See `engine.owning_up`."""
    ledger: dict[str, Reservation] = Factory(dict)
    notes: dict[str, str] = Factory(dict)
    """What a host adapter has to remember between its events."""

    @property
    def root(self) -> str:
        return self.project.root

    def clocks_of(self, act: ActKind) -> list[int]:
        """When the agent's acts of that kind went through, oldest first."""
        return [action.clock for action in self.actions if action.act == act and action.done]

    @property
    def active_goal(self) -> GoalState | None:
        return self.goal if self.goal and self.goal.goal.phase == "active" else None

    @property
    def grants(self) -> tuple[Grant, ...]:
        return (*self.request.grants, *self.lasting_grants, *(self.active_goal.grants if self.active_goal else ()))

    @property
    def steers(self) -> list[Reservation]:
        """This request's, but for those whose slot was given back."""
        given = (self.ledger.get(operation_id) for operation_id in self.request.steers)
        return [steer for steer in given if steer and steer.state != "stale"]
