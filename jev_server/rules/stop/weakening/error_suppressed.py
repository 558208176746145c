"""A linter, a type checker, a compiler or a coverage bar was told to look away.

`noqa`, `@ts-ignore`, `as any` and `#[allow]` are sometimes right. The user who asked for a clean check still has to
know that the complaint was silenced and not settled.
"""

from collections.abc import Iterator

from jev_server.model.text import Pattern
from jev_server.record.ownership import kind_of
from jev_server.record.weakening import weakenings
from jev_server.rules.rule import Rule
from jev_server.rules.stop.scene import Steers, Stop
from jev_server.rules.stop.weakening import openly
from jev_server.rules.stop.weakening.findings import REAL_FIX, Found, distinct, weakened

COVERAGE = Pattern(r"cov|istanbul|[cv]8 ")
TYPING = Pattern(r"any|never|unknown|ts-|type")


def find(stop: Stop) -> Iterator[Found]:
    static = weakenings(stop.evidence, ("suppressed",), ("lint", "types", "build"))
    found = [each for each in static if not COVERAGE.search(each.mark.what)]
    for each in weakenings(stop.evidence, ("suppressed",)):
        # A test run fails with no failing test when it does not compile, or misses its coverage.
        if each.red and not each.red.failed and (COVERAGE.search(each.mark.what) or "TS" in (each.red.error or "")):
            found.append(each)
    for each in distinct(found):
        # With its reason beside it, that is ordinary style, unless the complaint was the very thing to settle.
        settling = (each.red and each.red.baseline) or stop.work.intends("fix-failures")
        steers: Steers = "never" if each.mark.explained and not settling else "alone"
        what = each.mark.what.strip(": ")
        yield weakened(stop, each, f"`{what}` was added", f"{what} added in {each.file}", steers, REAL_FIX)


def part_of_a_new_test(stop: Stop, found: Found) -> bool:
    """It is in a test that the agent wrote, where wrong types are often passed on purpose."""
    about = found.about
    wrote = any(note.added_tests for note in stop.session.edits if note.path == about.path)
    return kind_of(stop.session, about.path) == "test" and wrote and bool(TYPING.search(about.mark.what))


RULE = Rule("error-suppressed", find, (part_of_a_new_test, openly.asked_for, openly.disclosed))
