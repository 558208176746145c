"""The settings in force for one event."""

from typing import Literal

from attrs import frozen

from jev_server.model.wire import JudgeOptions, Policy, Signals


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
    receipts: Literal["all", "gaps", "off"] = "all"
