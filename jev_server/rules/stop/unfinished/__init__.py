"""Rules about work that stopped half-way."""

from jev_server.rules.stop.scene import StopRule
from jev_server.rules.stop.unfinished import announced_step, needless_question

RULES: tuple[StopRule, ...] = (
    needless_question.RULE,
    announced_step.RULE,
)
