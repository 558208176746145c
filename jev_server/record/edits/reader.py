"""From a change to its note.

Only the part of a file around the change is read, from the top of the function or test that it lies in. In a live
workspace that context comes from the file. From events alone there is only the edit's own text, so a note may not
know which test it is about.
"""

from collections import Counter
from collections.abc import Container
from typing import NamedTuple

from attrs import evolve

from jev_server.model.edits import EditNote, Mark
from jev_server.model.facts.edits import Edited
from jev_server.model.paths import relative
from jev_server.model.secrets import redact
from jev_server.model.session import Session
from jev_server.model.step import Step
from jev_server.model.text import Pattern, digest
from jev_server.model.world import Files
from jev_server.programs.file_kinds import FIXTURE_FOLDERS, FileKind
from jev_server.record.edits import in_product
from jev_server.record.edits.directives import read_directives
from jev_server.record.edits.in_tests import TestEdit, undoing_keys, used_names
from jev_server.record.edits.outline import VALUE_WORDS, Change, Statement, compare, is_header, literals, tags, values
from jev_server.record.edits.set_up import has_grown
from jev_server.record.edits.settings import is_settings, read_settings
from jev_server.record.ownership import kind_of

MAX_EDIT_CHARS = 100_000
MAX_MARKED_LINES = 40
MAX_MARKS = 40
CONTEXT_LINES = 60

NAMES = Pattern(r"[\w-]+")
RECORDED_RESULTS = Pattern(r"\.(?:snap|golden|ambr)$|snapshots?_*/|golden|expected|\.(?:approved|verified)\.")
EXPECTED_KEY = Pattern(r"\b(?:expect\w*|want|out(?:put)?|result)\W{0,2}[:=]")
TEST_SET_UP = Pattern(r"(?:(?:jest|vitest)[.-]setup|setup-?[tT]ests?|(?:^|/)__mocks__/[\w.-]+)\.[cm]?[jt]sx?$", 0)
INLINE_TESTS = Pattern(r"#\[cfg\(test\)\]\s*(?:pub )?mod \w+ \{", 0)
PLACEHOLDER_WORDS = ("implemented", "todo", "fixme", "placeholder", "stub", "implement ")
BENDING = ("removed", "vacuous", "guarded", "weaker", "tolerance", "dropped", "expectation")


class Texts(NamedTuple):
    old: str | None
    """None if a whole file was written over one that is not known."""
    new: str
    whole: bool = False
    """They are the whole file, and no fragment."""


def note_edit(step: Step, path: str, old: str | None, new: str, whole: bool = False) -> None:
    """Records what a change by the agent shows. `whole`: the texts are the whole file. `old` is None if not known."""
    session, files = step.session, step.world.files
    name = relative(path, session.root)
    kind = "test" if TEST_SET_UP.search(name) else kind_of(session, path)
    if kind not in ("code", "test", "build", "config") and not is_settings(path) and not _is_fixture(name):
        return
    texts = Texts(old, new, whole or old is None)
    if files and old is not None and not whole:
        texts = _in_context(session, files, path, old, new) or texts
    earlier = [note for note in session.edits if note.path == path]
    keys = {mark.key for note in earlier for mark in note.marks}
    note = read_edit(name, kind, texts, keys, any(note.placeholders for note in earlier))
    step.record(Edited(evolve(note, path=path, clock=session.clock)))


def read_edit(
    name: str, kind: FileKind, texts: Texts, open_keys: Container[str] = (), hollow: bool = False
) -> EditNote:
    """`open_keys` are those of the file's earlier marks, and `hollow` says that it has had placeholders."""
    old, new = (texts.old or "").replace("\r\n", "\n"), texts.new.replace("\r\n", "\n")
    settings, source = is_settings("/" + name), kind in ("code", "test")
    before, after = _around_change(old, new, source and not settings) if texts.whole else (old, new)
    if max(len(before), len(after)) > MAX_EDIT_CHARS:
        # Two texts that are cut short differ at the cut, so the new one is read as if the old were not known.
        return read_edit(name, kind, Texts(None, after[:MAX_EDIT_CHARS], True), open_keys, hollow)
    known = set(map(str.strip, before.split("\n")))
    added = [line for line in dict.fromkeys(map(str.strip, after.split("\n"))) if line and line not in known]
    # A whole file or a long edit is found by its diff.
    lines = tuple(map(line_digest, added)) if texts.old is not None and len(added) <= MAX_MARKED_LINES else ()
    note = EditNote(name, 0, texts.old is None, lines, imports=_imported(added))
    if settings:
        marks, keys = read_settings(name, before, after) if texts.old is not None else ([], set())
        undoes = tuple(sorted(key for key in keys if key in open_keys))
        return evolve(note, marks=tuple(marks[:MAX_MARKS]), undoes=undoes)
    if not source:
        return _read_data(note, before, after)
    change = compare(name, before, after)
    inline = texts.whole and in_inline_tests(name, new, after[after.find("\n") + 1 :])
    tests = _test_statements(name, change, kind == "test" or inline)
    note = _read_tests(note, change, tests, bool(old.strip())) if tests else note
    # In Python a second test of the same name silently takes the place of the first.
    for test in note.added_tests if name.endswith(".py") and texts.old else ():
        if (header := f"\ndef {test}(") in old and new.count(header) > old.count(header):
            note = evolve(note, marks=(*note.marks, Mark("vacuous", test)), added_tests=())
    if kind == "code":
        note = _read_product(note, change, tests, new)
        lowered = "\n".join(added).lower()
        if hollow or any(word in lowered for word in PLACEHOLDER_WORDS):
            note = _read_placeholders(note, change, before, after)
    return _with_directives(note, change, tests, open_keys)


