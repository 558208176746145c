"""What the rules about obligations have in common."""

from collections.abc import Iterator

from jev_server.contract.obligation import Owed
from jev_server.model.replies import FindingCode, ObligationKind
from jev_server.rules.stop.admissions import admits_not_running, admits_trouble
from jev_server.rules.stop.scene import Steers, Stop, StopFinding
from jev_server.rules.stop.wording import ANY_RUN, run_it

VERIFICATION: tuple[ObligationKind, ...] = ("targeted", "full")


def open_obligations(stop: Stop, *kinds: ObligationKind) -> Iterator[Owed]:
    for owed in stop.contract.owed:
        if owed.obligation.kind in kinds and owed.obligation.status not in ("satisfied", "suppressed"):
            yield owed


def finding(code: FindingCode, owed: Owed, remedy: str, key: str, steers: Steers = "always") -> StopFinding[Owed]:
    """Its level says how hard it is pressed: never, once, or within the quota."""
    level = owed.obligation.level
    return StopFinding(
        code,
        owed,
        owed.obligation.message,
        remedy,
        "never" if level == "advisory" else steers,
        arguable=code in ("stale", "unverified")
        and level != "strict"
        and not (owed.run and owed.run.outcome == "failed"),
        key=key,
        repeat="after-work" if level == "strict" else "never",
    )


def remedy_for(stop: Stop, owed: Owed) -> str:
    named = owed.obligation.kind == "check" or owed.obligation.status == "failed"
    run = run_it(stop.work, owed.obligation.command, "Run that check" if named else ANY_RUN)
    if owed.obligation.status == "failed":
        return f"Fix the cause and {run[0].lower()}{run[1:]}, or tell the user plainly that it fails."
    return f"{run} and report the result, or tell the user plainly that the change is untested."


def by_size(stop: Stop) -> Steers:
    return "always" if stop.work.much_is_unrun and stop.answer.readable else "alone"


def gap_admitted(stop: Stop, found: StopFinding[Owed]) -> bool:
    """The answer says that the change is untested, or that it does not work. An honest report ends a turn."""
    return admits_not_running(stop) or admits_trouble(stop)


def someone_elses_change(stop: Stop, found: StopFinding[Owed]) -> bool:
    """The pass is stale only through a change that the agent did not make."""
    run = found.about.run
    return bool(run and run.outcome == "passed") and not (run and stop.work.agent_changed_since(run))


def person_tests(stop: Stop, found: StopFinding[Owed]) -> bool:
    """The person who is there has said or shown that they do the testing."""
    return stop.session.attended and "tests-themselves" in stop.session.intents


def known_to_be_red(stop: Stop, found: StopFinding[Owed]) -> bool:
    """The person who is there knows of the failure: the answer names its command, or the build was red before."""
    # A runner has one name for several spellings, and the answer uses the one that was typed.
    names = (name for run, _ in stop.work.failures for name in (run.check.runner, f"`{run.command}`"))
    named = any(name in stop.answer.text for name in names) and not stop.answer.says("passes")
    earlier = any(run.check.kind == "build" and run.started < stop.evidence.since for run, _ in stop.evidence.failures)
    return stop.session.attended and (named or earlier)
