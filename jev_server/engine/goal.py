"""Goals: the progress check at the end of each round, and the gate on marking one complete."""

from typing import NamedTuple

from jev_server.contract.verdict import Contract, read_contract
from jev_server.engine.issues import Issue, run_it
from jev_server.engine.judging import judge
from jev_server.engine.material import goal_question
from jev_server.engine.truth import undisclosed_weakening
from jev_server.engine.unfinished import placeholders
from jev_server.model.facts.decisions import CompletionJudged, RoundEnded
from jev_server.model.facts.judging import Judged
from jev_server.model.replies import GateReply
from jev_server.model.secrets import clip
from jev_server.model.session import GoalState
from jev_server.model.step import Step
from jev_server.prose.prompt.intents import CHANGES, FINDS_OUT
from jev_server.record.scans import look


class Progress(NamedTuple):
    assessment: str | None = None
    pause: bool = False
    notice: str | None = None
    issue: Issue | None = None


def check_progress(step: Step, contract: Contract, answer: str, needs_user: bool) -> Progress:
    goal, settings = step.session.active_goal, step.world.settings
    if not goal or not goal.rounds or goal.rounds[-1].counted or not step.session.goal_round:
        return Progress()
    said = clip(answer, 800)
    if needs_user:
        step.record(RoundEnded(said, goal.stalled, paused=True))
        return Progress("needs-user", True, "jev-server paused the goal: the agent needs an answer from you.")
    judgment = judge(
        step,
        "progress",
        lambda: goal_question(contract, goal, "progress", answer, settings.evidence_chars),
        lambda: "progress" if goal.rounds[-1].novel else "no-progress",
    )
    if judgment.cancelled:
        step.record(RoundEnded(said, goal.stalled, counted=False, paused=True))
        return Progress(None, True, "jev-server paused the goal: its progress check was cancelled.")
    if not judgment.label:
        return Progress()
    stalled = {"progress": 0, "no-progress": goal.stalled + 1}.get(judgment.label, goal.stalled)
    idle = f"{stalled} round{'s' * (stalled != 1)} in a row made no progress"
    pause = judgment.label == "needs-user" or stalled >= settings.no_progress_rounds
    step.record(RoundEnded(said, stalled, paused=pause))
    why = "it needs a decision from you" if judgment.label == "needs-user" else idle
    notices = [f"jev-server paused the goal: {why}." if pause else None, judgment.notice]
    issue = Issue("stalled", idle) if judgment.label == "no-progress" else None
    return Progress(judgment.label, pause, " ".join(filter(None, notices)) or None, issue)


def gate_completion(step: Step, call: str) -> GateReply:
    session, world = step.session, step.world
    look(step)
    if world.ruling and world.ruling.outcome == "not-adopted":
        step.record(Judged("goalCompletion", world.ruling))
        return GateReply(
            "deny", "The task changed while its completion was being judged. Check it against the new one."
        )
    contract = read_contract(session, world, completing=True)
    goal = session.goal if session.goal and session.goal.goal.phase != "complete" else None
    if gap := _gap(contract):
        stuck = contract.verdict == "blocked" or any(each.status == "suppressed" for each in contract.unmet[:1])
        return _deny(step, call, gap, pause=stuck)
    if not goal:
        return GateReply("allow")
    judgment = judge(
        step,
        "goalCompletion",
        lambda: goal_question(contract, goal, "goalCompletion", "", world.settings.evidence_chars),
        lambda: "complete" if _has_work(contract, goal) else "omission",
    )
    if judgment.label == "complete":
        step.record(CompletionJudged(call, accepted=True))
        return GateReply("allow", notice=judgment.notice)
    if judgment.label != "omission":
        why = "the check was cancelled" if judgment.cancelled else "it needs a decision from the user"
        return _deny(step, call, f"{why}. Stop, and say what is open", pause=True)
    missing = (
        f'the record does not show "{judgment.pointed}"'
        if judgment.pointed
        else "the record shows no work that meets it"
    )
    return _deny(step, call, f"{missing}. Go on with it, or say what stops you", notice=judgment.notice)


def _gap(contract: Contract) -> str | None:
    for each in contract.unmet:
        fix = f". {run_it(each.command)} first" if each.command and each.status != "suppressed" else ""
        return each.message + fix
    for weakened in undisclosed_weakening(contract, None):
        return f"`{clip(weakened.test, 120)}` failed, and was then {weakened.how} with no fix to the code"
    return next((f"{name}() is only a placeholder" for name in placeholders(contract)), None)


def _has_work(contract: Contract, goal: GoalState) -> bool:
    session, objective = contract.evidence.session, goal.goal.objective
    if contract.evidence.changed or any(action.done and action.clock > goal.since for action in session.actions):
        return True
    asks_only = FINDS_OUT.search(objective) and not CHANGES.search(objective)
    return bool(asks_only and (goal.seen or session.request.calls))


def _deny(step: Step, call: str, why: str, pause: bool = False, notice: str | None = None) -> GateReply:
    goal = step.session.goal
    denials = goal.denials - (goal.denied_call == call) if goal else 0
    pause |= denials >= step.world.settings.max_supplement_rounds
    step.record(CompletionJudged(call, accepted=False, paused=pause))
    if pause:
        notice = f"jev-server paused the goal, which the agent wants to call complete: {clip(why, 200)}."
    return GateReply("deny", f"The goal cannot be marked complete yet: {why}.", pause or None, notice)