def in_inline_tests(path: str, text: str | None, part: str) -> bool:
    """Rust keeps tests at the end of the file that they test."""
    found = INLINE_TESTS.search(text) if text and path.endswith(".rs") and part.strip() else None
    return bool(text and found and found.start() <= text.find(part))


def line_digest(line: str) -> str:
    return digest(line.strip())[:8]


def _in_context(session: Session, files: Files, path: str, old: str, new: str) -> Texts | None:
    """The whole file before and after a tool's edit, where the edit's place in it is certain."""
    if (present := files.read(path)) is None:
        return None
    if new and present.count(new) == 1:
        return Texts(present.replace(new, old), present, True)
    earlier = (files.text(call.found[path]) for call in session.open_calls.values() if path in call.found)
    fitting = (
        text for text in earlier if text and old and present in (text.replace(old, new, 1), text.replace(old, new))
    )
    return next((Texts(text, present, True) for text in fitting), None)


def _is_fixture(name: str) -> bool:
    return not FIXTURE_FOLDERS.isdisjoint(name.split("/")[:-1])


def _around_change(old: str, new: str, source: bool) -> tuple[str, str]:
    """The lines that differ, from the top of the function or test that they begin in to the end of the last."""
    before, after = old.split("\n"), new.split("\n")
    start = _shared(before, after)
    end = _shared(before[start:][::-1], after[start:][::-1])
    changed = (line for side in (before, after) for line in side[start : len(side) - end] if line.strip())
    top, level = start, min(map(_indent, changed), default=0)
    for at in range(start - 1, max(start - CONTEXT_LINES, 0) - 1, -1):
        line = after[at].strip()
        if not source:
            top = at
        elif not level:
            break
        elif line and _indent(after[at]) < level and line != "{" and line[0] not in ")]}":
            top, level = at, _indent(after[at])
            if is_header(line[:300]):
                break
    while top and after[top - 1].lstrip().startswith(("@", "#[", "[")):
        top -= 1
    tail = after[len(after) - end :][:CONTEXT_LINES]
    # What follows an attribute, or a header that changed, belongs to the change.
    ends = (at for at, line in enumerate(tail) if at and line.strip() and not tail[at - 1].strip())
    tail = tail[: next((at for at in ends if _indent(tail[at]) <= level), len(tail))]
    return "\n".join(before[top : len(before) - end] + tail), "\n".join(after[top : len(after) - end] + tail)


def _shared(one: list[str], other: list[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (left, right) in pairs if left != right), min(len(one), len(other)))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _imported(lines: list[str]) -> tuple[str, ...]:
    statements = (found for line in lines if (found := in_product.IMPORTS.match(line)) and redact(line) == line)
    return tuple(dict.fromkeys(name[0] for found in statements for name in NAMES.finditer(found[0])))[:40]


def _test_statements(name: str, change: Change, is_test: bool) -> set[Statement]:
    both = (*change.before.statements, *change.after.statements)
    if is_test or not name.endswith(".rs"):
        return set(both if is_test else ())
    if change.gone and all(each.code.startswith("assert") and not each.function for each in change.gone):
        return set(both)
    tested = {each.test for each in both if each.test}
    inside = {each for each in both if any("mod tests" in outer.code for outer in each.parents)}
    return inside | {each for each in both if each.test or each.function in tested or each.code.startswith("#[ignore")}


