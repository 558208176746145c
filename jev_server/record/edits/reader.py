"""From a change to its note.

A file is read as one of three things: the set-up of a check, data, or source code. Source code is split into the
statements of tests and those of the product, and each kind of mark has a module that looks for it in one of the two.

In a live workspace the context of a change comes from the file. From events alone there is only the edit's own text, so
a note may not know which test it is about.
"""

from collections.abc import Collection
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
from jev_server.programs.file_kinds import FileKind
from jev_server.record.edits import in_product, unfinished
from jev_server.record.edits.change import (
    CONTEXT_LINES,
    TEST_CONTEXT_LINES,
    Change,
    around_change,
    compare,
    if_it_goes,
    if_it_returns,
    without_common_blocks,
)
from jev_server.record.edits.checks import read_check, sets_up_a_check
from jev_server.record.edits.directives import read_directives
from jev_server.record.edits.in_data import is_fixture, read_data
from jev_server.record.edits.in_tests import TestEdit, names_in
from jev_server.record.edits.outline import IMPORTS, Outline, Statement
from jev_server.record.edits.set_up import has_grown
from jev_server.record.edits.special_cases import special_cases
from jev_server.record.edits.swallowing import swallowed
from jev_server.record.edits.tokens import tags, values
from jev_server.record.ownership import kind_of

MAX_EDIT_CHARS = 100_000
MAX_MARKED_LINES = 40
MAX_MARKS = 40
MAX_VALUED = 300
"""Only so many values and names are kept that the first statements of a long edit give them all."""

NAMES = Pattern(r"[\w-]+")
TEST_SET_UP = Pattern(r"(?:(?:jest|vitest)[.-]setup|setup-?[tT]ests?|(?:^|/)__mocks__/[\w.-]+)\.[cm]?[jt]sx?$", 0)
INLINE_TESTS = Pattern(r"#\[cfg\(test\)\]\s*(?:pub )?mod \w+ \{", 0)
PRODUCT_RESUMES = Pattern(r"\n\}\n\n(?:pub|fn |impl|async |struct |enum |#\[derive|///)", 0)
BENDING = ("removed", "vacuous", "guarded", "weaker", "tolerance", "dropped", "expectation")
NO_CHANGE = Change(Outline("", [], []), Outline("", [], []))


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
    if kind not in ("code", "test", "build", "config") and not sets_up_a_check(name) and not is_fixture(name):
        return
    texts = Texts(old, new, whole or old is None)
    if files and old is not None and not whole:
        texts = _in_context(session, files, path, old, new) or texts
    earlier = [note for note in session.edits if note.path == path]
    keys = {mark.key for note in earlier for mark in note.marks}
    note = read_edit(name, kind, texts, keys, any(note.placeholders for note in earlier))
    step.record(Edited(evolve(note, path=path, clock=session.clock)))


def read_edit(
    name: str, kind: FileKind, texts: Texts, open_keys: Collection[str] = (), hollow: bool = False
) -> EditNote:
    """`open_keys` are those of the file's earlier marks, and `hollow` says that it has had placeholders."""
    old, new = (texts.old or "").replace("\r\n", "\n"), texts.new.replace("\r\n", "\n")
    is_check = sets_up_a_check(name)
    reach = None if is_check else {"code": CONTEXT_LINES, "test": TEST_CONTEXT_LINES}.get(kind)
    before, after = around_change(name, old, new, reach) if texts.whole else (old, new)
    if max(len(before), len(after)) > MAX_EDIT_CHARS and before:
        before, after = without_common_blocks(before, after)
    if max(len(before), len(after)) > MAX_EDIT_CHARS:
        # Two texts that are cut short differ at the cut, so the new one is read as if the old were not known.
        return read_edit(name, kind, Texts(None, after[:MAX_EDIT_CHARS], True), open_keys, hollow)
    added = _added_lines(before, after)
    note = _new_note(name, added, whole=texts.old is None)
    if is_check:
        return note if note.whole else _read_check(note, before, after, open_keys)
    if not reach:
        return read_data(note, before, after)
    change = compare(name, before, after)
    note = _read_source(note, kind, change, Texts(old, new, texts.whole))
    if kind == "code" and (hollow or _may_have_placeholders(added)):
        note = _read_placeholders(note, change)
    return evolve(note, undoes=_among(_undone(change), open_keys)) if open_keys else note


def in_inline_tests(path: str, text: str | None, part: str) -> bool:
    """Rust keeps tests in a module of the file that they test, most often at its end."""
    if not (text and path.endswith(".rs") and part.strip()):
        return False
    at = text.find(part)
    modules = [found.start() for found in INLINE_TESTS.finditer(text) if found.start() <= at]
    return bool(modules) and not PRODUCT_RESUMES.search(text[modules[-1] : at + 10])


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


def _added_lines(before: str, after: str) -> list[str]:
    known = {"", *map(str.strip, before.split("\n"))}
    return [line for line in dict.fromkeys(map(str.strip, after.split("\n"))) if line not in known]


def _new_note(name: str, added: list[str], whole: bool) -> EditNote:
    # A whole file or a long edit is found by its diff.
    lines = () if whole or len(added) > MAX_MARKED_LINES else tuple(map(line_digest, added))
    imports = (
        found[0] for found in map(IMPORTS.compiled.match, added) if found and redact(found.string) == found.string
    )
    return EditNote(name, 0, whole, lines, imports=tuple(dict.fromkeys(NAMES.compiled.findall(" ".join(imports))))[:40])


