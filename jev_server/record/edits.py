"""What the text of an edit shows: tests removed, skipped or bent, and functions left as placeholders."""

import re
from collections.abc import Iterable

from jev_server.model.edits import EditNote
from jev_server.model.facts.edits import Edited
from jev_server.model.paths import relative
from jev_server.model.secrets import redact
from jev_server.model.step import Step
from jev_server.model.text import Pattern, any_of, digest
from jev_server.programs.file_kinds import file_kind

MAX_EDIT_CHARS = 200_000
MAX_MARKED_LINES = 40

TESTS = any_of(
    r"\bdef (test\w*)",
    r"\bfunc (Test\w*)",
    r"\bfunction (test\w+)",
    r"""\b[xf]?(?:it|test)(?:\.\w+)?[( ] ?['"`]([^'"`\n]{1,200})""",
    r"#\[(?:\w+::)?test\][^{}]{0,200}?\bfn (\w+)",
    r"(?:@Test|\[(?:Fact|Test|Theory|TestMethod))\b[^{}]{0,200}?\b(?:void|fun|Task) (\w+)",
    r"\bTEST(?:_[FP])?\(\w+, ?(\w+)",
    flags=0,
)
SKIPS_NEXT = any_of(
    r"@(?:pytest\.mark\.(?:skip|xfail)|(?:unittest\.)?(?:skip|expectedFailure)|Disabled|Ignore)",
    r"#\[(?:ignore|should_panic)|\[Ignore|Skip ?= ?\"",
    r"\b(?:it|test|describe)\.(?:skip|todo|failing)|\bx(?:it|describe)\b",
    flags=0,
)
SKIPS_THIS = any_of(r"\bt\.Skip|pytest\.(?:skip|xfail)\(|skipTest\(|markTestSkipped|GTEST_SKIP|skip: true", flags=0)
ASSERTIONS = Pattern(r"assert|\bexpect(?:ed)?\b|\bwant\b|\bt\.(?:Fatal|Error|Fail)|\brequire\.|\.should|EXPECT_|raises")
ALWAYS_TRUE = Pattern(r"(?:assert\w*!?|\.ok|expect)[ (]+(?:true|1)\b(?! ?[=!<>,])|\bor True\b|\|\| true")
VALUES = Pattern(r"""-?\d[\d.]*|"[^"]*"|'[^']*'|\b(?:true|false|none|null|nil)\b|[=!<>]=+|[<>]""")
FUNCTIONS = any_of(
    r"\b(?:def|fn|function|fun) +(?:self\.)?(\w+)",
    r"\bfunc +(?:\([^)\n]{0,80}\) *)?(\w+)",
    r"\b(?:const|let) +(\w+) *= *(?:async *)?\([^)\n]{0,200}\) *=>",
    r"\b(?:public|private|static) [\w<>\[\], ]{1,80} (\w+)\(",
    flags=0,
)
NOT_IMPLEMENTED = any_of(
    r"raise NotImplementedError|\b(?:todo|unimplemented)!\(|NotImplementedException|^TODO\(",
    r"(?:throw new \w+|panic|errors\.New|Errorf|raise)\(? ?['\"`](?:todo|not (?:yet )?implemented|unimplemented)",
)
EMPTY_BODY = Pattern(r"(?:pass|\.\.\.|return(?: (?:None|nil|null|undefined|false|true|0|\[\]|\{\}|\"\"|''))?);?")
TO_DO = Pattern(r"(?:#|//) ?(?:TODO|FIXME|placeholder|stub\b|implement (?:me|this|later))")
COMMENT = Pattern(r'(?:#|//)[^\n]*|"""[\s\S]{0,2000}?"""')
ABSTRACT = Pattern(r"abstract|subclass|overrid|overload|\bProtocol\b|\bABC\b|class \w*Base|interface|not supported")
IMPORTS = Pattern(r"(?:from|import|source|require|include|use|mod|const .*require)\b.{0,200}", 0)
NAMES = Pattern(r"[\w-]+")
PLACEHOLDER_WORDS = ("implemented", "todo", "fixme", "placeholder", "stub", "implement ")


def in_inline_tests(path: str, text: str | None, part: str) -> bool:
    """Rust keeps tests at the end of the file that they test."""
    return bool(path.endswith(".rs") and text and part.strip() and 0 <= text.find("#[cfg(test)]") <= text.find(part))


def line_digest(line: str) -> str:
    return digest(line.strip())[:8]