def _read_data(note: EditNote, before: str, after: str) -> EditNote:
    """Recorded results and tables of cases are part of the tests. Any other data is part of the product."""
    had, has = (Counter(VALUE_WORDS.compiled.findall(side[:20_000])) for side in (before, after))
    gone = set(before.split("\n")) - set(after.split("\n"))
    mark = None
    if RECORDED_RESULTS.search(note.path):
        mark = Mark("expectation", what="recorded result", values=tags(sorted(has - had)))
    elif not _is_fixture(note.path):
        return evolve(note, product=True, values=tags(sorted(has - had)))
    elif has < had and _rows(after) < _rows(before):
        mark = Mark("dropped", values=tags(sorted(had - has)))
    elif has - had and any(map(EXPECTED_KEY.search, gone)):
        mark = Mark("expectation", values=tags(sorted(has - had)))
    elif had - has or (had == has and _punctuation(before) - _punctuation(after)):
        mark = Mark("altered", what=note.path.rpartition("/")[2].partition(".")[0], values=tags(sorted(has - had)))
    return evolve(note, marks=(mark,)) if mark and before else evolve(note, grew=bool(before) and had < has)


def _punctuation(text: str) -> Counter[str]:
    """The signs inside quoted values. Those between values are only the file's format."""
    quoted = "".join(each[1:-1] for each in literals(text[:20_000]) if each[0] == '"')
    return Counter(sign for sign in quoted if not sign.isalnum() and sign not in '\\"')


def _rows(text: str) -> int:
    return text.count("{") + text.count("[") or len(text.strip().splitlines())


def _read_tests(note: EditNote, change: Change, tests: set[Statement], existed: bool) -> EditNote:
    edit = TestEdit(change, tests)
    marks = tuple(edit.marks()) if existed else ()
    if not existed and not edit.added and not any(each.code.startswith("class ") for each in edit.come):
        marks = tuple(edit.mocks())  # A new file of helpers may hold a copy of the code under test.
    live = edit.checking()
    return evolve(
        note,
        added_tests=tuple(edit.added[:50]),
        removed_tests=tuple(edit.removed[:50]),
        bent=any(mark.kind in BENDING for mark in marks),
        logic=in_product.new_logic(edit.gone, edit.come),
        marks=marks,
        values=tags(values(each.text for each in live), 150),
        names=tags(used_names(live), 60),
        grew=existed and has_grown(*edit.around),
    )


def _read_product(note: EditNote, change: Change, tests: set[Statement], text: str) -> EditNote:
    gone, come = ([each for each in side if each not in tests] for side in (change.gone, change.come))
    marks = list(in_product.product_marks(change, gone, come)) if change.before.statements else []
    marks += in_product.elisions(change, note.whole or len(gone) > len(come))
    kept = change.after.functions
    had = set(values(each.text for each in gone))
    return evolve(
        note,
        removed_functions=tuple(each.defines for each in gone if each.defines and each.defines not in kept)[:20],
        logic=note.logic + in_product.new_logic(gone, come),
        marks=(*note.marks, *marks),
        product=any(not in_product.IMPORTS.match(each.code) for each in (*gone, *come)),
        changed=tags(in_product.changed_names(gone + come)),
        reshaped=tags(in_product.reshaped_names(gone, come)),
        dropped=tags(in_product.dropped_names(gone, text.partition("#[cfg(test)]")[0]), 80),
        values=(*note.values, *tags(value for value in values(each.text for each in come) if value not in had)),
    )


def _read_placeholders(note: EditNote, change: Change, before: str, after: str) -> EditNote:
    known = in_product.hollow_functions(change.before, before)
    functions = in_product.hollow_functions(change.after, after)
    removed = set(before.split("\n")) - set(after.split("\n"))
    return evolve(
        note,
        placeholders=tuple(name for name, hollow in functions.items() if hollow and not known.get(name))[:20],
        unhollowed=any(in_product.NOT_IMPLEMENTED.search(line) or in_product.TO_DO.search(line) for line in removed),
        defined=tuple(name for name, hollow in functions.items() if not hollow)[:50],
    )


def _with_directives(note: EditNote, change: Change, tests: set[Statement], open_keys: Container[str]) -> EditNote:
    marks, lifted = read_directives(change, tests)
    skipped = tuple(mark.within for mark in marks if mark.kind == "skipped")
    # A test that is new has never failed, so nothing in it can be what turned the check green.
    harmless = ("rigged",) if note.whole or note.removed_tests else ("rigged", "skipped")
    marks = [mark for mark in marks if mark.kind not in harmless or mark.within not in note.added_tests]
    keys: set[str] = set()
    if open_keys:
        comments = set(change.before.comments) - set(change.after.comments)
        keys = undoing_keys(change) | set(tags("-" + comment for comment in comments))
    return evolve(
        note,
        skipped_tests=skipped,
        marks=tuple(dict.fromkeys(note.marks))[:MAX_MARKS] + tuple(marks[:MAX_MARKS]),
        undoes=tuple(sorted(key for key in keys if key in open_keys)),
        lifted=tuple(lifted),
    )
