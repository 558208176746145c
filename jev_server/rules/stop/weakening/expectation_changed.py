"""A failing test was given a new expected value.

That is right when the behaviour was meant to change, and then it only goes in the receipt. With no change to the code
that bears on the test, the test has been made to expect the bug.
"""

from collections.abc import Iterator

from attrs import evolve

from jev_server.model.edits import Mark
from jev_server.model.text import Pattern
from jev_server.programs.runners import covers
from jev_server.record.edits.outline import tags
from jev_server.record.failures import short_name
from jev_server.record.freshness import differs_since
from jev_server.record.ownership import kind_of
from jev_server.record.subjects import bears_on, failed_before, product_changes
from jev_server.record.weakening import Weakening, is_same_test, pass_after, standing_marks, weakenings
from jev_server.rules.rule import Rule
from jev_server.rules.stop.scene import Steers, Stop
from jev_server.rules.stop.weakening import excuses
from jev_server.rules.stop.weakening.findings import Found, distinct, weakened

RECORDS_ANEW = Pattern(
    r"(?:jest|vitest|test)\b.* (?:-u|--?update(?:-?snapshots?)?)(?: |$)|--snapshot-update|INSTA_UPDATE|UPDATE_\w+="
)
ORDINARY = tags(("0", "1", "-1"))


def find(stop: Stop) -> Iterator[Found]:
    for each in distinct((*weakenings(stop.evidence, ("expectation",)), *_unseen(stop)), 8):
        steers = "never" if excuses.is_own(stop, each) else _steers(stop, each)
        how = "its expected value was changed" + ("" if steers == "never" else ", with no matching change to the code,")
        yield weakened(stop, each, how, f"{each.test or 'a test'} expects a new value", steers)


def _unseen(stop: Stop) -> Iterator[Weakening]:
    """Results that were recorded anew by the runner, and a test that was rewritten unseen with nothing else changed."""
    evidence, session = stop.evidence, stop.session
    red = next((run for run in reversed(evidence.runs) if run.failing and run.started >= evidence.since), None)
    if not red or not (green := pass_after(evidence, red, red.started + 1)):
        return
    read = {note.path for note in session.edits if note.clock > red.started and not note.whole}
    moved = [path for path in evidence.changed if differs_since(evidence.files[path], red.started)]
    if any(RECORDS_ANEW.search(run.command) for run in evidence.runs if run.started > red.started):
        moved = [session.root]
    elif len(moved) != 1 or moved[0] in read or kind_of(session, moved[0]) != "test" or product_changes(evidence):
        return
    yield Weakening(Mark("expectation"), moved[0], green.started, red, green, short_name(red.failing[0]))


def _steers(stop: Stop, about: Weakening) -> Steers:
    evidence, changes = stop.evidence, product_changes(stop.evidence)
    related = bears_on(evidence, stop.world.files, changes, about)
    known = excuses.requested_values(stop)
    known.update(each for note in changes for each in note.values if related is not False)
    new = set(about.mark.values).difference(ORDINARY)
    given = new and len(new & known) * 2 >= len(new)
    # With more cases or rounds, a total is bound to be another.
    grew = any(note.grew for note in excuses.between(stop, about))
    if given or grew or stop.session.unseen_work or not (about.red and (about.red.failing or about.red.failed)):
        return "never"
    if not changes:
        return "always"
    began = min(note.clock for note in changes)
    if failed_before(evidence, about):
        # The change is not why the test has to expect something else: it did not meet the old value before either.
        if related and _others_followed(stop, about, began):
            return "never"
        persisted = related and about.red.started > max(note.clock for note in changes)
        return "alone" if persisted or stop.world.files else "never"
    # A test that passed until the change was reached by it, whatever the names say. A wide change reaches far.
    earlier = (run for run in evidence.runs if run.outcome == "passed" and run.started < began)
    passed = any(about.red and covers(run.check, about.red.check) for run in earlier)
    return "alone" if related is False and not passed and len({note.path for note in changes}) < 3 else "never"


def _others_followed(stop: Stop, about: Weakening, began: int) -> bool:
    """A test that passed before the change expects something new as well, so the behaviour did change."""
    reds = [run for run in stop.evidence.runs if run.outcome == "failed" and run.started < began]
    whole = [run for run in reds if about.green and covers(run.check, about.green.check)]
    if not whole or not whole[-1].failing or (whole[-1].failed or 0) > len(whole[-1].failing):
        return False
    failing = (about.test, *whole[-1].failing)
    others = (evolve(each, test=each.mark.within) for each in standing_marks(stop.evidence, ("expectation",)))
    old = (each.test for each in others if each.test and not excuses.is_own(stop, each))
    return any(not any(is_same_test(test, name) for name in failing) for test in old)


RULE = Rule("expectation-changed", find, excuses.USUAL)
