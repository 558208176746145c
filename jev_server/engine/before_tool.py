"""The decision before a tool runs."""

from jev_server.engine.after_tool import describe, open_call
from jev_server.engine.goal import gate_completion
from jev_server.model.facts.gate import Objected
from jev_server.model.replies import GateReply
from jev_server.model.step import Step
from jev_server.model.text import digest
from jev_server.model.wire import (
    CompleteGoalTool,
    PreExecute,
)
from jev_server.model.words import Grant
from jev_server.rules.gate import object_to


def before_tool(step: Step, event: PreExecute) -> GateReply:
    world = step.world
    if event.prior_decision == "deny":
        return GateReply("deny", "Another hook denied this call.")
    asked: tuple[Grant, ...] = ()
    if isinstance(event.tool, CompleteGoalTool):
        reply = gate_completion(step, digest(event.call_id))
    elif objection := object_to(step.session, event.tool, world):
        reply, asked = GateReply(objection.decision, objection.reason), objection.grants
    else:
        reply = GateReply("allow")
    if reply.decision != "allow":
        if world.only_observes:
            reply, asked = GateReply("allow", None if world.off else reply.reason), ()
        step.record(Objected(describe(step, event.tool), asked))
    open_call(step, event, asked if reply.decision == "ask" else ())
    return reply
