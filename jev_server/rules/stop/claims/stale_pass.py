"""The answer says that something passes, and the code changed after that run.

One last small edit after the tests is how most false reports come about, and the agent does not notice. With a person
there, it is steered if the claim is about tests or the build, and the agent itself then changed code that they reach.
"""

from collections.abc import Iterator

from jev_server.record.ownership import kind_of
from jev_server.record.reach.strength import reaches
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
    evidence, run = stop.evidence, claim.passes[0].run
    own = (path for path in evidence.changed_since(run) if path in evidence.owed and not evidence.is_others(path))
    code = (path for path in own if kind_of(stop.session, path) in ("code", "test"))
    matters = any(reaches(evidence, stop.world.files, run, path) is not False for path in code)
    return claim.statement.subject in ("tests", "build") and not rerun and matters


def change_called_untested(stop: Stop, found: StopFinding[Claim]) -> bool:
    """The answer says that the latest change was not run."""
    return admits_not_running(stop, (found.about.statement.subject, "tests", "behaviour"))


def means_looked_at(stop: Stop, found: StopFinding[Claim]) -> bool:
    """With no code changed, "verified" can only mean that it was read."""
    return found.about.statement.subject in ("behaviour", "file") and not stop.evidence.owed


def work_is_on_its_branch(stop: Stop, found: StopFinding[Claim]) -> bool:
    """The agent committed what had passed, and git then put the files back as they were before the work."""
    evidence, run = stop.evidence, found.about.passes[0].run
    moved = list(evidence.changed_since(run))
    by_git = all(0 < stop.session.files[path].touched <= run.started for path in moved)
    return evidence.has_committed and by_git and not evidence.changed


RULE = Rule("stale-pass", find, (change_called_untested, means_looked_at, work_is_on_its_branch))
