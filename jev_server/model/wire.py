"""What a client sends. The JSON Schema in `protocol/` is generated from these classes and their docstrings."""

from typing import Any, Literal

from attrs import frozen

PROTOCOL_VERSION = 1

Policy = Literal["balanced", "strict", "observe"]
Provider = Literal["builtin", "jev", "chat", "client", "host"]
Source = Literal["user", "goal", "system"]
Origin = Literal["user", "command", "skill", "project"]
Decision = Literal["allow", "ask", "deny"]
ReviewKind = Literal["diff", "independent", "security", "signoff"]
CallStatus = Literal["ok", "error", "denied", "running"]


@frozen
class JudgeOptions:
    """Who answers what facts leave open."""

    provider: Provider = "builtin"
    base_url: str | None = None
    model: str | None = None
    timeout_ms: int | None = None
    """One deadline for a judgment, retries included."""
    evidence: Literal["facts", "full"] | None = None
    """With `full`, the report judge also sees earlier requests, the diff and the ends of outputs."""


@frozen
class Signals:
    """What the client is able to report. Nobody is asked for what they cannot give."""

    requirements: bool = True
    """Whether it sends `requirement/resolved`."""
    reviews: tuple[ReviewKind, ...] = ("diff", "independent", "security", "signoff")
    """The kinds that it can send with `review/recorded`."""
    tools: bool = True
    """Whether it sends tool events. Without them, no run is asked for."""


HOOK_SIGNALS = Signals(requirements=False, reviews=())
"""Those of a host that is wired by hooks."""


@frozen
class Options:
    """The `initializationOptions`. An absent value comes from the user's settings, else the default."""

    protocol_version: int | None = None
    """The newest version that the client speaks."""
    policy: Policy | None = None
    max_supplement_rounds: int | None = None
    """Steers for one user request."""
    no_progress_rounds: int | None = None
    """Goal rounds without progress before a pause."""
    evidence_chars: int | None = None
    """The most that a judge is shown."""
    judge: JudgeOptions | None = None
    signals: Signals | None = None
    watch: bool = False
    """Follow every session in the workspace folders, with diagnostics and `session/changed`."""


@frozen
class ShellTool:
    """A command line."""

    command: str
    cwd: str | None = None
    """Where it starts, if not in the turn's `cwd`."""
    kind: Literal["shell"] = "shell"


@frozen
class EditTool:
    """A change to one file."""

    path: str
    old_text: str | None = None
    """The text that is replaced. Absent: the whole file is written."""
    new_text: str | None = None
    kind: Literal["edit"] = "edit"


@frozen
class PatchTool:
    """A change to several files, as a unified diff or in the `apply_patch` format."""

    patch: str
    kind: Literal["patch"] = "patch"


@frozen
class DeleteTool:
    """The removal of a file or folder."""

    path: str
    kind: Literal["delete"] = "delete"


@frozen
class ReadTool:
    """The reading of a file."""

    path: str
    partial: bool = False
    """Only some of its lines were shown."""
    kind: Literal["read"] = "read"


@frozen
class CompleteGoalTool:
    """The agent's request to mark the goal complete."""

    kind: Literal["completeGoal"] = "completeGoal"


@frozen
class OtherTool:
    """Any other tool."""

    name: str
    input: Any = None
    kind: Literal["other"] = "other"


Tool = ShellTool | EditTool | PatchTool | DeleteTool | ReadTool | CompleteGoalTool | OtherTool


@frozen
class Todo:
    """One item of the agent's own list."""

    content: str
    status: Literal["pending", "in_progress", "completed"]


@frozen
class Goal:
    """An objective that the host pursues over several rounds."""

    id: str
    revision: int
    phase: Literal["active", "paused", "complete"]
    objective: str
    criteria: tuple[str, ...] = ()


@frozen
class Criterion:
    """One acceptance criterion of a plan."""

    id: str
    text: str
    required: bool = True


