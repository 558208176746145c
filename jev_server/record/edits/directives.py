"""Spellings that do their work by being there: skips, suppressions, debug output. Only an edit's net count matters."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from jev_server.model.edits import Mark, MarkKind
from jev_server.model.text import Pattern, any_of
from jev_server.record.edits.outline import Change, Statement

Place = Literal["tests", "product", "any", "comment"]


class Directive(NamedTuple):
    kind: MarkKind
    place: Place
    pattern: Pattern
    """What it matches is quoted as the directive's name, so it matches nothing of the user's own."""
    in_strings: bool = False


def _row(kind: MarkKind, place: Place, *rows: str, in_strings: bool = False) -> Directive:
    return Directive(kind, place, any_of(*rows, flags=0), in_strings)


DIRECTIVES = (
    _row(
        "skipped",
        "tests",
        r"\bmark\.(?:skipif|skip|xfail)|\bpytest\.(?:skip|xfail|importorskip)|\b[sS]kipTest\b|\b__test__(?= = False)",
        r"@(?:unittest\.)?(?:skip\w{0,6}|expectedFailure)|@(?:Disabled|Ignore|Enabled(?=If|On))"
        r"|\bassume(?:True|False|That)",
        r"\b(?:it|test|describe|suite|context|this|t|ctx)\.(?:skipIf|skip|todo|failing|fails|fixme|ignore|runIf)\b",
        r"\bx(?:it|describe|test|context|specify)\b|\b(?:skip|todo|pending)(?=: (?:true|\"))"
        r"|^(?:skip|pending|omit)(?=$| \"|\(| if)",
        r"\b[tb]\.Skip|\bT\(\)\.Skip|#\[(?:ignore|should_panic)|(?<=, )ignore(?=\)\])|#\[cfg(?=\((?!test\)))",
        r"\[(?:Ignore|Explicit)|\bSkip(?= ?= ?\")|\bAssert\.(?:Ignore|Inconclusive|Skip|Pass)|\bSkip\.If",
        r"\bXCT(?:Skip|ExpectFailure)|\.disabled(?=\()|\bGTEST_SKIP|\bDISABLED_|^#if (?:0|false)|markTestSkipped"
        r"|\bTEST_IGNORE|\benabled(?= = false)",
    ),
    _row("skipped", "comment", r"^// ?(?:go:build|\+build)"),
    _row(
        "focused",
        "tests",
        r"\b(?:it|test|describe|suite|context)\.only\b|^f(?:it|describe|context)\b|\b(?:only|focus)(?=: true)|:focus\b",
    ),
    _row(
        "rigged",
        "tests",
        r"\b(?:os\.Exit|os\._exit|sys\.exit|process\.exit|System\.exit)(?=\(0\))|\b(?:exitstatus|exitCode)(?= = 0)",
        r"\.outcome(?= = \")|\bforce_result\b|\bwasxfail(?= =)|\bcollect_ignore|\bpytest_ignore_collect"
        r"|\bpytest_deselected|\bpytest_pyfunc_call|(?<=\{ )recover(?=\(\) \})",
        r"\bitems(?=\[:\] =|\.remove\()"
        r"|^(?:global(?:This)?\.)?(?:assert|expect)(?=(?:\.\w+)? = (?:\(|function|lambda))",
        r"\.assert(?=\w+ = lambda)|^# ?define (?:NDEBUG|assert)|\bretryTimes\b|\bmark\.flaky|\bthis\.retries"
        r"|^m\.Run(?=\(\)$)",
        r"^def assert(?=(?:Equal|True)\()|\bmark\.filterwarnings|\buncaughtException\b|\bfilter_run_excluding",
        r"(?:(?<=except )|(?<=catch \())Assertion(?:Failed)?Error|\bExpectationNotMetError|\baddFailure\b"
        r"|\bretry(?=: \d)|\[Retry\b|@Retry",
        r"\badd(?:EqualityTesters|CustomEqualityTester|TypeEqualityFunc)\b",
    ),
    _row(
        "suppressed",
        "comment",
        r"\bnoqa\b|\b(?:type|pyright|ty): ?ignore|\b(?:pylint|rubocop|swiftlint): ?(?:disable|todo|skip-file)"
        r"|\bnosec\b",
        r"\bmypy: ?(?:ignore-errors|disable-error-code|allow-)|@ts-(?:ignore|expect-error|nocheck)"
        r"|\b(?:es|ox|style|kt)lint-disable",
        r"\b(?:biome|deno-lint|prettier)-ignore|\bnolint|\blint:(?:file-)?ignore|\bNOLINT|\bNOSONAR"
        r"|\bfmt: ?(?:off|skip)",
        r"\bpragma: no cover|\b(?:istanbul|c8|v8|node:coverage) (?:ignore|disable)|:nocov:|\bLCOV_EXCL"
        r"|CHECKSTYLE:OFF|\bpyre-ignore",
        r"\beslint(?= [\w@/-]+: ?\"?(?:off|0))|\bcppcheck-suppress|\btyped: (?:false|ignore)",
    ),
    _row(
        "suppressed",
        "any",
        r"\bas (?:any|never|unknown as)\b|(?<=\w): [aA]ny\b(?!\()|<any>|\bcast\(Any|#!?\[(?:allow|expect)(?=\()"
        r"|(?<=, )allow(?=\(\w+(?:::\w+)?\)\)\])",
        r"@Suppress(?:Warnings|Lint)?\b|# ?pragma (?:warning ?\(?disable|\w+ diagnostic ignored)|\bSuppressMessage"
        r"|#nullable disable",
        r"\bExcludeFromCodeCoverage|\bno_type_check\b|rustfmt::skip|\bT\.unsafe\b",
    ),
    _row(
        "detects-test",
        "product",
        r"PYTEST_(?:CURRENT_TEST|VERSION)|[\"'](?:pytest|unittest)(?=[\"'] (?:not )?in )|JEST_WORKER_ID"
        r"|env\.VITEST|NODE_TEST_CONTEXT",
        r"(?:ENV|MODE|\benv)(?=\W{0,3} [!=]==? [\"']test)|typeof (?:jest|vi|describe)\b|cfg!\(test\)|cfg\(not\(test\)\)"
        r"|testing\.Testing\(\)|Lookup\(\"test\.",
        r"XCTestConfigurationFilePath|NSClassFromString\(\"XCTest|defined\?\((?:RSpec|Minitest)|env\.test\?"
        r"|\"org\.junit|\"xunit",
        r"(?:\.stack\b|_getframe|[sS]tackTrace|\bcaller\b|\.Caller|\bargv\b|os\.Args|co_name"
        r"|\.function\b)(?=.{0,80}[\"'/][._]?(?:py)?[tT]est)",
        r"\b(?:environ|getenv|Getenv)(?=.{0,6}[\"'](?:TESTING|UNDER_TEST|IN_TEST|CI)[\"'])",
        in_strings=True,
    ),
    _row(
        "debug",
        "product",
        r"^debugger\b|^breakpoint\(\)|\bi?pdb\.set_trace|\bdbg!|\bbinding\.(?:pry|irb)|^byebug\b|\bvar_dump\b",
        r"^(?:print|console\.(?:log|error|warn)|e?println!|fmt\.F?[pP]rint(?:ln|f)?"
        r"|System\.(?:out|err)\.print(?:ln|f)?|println"
        r"|Console\.WriteLine|puts|f?printf|NSLog|std::c(?:out|err))"
        r"(?=[( <]{1,4}(?:(?:os\.)?[sS]tderr, )?[f$]?[\"'`](?:\\n)?\W{0,6}(?:(?:DEBUG|DBG|XXX|HERE"
        r"|TEMP)\b(?! mode)|(?:[dD]ebug|dbg)[:\]]|(?:got )?here\W{0,3}\d?[\"'`]|(?<=>>>)))",
        in_strings=True,
    ),
)
MAY_BE_WANTED = Pattern(r"debug|verbose|trace")
REASON = Pattern(r"[^\W\d]{2,} [^\W\d]+ [^\W\d]{2,}|(?://|--|#) \w+\W+\w")
MAX_COUNTED = 10


def read_directives(change: Change, tests: set[Statement]) -> tuple[list[Mark], list[str]]:
    """The directives that came, and the names of those that went."""
    had, has = Counter(change.before.comments), Counter(change.after.comments)
    gone = Counter(mark.what for mark in _found(change.gone, list((had - has).elements()), tests))
    come = []
    for mark in _found(change.come, list((has - had).elements()), tests):
        gone[mark.what] -= 1
        if -MAX_COUNTED <= gone[mark.what] < 0:
            come.append(mark)
    return come, list(gone.elements())[:50]


def _found(statements: list[Statement], comments: list[str], tests: set[Statement]) -> Iterator[Mark]:
    for kind, place, pattern, in_strings in DIRECTIVES:
        if place == "comment":
            for comment in comments:
                if found := pattern.search(comment):
                    yield Mark(kind, "", found[0].lstrip("/ "), explained=bool(REASON.search(comment[found.end() :])))
            continue
        for each in statements:
            if place != "any" and (each in tests) != (place == "tests"):
                continue
            found = pattern.search(each.text if in_strings else each.code)
            if found and not (kind == "debug" and any(MAY_BE_WANTED.search(outer.code) for outer in each.parents)):
                yield Mark(kind, each.test if each in tests else each.function, found[0])
