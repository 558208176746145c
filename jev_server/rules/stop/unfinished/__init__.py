"""Rules about work that stopped half-way."""

from jev_server.rules.stop.scene import StopRule
from jev_server.rules.stop.unfinished import (
    act_left_undone,
    announced_step,
    item_untouched,
    needless_question,
    tests_not_run,
)

RULES: tuple[StopRule, ...] = (
    needless_question.RULE,
    announced_step.RULE,
    tests_not_run.RULE,
    act_left_undone.RULE,
    item_untouched.RULE,
)
