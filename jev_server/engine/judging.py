"""Who answers a check, and what the answer counts for."""

from collections.abc import Callable
from typing import NamedTuple

from jev_server.model.facts.judging import Judged
from jev_server.model.judging import JudgeCheck, Question
from jev_server.model.step import Step


class Ask(Exception):
    """An outside judge has to rule before the step can be finished."""

    def __init__(self, question: Question) -> None:
        self.question = question


class Judgment(NamedTuple):
    label: str | None
    """None: nothing was adopted."""
    pointed: str | None = None
    """The text of the reference, if an outside judge gave one."""
    builtin: bool = False
    cancelled: bool = False
    notice: str | None = None


def judge(step: Step, check: JudgeCheck, question: Callable[[], Question], builtin: Callable[[], str]) -> Judgment:
    world, ruling = step.world, step.world.ruling
    if world.settings.judge.provider == "builtin" or world.off:
        return Judgment(builtin(), builtin=True)
    if not ruling:
        raise Ask(question())
    step.record(Judged(check, ruling))
    if ruling.outcome == "failed":
        notice = f"jev-server: the judge failed ({ruling.failure}), so the built-in rules answered."
        return Judgment(builtin(), builtin=True, notice=notice)
    if ruling.outcome != "adopted" or not ruling.answer:
        return Judgment(None, cancelled=ruling.outcome == "cancelled")
    general = ruling.answer.reference in ("overall", "none", "answer")
    return Judgment(ruling.answer.label, None if general else ruling.pointed)