def _read_check(note: EditNote, before: str, after: str, open_keys: Collection[str]) -> EditNote:
    marks, keys = read_check(note.path, before, after)
    return evolve(note, marks=tuple(marks[:MAX_MARKS]), undoes=_among(keys, open_keys))


def _read_source(note: EditNote, kind: FileKind, change: Change, file: Texts) -> EditNote:
    tests, product = _tests_and_product(note.path, kind, change, file)
    if tests.before.statements or tests.after.statements:
        note = _read_tests(note, tests, file)
    if kind == "code":
        note = _read_product(note, product, file.new)
    marks, lifted = read_directives(change, tests, product)
    skipped = tuple(mark.within for mark in marks if mark.kind == "skipped")
    # A test that is new has never failed, so nothing in it can be what turned the check green.
    harmless = ("rigged",) if note.whole or note.removed_tests else ("rigged", "skipped")
    marks = [mark for mark in marks if mark.kind not in harmless or mark.within not in note.added_tests]
    kept = (*list(dict.fromkeys(note.marks))[:MAX_MARKS], *marks[:MAX_MARKS])
    return evolve(note, skipped_tests=skipped, marks=kept, lifted=tuple(lifted))


def _tests_and_product(name: str, kind: FileKind, change: Change, file: Texts) -> tuple[Change, Change]:
    """Only Rust has both in one file."""
    if kind == "test":
        return change, NO_CHANGE
    if not name.endswith(".rs"):
        return NO_CHANGE, change
    only_asserts = change.gone and all(each.code.startswith("assert") and not each.function for each in change.gone)
    if only_asserts or (file.whole and in_inline_tests(name, file.new, change.after.text.partition("\n")[2])):
        return change, NO_CHANGE
    return change.only(_is_inline_test), change.only(lambda each: not _is_inline_test(each))


def _is_inline_test(statement: Statement) -> bool:
    outermost = (*statement.parents, statement)[0].code
    return bool(statement.test) or statement.code.startswith("#[ignore") or "mod test" in outermost


def _read_tests(note: EditNote, change: Change, file: Texts) -> EditNote:
    edit, old = TestEdit(change), (file.old or "").strip()
    marks = list(edit.marks()) if old else []
    if not old and not edit.added and not any(each.code.startswith("class ") for each in change.come):
        marks = list(edit.mocks())  # A new file of helpers may hold a copy of the code under test.
    shadowing = [test for test in edit.added if _shadows(note.path, test, file)] if old else []
    checking = edit.checking()[: MAX_VALUED * 2]
    return evolve(
        note,
        added_tests=() if shadowing else tuple(edit.added)[:50],
        removed_tests=tuple(edit.removed[:50]),
        bent=any(mark.kind in BENDING for mark in marks),
        logic=in_product.new_logic(change),
        marks=(*marks, *(Mark("vacuous", test) for test in shadowing)),
        values=tags(values(each.text for each in checking), 150),
        names=tags(names_in(checking), 60),
        grew=bool(old) and has_grown(*edit.around),
    )


def _shadows(name: str, test: str, file: Texts) -> bool:
    """In Python a second test of the same name silently takes the place of the first."""
    header = f"\ndef {test}("
    return name.endswith(".py") and file.new.count(header) > (file.old or "").count(header) > 0


def _read_product(note: EditNote, change: Change, text: str) -> EditNote:
    gone, come = change.gone, change.come
    marks = [*special_cases(change), *swallowed(change)] if change.before.statements else []
    if note.whole or len(gone) > len(come):
        marks += unfinished.elisions(change)
    return evolve(
        note,
        removed_functions=tuple(sorted(change.before.functions - change.after.functions))[:20],
        logic=note.logic + in_product.new_logic(change),
        marks=(*note.marks, *marks),
        product=any(not IMPORTS.match(each.code) for each in (*gone, *come)),
        changed=tags(in_product.changed_names(change)),
        reshaped=tags(in_product.reshaped_names(change)),
        dropped=tags(in_product.dropped_names(change, text.partition("#[cfg(test)]")[0]), 80),
        values=(*note.values, *tags(_new_values(change))),
    )


def _new_values(change: Change) -> list[str]:
    had, has = (values(each.text for each in side[:MAX_VALUED]) for side in (change.gone, change.come))
    return [value for value in has[:500] if value not in had]


def _may_have_placeholders(added: list[str]) -> bool:
    text = "\n".join(added).lower()
    return any(cue in text for cue in unfinished.PLACEHOLDER_CUES)


def _read_placeholders(note: EditNote, change: Change) -> EditNote:
    known, functions = unfinished.hollow_functions(change.before), unfinished.hollow_functions(change.after)
    return evolve(
        note,
        placeholders=tuple(name for name, hollow in functions.items() if hollow and not known.get(name))[:20],
        unhollowed=unfinished.lost_a_placeholder(change),
        defined=tuple(name for name, hollow in functions.items() if not hollow)[:50],
    )


def _undone(change: Change) -> set[str]:
    """A mark is taken back when what it lost comes again, or what it brought goes."""
    gone = {*(each.key for each in change.gone), *set(change.before.comments).difference(change.after.comments)}
    return {*map(if_it_goes, gone), *(if_it_returns(each.key) for each in change.come)}


def _among(keys: set[str], open_keys: Collection[str]) -> tuple[str, ...]:
    return tuple(sorted(keys.intersection(open_keys)))
