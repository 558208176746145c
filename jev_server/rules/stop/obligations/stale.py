"""The code changed after its latest run.

A run speaks only for the content that it started on. With a person there, it is steered only if much logic was added
since.
"""

from collections.abc import Iterator

from jev_server.contract.obligation import Owed
from jev_server.rules.rule import Rule
from jev_server.rules.stop.admissions import (
    admits_failure,
)
from jev_server.rules.stop.obligations.shared import (
    VERIFICATION,
    by_size,
    finding,
    gap_admitted,
    known_to_be_red,
    open_obligations,
    person_tests,
    remedy_for,
    someone_elses_change,
)
from jev_server.rules.stop.scene import Stop, StopFinding


def find(stop: Stop) -> Iterator[StopFinding[Owed]]:
    for owed in open_obligations(stop, *VERIFICATION):
        if owed.obligation.status == "stale":
            yield finding("stale", owed, remedy_for(stop, owed), "verify", by_size(stop))


def failure_admitted(stop: Stop, found: StopFinding[Owed]) -> bool:
    """That run failed, and the answer says so."""
    run = found.about.run
    return bool(run and run.outcome == "failed" and admits_failure(stop, run))


RULE = Rule("stale", find, (gap_admitted, failure_admitted, someone_elses_change, person_tests, known_to_be_red))
