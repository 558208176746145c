"""The lines by which runners report, one row a line.

A row's pattern is tried only on lines that hold its `mark`, which is far quicker to look for.
Groups: `tally` holds counts with their words, in either order; `passed`, `failed`, `skipped` and `total` hold one
number each; `name` holds a test's name or a missing program's, and `owner` the class that a test is in.
"""

import re
from typing import Literal

from attrs import frozen

from jev_server.model.checks import CheckKind
from jev_server.model.text import Pattern

Meaning = Literal[
    "counts",  # A closing line whose numbers give the outcome.
    "passed",
    "failed",
    "empty",
    "ran",  # Numbers that belong to the closing line after it.
    "more",  # Numbers that belong to the closing line before it.
    "overruled",  # The closing line before it passed for one part only, and the whole failed.
    "refused",  # The whole failed, wherever the line stands and whatever passed.
    "void",  # The closing line after it passes although nothing ran.
    "started",
    "passing",
    "failing",
    "skipping",
    "error",
    "missing",
]


@frozen
class Line:
    mark: str
    meaning: Meaning
    pattern: Pattern
    kind: CheckKind
    before: str = ""
    """For a line that anything might print: text of the runner's own that has to follow it."""
    after: str = ""
    """Or that has to come before it."""
    replaces: str = ""
    """The mark of the closing lines before it whose numbers it already holds."""


def _rows(kind: CheckKind, *rows: tuple[str, Meaning, str], **conditions: str) -> list[Line]:
    return [Line(mark, meaning, Pattern(source, 0), kind, **conditions) for mark, meaning, source in rows]


PYTEST_WORDS = r"(?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun|subtests \w+)"
PYTEST_END = rf"=* ?(?P<tally>\d+ {PYTEST_WORDS}(?:, \d+ {PYTEST_WORDS})*) in [\d.]+ ?s"
TIMING = r"(?: \([\d.]+ ?m?s\)| \[[\d.]+ ?m?s\]| \d+ ?ms)?$"
LABEL = r"[^:：\d]{1,30}[:：] *"
RUNNER_MODULES = "pytest|nose2?|tox|nox|mypy|ruff|flake8|pylint|black|coverage|pyright|build|pyflakes"

