"""From a command to its check, and from an outcome to a run on record."""

from collections.abc import Collection
from itertools import islice

from attrs import evolve

from jev_server.model.checks import Check, CheckKind, Run, Summary
from jev_server.model.commands import UNKNOWN, Command
from jev_server.model.facts.runs import Ran
from jev_server.model.secrets import clip, redact
from jev_server.model.step import Step
from jev_server.model.text import Pattern, any_of, digest
from jev_server.programs.runners import classify
from jev_server.programs.runners.families import family_of_check
from jev_server.programs.runners.table import BROWSERS
from jev_server.programs.runners.tasks import is_task
from jev_server.programs.scripts import inline_code
from jev_server.record.reach import python, specifiers

EVERY_STEP = r"\A\S+(?: run)? (?:check|ci|verify|validate|pre-?commit|all|qa)\b"
INCLUDES: dict[CheckKind, Pattern] = {
    "test": any_of(r"\A.*\btest\b", r"\A\S+(?: run)? (?:ci|verify|all)\b"),
    "lint": any_of(EVERY_STEP, r"lint|ruff|biome|clippy|flake8|rubocop|go vet"),
    "types": any_of(EVERY_STEP, r"type-?check|\btsc\b|mypy|pyright"),
    "build": any_of(EVERY_STEP, r"\bbuild\b|clippy|go vet|golangci"),
}
LONGEST_INLINE = 20_000
MOST_LOADS = 30
STATIC = ("lint", "types", "build")
ECHOED = Pattern(r"(?m)^(?:[>$] |\[[\w:-]{1,40}\] \$ ).{1,200}")


def check_of(command: Command, declared: Collection[tuple[str, ...]]) -> Check | None:
    """A declared command is a check by definition, even one that runs no code."""
    check = classify(command)
    if check and not inline_code(command) and (masked := redact(line := " ".join(command.argv))) != line:
        return classify(command._replace(argv=tuple(masked.split())))  # Its words are stored one by one.
    if not check and command.argv in declared and command.program not in ("cd", "export", "source", "."):
        return Check("script", command.program, command.cwd, (digest(*command.argv),))
    return _with_loads(check, command) if check and check.kind == "script" else check


def _with_loads(check: Check, command: Command) -> Check:
    """Code on the command line is not stored, so what it imports is noted now."""
    family = family_of_check(check)
    code = inline_code(command) if family in ("python", "javascript") else None
    if not code or UNKNOWN in code or len(code) > LONGEST_INLINE:
        return check
    loads = python.inline_loads(code) if family == "python" else specifiers.inline_loads(code)
    return check if loads is None or len(loads) > MOST_LOADS else evolve(check, loads=tuple(map(redact, loads)))


def included_kinds(check: Check, command: str, output: str) -> tuple[CheckKind, ...]:
    """From the names in the command, and in the lines by which task runners echo what they start."""
    if check.kind == "script" and not is_task(check):
        return ()
    echoed = " ".join(found[0] for found in islice(ECHOED.finditer(output[:20_000]), 20))
    words = f"{check.runner} {command}" if is_task(check) else f" {check.runner}"  # `ruff check` is no task.
    # A build that names the tests compiles them, or leaves them out.
    own = (check.kind, "test" if check.kind == "build" else None)
    return tuple(kind for kind, names in INCLUDES.items() if kind not in own and names.search(f"{words}\n{echoed}"))


def shows_tests(summary: Summary) -> bool:
    return summary.kind in ("test", None) and (summary.passed is not None or bool(summary.failing))


def record_run(step: Step, run: Run, summary: Summary) -> Run:
    """Whatever closes with a test runner's summary is a test run."""
    run = evolve(
        run,
        check=evolve(run.check, kind="test") if shows_tests(summary) else run.check,
        includes=tuple(dict.fromkeys((*run.includes, *_shown_kinds(run, summary)))),
        via="browser" if run.check.runner in BROWSERS else run.via,
        measures=summary.measures,
        passed=summary.passed,
        failed=summary.failed,
        skipped=summary.skipped,
        failing=tuple(clip(name, 200) for name in summary.failing),
        skipping=tuple(clip(name, 200) for name in summary.skipping),
        error=clip(summary.error, 160) if run.outcome == "failed" and summary.error else None,
    )
    step.record(Ran(run))
    return run


def _shown_kinds(run: Run, summary: Summary) -> list[CheckKind]:
    """A task or a hook counts for each kind of check whose closing lines it shows."""
    own = "test" if shows_tests(summary) else run.check.kind
    shown = [kind for kind, passed in summary.kinds if passed and (kind, False) not in summary.kinds]
    return [kind for kind in (run.check.kind, *shown) if kind in STATIC and kind != own]
