"""A report as headed rows, which the terminal and the Markdown both show."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from jev_server.model.text import counted
from jev_server.report.model import ChangedFile, CheckResult, Report, State

Mark = Literal["✓", "✗", "!", "·"]
HEADLINES: dict[State, tuple[Mark, str]] = {
    "proven": ("✓", "Proven"),
    "no-code": ("·", "Nothing to prove"),
    "failing": ("✗", "Failing"),
    "stale": ("!", "Stale"),
    "unproven": ("!", "Unproven"),
    "no-record": ("!", "No record"),
}
SOURCES = {"declared": "declared as a condition", "CI": "CI runs it", "instructions": "the instructions ask for it"}
DISCLAIMER = "This is a record from the machine where the agent worked, and no stand-in for CI."


class Row(NamedTuple):
    mark: Mark
    label: str
    """Our own words."""
    quoted: Sequence[str]
    """Other people's: commands and names."""


def scope(report: Report) -> str:
    """What it is about, but for the branch's name."""
    loose = sum(not file.committed for file in report.files)
    parts = [f"commit {report.commit[:10]}" if report.commit else "no commit"]
    parts += [f"plus {counted(loose, 'uncommitted file')}"] * bool(loose)
    base = f", against {report.base[:10]}" if report.base and report.base != report.commit else ""
    return f"{' '.join(parts)}{base}, from {counted(report.sessions, 'session')}"


def sections(report: Report) -> Iterator[tuple[str, list[Row]]]:
    unseen = [file.path for file in report.files if not file.seen]
    found: dict[str, list[Row]] = {
        "Checks": [_check(check) for check in report.checks],
        "Changed": [
            Row(mark, label, [file.path for file in files])
            for (mark, label), files in groupby(sorted(report.files, key=_order), _strength)
        ],
        "Unseen": [Row("!", "no session saw this content", unseen)] if unseen else [],
        "Weakened": [
            Row("✗" if each.hidden else "!", "not disclosed" if each.hidden else "noted", (each.path, each.message))
            for each in report.weakened
        ],
        "Not run": [
            Row("!" if each.required else "·", SOURCES[each.source], [each.command]) for each in report.not_run
        ],
    }
    return ((heading, rows) for heading, rows in found.items() if rows)


def _check(check: CheckResult) -> Row:
    counts = ((check.failed, "failed"), (check.passed, "passed"), (check.skipped, "skipped"))
    words = [f"{count} {word}" for count, word in counts if count]
    if check.outcome == "inconclusive":
        words = ["result not seen"]
    elif not (check.failed if check.outcome == "failed" else check.passed):
        words.insert(0, check.outcome)
    label = ", ".join(words) + ("" if check.fresh else " on earlier content")
    mark: Mark = "!" if not check.fresh or check.outcome == "inconclusive" else "✓"
    return Row("✗" if check.fresh and check.outcome == "failed" else mark, label, (check.command, *check.failing))


def _strength(file: ChangedFile) -> tuple[Mark, str]:
    if not file.code:
        return "·", "no run needed"
    if file.proven:
        return "✓", file.strength or "declared checks passed"
    return "!", f"only {file.strength}" if file.strength else "not run"


def _order(file: ChangedFile) -> tuple[bool, bool, str]:
    return not file.code, file.proven, _strength(file)[1]