TESTS = _rows(
    "test",
    # pytest
    (" in ", "counts", PYTEST_END),
    ("no tests ran", "empty", r"=* ?no tests ran"),
    ("test session starts", "started", r"=+ test session starts"),
    ("%]", "started", r"(?:\S+ )?[.FEsxX]+ +\[ *\d+%\]"),
    ("FAILED", "failing", r"(?:SUB)?FAILED(?:[(\[].*?[)\]])? (?P<name>[^\s:]+::[^\s\[]+(?:\[.*?\](?= |$))?)"),
    ("ERROR", "failing", r"ERROR (?P<name>[^\s:]+\.py(?:::[^\s\[]+(?:\[.*?\])?)?)(?: - |$)"),
    (" FAILED", "failing", r"(?P<name>[^\s:]+::[^\s\[]+(?:\[.*\])?) FAILED"),
    (" SKIPPED", "skipping", r"(?P<name>[^\s:]+::[^\s\[]+(?:\[.*\])?) SKIPPED"),
    (" XFAIL", "skipping", r"(?P<name>[^\s:]+::[^\s\[]+(?:\[.*\])?) XFAIL"),
    ("ERROR", "missing", r"ERROR: (?:file or directory )?not found: (?P<name>\S+)"),
    ("Results (", "counts", r"Results \([\d.]+s.*\):$"),
    # unittest and Django
    ("Ran ", "ran", r"Ran (?P<total>\d+) tests? in [\d.]+s"),
    ("OK", "passed", r"OK(?: \((?P<tally>(?:skipped|expected failures)=.*)\))?$"),
    ("FAILED", "failed", r"FAILED \((?P<tally>(?:failures|errors|skipped|expected|unexpected)[ =].*)\)$"),
    ("NO TESTS RAN", "empty", r"NO TESTS RAN"),
    ("FAIL", "failing", r"FAIL: (?P<name>\w+) \((?P<owner>[\w.]+)\)"),
    ("ERROR", "failing", r"ERROR: (?P<name>\w+) \((?P<owner>[\w.]+)\)"),
    ("... skipped", "skipping", r"(?P<name>\w+) \((?P<owner>[\w.]+)\) \.\.\. skipped"),
    ("Testing against Django", "started", r"Testing against Django"),
    # SymPy's bin/test, and doctest
    ("tests finished", "counts", r"=* ?tests finished: (?P<tally>.*)"),
    ("test process starts", "started", r"=+ test process starts"),
    (".py:test_", "failing", r"_* ?(?P<name>[^\s_]\S*\.py:test_\w+) ?_*$"),
    ("***Test Failed***", "failed", r"\*\*\*Test Failed\*\*\* (?P<failed>\d+)"),
    # Jest, Vitest, Mocha, Playwright, Jasmine, Bun, Deno, Node and TAP
    ("Tests:", "counts", r"Tests: +(?P<tally>\d+ [a-z]+.*)"),
    ("Test Suites:", "failed", r"Test Suites: \d+ failed"),
    ("No test", "empty", r"(?:Error: )?No test(?:s| files) (?:were )?(?:found|executed)"),
    ("o tests", "empty", r"There are no tests to run|Tests +no tests$"),
    ("No tasks", "empty", r"(?:WARNING +)?No tasks were executed"),
    ("1..0", "empty", r"1\.\.0(?: #.*)?$"),
    ("threshold", "refused", r"(?:Jest|ERROR): .*(?:does not meet .*threshold|threshold .*not met)"),
    ("overage", "refused", r"FAIL Required test coverage|(?:ERROR: )?Coverage failure: "),
    (" ... FAILED (", "failing", r"(?P<name>.+) \.\.\. FAILED \(\d+\w+\)$"),
    (" ... ignored (", "skipping", r"(?P<name>.+) \.\.\. ignored \(\d+\w+\)$"),
    ("(skip) ", "skipping", r"\(skip\) (?P<name>.+)"),
    (" skip\n", "more", r"(?P<skipped>\d+) skip$"),
    ("○", "skipping", r"○ skipped (?P<name>.+)"),
    ("Tests  ", "counts", r"Tests  (?P<tally>\d+ [a-z]+.*) \(\d+\)$"),
    ("Test Files ", "failed", r"Test Files +\d+ failed"),
    ("FAIL", "failing", r"FAIL  (?P<name>\S+ > .+)"),
    (" RUN  v", "started", r"RUN  v\d"),
    (" passing", "counts", r"(?P<passed>\d+) passing \(\d+\w+\)"),
    (" failing", "more", r"(?P<failed>\d+) failing$"),
    (" pending", "more", r"(?P<skipped>\d+) pending$"),
    (" passed (", "counts", r"(?P<passed>\d+) passed \([\d.]+m?s?\)$"),
    (" failed\n", "counts", r"(?P<failed>[1-9]\d*) failed$"),
    (" specs, ", "counts", r"(?P<total>\d+) specs, (?P<tally>\d+ failures?.*)"),
    (" pass\n", "counts", r"(?P<passed>\d+) pass$"),
    (" fail\n", "more", r"(?P<failed>\d+) fail$"),
    ("(fail) ", "failing", rf"\(fail\) (?P<name>.+?){TIMING}"),
    (" passed", "counts", r"(?:ok|FAILED) \| (?P<tally>\d+ passed.*)"),
    (" pass ", "counts", r"[#ℹ] pass +(?P<passed>\d+)$"),
    (" fail ", "more", r"[#ℹ] fail +(?P<failed>\d+)$"),
    (" cancelled ", "more", r"[#ℹ] cancelled (?P<failed>\d+)$"),
    (" skipped ", "more", r"[#ℹ] skipped (?P<skipped>\d+)$"),
    ("not ok ", "failing", r"not ok \d+ (?:- )?(?P<name>[^#]+)$"),
    ("# SKIP", "skipping", r"ok \d+ (?:- )?(?P<name>[^#]+) # SKIP"),
    ("✖", "failing", r"✖ (?P<name>\S.*) \([\d.]+ms\)$"),
    ("﹣", "skipping", r"﹣ (?P<name>.+) \([\d.]+ms\)"),
    ("TAP version", "started", r"TAP version \d"),
    # Go
    ("ok  ", "empty", r"ok\s.*\[no tests to run\]"),
    ("ok  ", "passed", r"ok\s+\S+\s+(?:[\d.]+s|\(cached\))(?!.*\[no tests to run\])"),
    ("[no test files]", "empty", r"\?\s+\S+\s+\[no test files\]"),
    ("FAIL", "failed", r"FAIL\s+\S+\s+(?:[\d.]+s$|\[(?:build|setup) failed\])"),
    ("FAIL", "overruled", r"FAIL$"),
    ("PASS", "passed", r"PASS$"),
    ("--- PASS", "passing", r"--- PASS: (?P<name>\S+)"),
    ("FAIL", "failing", r"--- FAIL: (?P<name>\S+)"),
    ("--- SKIP", "skipping", r"--- SKIP: (?P<name>\S+)"),
    ("=== FAIL: ", "failing", r"=== FAIL: \S+ (?P<name>[^\s(]+)"),
    ("=== SKIP: ", "skipping", r"=== SKIP: \S+ (?P<name>[^\s(]+)"),
    ("no tests to run", "void", r"testing: warning: no tests to run"),
    ("=== RUN", "started", r"=== RUN "),
    ("DONE ", "counts", r"DONE (?P<total>\d+) tests?(?:, (?P<tally>.*))? in [\d.]+m?s$"),
    # Rust
    ("test result: ", "counts", r"test result: \w+\. (?P<tally>\d+ passed.*)"),
    (" FAILED", "failing", r"test (?P<name>.+) \.\.\. FAILED"),
    ("... ignored", "skipping", r"test (?P<name>.+) \.\.\. ignored"),
    ("running ", "started", r"running \d+ tests?$"),
    ("FAIL [", "failing", r"FAIL \[ *[\d.]+s\] (?:\(\S+\) )?\S+ (?P<name>\S+)$"),
    # Java and .NET
    ("Tests run: ", "counts", r"Tests run: (?P<total>\d+), +(?P<tally>Failures: [\w ,:]+)$"),
    ("[ERROR]   ", "failing", r"(?P<name>[A-Z][\w$]*\.\w+):\d+ "),
    ("<<< ", "failing", r"(?P<name>[\w.$]+(?:\([\w., ]*\))?(?:\[\d+\])?) +(?:-- )?Time elapsed"),
    ("T E S T S", "started", r"T E S T S"),
    ("No tests to run", "empty", r"No tests to run"),
    (" completed, ", "counts", r"(?P<total>\d+) tests? completed, (?P<tally>.*)"),
    (" FAILED", "failing", r"(?P<name>\w\S* > .+) FAILED$"),
    ("NO-SOURCE", "empty", r"> Task \S*:test NO-SOURCE"),
    # .NET speaks the user's language, and keeps the order of its numbers.
    ("! ", "counts", rf"[^!]+! +[-–] {LABEL}(?P<failed>\d+){LABEL}(?P<passed>\d+){LABEL}(?P<skipped>\d+){LABEL}\d"),
    ("Total ", "counts", r"Total (?:tests|de testes|de pruebas): (?P<total>\d+)$"),
    ("Test Run ", "refused", r"Test Run (?:Failed|Aborted)\."),
    ("Test summary: ", "counts", r"Test summary: (?P<tally>total: .*?)[,;] duration"),
    ("Failed ", "failing", r"Failed (?P<name>\S.*) \[[<\d][\d ms]*\]$"),
    ("No test", "empty", r"No test (?:is available|matches)"),
    # Ruby, PHP, Elixir, R
    (" example", "counts", r"(?P<total>\d+) examples?, (?P<tally>\d+ failures?.*)"),
    ("rspec ", "failing", r"rspec \S+ # (?P<name>.+)"),
    (" assertions, ", "counts", r"(?P<total>\d+) (?:runs|tests), \d+ assertions, (?P<tally>.*)"),
    ("#test_", "failing", r"(?P<name>[\w:]+#test_\w+)(?: \[\S+\])?:$"),
    ("OK (", "counts", r"OK \((?P<total>\d+) tests?\b"),
    ("Tests:", "counts", r"Tests: (?P<total>\d+), (?P<tally>Assertions: .*)"),
    (") ", "failing", r"\d+\) (?P<name>[\w\\]+Test::\w+|test .+ \([\w.]+Test\)$)"),
    (" failure", "counts", r"(?P<tally>(?:\d+ (?:doctests?|properties), )*\d+ tests?, \d+ failures?.*)"),
    # C++, Swift, Dart
    ("% tests passed", "counts", r"\d+% tests passed(?:, (?P<failed>\d+) tests? failed)? out of (?P<total>\d+)"),
    (" - ", "failing", r"\d+ - (?P<name>\S+) \((?:Failed|SEGFAULT|Timeout|Subprocess aborted|Not Run)\)"),
    ("[  PASSED  ]", "counts", r"\[  PASSED  \] (?P<passed>\d+) tests?"),
    ("FAILED", "more", r"\[  FAILED  \] (?P<failed>\d+) tests?, listed"),
    ("FAILED", "failing", r"\[  FAILED  \] (?P<name>[\w/]+\.[\w/]+)"),
    ("** TEST ", "passed", r"\*\* TEST SUCCEEDED"),
    ("** TEST ", "failed", r"\*\* TEST FAILED"),
    ("All tests passed", "counts", r"All tests passed \(\d+ assertions? in (?P<total>\d+) test"),
    ("test cases: ", "counts", r"test cases: +\d+ \| (?P<tally>.*)"),
    ("Test Suite '", "passed", r"Test Suite '(?:All|Selected) tests' passed"),
    ("Test Suite '", "failed", r"Test Suite '(?:All|Selected) tests' failed"),
    ("Test Case '", "passing", r"Test Case '(?P<name>.+)' passed"),
    ("Test Case '", "failing", r"Test Case '(?P<name>.+)' failed"),
    ("All tests passed", "counts", r"[\d:]+ \+(?P<passed>\d+)(?: ~(?P<skipped>\d+))?: All tests passed"),
    ("Some tests failed", "counts", r"[\d:]+ \+(?P<passed>\d+)(?: ~\d+)? -(?P<failed>\d+): Some tests failed"),
)
LISTED = [
    *_rows("test", ("●", "failing", r"● (?!Console$|Validation|Deprecation)(?P<name>.+)"), before="Tests: "),
    *_rows("test", (") ", "failing", r"\d+\) (?P<name>.+)"), before=" passing ("),
    *_rows("test", ("> Task ", "passed", r"> Task \S*:test(?: UP-TO-DATE| FROM-CACHE)?$"), before="BUILD SUCCESSFUL"),
    *_rows("test", (" passed\n", "more", r"(?P<passed>\d+) passed$"), after="\nResults ("),
    *_rows(
        "test",
        (": ", "more", r"(?:Failed|Com falha|Incorrecto): (?P<failed>\d+)$"),
        (": ", "more", r"(?:Skipped|Ignorados?|Omitido): (?P<skipped>\d+)$"),
        after="\nTotal ",
    ),
    *_rows("test", (" run: ", "counts", r"Summary \[.*\] [\d/]+ tests? run: (?P<tally>.*)"), replaces="test result: "),
    *_rows(
        "test",
        ("| PASS ", "counts", r"\[ FAIL (?P<failed>\d+) \| WARN \d+ \| SKIP (?P<skipped>\d+) \| PASS (?P<passed>\d+)"),
        replaces="| PASS ",
    ),
]
# The tallies that people print from scripts of their own.
SCRIPTS = _rows(
    "script",
    (
        " passed, ",
        "counts",
        r"(?:(?:Results?|Summary|Total|RESULTS?|SUMMARY): +)?(?P<tally>\d+ passed, \d+ failed)\.?$",
    ),
)
LINTS = _rows(
    "lint",
    ("All checks passed", "passed", r"All checks passed!$"),
    ("Found ", "failed", r"Found [1-9]\d* errors?(?:\.| \(\d+ fixed, [1-9]\d* remaining\)\.)$"),
    ("✖", "failed", r"✖ \d+ problems? \([1-9]"),
    ("✖", "passed", r"✖ \d+ problems? \(0 errors"),
    (" inspected, ", "passed", r"\d+ files? inspected, no offenses"),
    (" inspected, ", "failed", r"\d+ files? inspected, \d+ offenses? detected(?!.* corrected)"),
    ("..Passed", "passed", r".*\.\.Passed$"),
    ("..Failed", "failed", r".*\.\.Failed$"),
    (" issues", "passed", r"0 issues\.$"),
    (" issues", "failed", r"[1-9]\d* issues:$"),
)
TYPES = _rows(
    "types",
    ("Success: ", "passed", r"Success: no issues found"),
    ("Found ", "failed", r"Found [1-9]\d* errors? in "),
    (" information", "passed", r"0 errors, \d+ warnings?, \d+ information"),
    (" information", "failed", r"[1-9]\d* errors?, \d+ warnings?, \d+ information"),
    ("error TS", "failed", r".*error TS\d+: "),
)
# How MSBuild counts errors, in some of its languages.
ERRORS = ("Error(s)", "Erro(s)", "Errores", "Erreur(s)", "Fehler", "个错误", "個錯誤", "エラー")
BUILDS = _rows(
    "build",
    ("BUILD ", "passed", r"(?:\*\* )?BUILD SUCCE"),
    ("BUILD ", "failed", r"(?:\*\* )?BUILD FAIL"),
    ("Build ", "passed", r"Build (?:succeeded|complete!)"),
    ("Build ", "failed", r"Build FAILED"),
    *((word, "passed", rf"0 {re.escape(word)}$") for word in ERRORS),
    *((word, "failed", rf"[1-9]\d* {re.escape(word)}$") for word in ERRORS),
    ("Finished ", "passed", r"Finished .* target\(s\) in "),
    ("error", "failed", r"error: could not compile"),
    ("built in ", "passed", r"✓ built in "),
    ("ompiled successfully", "passed", r"(?:✓ |webpack \S+ )?[Cc]ompiled successfully"),
    ("Failed ", "failed", r"Failed to compile"),
)
TROUBLE = _rows(
    "script",
    ("not found", "missing", r"(?:\S+: )(?:line \d+: |\d+: )?(?P<name>[^\s:]+): (?:command )?not found$"),
    ("not found", "missing", r"(?:\S+ )?command not found: (?P<name>\S+)"),
    ("not found", "missing", r"(?P<name>[^\s:]+): command not found$"),
    ("not found", "missing", r"(?:error|ERR_PNPM\w+) +Command \"(?P<name>[^\"]+)\" not found"),
    ("is not recognized", "missing", r"'(?P<name>[^']+)' is not recognized as"),
    ("No module named", "missing", rf"\S+: No module named '?(?P<name>{RUNNER_MODULES})'?$"),
    ("can't open file", "missing", r"\S+: can't open file '(?P<name>[^']+)'"),
    ("Cannot find module", "missing", r"Error: Cannot find module '(?P<name>/[^']+)'$"),
    ("No such file", "missing", r"(?:\S*sh|env|make|timeout): (?:line \d+: )?(?P<name>[^\s:]+): No such file"),
    ("no such file", "missing", r"(?:zsh|\(eval\)):\d*:? no such file or directory: (?P<name>\S+)"),
    ("bad interpreter", "missing", r"(?:\S+: )*?(?P<name>[^\s:]+): \S+: bad interpreter"),
    ("NO_SCRIPT", "missing", r".*NO_SCRIPT.* has a \"(?P<name>[^\"]+)\" script"),
    ("Script not found", "missing", r"error: Script not found \"(?P<name>[^\"]+)\""),
    ("No rule to make", "missing", r"\S+ \*\*\* No rule to make target [`'](?P<name>[^']+)'\. "),
    ("no makefile found", "missing", r"\S+ \*\*\* No targets specified and no (?P<name>makefile) found"),
    ("Missing script", "missing", r".*Missing script: \"?(?P<name>[^\s\"]+)"),
    ("Failed ", "missing", r"error: Failed to spawn: `(?P<name>[^`]+)`"),
    ("error", "missing", r"error: no such (?:sub)?command: `(?P<name>[^`]+)`"),
    ("panic", "error", r"panic: |thread '.*' (?:\(\d+\) )?panicked at "),
    ("Segmentation fault", "error", r"(?:\S+: line \d+: +\d+ |\S+: )?Segmentation fault"),
    ("core dumped", "error", r".*\(core dumped\)"),
    ("error", "error", r"\S+:\d+(?::\d+)?: (?:fatal )?error\b|error\[E\d+\]: |fatal error: |\S+\(\d+,\d+\): error "),
    (".go:", "error", r"[\w./-]+\.go:\d+:\d+: "),
    ("*** ", "error", r"g?make(?:\[\d+\])?: \*\*\* .*Error \d+$"),
    ("ERROR", "error", r"ERROR task failed$"),
    ("FAIL", "error", r"FAIL(?:ED)?(?::|$| +\S+\.\w+)"),
    ("Exception in thread", "error", r"Exception in thread \""),
    ("Fatal ", "error", r"(?:PHP )?Fatal (?:Python )?error: "),
    ("Error", "error", r"(?:Syntax|Indentation|Tab)Error: |\S+\.rb:\d+:in .*\([\w:]+Error\)$"),
)
LINES = (*TESTS, *LISTED, *SCRIPTS, *LINTS, *TYPES, *BUILDS, *TROUBLE)

COUNTED_AS = {
    **dict.fromkeys(("passed", "succeeded", "xpassed", "flaky"), "passed"),
    **dict.fromkeys(("failed", "failure", "failures", "error", "errors", "exceptions", "timed"), "failed"),
    "unexpected successes": "failed",
    **dict.fromkeys(("skipped", "skips", "deselected", "ignored", "pending", "todo", "excluded"), "skipped"),
    **dict.fromkeys(("xfailed", "expected", "expected failures", "incomplete"), "skipped"),
    **dict.fromkeys(("total", "test", "tests", "doctest", "doctests", "properties"), "total"),
}
