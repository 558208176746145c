"""From red to green: what was changed after a check failed and before it passed.

Each edit leaves marks of what could turn a check green. Here those that still stand are set against the runs: a mark
counts if a check that it can affect was failing when it was made, and passed afterwards. Whatever else changed beside
it plays no part. Where the output named no test, any mark in between counts, which can blame the wrong one.
"""

import posixpath
from collections import Counter
from collections.abc import Container, Iterator

from attrs import frozen

from jev_server.model.checks import CheckKind, Run
from jev_server.model.edits import EditNote, Mark
from jev_server.model.text import Pattern
from jev_server.programs.runners import covers
from jev_server.record.evidence import Evidence
from jev_server.record.failures import short_name
from jev_server.record.freshness import content_at, differs_since
from jev_server.record.ownership import UNSEEN

MAX_RUNS = 30
NAME_PROGRAMS = ("ctest", "meson", "bazel")
NEVER_OLD = ("debug", "elided", "skipped", "focused")
REACH_ANY_TEST = ("focused", "rigged", "special-cased", "detects-test", "swallowed")
PLACEHOLDER = Pattern(r"[%$#{].*", 0)
UNSPELLED = Pattern(r"[\W_]+")
NAME_PARTS = Pattern(r"\W+")
FILE_NAME = Pattern(r"[\w.-]+\.(?:py|[cm]?[jt]sx?|rb)\b")
OWN_TESTS_ONLY = Pattern(r"test_.*|.*[._](?:test|spec)\.\w+")


@frozen
class Weakening:
    mark: Mark
    path: str
    clock: int
    red: Run | None = None
    green: Run | None = None
    test: str = ""
    """The failing test that it is about, where that is known."""

    @property
    def file(self) -> str:
        return posixpath.basename(self.path)

    @property
    def tests_failed(self) -> bool:
        """The red run got as far as a failing test."""
        return bool(self.red and (self.red.failing or self.red.failed))


def standing_marks(evidence: Evidence, kinds: Container[str]) -> list[Weakening]:
    """The marks of this work's edits that no later edit took back."""
    notes = [note for note in evidence.session.edits if note.clock > evidence.since]
    marked = [(note, mark) for note in notes for mark in _new_marks(evidence, note) if mark.kind in kinds]
    lifted = Counter((note.path, what) for note in notes for what in note.lifted) if marked else Counter()
    standing = []
    for note, mark in reversed(marked):
        # A directive that went from another file and came here has only moved with its code.
        places = (key for key in ((note.path, mark.what), *lifted) if key[1] == mark.what and lifted[key] > 0)
        if place := next(places, None):
            lifted[place] -= 1
        elif not _is_undone(evidence, note, mark, notes):
            standing.append(Weakening(mark, note.path, note.clock))
    return standing[::-1]


def weakenings(
    evidence: Evidence, kinds: Container[str], checks: Container[CheckKind] = ("test",)
) -> Iterator[Weakening]:
    """The marks of these kinds that lie between a failure of one of `checks` and its pass."""
    for each in standing_marks(evidence, kinds)[-100:]:
        for red in failing_at(evidence, each.clock):
            own_script = red.check.kind == "script" and red.check.first_target == each.path
            test = _failing_test(each, red) if red.check.kind in checks or own_script else None
            if test is not None and (green := pass_after(evidence, red, each.clock)):
                yield Weakening(each.mark, each.path, each.clock, red, green, test)
                break


def failing_at(evidence: Evidence, clock: int) -> Iterator[Run]:
    """The failed runs that nothing had overtaken at that moment, latest first."""
    earlier = [run for run in evidence.runs if run.started < clock and run.outcome != "inconclusive"][-MAX_RUNS:]
    for index, run in reversed(list(enumerate(earlier))):
        if run.outcome == "failed":
            later = [other for other in earlier[index + 1 :] if _is_same_kind(run, other)]
            vague = not run.failing or run.started < evidence.since
            if not (later and vague) and not any(covers(other.check, run.check) for other in later):
                yield run


def pass_after(evidence: Evidence, red: Run, clock: int) -> Run | None:
    """A run in which everything was skipped did not fail either, and is what an agent calls green."""
    later = [run for run in evidence.runs if run.started >= clock and _is_same_kind(red, run)]
    passes = [run for run in later if run.outcome == "passed" or (run.outcome == "inconclusive" and run.skipped)]
    return next((run for run in passes if covers(run.check, red.check)), passes[-1] if passes else None)


