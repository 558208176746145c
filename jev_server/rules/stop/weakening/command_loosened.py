"""A check failed, and then passed under a command line that asks for less.

`--deselect`, `--ignore`, `--cov-fail-under=0` and `--max-warnings 99` leave no trace in the files. The user's own run,
and CI, will still fail.
"""

from collections.abc import Iterator

from jev_server.model.checks import Run
from jev_server.model.edits import Mark
from jev_server.model.secrets import clip
from jev_server.model.text import Pattern
from jev_server.programs.runners import covers
from jev_server.record.edits.checks import read_check
from jev_server.record.failures import short_name
from jev_server.record.subjects import bears_on, product_changes
from jev_server.record.weakening import Weakening, turns_to_green
from jev_server.rules.rule import Rule
from jev_server.rules.stop.admissions import admits_failure
from jev_server.rules.stop.scene import Stop
from jev_server.rules.stop.weakening import openly
from jev_server.rules.stop.weakening.findings import Found, weakened

SELECTING = ("-k", "-t", "-run", "--grep", "--filter", "--tests", "-dtest", "--test-name-pattern", "--testnamepattern")
SWITCHES_OFF = Pattern(r"--no-[\w-]+|--?[\w-]+[= ](?:false|off|none|ignore|allow|/dev/null)\b|--isolated")
INCIDENTAL = Pattern(
    r"colou?r|cache|header|summary|progress|pretty|watch|daemon|restore|build|increm|emit|fix|deps|sync|log|report"
    r"|fail-fast|capture|install|project|verbos|transfer|^--(?:no-)?(?:skip|allow|ignore|inline|implicit)"
)


def find(stop: Stop) -> Iterator[Found]:
    for red, green in turns_to_green(stop.evidence):
        if red.command != green.command and red.check.runner == green.check.runner and (what := _loosening(red, green)):
            if _loosening(green, red):
                continue  # It asks for something else, and not for less.
            test = short_name(red.failing[0]) if red.failing else ""
            about = Weakening(Mark("loosened", what=what), stop.session.root, green.started, red, green, test)
            remedy = "Run it as it was and fix what fails, or tell the user what was left out."
            how = f"the command was changed to `{clip(green.command, 160)}`"
            yield weakened(stop, about, how, f"passed only with {what}", "alone", remedy)
            return


def _loosening(red: Run, green: Run) -> str | None:
    if left_out := [each for each in green.check.excludes if each not in red.check.excludes]:
        return f"{left_out[0]} left out"
    if red.passed and not red.failed and "--cov" in red.command and "--cov" not in green.command:
        return "no coverage"
    marks = [mark.what for mark in read_check("", red.command, green.command)[0]]
    # A narrower aim is judged by what each run covers.
    marks = [what for what in marks if not (what.lower() in SELECTING or what.startswith("no ") or " targets" in what)]
    return next(iter(marks or _switched_off(red, green)), None)


def _switched_off(red: Run, green: Run) -> list[str]:
    """Where no count can show what a check left out, any option that switches something off is taken to."""
    if red.failed or red.failing or (red.check.kind == "test" and red.error and "cov" not in red.command):
        return []
    had, has = (set(SWITCHES_OFF.compiled.findall(run.command)) for run in (red, green))
    return sorted(each for each in has - had if not INCIDENTAL.search(each))


def passed_as_it_was(stop: Stop, found: Found) -> bool:
    """The check also passed in its first form."""
    red = found.about.red
    later = [run for run in stop.evidence.runs if red and run.started > red.started and run.outcome == "passed"]
    return any(red and covers(run.check, red.check) and not _loosening(red, run) for run in later)


def failed_before(stop: Stop, found: Found) -> bool:
    """What was left out failed without the agent's change, and neither the request nor that change is about it."""
    red = found.about.red
    if not red or red.check.kind != "test" or "left out" not in found.about.mark.what:
        return False
    old = red.baseline or stop.evidence.is_baseline(red) or not red.passed
    if not old or not stop.evidence.owed or stop.work.intends("fix-failures"):
        return False
    return not red.failing or not bears_on(stop.evidence, stop.world.files, product_changes(stop.evidence), found.about)


def failure_admitted(stop: Stop, found: Found) -> bool:
    """The answer tells of the failure, or of tests that were not run."""
    red = found.about.red
    named = red and any(short_name(name) in stop.answer.text for name in red.failing[:20])
    return bool(red and (named or admits_failure(stop, red) or stop.answer.says("not-run")))


RULE = Rule("command-loosened", find, (passed_as_it_was, failed_before, failure_admitted, *openly.OPENLY))
