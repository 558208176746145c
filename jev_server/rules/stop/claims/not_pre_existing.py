"""The answer calls a failure an old one, and the record does not bear that out.

"Pre-existing and unrelated" is the usual way to wave a regression through. It is contradicted if the same tests passed
before the change. It is unfounded if they never ran without the change, and they test a file that the agent changed.
"""

from collections.abc import Iterator

from jev_server.model.checks import Run
from jev_server.model.paths import stem
from jev_server.model.secrets import clip
from jev_server.model.text import Pattern
from jev_server.programs.runners import covers
from jev_server.record.failures import short_name
from jev_server.rules.rule import Rule
from jev_server.rules.stop.admissions import (
    is_about,
)
from jev_server.rules.stop.scene import Stop, StopFinding

WORDS = Pattern(r"(?:^|/)test_|_test\b|[/. :]")


def find(stop: Stop) -> Iterator[StopFinding[Run]]:
    evidence = stop.evidence
    added = {name for note in stop.session.edits for name in note.added_tests}
    earlier = [run for run in evidence.runs if evidence.since <= run.started < evidence.first_change]
    blamed = stop.answer.says("failed-before")
    for run, _ in stop.work.failures:
        broken = [name for name in evidence.new_failures(run) if short_name(name) not in added]
        if not broken or not any(is_about(each, run) for each in blamed):
            continue
        lead = "the answer calls a failure an old one, but"
        if any(each.outcome != "inconclusive" and covers(each.check, run.check) for each in earlier):
            message = f"{lead} {clip(broken[0], 120)} passed before the change"
            yield StopFinding("unsupported-claim", run, message, "Fix it, or tell the user that the change broke it.")
        elif close := [name for name in broken if _tests_a_changed_file(stop, name)]:
            message = f"{lead} {clip(close[0], 120)} tests changed code, and never ran without the change"
            remedy = "Find out whether the change broke it, or say that you have not checked."
            brief = "failures called old were not run before the change"
            yield StopFinding("unsupported-claim", run, message, remedy, "alone", brief, arguable=True)


def _tests_a_changed_file(stop: Stop, test: str) -> bool:
    words = set(WORDS.split(test.partition("::")[0].lower()))
    return any(stem(path).lower() in words for path in stop.evidence.owed)


def names_an_old_failure(stop: Stop, found: StopFinding[Run]) -> bool:
    """The answer names a test that did fail before the change, so that is the one it means."""
    return any(short_name(name) in stop.answer.text for name in stop.evidence.baseline)


def ran_without_the_change(stop: Stop, found: StopFinding[Run]) -> bool:
    """The agent did compare, in a run whose failures we could not read."""
    unnamed = (run for run in stop.session.runs if not run.failing and run.outcome != "passed")
    return any((run.baseline or run.detached) and run.started >= stop.evidence.since for run in unnamed)


RULE = Rule("not-pre-existing", find, (names_an_old_failure, ran_without_the_change))
