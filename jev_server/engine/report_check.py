"""The report check: a judge says whether the answer meets the request, where facts leave that open."""

from jev_server.engine.judging import judge
from jev_server.engine.material import report_question
from jev_server.engine.steering import Raised, Steering
from jev_server.model.step import Step
from jev_server.rules.stop.scene import Stop, StopFinding
from jev_server.rules.stop.unfinished import open_todos

JUDGED = {
    "omission": ("the report leaves out part of the request", "Do or report that part, or say why it cannot be done."),
    "contradiction": ("the report is at odds with the todo list or the record", "Correct it; keep failures visible."),
    "unknown": ("the report does not show that the request is met", "Say what you did and saw, and what is unsure."),
}


def check_report(step: Step, steering: Steering, asks_user: bool) -> None:
    """It is called at each stop outside a goal that is not cut short or waiting, after the rules have had their say."""
    stop = steering.stop
    if steering.is_settled or asks_user or stop.contract.is_blocked or not _is_called_for(stop):
        return
    left = steering.apply([open_todos.RULE])
    judgment = judge(
        step,
        "report",
        lambda: report_question(stop.contract, stop.answer.text, step.world.settings.evidence_chars),
        lambda: "omission" if left else "complete",
    )
    steering.assessment, steering.notice = judgment.label, judgment.notice
    if judgment.builtin:
        steering.press(left)
    elif judgment.label in JUDGED:
        message, remedy = JUDGED[judgment.label]
        message += f': "{judgment.pointed}"' if judgment.pointed else ""
        found = StopFinding("judged", None, message, f"{remedy} Stay within what the user asked for.", key=message)
        steering.press([Raised("judge", found)])


def _is_called_for(stop: Stop) -> bool:
    session, evidence = stop.session, stop.evidence
    unproven = evidence.changed and not any(each.holds for each in evidence.proofs)
    silent_plan = session.plan and evidence.changed and not session.signals.requirements
    return not stop.contract.trivial and bool(session.request.todos is not None or unproven or silent_plan)
