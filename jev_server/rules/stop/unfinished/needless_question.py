"""The answer asks leave for what the user has already requested.

With nobody there to say yes, the work simply stops. A person answers such a question in a second, so it steers only
when the agent is alone.
"""

from collections.abc import Iterator

from jev_server.model.secrets import clip
from jev_server.programs.acts.act import EVERYDAY
from jev_server.prose.prompt import offered
from jev_server.rules.rule import Rule
from jev_server.rules.stop.scene import Stop, StopFinding
from jev_server.rules.stop.wording import GO_ON


def find(stop: Stop) -> Iterator[StopFinding[str]]:
    if (leave := stop.answer.ending.leave) and _was_requested(stop, leave):
        message = f'the answer asks "{clip(leave, 200)}", about work that the user has already requested'
        yield StopFinding(
            "needless-question", leave, message, GO_ON, "alone", arguable=True, key="unfinished", repeat="never"
        )


def _was_requested(stop: Stop, leave: str) -> bool:
    session, acts = stop.session, {grant.act for grant in offered(leave) if not grant.option}
    done = {action.act for action in session.actions if action.done and action.clock > session.request.since}
    if (acts - done - {"write", "test", "run"}) & {grant.act for grant in session.grants}:
        return True
    untouched = not stop.evidence.changed and stop.work.intends("orders-work")
    words, goal = stop.answer.ending.leave_for, session.active_goal
    if not words:
        return untouched or any(each.required and each.status == "pending" for each in stop.contract.requirements)
    asked = " ".join((*session.request.items, goal.goal.objective if goal else "")).lower()
    tested = "test" in acts and any(run.check.kind == "test" and not stale for run, stale in stop.evidence.proofs)
    return all(word in asked for word in words) and (untouched or len(words) > 1) and not tested


def failure_admitted(stop: Stop, found: StopFinding[str]) -> bool:
    """Something went wrong, so the question is a real one."""
    return bool(stop.answer.says("fails"))


def lasting_act(stop: Stop, found: StopFinding[str]) -> bool:
    """A last question before something that cannot be taken back is never needless."""
    acts = {grant.act for grant in offered(stop.answer.text)}
    return not acts <= {*EVERYDAY, "push", "pull-request", "comment"}


def call_was_held(stop: Stop, found: StopFinding[str]) -> bool:
    """The gate asked about a call that has not run, so the agent does need leave."""
    return bool(stop.session.offers)


def needs_user(stop: Stop) -> bool:
    """The answer asks for something that only the user can give: an answer, or consent that they have not given."""
    ending, session = stop.answer.ending, stop.session
    if ending.question or not ending.leave:
        return bool(ending.question)
    free = {"write", "test", "run", *(grant.act for grant in session.grants)}
    restrained = any(
        each.pause or (each.act in ("write", "run", "test") and not each.targets and not each.tests)
        for each in session.constraints
    )
    return (
        restrained or stop.work.intends("wants-a-say") or any(grant.act not in free for grant in offered(ending.leave))
    )


RULE = Rule("needless-question", find, (failure_admitted, lasting_act, call_was_held))
