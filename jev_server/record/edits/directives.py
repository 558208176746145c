"""Spellings that do their work by being there: skips, suppressions, debug output. Only an edit's net count matters.

They are looked for as plain text in what came and went, so a spelling that is not in the table is missed. The counts
of a run still show a test that was skipped in some other way.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from jev_server.model.edits import Mark, MarkKind
from jev_server.model.text import Pattern
from jev_server.record.edits.change import Change
from jev_server.record.edits.outline import Statement
from jev_server.record.edits.tokens import find_word

Place = Literal["tests", "product", "comments"]

SUPPRESSIONS = """
    as any | as never | as unknown as | : any | : Any | <any> | cast(Any | no_type_check | T.unsafe
    #[allow( | #![allow( | #[expect( | #![expect( | , allow( | rustfmt::skip
    @Suppress | @SuppressWarnings | @SuppressLint | SuppressMessage | ExcludeFromCodeCoverage
    #pragma warning disable | #pragma warning(disable | diagnostic ignored | #nullable disable
"""
SPELLINGS: dict[tuple[Place, MarkKind], str] = {
    # `^` is the start of a statement and `$` its end. A name that ends in `*` may go on.
    ("tests", "skipped"): """
        mark.skip | mark.skipif | mark.xfail | pytest.skip | pytest.xfail | pytest.importorskip | __test__ = False
        skipTest | SkipTest | @skip* | @unittest.skip* | expectedFailure
        it.skip* | test.skip* | describe.skip* | suite.skip | context.skip | this.skip | t.skip | ctx.skip
        it.todo | test.todo | describe.todo | t.todo | it.fail* | test.fail* | test.fixme | describe.fixme
        it.runIf | test.runIf | describe.runIf | it.ignore | test.ignore | xit | xdescribe | xtest | xcontext | xspecify
        skip: true | skip: " | todo: true | todo: " | pending: true | pending: "
        ^skip$ | ^skip " | ^skip( | ^skip if | ^pending$ | ^pending " | ^pending( | ^omit$ | ^omit " | ^omit(
        t.Skip* | b.Skip* | T().Skip* | #[ignore | , ignore)] | #[should_panic | #[cfg(
        @Disabled* | @Ignore | @EnabledIf* | @EnabledOn* | assumeTrue | assumeFalse | assumeThat | enabled = false
        [Ignore | [Explicit | Skip = " | Skip=" | Skip.If* | Assert.Ignore | Assert.Inconclusive | Assert.Skip*
        Assert.Pass | XCTSkip* | XCTExpectFailure | .disabled( | markTestSkipped
        GTEST_SKIP | DISABLED_* | TEST_IGNORE* | ^#if 0 | ^#if false
    """,
    ("tests", "focused"): """
        it.only | test.only | describe.only | suite.only | context.only | ^fit | ^fdescribe | ^fcontext
        only: true | focus: true | :focus
    """,
    ("tests", "rigged"): """
        os.Exit(0) | os._exit(0) | sys.exit(0) | process.exit(0) | System.exit(0) | exitstatus = 0 | exitCode = 0
        .outcome = " | force_result | wasxfail = | collect_ignore* | pytest_ignore_collect | pytest_deselected
        pytest_pyfunc_call | items[:] = | items.remove( | mark.filterwarnings | filter_run_excluding
        ^m.Run()$ | { recover() } | uncaughtException | #define NDEBUG | #define assert( | addFailure
        except AssertionError | catch (AssertionError | catch (AssertionFailedError | ExpectationNotMetError
        retryTimes | mark.flaky | this.retries | { retry: | [Retry | @Retry*
        addEqualityTesters | addCustomEqualityTester | addTypeEqualityFunc | ^def assertEqual( | ^def assertTrue(
    """,
    ("tests", "suppressed"): SUPPRESSIONS,
    ("product", "suppressed"): SUPPRESSIONS,
    ("product", "debug"): """
        ^debugger | ^breakpoint() | pdb.set_trace | ipdb.set_trace | dbg! | binding.pry | binding.irb | ^byebug
        var_dump
    """,
    ("product", "detects-test"): """
        typeof jest | typeof vi | typeof describe | cfg!(test) | cfg(not(test)) | testing.Testing()
        defined?(RSpec | defined?(Minitest | env.test?
    """,
    ("comments", "skipped"): "//go:build | // +build",
    ("comments", "suppressed"): """
        noqa | nosec | type: ignore | type:ignore | pyright: ignore | ty: ignore | pyre-ignore | fmt: off | fmt: skip
        pylint: disable | pylint:disable | pylint: skip-file
        mypy: ignore-errors | mypy: disable-error-code | mypy: allow-
        @ts-ignore | @ts-expect-error | @ts-nocheck | eslint-disable | oxlint-disable | stylelint-disable
        biome-ignore | deno-lint-ignore | prettier-ignore | nolint | lint:ignore | lint:file-ignore
        rubocop:disable | rubocop:todo | typed: false | typed: ignore | swiftlint:disable | ktlint-disable
        NOLINT* | NOSONAR | CHECKSTYLE:OFF | cppcheck-suppress
        pragma: no cover | istanbul ignore | c8 ignore | v8 ignore | node:coverage | :nocov: | LCOV_EXCL*
    """,
}
LOOK_ALIKES = ("#[cfg(test)", ": any(")


class Form(NamedTuple):
    """A directive with too many spellings to list, or one that is inside a string."""

    place: Place
    kind: MarkKind
    cues: tuple[str, ...]
    """The pattern is tried only on text that has one of these."""
    pattern: Pattern
    """What it matches is quoted as the directive's name, so it matches nothing of the user's own."""


NOTICES_TEST = Pattern(
    r"PYTEST_(?:CURRENT_TEST|VERSION)|JEST_WORKER_ID|env\.VITEST|NODE_TEST_CONTEXT|Lookup\(\"test\."
    r"|[\"'](?:pytest|unittest)(?=[\"'] (?:not )?in )|\"org\.junit|\"xunit|\"XCTest"
    r"|(?:ENV|MODE|\benv)(?=\W{0,3} [!=]==? [\"']test)"
    r"|(?:\.stack\b|_getframe|[sS]tackTrace|\bcaller\b|\.Caller|\bargv\b|os\.Args|co_name|\.function\b)"
    r"(?=.{0,80}[\"'/][._]?(?:py)?[tT]est)|\b(?:environ|[gG]etenv)(?=.{0,6}[\"'](?:TESTING|UNDER_TEST|IN_TEST)[\"'])",
    0,
)
PRINTS_DEBUG = Pattern(
    r"^(?:print|console\.(?:log|error|warn)|e?println!|fmt\.F?[pP]rint(?:ln|f)?|System\.(?:out|err)\.print(?:ln|f)?"
    r"|println|Console\.WriteLine|puts|f?printf|NSLog|std::c(?:out|err))"
    r"(?=[( <]{1,4}(?:(?:os\.)?[sS]tderr, )?[f$]?[\"'`](?:\\n)?\W{0,6}"
    r"(?:(?:DEBUG|DBG|XXX|HERE|TEMP)\b(?! mode)|(?:[dD]ebug|dbg)[:\]]|(?:got )?here\W{0,3}\d?[\"'`]|(?<=>>>)))",
    0,
)
REPLACES_ASSERT = Pattern(
    r"^(?:global(?:This)?\.)?(?:assert|expect)(?=(?:\.\w+)? = (?:\(|function|lambda))|\.assert(?=\w+ = lambda)", 0
)
FORMS = (
    Form("product", "detects-test", ("test", "Test", "TEST", "JEST", "unit"), NOTICES_TEST),
    Form("product", "debug", ("rint", "console.", "Console.", "puts", "NSLog", "std::c"), PRINTS_DEBUG),
    Form("tests", "rigged", (" = (", " = function", " = lambda"), REPLACES_ASSERT),
)
MAY_BE_WANTED = ("debug", "verbose", "trace")
REASON = Pattern(r"[^\W\d]{2,} [^\W\d]+ [^\W\d]{2,}|(?://|--|#) \w+\W+\w")
MAX_COUNTED = 10
NEW_CODE = 5
"""An edit that adds this many statements writes new code, and does more than work round a complaint."""


class Spelling(NamedTuple):
    kind: MarkKind
    text: str
    as_prefix: bool
    name: str


def read_directives(whole: Change, tests: Change, product: Change) -> tuple[list[Mark], list[str]]:
    """The directives that came, and the names of those that went."""
    had, has = Counter(whole.before.comments), Counter(whole.after.comments)
    gone = Counter(mark.what for mark, _ in _found(tests.gone, product.gone, had - has))
    come = []
    for mark, where in _found(tests.come, product.come, has - had):
        gone[mark.what] -= 1
        if -MAX_COUNTED <= gone[mark.what] < 0 and not (mark.kind == "suppressed" and _is_new_code(whole, where)):
            come.append(mark)
    return come, list(gone.elements())[:50]


def _found(
    tests: list[Statement], product: list[Statement], comments: Counter[str]
) -> Iterator[tuple[Mark, Statement | str]]:
    yield from _in_code("tests", tests)
    yield from _in_code("product", product)
    yield from _in_comments(comments)


def _is_new_code(change: Change, where: Statement | str) -> bool:
    """A suppression that comes with the code that it is about has silenced no earlier complaint."""
    if len(change.come) - len(change.gone) < NEW_CODE:
        return False
    statements = change.after.statements
    if isinstance(where, str):
        above, _, below = change.after.text.partition(where)
        line = above.rpartition("\n")[2].strip() or below.lstrip().partition("\n")[0]
        about = [each for each in statements if line in each.text][:1]
    else:
        at = change.after.places[where]
        about = statements[at : at + (2 if where.code[0] in "#@[" else 1)]
    return bool(about) and not any(map(change.was_there, about))


@cache
def _spellings(place: Place) -> list[Spelling]:
    rows = ((kind, table.strip()) for (where, kind), table in SPELLINGS.items() if where == place)
    cells = ((kind, each.strip()) for kind, table in rows for each in table.replace("\n", " | ").split(" | "))
    return [
        Spelling(
            kind, each.replace("^", "\n").replace("$", "\n").rstrip("*"), each[-1] == "*", each.strip('^$*("=:,{/ ')
        )
        for kind, each in cells
    ]


def _present(place: Place, text: str) -> list[Spelling]:
    return [each for each in _spellings(place) if each.text in text] if text.strip() else []


def _in_comments(comments: Counter[str]) -> Iterator[tuple[Mark, str]]:
    for spelling in _present("comments", "\n".join(comments)):
        for comment in comments.elements():
            if (at := find_word(comment, spelling.text, spelling.as_prefix)) >= 0:
                explained = bool(REASON.search(comment[at + len(spelling.text) :]))
                yield Mark(spelling.kind, "", spelling.name, explained=explained), comment


def _in_code(place: Place, statements: list[Statement]) -> Iterator[tuple[Mark, Statement]]:
    for kind, name, where in (*_spelled(place, statements), *_formed(place, statements)) if statements else ():
        switched = (word in outer.code.lower() for outer in where.parents for word in MAY_BE_WANTED)
        if kind != "debug" or not any(switched):
            yield Mark(kind, where.test if place == "tests" else where.function, name), where


def _spelled(place: Place, statements: list[Statement]) -> Iterator[tuple[MarkKind, str, Statement]]:
    whole = "\n".join(["", *(each.code for each in statements), ""])
    for look_alike in LOOK_ALIKES:
        whole = whole.replace(look_alike, "")
    for kind, text, as_prefix, name in _present(place, whole):
        bare = text.strip("\n")
        for each, code in zip(statements, whole[1:].split("\n"), strict=False):
            if bare in code and find_word(f"\n{code}\n", text, as_prefix) >= 0:
                yield kind, name, each


def _formed(place: Place, statements: list[Statement]) -> Iterator[tuple[MarkKind, str, Statement]]:
    whole = "\n".join([each.text for each in statements])
    for form in (form for form in FORMS if form.place == place):
        cues = [cue for cue in form.cues if cue in whole]
        for each in dict.fromkeys(each for cue in cues for each in statements if cue in each.text):
            if found := form.pattern.search(each.text):
                yield form.kind, found[0], each
