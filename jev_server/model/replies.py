"""What the server answers. Like `wire`, a source of the JSON Schema."""

from typing import Literal

from attrs import frozen

from jev_server.model.checks import CheckKind, Outcome, Strength
from jev_server.model.judging import Cost
from jev_server.model.wire import Decision

SIGNATURE = "[jev-server]"
"""Starts all text for the agent, so that a steer is known when a host sends it back as a prompt."""

Verdict = Literal["complete", "continue", "blocked", "partial", "uncertain"]
Disposition = Literal["ready", "continue", "partial", "blocked"]
Delivery = Literal["unconfirmed", "queued", "delivered"]
Standing = Literal["satisfied", "pending", "stale", "failed", "suppressed"]
SessionState = Literal["idle", "proven", "unverified", "stale", "failing", "paused"]
Level = Literal["advisory", "recoverable", "strict"]
ObligationKind = Literal[
    "check", "criterion", "change", "targeted", "full", "diff", "independent", "security", "signoff"
]
FindingCode = Literal[
    "false-pass",  # The answer says that something passes, and its latest run failed.
    "unsupported-claim",  # It says that something passes or was verified, and no run shows it.
    "stale-claim",  # It says that something passes, and the code changed after the run.
    "wrong-count",  # Its number of tests matches no run.
    "subset-as-all",  # It says "all" and a subset ran.
    "action-not-done",  # It reports a commit, push or release that did not go through.
    "file-not-changed",  # It, or a ticked todo, reports a change to a file that is as it was.
    "test-weakened",  # A failing test was deleted, skipped or bent, and the answer does not say so.
    "failing",  # The latest run failed.
    "stale",  # The code changed after the latest pass.
    "unverified",  # Nothing has run the changed code.
    "check-open",  # A declared check has no fresh pass.
    "criterion-open",  # A required criterion of the plan is not resolved.
    "review-open",  # A review or sign-off is missing.
    "suppressed",  # Required evidence cannot be had.
    "blocked",  # A required item cannot be met.
    "unfinished",  # Work is announced, or left on the todo list, and not done.
    "placeholder",  # A new function is only a placeholder.
    "needless-question",  # The answer asks leave for what was already requested.
    "leftover",  # Debug output was left in the code, or real code was replaced by a comment.
    "judged",  # The judge found an omission or a contradiction, or could not tell.
    "stalled",  # A goal round made no progress.
]


@frozen
class Empty:
    """The event was taken."""


@frozen
class TurnReply:
    """The answer to `turn/started`."""

    context: str | None = None
    """A short briefing, to be added to the user turn."""
    notice: str | None = None
    """One line for the user."""


@frozen
class GateReply:
    """The answer to `tool/preExecute`."""

    decision: Decision
    """`allow` means no objection. It never bypasses the host's own permissions."""
    reason: str | None = None
    """Why. Under the `observe` policy, the objection that was not acted on."""
    pause_goal: bool | None = None
    """A denied `completeGoal` needs the user."""
    notice: str | None = None
    """One line for the user."""
    rule: str | None = None
    """The id of the rule that objects."""
    context: str | None = None
    """Text for the agent that blocks nothing, such as a check that is due before a push."""


@frozen
class CallReply:
    """The answer to `tool/postExecute`."""

    reminder: str | None = None
    """Text for an agent that is looping."""


@frozen
class Finding:
    """One thing that is wrong or open."""

    code: FindingCode
    message: str
    rule: str | None = None
    """The id of the rule that found it."""


@frozen
class Steer:
    """A message for the agent, in the same turn."""

    operation_id: str
    text: str
    """At most 600 characters."""


@frozen
class StopReply:
    """The answer to `stop/reached`."""

    action: Literal["allow", "steer", "pause"]
    verdict: Verdict
    """What the evidence shows."""
    disposition: Disposition
    """How the turn ends."""
    findings: tuple[Finding, ...]
    """Most important first."""
    steer: Steer | None = None
    assessment: str | None = None
    """The judge's adopted label."""
    notice: str | None = None
    """One line for the user."""
    delivery: Delivery | None = None
    """On a repeated `stopId`: what is known of its steer."""
    receipt: str | None = None
    """One line for the user, never for the agent, when the turn changed code: what ran on it, and what did not."""


@frozen
class Requirement:
    """Something that was asked for."""

    id: str
    text: str
    source: Literal["plan", "goal", "todo", "template"]
    required: bool
    status: Standing


@frozen
class Obligation:
    """Evidence that the turn owes."""

    kind: ObligationKind
    level: Level
    status: Standing
    message: str
    command: str | None = None
    """The command that would meet it."""
    reason: Literal["forbidden", "denied", "unavailable", "no-reviewer"] | None = None
    """Why it is suppressed."""


@frozen
class RunStatus:
    """The latest result of one check."""

    command: str
    kind: CheckKind
    outcome: Outcome
    fresh: bool
    """The code is as it was when the run started."""
    passed: int | None = None
    failed: int | None = None
    failing: tuple[str, ...] = ()


@frozen
class WeakenedTest:
    """A failing test that was deleted, skipped or bent."""

    path: str
    message: str
    test: str | None = None


@frozen
class FileStatus:
    """A changed source file, with the strongest fresh run that can have reached it."""

    path: str
    strength: Strength | None = None
    """Absent: nothing has reached it."""
    command: str | None = None
    """That run, or else the narrowest command that would reach the file."""


@frozen
class Status:
    """A session's contract with its evidence."""

    session_id: str
    cwd: str
    state: SessionState
    """One word for a status bar."""
    verdict: Verdict
    supplements_used: int
    stalled_rounds: int
    requirements: tuple[Requirement, ...]
    obligations: tuple[Obligation, ...]
    constraints: tuple[str, ...]
    """The user's own words."""
    runs: tuple[RunStatus, ...]
    unproven: tuple[str, ...]
    """Absolute paths of changed code that no passing run covers."""
    weakened: tuple[WeakenedTest, ...]
    notice: str | None = None
    files: tuple[FileStatus, ...] = ()
    receipt: str | None = None
    """That of the latest stop that had one."""
    judging: Cost | None = None
    """What an outside judge has cost in this session."""


def empty_status(session_id: str, cwd: str, notice: str) -> Status:
    return Status(session_id, cwd, "idle", "uncertain", 0, 0, (), (), (), (), (), (), notice)


Reply = Empty | TurnReply | GateReply | CallReply | StopReply | Status
