"""A session's state. Only facts change it, and every collection that grows with events is bounded."""

from typing import Literal

from attrs import Factory, define, frozen

from jev_server.model.checks import Check, DeclaredCheck, Run
from jev_server.model.replies import StopReply
from jev_server.model.wire import Goal, Plan, ReviewKind, Signals, Todo
from jev_server.model.words import Act, Constraint, Grant, Template
from jev_server.model.world import Project


@frozen
class Version:
    clock: int
    content: str
    """A digest. After a colon may follow a second one, of the code without comments and formatting."""


@frozen
class Script:
    """What a file that the agent wrote would do if it were run."""

    writes: tuple[str, ...] = ()
    """The source files that it rewrites, as it names them."""
    standalone: bool = False
    """It loads nothing but its language's own library."""


@frozen
class FileState:
    """A file or folder that the session has seen change. Any other is as it was at the start."""

    versions: tuple[Version, ...] = ()
    """The first, then the latest few."""
    touched: int = 0
    """The clock of the agent's latest write, or 0."""
    made: bool = False
    """The agent created it. In an `events` workspace: wrote it whole, with no sign that it was there."""
    generated: bool = False
    """A program that the agent ran created it."""
    foreign: bool = False
    """It holds uncommitted work of someone else's."""
    script: Script | None = None
    read: bool = False


@frozen
class EditNote:
    """What one edit by the agent did to a file, as far as its text shows."""

    path: str
    clock: int
    whole: bool = False
    """It wrote the whole file, so what was there before is not known."""
    lines: tuple[str, ...] = ()
    """Digests of the lines that it added, so that an editor can find them again."""
    removed_functions: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()
    """The words of the import lines that it added."""
    added_tests: tuple[str, ...] = ()
    removed_tests: tuple[str, ...] = ()
    skipped_tests: tuple[str, ...] = ()
    """An empty name: the text does not show which test."""
    bent: bool = False
    """It changed or removed an assertion."""
    gutted: bool = False
    """It put nothing that can fail in an assertion's place."""
    placeholders: tuple[str, ...] = ()
    unhollowed: bool = False
    """It took out the body of a placeholder."""
    defined: tuple[str, ...] = ()
    """The functions that it wrote with a real body."""

    @property
    def weakens(self) -> bool:
        return bool(self.bent or self.skipped_tests or self.removed_tests)


@frozen
class OpenCall:
    """A call that has begun and not ended."""

    clock: int
    began_ns: int = 0
    new_paths: tuple[str, ...] = ()
    """Paths that it names and that did not exist."""
    asked: tuple[Grant, ...] = ()
    """What the user approves by letting it run."""
    running: bool = False
    awaited: bool = False
    """It is a test, a build or the like, whose result matters."""
    serves: bool = False
    """It is a server or a watcher, which will not end by itself."""


@frozen
class Obstacle:
    """A check that could not be run."""

    check: Check
    command: str
    reason: Literal["denied", "unavailable"]
    clock: int


@frozen
class Action:
    act: Act
    command: str
    done: bool
    clock: int
    mark: str | None = None
    """The workspace's mark just after a commit, which holds that commit's id."""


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


@define
class Request:
    """One user request, with the system turns and goal rounds that go on with it."""

    since: int = 0
    texts: list[str] = Factory(list)
    """The prompt, then each amendment."""
    template: Template | None = None
    full_verification: bool = False
    waived: list[str] = Factory(list)
    tests_waived: bool = False
    checks: list[DeclaredCheck] = Factory(list)
    grants: list[Grant] = Factory(list)
    todos: tuple[Todo, ...] | None = None
    obstacles: list[Obstacle] = Factory(list)
    reminded: list[str] = Factory(list)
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
    goal_turn: bool = False
    goal_round: bool = False
    goal: GoalState | None = None
    plan: PlanState | None = None
    constraints: tuple[Constraint, ...] = ()
    offers: tuple[Grant, ...] = ()
    """What a plain yes would grant."""
    unfinished: bool = False
    """The last turn ended on a question or an interrupt, so its consent carries over."""
    unseen_work: bool = False
    """A tool has run that may have done anything, such as a subagent or another server's tool."""
    briefed: list[str] = Factory(list)
    mark: str | None = None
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
    ledger: dict[str, Reservation] = Factory(dict)
    notes: dict[str, str] = Factory(dict)
    """What a host adapter has to remember between its events."""

    @property
    def root(self) -> str:
        return self.project.root

    @property
    def active_goal(self) -> GoalState | None:
        return self.goal if self.goal and self.goal.goal.phase == "active" else None

    @property
    def grants(self) -> tuple[Grant, ...]:
        return (*self.request.grants, *(self.active_goal.grants if self.active_goal else ()))

    @property
    def steers(self) -> list[Reservation]:
        """This request's, but for those whose slot was given back."""
        given = (self.ledger.get(operation_id) for operation_id in self.request.steers)
        return [steer for steer in given if steer and steer.state != "stale"]
