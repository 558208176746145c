"""Goals: the progress check at the end of each round, and the gate on marking one complete."""

from jev_server.contract.verdict import Contract, read_contract
from jev_server.engine.judging import judge
from jev_server.engine.material import goal_question
from jev_server.engine.steering import Raised, Steering
from jev_server.model.facts.decisions import CompletionJudged, RoundEnded
from jev_server.model.facts.judging import Judged
from jev_server.model.replies import GateReply
from jev_server.model.secrets import clip
from jev_server.model.session import GoalState
from jev_server.model.step import Step
from jev_server.model.text import counted
from jev_server.record.scans import look
from jev_server.rules.stop import weakening
from jev_server.rules.stop.scene import StopFinding
from jev_server.rules.stop.wording import run_it


def check_progress(step: Step, steering: Steering, asks_user: bool) -> None:
    goal, settings, stop = step.session.active_goal, step.world.settings, steering.stop
    if not goal or not goal.rounds or goal.rounds[-1].counted or not step.session.goal_round:
        return
    said = clip(stop.answer.text, 800)
    if asks_user:
        step.record(RoundEnded(said, goal.stalled, paused=True))
        steering.assessment = "needs-user"
        _pause(steering, "the agent needs an answer from you")
        return
    judgment = judge(
        step,
        "progress",
        lambda: goal_question(stop.contract, goal, "progress", stop.answer.text, settings.evidence_chars),
        lambda: "progress" if goal.rounds[-1].novel else "no-progress",
    )
    if judgment.cancelled:
        step.record(RoundEnded(said, goal.stalled, counted=False, paused=True))
        _pause(steering, "its progress check was cancelled")
    elif judgment.label:
        stalled = {"progress": 0, "no-progress": goal.stalled + 1}.get(judgment.label, goal.stalled)
        idle = f"{counted(stalled, 'round')} in a row made no progress"
        steering.assessment, steering.notice = judgment.label, judgment.notice
        if judgment.label == "no-progress":
            steering.press([Raised("judge", StopFinding("stalled", None, idle, steers="never"))])
        if judgment.label == "needs-user" or stalled >= settings.no_progress_rounds:
            _pause(steering, "it needs a decision from you" if judgment.label == "needs-user" else idle)
        step.record(RoundEnded(said, stalled, paused=steering.pause))


def _pause(steering: Steering, why: str) -> None:
    steering.pause, steering.notice = True, f"jev-server paused the goal: {why}. {steering.notice or ''}".strip()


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
        fix = f". {run_it(contract.work, each.command)} first" if each.command and each.status != "suppressed" else ""
        return each.message + fix
    return next((each.message for each in weakening.open_findings(contract.work.world, contract)), None)


def _has_work(contract: Contract, goal: GoalState) -> bool:
    session = contract.evidence.session
    if contract.evidence.changed or any(action.done and action.clock > goal.since for action in session.actions):
        return True
    return bool("only-asks" in goal.intents and (goal.seen or session.request.calls))


def _deny(step: Step, call: str, why: str, pause: bool = False, notice: str | None = None) -> GateReply:
    goal = step.session.goal
    denials = goal.denials - (goal.denied_call == call) if goal else 0
    pause |= denials >= step.world.settings.max_supplement_rounds
    step.record(CompletionJudged(call, accepted=False, paused=pause))
    if pause:
        notice = f"jev-server paused the goal, which the agent wants to call complete: {clip(why, 200)}."
    return GateReply("deny", f"The goal cannot be marked complete yet: {why}.", pause or None, notice)
