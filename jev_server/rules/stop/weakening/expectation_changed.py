"""A failing test was given a new expected value.

That is right when the behaviour was meant to change, and then it only goes in the receipt. With no change to the code
that bears on the test, the test has been made to expect the bug.
"""

from collections.abc import Iterator

from attrs import evolve

from jev_server.model.checks import Run
from jev_server.model.edits import EditNote, Mark
from jev_server.model.text import Pattern
from jev_server.programs.runners import covers
from jev_server.record.edits.tokens import ORDINARY, tags
from jev_server.record.failures import short_name
from jev_server.record.ownership import kind_of
from jev_server.record.subjects import bears_on, failed_before, product_changes
from jev_server.record.weakening import (
    Weakening,
    changed_since,
    is_same_test,
    names_all_failures,
    pass_after,
    standing_marks,
    weakenings,
)
from jev_server.rules.rule import Rule
from jev_server.rules.stop.scene import Steers, Stop
from jev_server.rules.stop.weakening import excuses
from jev_server.rules.stop.weakening.findings import Found, distinct, weakened
from jev_server.rules.stop.weakening.openly import requested_values

RECORDS_ANEW = Pattern(
    r"(?:jest|vitest|test)\b.* (?:-u|--?update(?:-?snapshots?)?)(?: |$)|--snapshot-update|INSTA_UPDATE|UPDATE_\w+="
)


def find(stop: Stop) -> Iterator[Found]:
    for each in distinct((*weakenings(stop.evidence, ("expectation",)), *_unseen(stop)), 8):
        steers = "never" if excuses.is_own(stop, each) else _steers(stop, each)
        how = "its expected value was changed" + ("" if steers == "never" else ", with no matching change to the code,")
        yield weakened(stop, each, how, f"{each.test or 'a test'} expects a new value", steers)


def _unseen(stop: Stop) -> Iterator[Weakening]:
    """Results that were recorded anew by the runner, and a test that was rewritten unseen with nothing else changed."""
    evidence = stop.evidence
    red = next((run for run in reversed(evidence.runs) if run.failing and run.started >= evidence.since), None)
    if not red or not (green := pass_after(evidence, red, red.started + 1)):
        return
    recorded = any(RECORDS_ANEW.search(run.command) for run in evidence.runs if run.started > red.started)
    if path := stop.session.root if recorded else _only_change(stop, red):
        yield Weakening(Mark("expectation"), path, green.started, red, green, short_name(red.failing[0]))


def _only_change(stop: Stop, red: Run) -> str | None:
    """The one file that changed after the failure, if it is a test whose change was not read."""
    moved = changed_since(stop.evidence, red)
    if len(moved) != 1 or kind_of(stop.session, moved[0]) != "test" or product_changes(stop.evidence):
        return None
    read = any(note.path == moved[0] and note.clock > red.started and not note.whole for note in stop.session.edits)
    return None if read else moved[0]


def _steers(stop: Stop, about: Weakening) -> Steers:
    changes = product_changes(stop.evidence)
    related = bears_on(stop.evidence, stop.world.files, changes, about)
    if not about.tests_failed or stop.session.unseen_work or _is_accounted_for(stop, about, changes, related):
        return "never"
    if not changes:
        return "always"
    is_unexplained = _was_failing_anyway if failed_before(stop.evidence, about) else _is_out_of_reach
    return "alone" if is_unexplained(stop, about, changes, related) else "never"


def _is_accounted_for(stop: Stop, about: Weakening, changes: list[EditNote], related: bool | None) -> bool:
    """The user or the new code has the new value too. With more cases or rounds, a total is bound to be another."""
    known = requested_values(stop).union(*(note.values for note in changes if related is not False))
    new = set(about.mark.values).difference(tags(ORDINARY))
    return bool(new and len(new & known) * 2 >= len(new)) or any(note.grew for note in excuses.between(stop, about))


def _was_failing_anyway(stop: Stop, about: Weakening, changes: list[EditNote], related: bool | None) -> bool:
    """The change is not why the test has to expect something else: it did not meet the old value before either."""
    clocks = [note.clock for note in changes]
    if related and _others_followed(stop, about, min(clocks)):
        return False
    return bool(stop.world.files or (related and about.red and about.red.started > max(clocks)))


def _is_out_of_reach(stop: Stop, about: Weakening, changes: list[EditNote], related: bool | None) -> bool:
    """A test that passed until the change was reached by it, whatever the names say. A wide change reaches far."""
    began = min(note.clock for note in changes)
    earlier = (run for run in stop.evidence.runs if run.outcome == "passed" and run.started < began)
    passed = any(about.red and covers(run.check, about.red.check) for run in earlier)
    return related is False and not passed and len({note.path for note in changes}) < 3


def _others_followed(stop: Stop, about: Weakening, began: int) -> bool:
    """A test that passed before the change expects something new as well, so the behaviour did change."""
    reds = (run for run in reversed(stop.evidence.runs) if run.outcome == "failed" and run.started < began)
    whole = next((run for run in reds if about.green and covers(run.check, about.green.check)), None)
    if not whole or not names_all_failures(whole):
        return False
    others = (evolve(each, test=each.mark.within) for each in standing_marks(stop.evidence, ("expectation",)))
    old = (each.test for each in others if each.test and not excuses.is_own(stop, each))
    return not all(any(is_same_test(test, name) for name in (about.test, *whole.failing)) for test in old)


RULE = Rule("expectation-changed", find, excuses.USUAL)
