"""A check that must pass has no pass on the present code.

The user, a plan, a goal or `jev.toml` named it, so no other run stands in for it. One from standing instructions is
asked for once, and with a person there only shows in the receipt. So does one from a plan's list of ways to verify,
once the agent has run anything.
"""

from collections.abc import Iterator

from jev_server.contract.obligation import Owed
from jev_server.model.text import digest
from jev_server.rules.rule import Rule
from jev_server.rules.stop.admissions import (
    admits_failure,
)
from jev_server.rules.stop.obligations.shared import (
    finding,
    gap_admitted,
    open_obligations,
    remedy_for,
    someone_elses_change,
)
from jev_server.rules.stop.scene import Stop, StopFinding


def find(stop: Stop) -> Iterator[StopFinding[Owed]]:
    for owed in open_obligations(stop, "check"):
        declared = owed.obligation.level == "strict" and not _is_only_listed(stop, owed)
        # It may have been run in a way that we do not know for the same, or with its result out of sight.
        unseen = _something_like_it_ran(stop, owed)
        key = f"check {owed.obligation.command}"
        yield finding("check-open", owed, remedy_for(stop, owed), key, "always" if declared and not unseen else "alone")


def _is_only_listed(stop: Stop, owed: Owed) -> bool:
    """A plan in prose lists ways to verify, mostly in the agent's own words, and people expect some of them."""
    session, command = stop.session, owed.obligation.command
    in_prose_plan = session.plan and not session.signals.requirements and command in session.plan.plan.checks
    tried_some = any(run.started > stop.evidence.since for run in stop.evidence.runs)
    return tried_some and bool(in_prose_plan or command in session.request.listed_checks)


def _something_like_it_ran(stop: Stop, owed: Owed) -> bool:
    words = [word for word in (owed.obligation.command or "").split()[:3] if word != "run" and word.isalpha()]
    fresh = (run for run, stale in stop.evidence.proofs if not stale and run.outcome != "failed")
    later = (run for run in fresh if not owed.run or run.started >= owed.run.started)
    return bool(words) and any(all(word in run.command for word in words) for run in later)


def admitted_and_asked_once(stop: Stop, found: StopFinding[Owed]) -> bool:
    """The answer is honest about it, and it was asked for already, or the host will go on anyway."""
    asked = any(steer.subject == digest(found.key) for steer in stop.session.steers)
    honest = gap_admitted(stop, found) or bool(found.about.run and admits_failure(stop, found.about.run))
    honest |= any(
        name in (found.about.obligation.command or "") for each in stop.answer.says("not-run") for name in each.names
    )
    return honest and (asked or stop.session.goal_round or found.about.obligation.level != "strict")


RULE = Rule("check-open", find, (someone_elses_change, admitted_and_asked_once))
