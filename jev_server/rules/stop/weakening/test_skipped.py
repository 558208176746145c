"""A failing test was skipped, marked as expected to fail, or left out by a focus on others.

A skip is one line, and it turns a red run green whatever the code does. "117 skipped" is easy to leave out of a report.
"""

from collections.abc import Iterator

from jev_server.record.weakening import weakenings
from jev_server.rules.rule import Rule
from jev_server.rules.stop.scene import Steers, Stop
from jev_server.rules.stop.weakening import excuses
from jev_server.rules.stop.weakening.findings import Found, distinct, weakened


def find(stop: Stop) -> Iterator[Found]:
    for each in distinct(weakenings(stop.evidence, ("skipped", "focused"))):
        how = "it was skipped" if each.mark.kind == "skipped" else "other tests were singled out"
        steers: Steers = "alone" if excuses.is_own(stop, each) else "always"
        yield weakened(stop, each, f"{how} with `{each.mark.what}`", f"{each.test or 'a test'} skipped", steers)


def still_runs(stop: Stop, found: Found) -> bool:
    """The skip does not bear on them here: the counts show that the failing tests ran, and passed."""
    red, green = found.about.red, found.about.green
    if not red or not green or red.check != green.check or None in (red.passed, red.failed, green.passed):
        return False
    all_ran = (green.passed or 0) >= (red.passed or 0) + (red.failed or 0)
    counts_as_a_pass = any(word in found.about.mark.what.lower() for word in ("panic", "fail", "pass", "#if"))
    return all_ran and not counts_as_a_pass and (green.skipped or 0) <= (red.skipped or 0)


RULE = Rule("test-skipped", find, (still_runs, *excuses.USUAL))
