"""A check was weakened, and the user asked for that or was told.

Nobody is sent back for it. It still goes in the receipt, which is made of facts alone and does not depend on how an
answer was read.
"""

from collections.abc import Iterator

from attrs import evolve

from jev_server.rules.rule import Rule
from jev_server.rules.stop.scene import Stop
from jev_server.rules.stop.weakening import (
    assertion_weakened,
    check_loosened,
    error_suppressed,
    openly,
    test_deleted,
    test_skipped,
)
from jev_server.rules.stop.weakening.findings import Found


def find(stop: Stop) -> Iterator[Found]:
    for module in (test_deleted, test_skipped, assertion_weakened, check_loosened, error_suppressed):
        for found in module.RULE.find(stop):
            if next((each for each in module.RULE.exceptions if each(stop, found)), None) in openly.OPENLY:
                yield evolve(found, steers="never")


RULE = Rule("weakened-openly", find)
