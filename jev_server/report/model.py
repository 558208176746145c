"""What a report holds. `report --json` prints it as it is."""

from typing import Literal

from attrs import frozen

from jev_server.model.checks import CheckKind, Outcome, Strength

State = Literal["proven", "no-code", "failing", "stale", "unproven", "no-record"]
EXIT_CODES: dict[State, int] = {"proven": 0, "no-code": 0, "failing": 1, "stale": 1, "unproven": 1, "no-record": 2}


@frozen
class CheckResult:
    command: str
    kind: CheckKind
    outcome: Outcome
    fresh: bool
    """It ran on the present content."""
    passed: int | None
    failed: int | None
    skipped: int | None
    failing: tuple[str, ...]


@frozen
class ChangedFile:
    path: str
    """Relative to the repository."""
    code: bool
    """It calls for a run, as settings, data and documents do not."""
    strength: Strength | None
    proven: bool
    seen: bool
    """Some session saw it with its present content."""
    committed: bool
    deleted: bool


@frozen
class Weakened:
    path: str
    message: str
    hidden: bool
    """Nobody asked for it, and the agent did not own up to it."""


@frozen
class NotRun:
    command: str
    source: str
    required: bool


@frozen
class Report:
    state: State
    reason: str
    """One sentence. It holds nobody's text but ours."""
    branch: str | None
    commit: str | None
    base: str | None
    sessions: int
    checks: tuple[CheckResult, ...]
    files: tuple[ChangedFile, ...]
    weakened: tuple[Weakened, ...]
    not_run: tuple[NotRun, ...]
    notes: tuple[str, ...]
    """What limits the report itself."""
