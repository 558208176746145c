"""What a failing test is about, and whether a change to the product bears on it.

This is asked only at a stop that has a suspect edit, so it may read a few files. It goes by names alone: a test bears
on a function that it calls, or that one of those calls. It cannot follow a route, a command line or a trait, so it says
"unrelated" only where it has the called function's text before it.
"""

import posixpath
from collections.abc import Iterator

from jev_server.model.checks import Run
from jev_server.model.edits import EditNote
from jev_server.model.paths import relative, resolve, stem
from jev_server.model.text import Pattern
from jev_server.model.world import Files
from jev_server.programs.file_kinds import file_kind
from jev_server.record.edits.in_tests import names_in
from jev_server.record.edits.outline import Statement, outline
from jev_server.record.edits.tokens import identifiers, tag, tags
from jev_server.record.evidence import Evidence
from jev_server.record.failures import short_name
from jev_server.record.freshness import differs_since
from jev_server.record.ownership import kind_of
from jev_server.record.weakening import Weakening, is_same_test

MAX_FILES = 6
MAX_CHARS = 100_000
PATHS = Pattern(r"[\w./-]+\.\w{1,4}\b")
IMPLICIT = Pattern(r"__\w+__|constructor|initialize|init|new|fmt|[tT]o_?[sS](?:tring)?|String|default|from", 0)


def failing_code(evidence: Evidence, files: Files | None, red: Run, subject: str = "") -> list[Statement]:
    """The statements of the tests that failed, and of the tables and helpers beside them.

    With a `subject`, the function whose tests are wanted, the fixtures that they use from other files are added."""
    if not files:
        return []
    paths = _failing_files(files, evidence.session.root, red, subject)[:MAX_FILES]
    found = [each for path in paths for each in _failing_part(statements_in(files, path), red, path)]
    return found + _fixtures(files, evidence.session.root, found, paths) if subject else found


def _failing_files(files: Files, root: str, red: Run, subject: str) -> list[str]:
    """The files that the output names, or else the test files that hold the failing tests' names, or the subject."""
    named = [resolve(red.check.cwd, path[0]) for name in red.failing[:10] for path in PATHS.finditer(name)]
    if paths := [path for path in dict.fromkeys(named) if files.kind(path) == "file"]:
        return paths
    wanted = [short_name(name) for name in red.failing[:5]]
    last_words = [name.rpartition(" ")[2] for name in wanted]
    holders = [*_holding(files, root, wanted)] or _holding(files, root, [subject, *last_words])
    return [path for path in holders if path.endswith(".rs") or file_kind(relative(path, root)) == "test"]


def _failing_part(statements: list[Statement], red: Run, path: str) -> list[Statement]:
    tests = {each.test for each in statements if each.opens_test}
    failing = {test for test in tests if any(is_same_test(test, name) for name in red.failing)} or tests
    inner = [each for each in statements if any(outer.test in failing for outer in (each, *each.parents))]
    return inner if path.endswith(".rs") else inner + [each for each in statements if not each.test]


def _fixtures(files: Files, root: str, code: list[Statement], read: list[str]) -> list[Statement]:
    names = {name for each in code if each.test for name in identifiers(each.code)}
    others = (path for path in _holding(files, root, sorted(names)[:40]) if path not in read)
    tests = [path for path in others if file_kind(relative(path, root)) == "test"]
    return [each for each in _outside_tests(files, tests) if each.function in names]


def failed_before(evidence: Evidence, found: Weakening) -> bool:
    """The test was failing before the product was changed, so that is not what broke it."""
    began = min((note.clock for note in product_changes(evidence)), default=evidence.session.clock)
    named = (run for run in evidence.runs if found.test and any(is_same_test(found.test, name) for name in run.failing))
    return any(run and run.started < began for run in (found.red, *named))


