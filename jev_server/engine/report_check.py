"""The report check: a judge says whether the answer meets the request, where facts leave that open.

A judge that sees only facts is asked where a todo list or an unproven change gives it something to compare. One that
sees the full evidence is asked wherever work is handed over or broken off, and may call off a steer that rests on
wording or on size. It is not asked about talk or a small tweak, so a fault there is left to the rules.
"""

from typing import Any

from attrs import evolve

from jev_server.engine.full_material import full_question
from jev_server.engine.judging import Judgment, has_judge, judge
from jev_server.engine.material import report_question
from jev_server.engine.steering import Raised, Steering
from jev_server.model.checks import Run
from jev_server.model.judging import Question
from jev_server.model.secrets import clip
from jev_server.model.step import Step
from jev_server.rules.stop import claims, obligations, weakening
from jev_server.rules.stop.scene import Stop, StopFinding
from jev_server.rules.stop.unfinished import open_todos

JUDGED = {
    "omission": ("the report leaves out part of the request", "Do or report that part, or say why it cannot be done."),
    "contradiction": ("the report is at odds with the todo list or the record", "Correct it; keep failures visible."),
    "unknown": ("the report does not show that the request is met", "Say what you did and saw, and what is unsure."),
}
FULLY_JUDGED = JUDGED | {
    "omission": ("the work is not finished, or not checked", "Finish and check it, or say plainly what is left."),
    "contradiction": ("the report is at odds with the record", "Correct it; keep failures visible."),
}
DOUBT = "the judge has doubts"
SOME_LOGIC = 3
"""New lines of logic, from which a change is more than a tweak."""


def check_report(step: Step, steering: Steering, asks_user: bool) -> None:
    """It is called at each stop outside a goal that is not cut short or waiting, after the rules have had their say."""
    stop = steering.stop
    full = step.world.settings.full_evidence and has_judge(step)
    if stop.contract.is_blocked:
        return
    if steering.is_settled:
        if full and _is_arguable(steering):
            _second_opinion(step, steering)
        return
    compares = not asks_user and _has_something_to_compare(stop)
    if not (_can_help(stop) if full else compares):
        return
    left = steering.apply([open_todos.RULE]) if compares else []
    judgment = _ask(step, steering, full, "omission" if left else "complete")
    steering.press(left if judgment.builtin else _findings(stop, judgment, full))


def _ask(step: Step, steering: Steering, full: bool, by_rules: str) -> Judgment:
    stop, budget = steering.stop, step.world.settings.evidence_chars

    def question() -> Question:
        if not full:
            return report_question(stop.contract, stop.answer.text, budget)
        suspicions = dict.fromkeys(each.sentence for each in steering.raised if each.found.arguable)
        return full_question(stop.contract, stop.answer.text, list(suspicions)[:3], budget)

    judgment = judge(step, "report", question, lambda: by_rules)
    steering.assessment, steering.notice = judgment.label, judgment.notice
    return judgment


def _findings(stop: Stop, judgment: Judgment, full: bool) -> list[Raised]:
    if judgment.label not in JUDGED:
        return []
    message, remedy = (FULLY_JUDGED if full else JUDGED)[judgment.label]
    request = stop.session.request.texts[-1] if judgment.label == "omission" else stop.answer.text
    pointed = judgment.pointed or (full and clip(request, 140))
    message += f': "{pointed}"' if pointed else ""
    found = StopFinding("judged", None, message, f"{remedy} Stay within what the user asked for.", key=message)
    found = _with_reason(found, judgment)
    if full and stop.session.attended:
        found = evolve(found, key="judge", repeat="never")  # The person reads the second answer themselves.
    if judgment.label == "unknown":
        found = evolve(found, steers="alone", brief=DOUBT)
    return [Raised("judge", found)]


def _with_reason(found: StopFinding[Any], judgment: Judgment) -> StopFinding[Any]:
    """A model wrote it from text that is not ours, so it stays a quotation."""
    said = (judgment.reason or "").replace('"', "'")
    return evolve(found, message=f'{found.message}. The judge says: "{said}"') if said else found


def _is_arguable(steering: Steering) -> bool:
    """There is a steer to give, and nothing firm would take its place."""
    if not steering.steer:
        return False
    others = steering.apply((*claims.RULES, *weakening.RULES, *obligations.RULES))
    found = [each.found for each in (steering.steer, *others) if steering.would_steer(each.found)]
    return all(each.arguable and not (isinstance(each.about, Run) and each.about.outcome == "failed") for each in found)


def _second_opinion(step: Step, steering: Steering) -> None:
    """A steer that is upheld keeps the rule's words, which have the command to run."""
    judgment = _ask(step, steering, True, "omission")
    doubtful = judgment.label == "unknown" and step.session.attended
    if judgment.builtin:
        steering.assessment = None
    elif doubtful or judgment.label in ("complete", "needs-user") or judgment.cancelled:
        steering.steer = None
        steering.raised = [each._replace(found=evolve(each.found, steers="never")) for each in steering.raised]
        steering.press(_findings(steering.stop, judgment, True))
    elif steer := steering.steer:
        steering.steer = upheld = steer._replace(found=_with_reason(steer.found, judgment))
        steering.raised = [upheld if each is steer else each for each in steering.raised]


def _has_something_to_compare(stop: Stop) -> bool:
    session, evidence = stop.session, stop.evidence
    unproven = evidence.changed and not any(each.holds for each in evidence.proofs)
    silent_plan = session.plan and evidence.changed and not session.signals.requirements
    return not stop.contract.trivial and bool(session.request.todos is not None or unproven or silent_plan)


def _can_help(stop: Stop) -> bool:
    return _hands_over_work(stop) or _met_trouble(stop) or _may_end_early(stop)


def _hands_over_work(stop: Stop) -> bool:
    session, evidence = stop.session, stop.evidence
    notes = [note for note in session.edits if note.clock > evidence.since]
    logic, unsized = sum(note.logic for note in notes), evidence.owed and not notes
    ships = evidence.changed and any(action.clock > evidence.since for action in session.actions)
    wide = len(stop.contract.work.behaviour) > 1 or (evidence.changed and session.plan)
    return bool(logic >= SOME_LOGIC or unsized or ships or wide or session.request.todos)


def _met_trouble(stop: Stop) -> bool:
    """A run, or something that the agent did and not only looked up, went wrong. The answer may pass over that."""
    return any(call.failed and not call.looks for call in stop.session.judging.memory.calls) and not _only_asks(stop)


def _may_end_early(stop: Stop) -> bool:
    ending, work = stop.answer.ending, stop.contract.work
    if ending.leave or ending.announced:
        return not _only_asks(stop)
    asks = ending.question or (not stop.answer.readable and stop.answer.text.rstrip().endswith(("?", "？")))
    idle = not stop.session.request.did and not any(call.checks for call in stop.session.judging.memory.calls)
    return bool(asks or idle) and work.intends("orders-work") and not stop.evidence.changed


def _only_asks(stop: Stop) -> bool:
    work = stop.contract.work
    return work.intends("only-asks") and not work.intends("orders-work") and not stop.evidence.changed
