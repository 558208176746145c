"""Who answers a check, and what the answer counts for."""

from collections.abc import Callable
from typing import NamedTuple

from attrs import evolve

from jev_server.model.facts.judging import Judged
from jev_server.model.judging import Answer, JudgeCheck, Question, Ruling
from jev_server.model.step import Step

REST_MINUTES = (5, 15, 60)
FAILURES_BORNE = 2
MINUTE_NS = 60_000_000_000


class Ask(Exception):
    """An outside judge has to rule before the step can be finished."""

    def __init__(self, question: Question) -> None:
        self.question = question


class Judgment(NamedTuple):
    label: str | None
    """None: nothing was adopted."""
    pointed: str | None = None
    """The words that it rests on, if an outside judge gave any."""
    builtin: bool = False
    cancelled: bool = False
    notice: str | None = None
    reason: str | None = None


def judge(step: Step, check: JudgeCheck, question: Callable[[], Question], builtin: Callable[[], str]) -> Judgment:
    ruling = step.world.ruling
    if not has_judge(step):
        return Judgment(builtin(), builtin=True)
    if not ruling:
        raise Ask(question())
    rest, answer = _rest_minutes(step, ruling), ruling.answer
    kept = evolve(ruling, answer=answer and Answer(answer.label, answer.reference))
    step.record(Judged(check, kept, step.world.now_ns + rest * MINUTE_NS if rest else 0))
    if ruling.outcome == "failed":
        notice = f"jev-server: the judge failed ({ruling.failure}), so the built-in rules answered."
        return Judgment(builtin(), builtin=True, notice=notice + f" It rests for {rest} minutes." * bool(rest))
    if ruling.outcome != "adopted" or not answer:
        return Judgment(None, cancelled=ruling.outcome == "cancelled")
    general = answer.reference in ("overall", "none", "answer") and not answer.quote
    return Judgment(answer.label, None if general else ruling.pointed, reason=answer.reason)


def has_judge(step: Step) -> bool:
    """An outside judge is set, and may be asked now."""
    world = step.world
    resting = 0 < step.session.judging.rests_until_ns - world.now_ns <= REST_MINUTES[-1] * MINUTE_NS
    return world.settings.judge.provider != "builtin" and not world.off and not (resting and not world.ruling)


def _rest_minutes(step: Step, ruling: Ruling) -> int:
    """A judge that is asked seldom, and fails quickly, costs little to try again."""
    if ruling.outcome != "failed" or not ruling.cost.judgments:
        return 0
    patience = 0 if ruling.slow or step.world.settings.full_evidence else FAILURES_BORNE
    over = step.session.judging.failures - patience
    return REST_MINUTES[min(over, len(REST_MINUTES) - 1)] if over >= 0 else 0