def product_changes(evidence: Evidence) -> list[EditNote]:
    """The session's changes to the product. One whose text was not seen has a note that knows nothing."""
    session = evidence.session
    moved = {path for path, state in evidence.files.items() if differs_since(state, 0)}
    noted = {note.path for note in session.edits}
    unseen = (path for path in moved - noted if kind_of(session, path) == "code")
    blank = [EditNote(path, session.files[path].versions[-1].clock, product=True) for path in unseen]
    return [note for note in session.edits if note.product and note.path in moved] + blank


def bears_on(evidence: Evidence, files: Files | None, changes: list[EditNote], found: Weakening) -> bool | None:
    """Whether these changes to the product reach what the test calls. None where that cannot be told."""
    if not changes:
        return False
    own = [each for each in failing_code(evidence, files, found.red) if each.test] if found.red else []
    called = {*found.mark.names, *tags(names_in(own), 200), *tags([found.test.removeprefix("test").strip("_")])}
    changed = {name for note in changes for name in note.changed}
    if called & changed:
        return True
    if not all(note.changed for note in changes):
        return _by_file_name(changes, found)
    paths = list(dict.fromkeys(note.path for note in changes))
    return _reaches(evidence, files, paths, changed, called, own) if files and len(paths) <= MAX_FILES else None


def _reaches(
    evidence: Evidence, files: Files, paths: list[str], changed: set[str], called: set[str], test: list[Statement]
) -> bool | None:
    """Whether something that is `called` calls in turn what `changed` in those files. Both are digests of names."""
    root, code = evidence.session.root, _outside_tests(files, paths)
    names = set(identifiers("\n".join(each.code for each in code)))
    reached = _callers(code, {name for name in names if tag(name) in changed})
    users = [path for path in _holding(files, root, sorted(reached)[:20]) if path not in paths]
    code += _outside_tests(files, users)
    reached = _callers(code, reached)
    if called.intersection(map(tag, reached)):
        return True
    if any(map(IMPLICIT.fullmatch, reached)) or len(users) > MAX_FILES:
        return None
    # Nothing else calls the changed code, or the test calls a neighbour of it that does not.
    alone = not any(kind_of(evidence.session, path) == "code" for path in users)
    calls_a_neighbour = any(tag(each.defines) in called for each in code if each.defines)
    return False if calls_a_neighbour or (alone and definitions(files, root, names_in(test))) else None


def _by_file_name(changes: list[EditNote], found: Weakening) -> bool | None:
    stems = (stem(note.path).lower() for note in changes)
    return True if any(stem in posixpath.basename(found.path).lower() for stem in stems) else None


def _callers(code: list[Statement], names: set[str]) -> set[str]:
    uses = [(each, set(identifiers(each.code))) for each in code if each.function]
    for _ in range(4):
        users = (each for each, used in uses if used & names)
        names = names | {outer.defines for each in users for outer in (*each.parents, each) if outer.defines}
    return names


def definitions(files: Files, root: str, names: list[str]) -> list[Statement]:
    """The statements of the product's functions of these names."""
    paths = [path for path in _holding(files, root, names[:10]) if file_kind(relative(path, root)) == "code"]
    return [each for path in paths[:MAX_FILES] for each in statements_in(files, path) if each.function in names]


def _holding(files: Files, root: str, words: list[str]) -> Iterator[str]:
    patterns = [part for word in words if word for part in ("-e", word)]
    listing = files.git(root, "grep", "-lzwFI", "--untracked", *patterns) if patterns else None
    return (
        resolve(root, name)
        for name in (listing or "").split("\0")[:200]
        if name and file_kind(name) in ("code", "test")
    )


def _outside_tests(files: Files, paths: list[str]) -> list[Statement]:
    return [each for path in paths[:MAX_FILES] for each in statements_in(files, path) if not each.test]


def statements_in(files: Files, path: str) -> list[Statement]:
    return outline(path, (files.read(path) or "")[:MAX_CHARS]).statements
