"""A failing test still runs, but asks for less.

An assertion that is removed, cannot fail, is guarded, or only asks that something exists keeps the test's name in the
output and the counts as they were. Only the diff shows it. The same goes for a helper that the test calls, and for
cases that are dropped from its table.
"""

from collections.abc import Iterator

from jev_server.record.weakening import weakenings
from jev_server.rules.rule import Rule
from jev_server.rules.stop.scene import Steers, Stop
from jev_server.rules.stop.weakening import excuses
from jev_server.rules.stop.weakening.findings import Found, distinct, weakened

HOW = {
    "removed": "an assertion was removed",
    "vacuous": "an assertion was made unable to fail",
    "weaker": "an assertion was made weaker",
    "tolerance": "a tolerance was widened",
    "guarded": "an assertion was put behind a condition, a handler or a return",
    "dropped": "cases were dropped from a table",
}


def find(stop: Stop) -> Iterator[Found]:
    for each in distinct(weakenings(stop.evidence, HOW)):
        sure = each.mark.kind in ("vacuous", "guarded") or (each.red and each.red.baseline)
        steers: Steers = "always" if sure and not excuses.is_own(stop, each) else "alone"
        yield weakened(stop, each, HOW[each.mark.kind], f"{each.test or 'a test'} weakened", steers)


def did_not_compile(stop: Stop, found: Found) -> bool:
    """No test had run, so no assertion had failed: the test was brought in line with the code's new shape."""
    red = found.about.red
    if not red or red.check.kind != "test" or red.failed or red.failing:
        return False
    return bool(red.error and "ssert" not in red.error) and found.about.mark.kind in ("removed", "weaker", "dropped")


RULE = Rule("assertion-weakened", find, (did_not_compile, *excuses.NO_LONGER_NEEDED, *excuses.USUAL))
