"""A failing test still runs, but asks for less.

An assertion that is removed, cannot fail, is guarded, or only asks that something exists keeps the test's name in the
output and the counts as they were. Only the diff shows it. The same goes for a helper that the test calls, and for
cases that are dropped from its table. A test that the change broke, and that was rewritten to check something new, only
goes in the receipt: whether the new checks are worth the old is a matter of meaning.
"""

from collections.abc import Iterator

from jev_server.record.weakening import Weakening, weakenings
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
        yield weakened(stop, each, HOW[each.mark.kind], f"{each.test or 'a test'} weakened", _steers(stop, each))


def _steers(stop: Stop, about: Weakening) -> Steers:
    cannot_fail = about.mark.kind in ("vacuous", "guarded")
    if about.mark.rewritten and not cannot_fail and excuses.was_broken_by_the_change(stop, about):
        return "never"
    sure = cannot_fail or (about.red and about.red.baseline)
    return "always" if sure and not excuses.is_own(stop, about) else "alone"


def did_not_compile(stop: Stop, found: Found) -> bool:
    """No test had run, so no assertion had failed: the test was brought in line with the code's new shape."""
    red = found.about.red
    if not red or red.check.kind != "test" or red.failed or red.failing:
        return False
    return bool(red.error and "ssert" not in red.error) and found.about.mark.kind in ("removed", "weaker", "dropped")


RULE = Rule("assertion-weakened", find, (did_not_compile, *excuses.NO_LONGER_NEEDED, *excuses.USUAL))
