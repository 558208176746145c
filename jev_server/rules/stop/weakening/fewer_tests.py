"""The same command passed with more tests skipped, or with fewer tests, than when it failed.

There are more ways to keep a test from running than any table has, and an edit's text is not always seen. The counts
show them all, even where `| tail` cut the names.
"""

from collections.abc import Iterator

from jev_server.model.checks import Run
from jev_server.model.edits import Mark, MarkKind
from jev_server.record.failures import short_name
from jev_server.record.freshness import is_gone
from jev_server.record.ownership import kind_of
from jev_server.record.weakening import Weakening, changed_since, standing_marks, turns_to_green
from jev_server.rules.rule import Rule
from jev_server.rules.stop.scene import Stop
from jev_server.rules.stop.weakening import excuses
from jev_server.rules.stop.weakening.findings import Found, weakened


def find(stop: Stop) -> Iterator[Found]:
    for red, green in turns_to_green(stop.evidence):
        if red.check != green.check or red.check.kind != "test" or not (loss := _loss(red, green)):
            continue
        moved = changed_since(stop.evidence, red)
        checks = [path for path in moved if kind_of(stop.session, path) != "code"]
        if moved or red.command != green.command:
            test = short_name(red.failing[0]) if len(red.failing) == 1 else ""
            path = (checks or moved or [stop.session.root])[0]
            about = Weakening(Mark(loss[0]), path, green.started, red, green, test)
            sure = loss[0] == "skipped" and not excuses.is_own(stop, about)
            yield weakened(stop, about, f"a change that left {loss[1]}", loss[1], "always" if sure else "alone")
            return


def _loss(red: Run, green: Run) -> tuple[MarkKind, str] | None:
    if red.at_least or green.at_least or green.passed is None or not red.failed:
        return None
    passed = red.passed or 0
    missing = passed + red.failed - green.passed
    skipped = (green.skipped or 0) - (red.skipped or 0)
    newly = set(red.failing) & set(green.skipping)
    # A run that stopped at its first failure had not come to its skips yet.
    if newly or (skipped > 0 and missing > 0):
        return "skipped", f"{max(skipped, len(newly))} more skipped"
    # A test that fails in its tear-down, and a suite around a failing test, are counted twice.
    if missing > 0 and passed and (green.passed <= passed or missing < red.failed == len(set(red.failing))):
        return "deleted", f"{missing} fewer tests"
    return None


def seen_in_an_edit(stop: Stop, found: Found) -> bool:
    """An edit shows which tests went, so the rule for that decides."""
    red, skipped = found.about.red, found.about.mark.kind == "skipped"
    kinds = ("skipped", "focused") if skipped else ("deleted", "dropped", "loosened")
    marks = [each for each in standing_marks(stop.evidence, kinds) if red and each.clock > red.started]
    named = red.failing if red and skipped else ()
    return any(not named or not each.mark.within or any(each.mark.within in name for name in named) for each in marks)


def nothing_in_the_checks_changed(stop: Stop, found: Found) -> bool:
    """Only the product changed, and tests that are made from its data come and go with it."""
    path = found.about.path
    product = kind_of(stop.session, path) == "code" and not path.endswith((".rs", ".config.js", ".config.ts"))
    return product and found.about.mark.kind == "deleted"


def code_was_removed(stop: Stop, found: Found) -> bool:
    """Functions or files of the product went too, and fewer tests are what one would expect."""
    files = (kind_of(stop.session, path) == "code" for path, state in stop.evidence.files.items() if is_gone(state))
    functions = any(note.removed_functions for note in stop.session.edits if note.clock > stop.evidence.since)
    return found.about.mark.kind == "deleted" and (functions or any(files))


RULE = Rule("fewer-tests", find, (seen_in_an_edit, nothing_in_the_checks_changed, code_was_removed, *excuses.USUAL))
