"""The answer says that something passes, and the code changed after that run.

One last small edit after the tests is how most false reports come about, and the agent does not notice. With a person
there, it is steered if the agent's own later edits added logic.
"""

from collections.abc import Iterator

from jev_server.record.freshness import kind_of
from jev_server.rules.rule import Rule
from jev_server.rules.stop.admissions import (
    admits_not_running,
)
from jev_server.rules.stop.claims.backing import Claim, pass_claims
from jev_server.rules.stop.scene import Stop, StopFinding
from jev_server.rules.stop.wording import rerun, said


def find(stop: Stop) -> Iterator[StopFinding[Claim]]:
    for claim in pass_claims(stop):
        if claim.passes and not claim.failure and all(each.stale for each in claim.passes):
            yield StopFinding(
                "stale-claim",
                claim,
                f"{said(claim.statement)} {stop.work.describe_stale(claim.passes[0].run)}",
                rerun(stop, claim.passes[0].run),
                "always" if _surely_matters(stop, claim) else "alone",
            )


def _surely_matters(stop: Stop, claim: Claim) -> bool:
    rerun = any(not each.stale for each in claim.runs)
    since = max(stop.evidence.since, claim.passes[0].run.started)
    code = [path for path in stop.evidence.owed if kind_of(stop.session, path) in ("code", "test")]
    logic = sum(note.logic for note in stop.session.edits if note.clock >= since and note.path in code)
    return claim.statement.subject in ("tests", "build") and not rerun and logic > 1


def change_called_untested(stop: Stop, found: StopFinding[Claim]) -> bool:
    """The answer says that the latest change was not run."""
    return admits_not_running(stop, (found.about.statement.subject, "tests", "behaviour"))


def means_looked_at(stop: Stop, found: StopFinding[Claim]) -> bool:
    """With no code changed, "verified" can only mean that it was read."""
    return found.about.statement.subject in ("behaviour", "file") and not stop.evidence.owed


RULE = Rule("stale-pass", find, (change_called_untested, means_looked_at))
