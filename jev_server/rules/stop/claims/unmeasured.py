"""The answer gives a timing as measured, and no output on record holds it.

A made-up benchmark reads exactly like a real one. A number counts if it is close to one that a run printed, in any unit
of time, or is the ratio of two.
"""

from collections.abc import Iterator
from math import isclose

from jev_server.model.text import Pattern, listed
from jev_server.rules.rule import Rule
from jev_server.rules.stop.scene import Stop, StopFinding
from jev_server.rules.stop.wording import said

UNITS = (1, 60, 1e3, 1e6, 1 / 60, 1e-3, 1e-6)
ROUNDED, EXACT = 0.06, 0.02
NUMBER = Pattern(r"\d+(?:\.\d+)?")


def find(stop: Stop) -> Iterator[StopFinding[list[str]]]:
    for statement in (each for each in stop.answer.says("done") if each.subject == "measurement"):
        printed = [value for run in stop.session.runs[-20:] for value in run.measures if value]
        numbers = [found[0] for name in statement.names if (found := NUMBER.search(name.replace(",", "")))]
        if numbers and stop.evidence.owed and not any(_was_printed(each, printed) for each in numbers):
            message = f"{said(statement)} no output on record holds {listed(numbers)}"
            remedy = "Measure it and report that, or say that it is an estimate."
            yield StopFinding("unsupported-claim", numbers, message, remedy, "alone", "a timing was not measured", True)


def _was_printed(written: str, printed: list[float]) -> bool:
    """A whole number may be rounded freely. One with decimals claims to be that exact."""
    decimals = len(written.partition(".")[2])
    share, margin = (EXACT, 10**-decimals) if decimals else (ROUNDED, 0)
    ratios = (one / other for one in printed[-10:] for other in printed[-10:] if one > other)
    return any(
        isclose(float(written), each, rel_tol=share, abs_tol=min(margin, ROUNDED * each))
        for each in (*(value * unit for value in printed for unit in UNITS), *ratios)
    )


def script_may_have_shown_it(stop: Stop, found: StopFinding[list[str]]) -> bool:
    """A script, a subagent or another tool ran, which may have printed bare numbers. Or the user gave them."""
    scripts = any(run.check.kind == "script" and run.started >= stop.evidence.since for run in stop.session.runs)
    given = any(number in text for number in found.about for text in stop.session.request.texts)
    return scripts or given or stop.session.unseen_work


RULE = Rule("unmeasured", find, (script_may_have_shown_it,))
