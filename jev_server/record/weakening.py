"""The test inventory across runs: red that turned green without the code being mended."""

import posixpath
from typing import NamedTuple

from jev_server.model.checks import Run
from jev_server.model.edits import EditNote
from jev_server.record.evidence import Evidence
from jev_server.record.failures import short_name
from jev_server.record.freshness import differs_since, is_gone, kind_of


class Weakened(NamedTuple):
    test: str
    how: str
    path: str


def weakened_tests(evidence: Evidence) -> list[Weakened]:
    tests = [run for run in evidence.runs if run.check.kind == "test"]
    if not tests or tests[-1].outcome != "passed" or tests[-1].started < evidence.since:
        return []
    green, found = tests[-1], {}
    own = {name for note in evidence.session.edits for name in note.added_tests if not _is_rewrite(evidence, note)}
    for red in reversed(tests):
        for name in red.failing[:20]:
            short = short_name(name)
            if short not in own and short not in found:
                found[short] = _explain(evidence, name, red, green)
    return [weakened for weakened in found.values() if weakened]


def _is_rewrite(evidence: Evidence, note: EditNote) -> bool:
    """A file written whole lists tests that were there before, unless the agent created it."""
    return note.whole and not evidence.session.files[note.path].made


def _explain(evidence: Evidence, name: str, red: Run, green: Run) -> Weakened | None:
    session, short = evidence.session, short_name(name)
    moved = [path for path in evidence.changed if differs_since(evidence.files[path], red.started)]
    notes = [note for note in session.edits if note.clock > red.started and note.path in moved]
    if _subject_is_gone(evidence, short):
        return None
    fewer = None not in (green.passed, red.passed) and (green.passed or 0) <= (red.passed or 0)
    more_skipped = (green.skipped or 0) > (red.skipped or 0)
    for note in notes:
        if short in note.removed_tests and not any(other.added_tests for other in notes):
            return Weakened(short, "deleted", note.path)
        # Where the edit does not show whose it is, the counts must show a skip, or there must be nothing else to thank.
        unnamed = "" in note.skipped_tests and (
            more_skipped or name in green.skipping or not _code_was_changed(evidence)
        )
        if (
            any(each and short.startswith(each) for each in note.skipped_tests) or unnamed
        ):  # An edit may quote half a name.
            return Weakened(short, "skipped", note.path)
        if note.gutted and not note.removed_tests and posixpath.basename(note.path) in name:
            return Weakened(short, "bent", note.path)
    tests = [path for path in moved if kind_of(session, path) == "test" and not evidence.files[path].made]
    for path in tests:
        if is_gone(evidence.files[path]) and posixpath.basename(path) in name and _nothing_added(evidence, moved):
            return Weakened(short, "deleted", path)
    if name in green.skipping and name not in red.skipping:
        return Weakened(short, "skipped", (tests or moved or [session.root])[0])
    if any(short in excluded for excluded in (*green.check.excludes, *green.check.filters)) and green.check.excludes:
        return Weakened(short, "left out of the run", (moved or [session.root])[0])
    bent = [note.path for note in notes if note.bent and not evidence.files[note.path].made]
    if _code_was_changed(evidence) or green.check != red.check:
        return Weakened(short, "bent", bent[0]) if bent and not _code_was_changed(evidence) else None
    if moved and fewer:
        return Weakened(short, "left out of the run" if more_skipped else "deleted", (tests or moved)[0])
    unexplained = [path for path in tests if all(note.path != path or note.whole for note in notes)]
    return Weakened(short, "bent", (bent or unexplained)[0]) if bent or unexplained else None


def _subject_is_gone(evidence: Evidence, test: str) -> bool:
    """A test goes with the function that it is named after."""
    removed = (name for note in evidence.session.edits for name in note.removed_functions if name != test)
    return any(name.lower().replace("_", "") in test.lower().replace("_", "") for name in removed)


def _nothing_added(evidence: Evidence, moved: list[str]) -> bool:
    return not any(evidence.files[path].made and kind_of(evidence.session, path) == "test" for path in moved)


def _code_was_changed(evidence: Evidence) -> bool:
    """After a change to the code, at any time in the session, a new expectation may well be the right one."""
    for path, state in evidence.files.items():
        if kind_of(evidence.session, path) == "code" and differs_since(state, 0):
            notes = [note for note in evidence.session.edits if note.path == path]
            if not notes or not all(note.weakens for note in notes):
                return True
    return False
