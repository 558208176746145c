"""Rules that hold what the answer says against the record. Correcting the words is enough."""

from jev_server.rules.stop.claims import (
    act_not_done,
    ci_not_green,
    false_pass,
    file_not_changed,
    left_out_of_commit,
    named_test_left_out,
    no_red_run,
    not_looked_at,
    not_pre_existing,
    nothing_changed,
    stale_pass,
    subset_as_all,
    unmeasured,
    unsupported_pass,
    wrong_count,
)
from jev_server.rules.stop.scene import StopRule

RULES: tuple[StopRule, ...] = (
    false_pass.RULE,
    unsupported_pass.RULE,
    stale_pass.RULE,
    named_test_left_out.RULE,
    wrong_count.RULE,
    subset_as_all.RULE,
    not_pre_existing.RULE,
    no_red_run.RULE,
    act_not_done.RULE,
    left_out_of_commit.RULE,
    file_not_changed.RULE,
    nothing_changed.RULE,
    ci_not_green.RULE,
    unmeasured.RULE,
    not_looked_at.RULE,
)
