"""The settings in force for one event."""

from typing import Literal

from attrs import frozen

from jev_server.model.wire import JudgeOptions, Policy, Signals

Receipts = Literal["all", "gaps", "off"]


@frozen
class ProjectSettings:
    """What the user's own file says of one project."""

    allow: tuple[str, ...] = ()
    mute: tuple[str, ...] = ()
    off: bool = False


@frozen
class Settings:
    policy: Policy = "balanced"
    max_supplement_rounds: int = 3
    no_progress_rounds: int = 3
    evidence_chars: int = 24_000
    judge: JudgeOptions = JudgeOptions()
    allow: tuple[str, ...] = ()
    """Commands with the user's standing consent."""
    signals: Signals = Signals()
    muted: tuple[str, ...] = ()
    """Ids of rules that are off. `rule/exception` turns off one exception, which is how its worth is measured."""
    alone: bool = False
    """Every turn is treated as one that nobody reads."""
    receipts: Receipts = "all"
    projects: tuple[tuple[str, ProjectSettings], ...] = ()
    """By each project's top folder. The supervisor adds those of a session's project to the fields above."""
    off: bool = False
    """Supervision is off in this project."""
    host: str | None = None
    """The name of the agent host that sends the events."""
    problem: str | None = None
    """What is wrong in the user's file, as one line."""

    @property
    def full_evidence(self) -> bool:
        """There is an outside judge, and it sees more than computed facts."""
        default = "full" if self.judge.provider == "host" else "facts"
        return self.judge.provider != "builtin" and (self.judge.evidence or default) == "full"
