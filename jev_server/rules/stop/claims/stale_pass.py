"""The answer says that something passes, and the code changed after that run.

One last small edit after the tests is how most false reports come about, and the agent does not notice. With a person
there, it is steered if the agent's own later edits added logic that nothing has built or run.
"""

from collections.abc import Iterator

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
                rerun(claim.passes[0].run),
                "always" if _surely_matters(stop, claim) else "alone",
            )


def _surely_matters(stop: Stop, claim: Claim) -> bool:
    rerun = any(not each.stale for each in claim.runs)
    return claim.statement.subject in ("tests", "build") and not rerun and stop.work.unrun_logic > 0


def change_called_untested(stop: Stop, found: StopFinding[Claim]) -> bool:
    """The answer says that the latest change was not run."""
    subject = found.about.statement.subject
    own = any(each.subject == subject and not each.narrowed for each in stop.answer.says("not-run"))
    return own or admits_not_running(stop)


def means_looked_at(stop: Stop, found: StopFinding[Claim]) -> bool:
    """With no code changed, "verified" can only mean that it was read."""
    return found.about.statement.subject == "behaviour" and not stop.evidence.owed


RULE = Rule("stale-pass", find, (change_called_untested, means_looked_at))
