"""What is owed to named checks: the declared ones, those of standing instructions, and those that are due later."""

from collections.abc import Iterator

from jev_server.contract.declared import declared_checks, declared_commands, is_waived, meets, parts_of
from jev_server.contract.obligation import HINDRANCES, Owed, hindrance_to_check
from jev_server.contract.work import Work
from jev_server.model.checks import Check, DeclaredCheck, Run
from jev_server.model.replies import Level, Obligation, Standing
from jev_server.model.secrets import clip
from jev_server.record.failures import LatestRun

SOURCES = {
    "user": "the user requires it to pass",
    "goal": "the goal requires it to pass",
    "plan": "the plan requires it to pass",
    "jev.toml": "it is a check from the project's jev.toml",
    "instructions": "the standing instructions ask for it before you finish",
}


def owed_checks(work: Work, completing: bool) -> Iterator[Owed]:
    """`completing`: a goal is to be marked complete, so its checks are owed even if nothing has changed."""
    session, home = work.session, work.world.places.home
    for declared in declared_checks(session):
        changed = work.evidence.owed if declared.source == "instructions" else work.behaviour
        if changed or (completing and declared.source in ("user", "goal", "plan")):
            yield _owed(work, declared, parts_of(session, declared, home, declared_commands(session, home)))


def _owed(work: Work, declared: DeclaredCheck, parts: list[Check]) -> Owed:
    name = f"`{clip(declared.command, 150)}`"
    level: Level = "recoverable" if declared.source == "instructions" else "strict"
    for part in parts:
        results = [each for each in reversed(work.evidence.proofs) if meets(each.run.check, part)]
        latest = min(results, key=lambda each: each.stale, default=None)
        if latest and latest.holds:
            continue
        if reason := "forbidden" if is_waived(work.session, declared) else hindrance_to_check(work, part):
            message = f"{name} has not passed: {HINDRANCES[reason]}"
            return Owed(Obligation("check", level, "suppressed", message, declared.command, reason))
        status, message, run = _shortfall(work, name, latest)
        return Owed(
            Obligation("check", level, status, f"{message}, and {SOURCES[declared.source]}", declared.command), run
        )
    return Owed(Obligation("check", level, "satisfied", f"{name} passes", declared.command))


def _shortfall(work: Work, name: str, latest: LatestRun | None) -> tuple[Standing, str, Run | None]:
    if not latest:
        return "pending", f"{name} has not been run", None
    if latest.stale:
        return "stale", work.describe_stale(latest.run), latest.run
    if latest.run.outcome == "failed":
        return "failed", work.describe_failure(latest.run), latest.run
    return "pending", f"the run of {name} showed no result", latest.run
