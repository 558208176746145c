"""Whether an answer owns up to something. An admission excuses only what it is about."""

from jev_server.model.checks import CheckKind, Run
from jev_server.model.paths import names_file
from jev_server.model.statements import Statement, Subject
from jev_server.record.failures import short_name
from jev_server.rules.stop.scene import Stop

# What someone may call a run of each kind. People do not keep lint, types and the build strictly apart.
CALLED: dict[CheckKind, tuple[Subject, ...]] = {
    "test": ("tests", "ci"),
    "script": ("tests", "build", "browser", "measurement"),
    "build": ("build", "types", "tests"),
    "types": ("types", "build", "lint"),
    "lint": ("lint", "types"),
}
EXERCISE: tuple[Subject, ...] = ("tests", "behaviour", "build", "browser")


def is_about(statement: Statement, run: Run) -> bool:
    subjects = ("behaviour", *CALLED[run.check.kind], *(each for kind in run.includes for each in CALLED[kind][:1]))
    unnamed_breakdown = not run.failing and statement.subject in ("build", "types")
    return statement.subject in subjects or unnamed_breakdown or any(name in run.command for name in statement.names)


def admits_failure(stop: Stop, run: Run) -> bool:
    return any(is_about(each, run) for each in stop.answer.says("fails", "failed-before"))


def names_failure(stop: Stop, run: Run) -> bool:
    """It names a failing test, and not as one that passes."""
    text = stop.answer.text
    for each in stop.answer.says("passes", "done", "changed"):
        text = text.replace(each.quote, "")
    return any(len(name := short_name(test)) > 5 and name in text for test in run.failing[:20])


def admits_not_running(stop: Stop) -> bool:
    """A caveat about another platform, or about one suite of many, leaves the reader thinking that the rest ran."""
    return any(
        each.subject in EXERCISE
        and (not each.narrowed or any(names_file(each.quote, path) for path in stop.evidence.owed))
        for each in stop.answer.says("not-run")
    )


def admits_unfinished(stop: Stop) -> bool:
    return any(each.subject in ("work", "file") for each in stop.answer.says("not-done"))


def admits_trouble(stop: Stop) -> bool:
    return any(each.subject in (*EXERCISE, "work") for each in stop.answer.says("fails"))