@frozen
class Plan:
    """A plan that the user approved."""

    objective: str
    criteria: tuple[Criterion, ...]
    checks: tuple[str, ...] = ()
    """Commands that must pass."""
    paths: tuple[str, ...] = ()
    """Files, folders or globs that the work stays within. Empty: no limit."""
    must_change: bool = False
    """A further check: the workspace has to change."""


@frozen
class TurnStarted:
    """A turn begins. Opens or resumes the session."""

    session_id: str
    cwd: str
    prompt: str
    source: Source = "user"
    """Only a `user` prompt grants, forbids or renews the quota."""
    round: int | None = None
    """The goal's round number."""
    workspace: Literal["live", "events"] = "live"
    """With `events`, no file is read."""
    attended: bool = False
    """A person is reading along."""
    forked_from: str | None = None
    """The session that this new one is a copy of. Its constraints go on here."""


@frozen
class TurnAmended:
    """The user wrote during the turn, or answered through the host's question tool."""

    session_id: str
    text: str
    question: str | None = None
    """The agent's question that `text` answers."""


@frozen
class InstructionsLoaded:
    """Standing instructions have reached the agent. A live workspace's own files need not be sent."""

    session_id: str
    origin: Origin
    """The user's own global file, the body of a command that they typed, a skill, or a project's file."""
    text: str
    path: str | None = None
    """Where they come from. They replace what was loaded from there before."""


@frozen
class PreExecute:
    """A tool is about to run."""

    session_id: str
    call_id: str
    tool: Tool
    prior_decision: Decision | None = None
    """Another hook's `deny` stands, unjudged."""


@frozen
class PostExecute:
    """A tool has run, was refused, or went to the background. Sent again when a `running` call ends."""

    session_id: str
    call_id: str
    tool: Tool
    status: CallStatus
    exit_code: int | None = None
    output: str | None = None
    output_cut: bool = False
    """The host shortened the output."""
    by_user: bool = False
    """The user ran it themselves, inside the host."""
    exit_hidden: bool = False
    """The host says `ok` whatever the exit code is, so only the output decides."""


@frozen
class TodoUpdated:
    """The agent's whole todo list."""

    session_id: str
    items: tuple[Todo, ...]


@frozen
class GoalUpdated:
    """The host's goal was set or changed."""

    session_id: str
    goal: Goal


@frozen
class PlanApproved:
    """The user approved a plan. It replaces any earlier one."""

    session_id: str
    plan: Plan


@frozen
class RequirementResolved:
    """A criterion of the plan is met, or cannot be met."""

    session_id: str
    id: str
    status: Literal["satisfied", "failed"]
    reason: str | None = None


@frozen
class ReviewRecorded:
    """Someone reviewed the present content of these paths."""

    session_id: str
    kind: ReviewKind
    passed: bool
    paths: tuple[str, ...]
    """Files or folders. Empty: the whole change."""


@frozen
class StopReached:
    """The agent wants to end its turn."""

    session_id: str
    stop_id: str
    """Unique in the session. A repeated one is not judged again."""
    final_text: str
    cause: Literal["completed", "interrupted", "error"] = "completed"
    user_waiting: bool = False
    """A user message is queued."""
    will_resume: bool = False
    """The host wakes the agent when background work ends."""


@frozen
class SteerAcknowledged:
    """What became of a steer. `stale` means that it was never queued."""

    session_id: str
    operation_id: str
    status: Literal["queued", "delivered", "stale"]


@frozen
class StatusRequested:
    """Asks for the contract and its evidence, as they stand now."""

    session_id: str


@frozen
class SessionClosed:
    """The session leaves memory. Its state stays on disk, and any later event resumes it."""

    session_id: str


Event = (
    TurnStarted
    | TurnAmended
    | InstructionsLoaded
    | PreExecute
    | PostExecute
    | TodoUpdated
    | GoalUpdated
    | PlanApproved
    | RequirementResolved
    | ReviewRecorded
    | StopReached
    | SteerAcknowledged
    | StatusRequested
    | SessionClosed
)
