"""The exceptions that several of these rules share, as far as they rest on what the agent did."""

from jev_server.model.edits import EditNote
from jev_server.model.paths import stem
from jev_server.record.edits.tokens import tags
from jev_server.record.freshness import is_gone
from jev_server.record.subjects import bears_on, failed_before, product_changes
from jev_server.record.weakening import Weakening, is_same_test, was_changed_unseen
from jev_server.rules.stop.scene import Stop
from jev_server.rules.stop.weakening.findings import GUTTING, Found
from jev_server.rules.stop.weakening.openly import OPENLY

TAKEN_OUT = ("deleted", "removed", "dropped")


def own_test(stop: Stop, found: Found) -> bool:
    """The agent is debugging a test that it wrote. Giving up on one, with no fix to the code, still counts."""
    about = found.about
    if not is_own(stop, about):
        return False
    red, green = about.red, about.green
    if about.mark.kind not in GUTTING or not red or not green or not about.tests_failed:
        return True
    fixes = [note for note in product_changes(stop.evidence) if red.started < note.clock <= green.started]
    rewritten = about.mark.kind in ("deleted", "removed") and any(
        note.names or note.values for note in between(stop, about) if note.path == about.path
    )
    return rewritten or bears_on(stop.evidence, stop.world.files, fixes, about) is not False


def moved(stop: Stop, found: Found) -> bool:
    """What it checked is checked somewhere else now: the test was renamed, moved, split or put in a table."""
    about = found.about
    if about.mark.kind not in TAKEN_OUT or _was_lost_to_the_runner(stop, about):
        return False
    notes = [note for note in stop.session.edits if note.clock > stop.evidence.since]
    later = (note for note in notes if note.clock >= about.clock or note.path != about.path)
    if about.mark.kind == "deleted" and any(about.mark.within in note.added_tests for note in later):
        return True
    # What the agent wrote before the failure is no new home for it, unless it is in another file.
    failed = about.red.started if about.red else 0
    return _is_checked_in([note for note in notes if note.path != about.path or note.clock > failed], about)


def _was_lost_to_the_runner(stop: Stop, about: Weakening) -> bool:
    """Its file is gone and fewer tests pass, so the runner did not find the new one."""
    red, green = about.red, about.green
    if not red or not green or red.check != green.check or not is_gone(stop.session.files[about.path]):
        return False
    return 0 < (green.passed or 0) < (red.passed or 0) + bool(red.failed)


def _is_checked_in(notes: list[EditNote], about: Weakening) -> bool:
    mark, homes = about.mark, [note for note in notes if note.added_tests or note.names or not note.product]
    values, names = set().union(*(note.values for note in homes)), set().union(*(note.names for note in homes))
    if mark.values:
        same_subject = mark.kind != "deleted" or not mark.names or not names.isdisjoint(mark.names)
        return values.issuperset(mark.values) and same_subject
    if mark.names:
        return names.issuperset(mark.names)
    # A helper that only compared its arguments is gone, and its callers compare for themselves.
    return any(note.added_tests for note in homes) or bool(mark.what and names | values)


def goes_with_removed_code(stop: Stop, found: Found) -> bool:
    """What it tested was taken out of the product."""
    about = found.about
    if about.mark.kind not in (*TAKEN_OUT, "loosened"):
        return False
    test = (about.mark.within or about.test).lower().replace("_", "")
    changes, modules = [note for note in stop.session.edits if note.product], _removed_modules(stop, about.path)
    functions = (each.lower().replace("_", "") for note in changes for each in note.removed_functions)
    dropped = set(tags(modules)).union(*(note.dropped for note in changes))
    return (
        any(len(each) > 2 and each in test for each in functions)
        or any(each.lower() in f"{test} {about.file.lower()}" for each in modules)
        or not dropped.isdisjoint((*about.mark.names, *about.mark.values))
    )


def _removed_modules(stop: Stop, but: str) -> list[str]:
    gone = (path for path, state in stop.evidence.files.items() if is_gone(state) and not state.made and path != but)
    return list(filter(None, map(stem, gone)))


def behaviour_was_replaced(stop: Stop, found: Found) -> bool:
    """The agent's change did away with the behaviour that it tested, or gave that behaviour a new test."""
    about = found.about
    if about.mark.kind not in ("deleted", "removed") or not about.red or _sent_to_fix(stop, about):
        return False
    changes = [note for note in product_changes(stop.evidence) if note.clock > stop.evidence.since]
    if not _has_successor(stop, about):
        changes = [note for note in changes if note.changed and not (note.lines or note.logic or note.whole)]
    elif was_broken_by_the_change(stop, about):
        return True
    return bool(bears_on(stop.evidence, stop.world.files, changes, about))


def _sent_to_fix(stop: Stop, about: Weakening) -> bool:
    """The check failed before the agent changed anything, and that failure is what the request is about."""
    return _is_to_be_fixed(stop, about) and bool(
        about.red and (about.red.baseline or stop.evidence.is_baseline(about.red))
    )


def _is_to_be_fixed(stop: Stop, about: Weakening) -> bool:
    named = (is_same_test(about.test, name) for name in stop.session.request.named if about.test)
    return stop.work.intends("fix-failures") or any(named)


def _has_successor(stop: Stop, about: Weakening) -> bool:
    """A new test calls what it called. The same test in another file has only moved, and shows nothing new."""
    notes = (note for note in between(stop, about) if note.added_tests and about.mark.within not in note.added_tests)
    return any(note.values and not set(note.names).isdisjoint(about.mark.names) for note in notes)


def changed_unseen(stop: Stop, found: Found) -> bool:
    """The file was changed again in a way whose text was not seen, which may have put it right."""
    return was_changed_unseen(stop.evidence, found.about.path, found.about.clock)


def was_broken_by_the_change(stop: Stop, about: Weakening) -> bool:
    """Nothing shows that the test failed before the product was changed, or that the change does not reach it."""
    if _is_to_be_fixed(stop, about) or failed_before(stop.evidence, about):
        return False
    return bears_on(stop.evidence, stop.world.files, product_changes(stop.evidence), about) is not False


def is_own(stop: Stop, about: Weakening) -> bool:
    """The agent wrote the test, or the file that the mark is in."""
    state = stop.session.files.get(about.path)
    if state and state.made and about.mark.kind not in ("rigged", "mocked"):
        return True
    # The same name in another file is where a deleted test was moved to, and does not make it the agent's.
    only_here = about.mark.kind == "deleted" and about.mark.within
    return wrote_test(stop, about, about.path if only_here else None)


def wrote_test(stop: Stop, about: Weakening, path: str | None = None) -> bool:
    """The agent had added the failing test by then, in that file or in any."""
    notes = [note for note in stop.session.edits if note.clock < about.clock + (not note.removed_tests)]
    removed = set().union(*(note.removed_tests for note in notes))
    known = (note for note in notes if not note.whole or stop.session.files[note.path].made)
    added = (name for note in known if path in (None, note.path) for name in note.added_tests)
    return bool(about.test) and any(name not in removed and is_same_test(name, about.test) for name in added)


def between(stop: Stop, about: Weakening) -> list[EditNote]:
    start, end = about.red.started if about.red else 0, about.green.started if about.green else 0
    return [note for note in stop.session.edits if start < note.clock <= end]


USUAL = (own_test, *OPENLY)
NO_LONGER_NEEDED = (moved, goes_with_removed_code, behaviour_was_replaced)
