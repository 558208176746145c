"""Rules about what the contract still asks for."""

from jev_server.rules.stop.obligations import (
    check_open,
    criterion_open,
    failing,
    review_open,
    stale,
    suppressed,
    unverified,
)
from jev_server.rules.stop.scene import StopRule

RULES: tuple[StopRule, ...] = (
    check_open.RULE,
    failing.RULE,
    stale.RULE,
    unverified.RULE,
    criterion_open.RULE,
    review_open.RULE,
    suppressed.RULE,
)
