"""The decision before a tool runs: the gate's objection, as far as the policy acts on it."""

from attrs import evolve

from jev_server.engine.after_tool import describe
from jev_server.engine.briefing import name_due_checks
from jev_server.engine.open_call import open_call
from jev_server.model.facts.decisions import Excused, Reminded
from jev_server.model.facts.gate import Objected
from jev_server.model.replies import GateReply
from jev_server.model.step import Step
from jev_server.model.text import digest
from jev_server.model.wire import CompleteGoalTool, PreExecute
from jev_server.model.words import Grant
from jev_server.record.consents import note_denial
from jev_server.record.reading import read_call
from jev_server.rules.gate import moment_of, object_to, trial_for, uphold


def before_tool(step: Step, event: PreExecute) -> GateReply:
    session, world = step.session, step.world
    parts = read_call(event.tool, session, world)
    if event.prior_decision == "deny" and (denial := uphold(session, world, hook_denied=True)):
        note_denial(step, parts)
        return GateReply("deny", denial.reason, rule=denial.rule)
    asked: tuple[Grant, ...] = ()
    trial = trial_for(world)
    if isinstance(event.tool, CompleteGoalTool):
        reply = _completion(step, event)
    elif objection := object_to(session, parts, world, trial):
        reply, asked = GateReply(objection.decision, objection.reason, rule=objection.rule), objection.grants
        if objection.once:
            step.record(Reminded((objection.once,)))
    else:
        reply = GateReply("allow")
    if reply.decision != "deny" and not world.only_observes and (moment := moment_of(parts)):
        reply = evolve(reply, context=name_due_checks(step, moment))  # It may read, so nothing is recorded before it.
    if trial.excused:
        step.record(Excused(tuple(trial.excused)))
    if reply.decision != "allow":
        if world.only_observes:
            reply, asked = GateReply("allow") if world.off else GateReply("allow", reply.reason, rule=reply.rule), ()
        step.record(Objected(describe(step, event.tool), asked))
    open_call(step, event, parts, asked)
    return reply


def _completion(step: Step, event: PreExecute) -> GateReply:
    from jev_server.engine.goal import gate_completion  # It loads a stop's rules.

    reply = gate_completion(step, digest(event.call_id))
    if reply.decision == "allow":
        return reply
    objection = uphold(step.session, step.world, goal_gap=reply.reason)
    return evolve(reply, rule=objection.rule) if objection else GateReply("allow")
