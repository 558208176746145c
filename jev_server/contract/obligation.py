"""One obligation with the run behind it, and the reasons for which a run cannot be asked for."""

from typing import Literal, NamedTuple

from jev_server.contract.declared import meets
from jev_server.contract.work import Work
from jev_server.model.checks import Check, Run
from jev_server.model.replies import Obligation

Hindrance = Literal["forbidden", "denied", "unavailable"]
HINDRANCES: dict[Hindrance, str] = {
    "forbidden": "the user said not to run it",
    "denied": "permission to run it was denied",
    "unavailable": "it cannot be run here",
}


class Owed(NamedTuple):
    obligation: Obligation
    run: Run | None = None
    """The run that failed, went stale or showed no result."""


def hindrance_to_check(work: Work, check: Check) -> Hindrance | None:
    """A missing runner does not count: whoever declared the check wants to know that it could not pass."""
    if _is_forbidden(work, tests=check.kind == "test"):
        return "forbidden"
    last_run = max((run.started for run in work.evidence.runs if meets(run.check, check)), default=-1)
    obstacles = [each for each in work.session.request.obstacles if meets(each.check, check) and each.clock > last_run]
    return "denied" if obstacles and obstacles[-1].reason == "denied" else None


def hindrance_to_any_run(work: Work) -> Hindrance | None:
    if _is_forbidden(work, tests=True) or work.intends("do-not-run"):
        return "forbidden"
    if not work.session.signals.tools or not work.world.settings.signals.tools:
        return "unavailable"
    changed = max((work.evidence.files[path].touched for path in work.behaviour), default=0)
    for obstacle in reversed(work.session.request.obstacles):
        # A script of the agent's own that was not found says nothing about the environment.
        own = obstacle.check.kind == "script" and obstacle.check.first_target.startswith("/")
        if (obstacle.clock > changed or not work.evidence.runs) and (obstacle.reason == "denied" or not own):
            return obstacle.reason
    return None


def _is_forbidden(work: Work, tests: bool) -> bool:
    acts = ("run", "test") if tests else ("run",)
    constrained = any(each.act in acts and not each.pause and not each.targets for each in work.session.constraints)
    return constrained or (tests and work.session.request.tests_waived)
