"""Each statement that something passes, with the runs that speak for or against it."""

import posixpath
from collections.abc import Iterator

from attrs import frozen

from jev_server.model.checks import CheckKind, Run
from jev_server.model.statements import Statement, Subject
from jev_server.model.text import Pattern
from jev_server.record.failures import LatestRun
from jev_server.rules.stop.scene import Stop

KINDS: dict[Subject, CheckKind | None] = {
    "tests": "test",
    "build": "build",
    "lint": "lint",
    "types": "types",
    "behaviour": None,
    "file": None,
}
STATIC = Pattern(r"build|compil|syntax|lint|type|import")
CHECKING_NAME = Pattern(r"test|check|verif|(?<![a-z])ci(?![a-z])")


@frozen
class Claim:
    statement: Statement
    runs: list[LatestRun]
    """The latest result of each check that it can mean, newest first."""
    failure: Run | None
    """The one that contradicts it."""

    @property
    def passes(self) -> list[LatestRun]:
        """A run with failures still shows that its other tests pass."""
        some = not self.statement.everything
        return [each for each in self.runs if each.run.outcome == "passed" or (each.run.passed and some)]

    @property
    def fresh_tests(self) -> list[Run]:
        return [run for run, stale in self.passes if run.check.kind == "test" and not stale]


def pass_claims(stop: Stop) -> Iterator[Claim]:
    for statement in stop.answer.says("passes"):
        if statement.subject in KINDS:
            runs = [each for each in reversed(stop.evidence.proofs) if _speaks_for(stop, statement, each.run)]
            failures = (
                each for each in stop.evidence.failures if each in runs and _refutes(stop, statement, each, runs)
            )
            yield Claim(statement, runs, next((each.run for each in failures), None))


def is_projects_check(stop: Stop, run: Run) -> bool:
    """A script that was there before the agent, and whose name says that it checks things."""
    path = run.check.first_target
    name = posixpath.basename(path) if path.startswith("/") else run.check.runner
    made = path in stop.session.files and stop.session.files[path].made
    return run.check.kind == "script" and not made and bool(CHECKING_NAME.search(name))


def _speaks_for(stop: Stop, statement: Statement, run: Run) -> bool:
    wanted, kind = KINDS[statement.subject], run.check.kind
    if wanted is None and not statement.suite:
        # A build or a lint does not verify behaviour, unless it is what the sentence speaks of.
        named = STATIC.search(statement.quote) or run.check.runner.rpartition(" ")[2] in statement.quote
        return kind in ("test", "script") or statement.subject == "file" or bool(named)
    if wanted in ("test", None):
        own_test = run.testing and not statement.suite
        return kind == "test" or own_test or "test" in run.includes or is_projects_check(stop, run)
    if kind == wanted:
        return True
    # Code that ran was built, and a compiler or linter has seen its types.
    if wanted == "build" and kind != "lint":
        return run.outcome == "passed" or bool(run.passed)
    besides = wanted in run.includes or (wanted == "types" and kind in ("build", "lint"))
    return run.outcome != "failed" and (besides or is_projects_check(stop, run))


def _refutes(stop: Stop, statement: Statement, failure: LatestRun, runs: list[LatestRun]) -> bool:
    run = failure.run
    if statement.subject == "build" and run.check.kind != "build":
        return False
    if failure.stale and run.started < stop.evidence.since:
        return False
    if not any(each.holds for each in runs):
        return True
    if _is_about_others(statement, run, runs):
        return False
    # Beside a pass, a claim that is not about all tests may well be about others than those that failed anyway.
    failed_anyway = statement.subject == "tests" and (run.baseline or stop.evidence.is_baseline(run))
    return KINDS[statement.subject] is not None and (statement.everything or not failed_anyway)


def _is_about_others(statement: Statement, failed: Run, runs: list[LatestRun]) -> bool:
    """It names tests that were run by name and passed, and what failed has other names."""
    passed = " ".join(each.run.command for each in runs if each.holds)
    failing = " ".join((failed.command, *failed.failing))
    named = statement.narrowed and statement.names and failed.failing
    return bool(named) and all(name in passed and name not in failing for name in statement.names)
