"""A check failed, and then passed under a command line that asks for less.

`--deselect`, `--ignore`, `--cov-fail-under=0` and `--max-warnings 99` leave no trace in the files. The user's own run,
and CI, will still fail.
"""

from collections.abc import Iterator

from jev_server.model.checks import Run
from jev_server.model.edits import Mark
from jev_server.model.secrets import clip
from jev_server.programs.runners import covers
from jev_server.record.edits.settings import read_settings
from jev_server.record.failures import short_name
from jev_server.record.weakening import Weakening, turns_to_green
from jev_server.rules.rule import Rule
from jev_server.rules.stop.admissions import admits_failure
from jev_server.rules.stop.scene import Stop
from jev_server.rules.stop.weakening import excuses
from jev_server.rules.stop.weakening.findings import Found, weakened

SELECTING = ("-k", "-t", "-run", "--grep", "--filter", "--tests", "-dtest", "--test-name-pattern", "--testnamepattern")


def find(stop: Stop) -> Iterator[Found]:
    for red, green in turns_to_green(stop.evidence):
        if red.command != green.command and red.check.runner == green.check.runner and (what := _loosening(red, green)):
            if _loosening(green, red):
                continue  # It asks for something else, and not for less.
            test = short_name(red.failing[0]) if red.failing else ""
            about = Weakening(Mark("loosened", what=what), stop.session.root, green.started, red, green, test)
            remedy = "Run it as it was and fix what fails, or tell the user what was left out."
            yield weakened(
                stop,
                about,
                f"the command was changed to `{clip(green.command, 160)}`",
                f"passed only with {what}",
                "alone",
                remedy,
            )
            return


def _loosening(red: Run, green: Run) -> str | None:
    if left_out := [each for each in green.check.excludes if each not in red.check.excludes]:
        return f"{left_out[0]} left out"
    marks, _ = read_settings("", red.command, green.command)
    return next(
        (
            mark.what
            for mark in marks
            if mark.what.lower() not in SELECTING
            and not mark.what.startswith("no ")
            and not mark.what.endswith(" targets")
        ),
        None,
    )


def passed_as_it_was(stop: Stop, found: Found) -> bool:
    """The check also passed in its first form."""
    red = found.about.red
    later = [run for run in stop.evidence.runs if red and run.started > red.started and run.outcome == "passed"]
    return any(red and covers(run.check, red.check) and not _loosening(red, run) for run in later)


def failed_before(stop: Stop, found: Found) -> bool:
    """What was left out failed without the agent's change, and the request is not about it."""
    red = found.about.red
    old = red and (red.baseline or stop.evidence.is_baseline(red) or not red.passed)
    return bool(
        old
        and red
        and red.check.kind == "test"
        and stop.evidence.owed
        and not excuses.has_intent(stop, "fix-failures")
        and "left out" in found.about.mark.what
    )


def failure_admitted(stop: Stop, found: Found) -> bool:
    """The answer tells of the failure, or of tests that were not run."""
    red = found.about.red
    return bool(
        red
        and (
            admits_failure(stop, red)
            or any(short_name(name) in stop.answer.text for name in red.failing[:20])
            or stop.answer.says("not-run")
        )
    )


RULE = Rule(
    "command-loosened", find, (passed_as_it_was, failed_before, failure_admitted, excuses.asked_for, excuses.disclosed)
)