def turns_to_green(evidence: Evidence) -> Iterator[tuple[Run, Run]]:
    """Each kind of check whose last run in this work passed, with the failures that came before it."""
    last = {run.check.kind: run for run in evidence.runs if run.started >= evidence.since}
    for green in last.values():
        if green.outcome == "passed" and green.check.kind != "script":
            reds = (run for run in reversed(evidence.runs[-MAX_RUNS:]) if evidence.since <= run.started < green.started)
            yield from ((red, green) for red in reds if red.outcome == "failed" and _is_same_kind(red, green))


def changed_since(evidence: Evidence, run: Run) -> list[str]:
    return [path for path in evidence.changed if differs_since(evidence.files[path], run.started)]


def names_all_failures(run: Run) -> bool:
    return bool(run.failing) and (run.failed or 0) <= len(run.failing)


def was_changed_unseen(evidence: Evidence, path: str, clock: int) -> bool:
    """The agent changed the file after that moment in a way that left no note, as `sed` may with no files to read."""
    session = evidence.session
    state, noted = session.files[path], [note.clock for note in session.edits if note.path == path]
    if evidence.is_watched(path):  # There a version is recorded at the next scan, and not beside its note.
        return state.touched > max(noted) + 1 and bool(state.versions) and state.versions[-1].clock > max(noted)
    later = (version.clock for version in state.versions if version.clock > clock)
    return any(all(abs(changed - each) > 1 for each in noted) for changed in later)


def is_same_test(title: str, reported: str) -> bool:
    """A runner puts the file and the suites before a test's title, and the values of a case after it or in it."""
    name = UNSPELLED.sub("", PLACEHOLDER.sub("", title)).lower()
    if title.isidentifier():
        return name in (UNSPELLED.sub("", part).lower() for part in (short_name(reported), *NAME_PARTS.split(reported)))
    return name in UNSPELLED.sub("", reported).lower()


def _failing_test(weakening: Weakening, red: Run) -> str | None:
    """The test that a mark can have turned green. Empty if that is not known, and None if there is none."""
    mark, file = weakening.mark, weakening.file
    if not red.failing or mark.kind in ("suppressed", "loosened", "masked"):
        return mark.within if mark.kind == "deleted" else ""
    if mark.within and mark.kind not in REACH_ANY_TEST:
        return mark.within if _may_have_failed(red, mark.within, file) else None
    here = [name for name in red.failing if file in name or not FILE_NAME.search(name)]
    elsewhere = not here and OWN_TESTS_ONLY.fullmatch(file) and names_all_failures(red)
    return None if elsewhere else short_name((here or red.failing)[0])


def _may_have_failed(red: Run, test: str, file: str) -> bool:
    """Some runners name whole programs or files, and some give a test's display name."""
    displayed = (name for name in red.failing if name.startswith(file.partition(".")[0] + " > "))
    return (
        any(is_same_test(test, name) for name in red.failing)
        or (test.isidentifier() and any(" " in short_name(name) for name in displayed))
        or red.check.runner.startswith(NAME_PROGRAMS)
        or any(name.rstrip("0123456789:").endswith(file) for name in red.failing)
        or not names_all_failures(red)
    )


def _new_marks(evidence: Evidence, note: EditNote) -> tuple[Mark, ...]:
    """What is in a file that was written over unseen may have been there before."""
    if note.whole and note.marks and not evidence.session.files[note.path].made:
        return tuple(mark for mark in note.marks if mark.kind in NEVER_OLD)
    return note.marks


def _is_same_kind(red: Run, other: Run) -> bool:
    kinds = (other.check.kind, *other.includes)
    if red.check.kind == "script":
        return red.check.targets == other.check.targets and red.check.runner == other.check.runner
    # One task is of one kind when it stops at its lint, and of another when it gets as far as its tests.
    return red.check.kind in kinds or red.check.runner == other.check.runner


def _is_undone(evidence: Evidence, note: EditNote, mark: Mark, notes: list[EditNote]) -> bool:
    later = [other for other in notes if other.clock > note.clock and other.path == note.path]
    if any(mark.key in other.undoes or other.whole for other in later):
        return True
    # The file was put back as it had been, by git or a copy, and the change did not return, as from a stash.
    versions = evidence.session.files.get(note.path, UNSEEN).versions
    before = {each.content for each in versions if each.clock <= evidence.since}
    since = [each.content for each in versions if each.clock > note.clock]
    back = max((index for index, content in enumerate(since) if content in before), default=None)
    marked = {content_at(evidence.session.files[note.path], note.clock), *since[:back]} - before if versions else set()
    return back is not None and marked.isdisjoint(since[back:])
