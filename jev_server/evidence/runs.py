"""From a command to its check, and from an outcome to a run on record."""

from collections.abc import Collection

from attrs import evolve

from jev_server.evidence.runners import classify
from jev_server.model.checks import Check, Run, Summary
from jev_server.model.facts import Ran
from jev_server.model.secrets import clip, redact
from jev_server.model.step import Step
from jev_server.model.steps import Command
from jev_server.model.text import digest


def check_of(command: Command, declared: Collection[tuple[str, ...]]) -> Check | None:
    """A declared command is a check by definition, even one that runs no code."""
    check = classify(command)
    if check and check.kind != "script" and (masked := redact(line := " ".join(command.argv))) != line:
        return classify(evolve(command, argv=tuple(masked.split())))  # Its words are stored one by one.
    if not check and command.argv in declared and command.program not in ("cd", "export", "source", "."):
        return Check("script", command.program, command.cwd, (digest(*command.argv),))
    return check


def shows_tests(summary: Summary) -> bool:
    return summary.passed is not None or bool(summary.failing)


def record_run(step: Step, run: Run, summary: Summary) -> Run:
    """A script that closes with a test runner's summary is a test run."""
    run = evolve(
        run,
        check=evolve(run.check, kind="test") if run.check.kind == "script" and shows_tests(summary) else run.check,
        passed=summary.passed,
        failed=summary.failed,
        skipped=summary.skipped,
        failing=tuple(clip(name, 200) for name in summary.failing),
        skipping=tuple(clip(name, 200) for name in summary.skipping),
        error=clip(summary.error, 160) if run.outcome == "failed" and summary.error else None,
    )
    step.record(Ran(run))
    return run