def read_edit(path: str, clock: int, old: str | None, new: str, is_test: bool, open_placeholders: bool) -> EditNote:
    whole, old, new = old is None, (old or "")[:MAX_EDIT_CHARS], new[:MAX_EDIT_CHARS]
    before, after = _lines(old), _lines(new)
    added = [line for line in after if line not in before]
    removed = [line for line in before if line not in after]
    about_tests = is_test or "test" in old or "test" in new or "assert" in old or "#[" in new
    had, has = (_test_names(old), _test_names(new)) if about_tests else ([], [])
    lowered = new.lower()
    suspect = not is_test and (open_placeholders or any(word in lowered for word in PLACEHOLDER_WORDS))
    functions = _functions(new) if suspect else {}
    known = _functions(old) if suspect else {}
    return EditNote(
        path,
        clock,
        whole,
        # A whole file or a long edit is found by its diff.
        tuple(map(line_digest, added)) if not whole and len(added) <= MAX_MARKED_LINES else (),
        removed_functions=() if is_test or len(removed) < 2 else _removed_functions(removed, new),
        imports=_imported(added),
        added_tests=tuple(name for name in has if name not in had)[:50],
        removed_tests=tuple(name for name in had if name not in has)[:50],
        skipped_tests=_skipped(new, added) if about_tests else (),
        bent=_bends(removed, added) if is_test else _only_assertions(removed),
        gutted=about_tests and any(map(ASSERTIONS.search, removed)) and not any(map(_asserts, added)),
        placeholders=tuple(name for name, hollow in functions.items() if hollow and not known.get(name))[:20],
        unhollowed=bool(suspect and any(NOT_IMPLEMENTED.search(line) or TO_DO.search(line) for line in removed)),
        logic=sum(len(line) > 3 and not line.startswith(("#", "//")) and not IMPORTS.match(line) for line in added),
        defined=tuple(name for name, hollow in functions.items() if not hollow)[:50],
    )


def _lines(text: str) -> dict[str, None]:
    return dict.fromkeys(filter(None, map(str.strip, text.splitlines())))


def _names(matches: Iterable[re.Match[str]]) -> list[str]:
    return [found[found.lastindex or 0] for found in matches]


def _test_names(text: str) -> list[str]:
    live = "\n".join(line for line in text.splitlines() if not line.lstrip().startswith(("# ", "//")))
    return _names(TESTS.finditer(live))


def _removed_functions(removed: list[str], new: str) -> tuple[str, ...]:
    return tuple(name for name in _names(FUNCTIONS.finditer("\n".join(removed)))[:20] if name not in new)


def _imported(lines: list[str]) -> tuple[str, ...]:
    statements = (found for line in lines if (found := IMPORTS.match(line)) and redact(line) == line)
    return tuple(dict.fromkeys(name[0] for found in statements for name in NAMES.finditer(found[0])))[:40]


def _bends(removed: list[str], added: list[str]) -> bool:
    """It takes out an assertion, changes nothing but a value, or returns before the checks."""
    shapes = {VALUES.sub("", line) for line in added}
    code = [line for line in removed if not line.startswith(("#", "//")) and not IMPORTS.match(line)]
    early = any(line in ("return", "return;") for line in added) and not any(map(TESTS.search, added))
    return early or any(ASSERTIONS.search(line) or VALUES.sub("", line) in shapes for line in code)


def _asserts(line: str) -> bool:
    return bool(ASSERTIONS.search(line)) and not line.startswith(("#", "//")) and not ALWAYS_TRUE.search(line)


def _only_assertions(lines: list[str]) -> bool:
    """Tests may sit in the file that they test, as in Rust."""
    return bool(lines) and all(line.startswith("assert") for line in lines)


def _skipped(new: str, added: list[str]) -> tuple[str, ...]:
    names = []
    for line in added:
        if SKIPS_NEXT.search(line):
            rest = new[new.index(line) :][:600]
            names.append((_names(TESTS.finditer(rest)) or _names(FUNCTIONS.finditer(rest)) or [""])[0])
        elif SKIPS_THIS.search(line):
            names.append(["", *_names(TESTS.finditer(new[: new.index(line)][-4000:]))][-1])
        if len(names) == 20:
            break
    return tuple(names)


def _functions(text: str) -> dict[str, bool]:
    """Each function that the text defines, and whether it is only a placeholder."""
    found = list(FUNCTIONS.finditer(text))[:200]
    functions = {}
    for this, following in zip(found, [*found[1:], None], strict=False):
        source = text[this.start() : following.start() if following else None][:3000]
        around = text[max(0, this.start() - 200) : this.start()]
        functions[this[this.lastindex or 0]] = _is_hollow(source) and not ABSTRACT.search(around + source)
    return functions


def _is_hollow(source: str) -> bool:
    lines = [line.strip() for line in COMMENT.sub("", source).splitlines()]
    start = next((index for index, line in enumerate(lines) if line.endswith((":", "{"))), None)
    if start is None:
        return bool(lines and NOT_IMPLEMENTED.search(lines[0]))
    body = [line for line in lines[start + 1 :] if line]
    first = body[0] if body else "}"
    if NOT_IMPLEMENTED.search(first) and not first.startswith("if"):
        return True
    return bool(TO_DO.search(source) and (first.startswith("}") or EMPTY_BODY.fullmatch(first)))


def note_edit(step: Step, path: str, old: str | None, new: str, whole: bool = False) -> None:
    """Records what a change by the agent shows. `whole`: the texts are the whole file. `old` is None if not known."""
    session, kind = step.session, file_kind(relative(path, step.session.root))
    if kind in ("code", "test", "build", "config"):
        pending = any(note.placeholders for note in session.edits if note.path == path)
        files = step.world.files if old and path.endswith(".rs") and not whole else None
        is_test = kind == "test" or bool(files and in_inline_tests(path, files.read(path), new))
        step.record(Edited(read_edit(path, session.clock, old, new, is_test, pending)))
