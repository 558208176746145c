"""The decision at a stop.

The rules are asked in stages: what the answer claims and what was done to the checks; then, unless the agent is asking
or waiting, what is still owed and what is unfinished; then a judge. The first finding that deserves a steer gets it,
and the others are only reported.
"""

from attrs import evolve

from jev_server.contract.verdict import read_contract
from jev_server.engine.goal import check_progress
from jev_server.engine.owning_up import owned_up_to
from jev_server.engine.receipt import write_receipt
from jev_server.engine.report_check import check_report
from jev_server.engine.steering import Raised, Steering
from jev_server.model.facts.decisions import Excused, Stopped
from jev_server.model.facts.judging import Judged
from jev_server.model.replies import Disposition, Steer, StopReply, Verdict
from jev_server.model.secrets import clip
from jev_server.model.session import Reservation, Session
from jev_server.model.statements import Answer
from jev_server.model.step import Step
from jev_server.model.text import digest
from jev_server.model.wire import StopReached
from jev_server.model.words import Grant
from jev_server.prose.answer.reader import read_answer
from jev_server.prose.prompt import offered
from jev_server.record.scans import look
from jev_server.rules.rule import Trial
from jev_server.rules.stop import claims, obligations, unfinished, weakening
from jev_server.rules.stop.scene import Stop
from jev_server.rules.stop.unfinished.needless_question import needs_user

UNFINISHED_CODES = ("placeholder", "leftover")


def decide_stop(step: Step, event: StopReached) -> StopReply:
    session, world, name = step.session, step.world, digest(event.stop_id)
    if repeated := _repeated(session, name):
        return repeated
    look(step)
    stop = Stop(world, read_contract(session, world), read_answer(event.final_text))
    steering = Steering(stop, Trial(world.settings.muted))
    cut_short = event.cause != "completed" or event.user_waiting
    asks_user = not cut_short and needs_user(stop)
    if world.ruling and world.ruling.outcome == "not-adopted":
        step.record(Judged("progress" if session.goal_turn else "report", world.ruling))
    elif not cut_short:
        _apply_rules(step, steering, asks_user, _is_waiting(stop, event))
    reply, reserved = _reply(steering, name)
    if steering.trial.excused:
        step.record(Excused(tuple(steering.trial.excused)))
    offers = _offers(session, stop.answer)
    said = clip(event.final_text, 300) if world.stores_facts else ""
    step.record(Stopped(name, said, reply, reserved, offers, cut_short or asks_user, owned_up_to(stop)))
    return reply


def _apply_rules(step: Step, steering: Steering, asks_user: bool, waiting: bool) -> None:
    stop = steering.stop
    in_code = steering.apply(weakening.RULES)
    hollow = [each for each in in_code if each.found.code in UNFINISHED_CODES]
    steering.press([*steering.apply(claims.RULES), *(each for each in in_code if each not in hollow)])
    if not (steering.is_settled or asks_user or waiting or stop.contract.is_blocked):
        steering.press([*steering.apply(obligations.RULES), *steering.apply(unfinished.RULES), *hollow])
    # An open obligation is reported even where it is not pressed.
    known = {each.found.message for each in steering.raised}
    rules = (rule for rule in obligations.RULES if rule.id not in steering.trial.muted)
    steering.raised += [
        Raised(rule.id, found) for rule in rules for found in rule.find(stop) if found.message not in known
    ]
    if waiting:
        return
    if not step.session.goal_turn:
        check_report(step, steering, asks_user)
    elif not steering.steer:
        check_progress(step, steering, asks_user)


def _is_waiting(stop: Stop, event: StopReached) -> bool:
    calls = [call for call in stop.session.open_calls.values() if call.running]
    return event.will_resume and any(call.awaited or (stop.answer.ending.waiting and not call.serves) for call in calls)


def _reply(steering: Steering, name: str) -> tuple[StopReply, Reservation | None]:
    session, world, steer = steering.stop.session, steering.stop.world, steering.steer
    first = steer or steering.given_up
    findings = tuple(each.finding for each in sorted(steering.raised, key=lambda each: each is not first))
    reply = StopReply("allow", _verdict(steering), _disposition(steering), findings, assessment=steering.assessment)
    if not world.off:
        reply = evolve(reply, receipt=write_receipt(steering.stop.contract, [each.found for each in steering.raised]))
    if world.only_observes:
        return reply, None
    reply = evolve(reply, action="pause" if steering.pause else "allow", notice=_notice(steering, reply))
    if not steer:
        return reply, None
    operation_id = digest(session.id, name, str(session.clock))
    reserved = Reservation(operation_id, name, steer.subject, session.request.calls)
    return evolve(reply, action="steer", steer=Steer(operation_id, steer.steer_text)), reserved


def _verdict(steering: Steering) -> Verdict:
    """Whatever the runs show, work is not complete while a rule has found fault with it."""
    verdict = steering.stop.contract.verdict
    if verdict != "complete":
        return verdict
    if steering.given_up:
        return "continue"
    found = (each.found for each in steering.raised)
    doubted = any(each.steers != "never" or (each.code == "test-weakened" and each.arguable) for each in found)
    return "uncertain" if doubted else verdict


def _disposition(steering: Steering) -> Disposition:
    contract = steering.stop.contract
    if steering.steer:
        return "continue"
    if contract.is_blocked or (steering.given_up and _has_strict_gap(steering)):
        return "blocked"
    return "partial" if contract.unmet or steering.given_up else "ready"


def _has_strict_gap(steering: Steering) -> bool:
    """One that the answer does not own up to."""
    pressed = Steering(steering.stop, Trial(steering.trial.muted)).apply(obligations.RULES)
    return any(each.found.repeat == "after-work" and each.found.steers != "never" for each in pressed)


def _notice(steering: Steering, reply: StopReply) -> str | None:
    ending = None
    if steering.given_up:
        ending = f"jev-server let the turn end as {reply.disposition}. {clip(steering.given_up.sentence, 300)}"
    elif reply.disposition == "blocked":
        ending = f"jev-server: the turn ends blocked. {clip(reply.findings[0].message, 300) if reply.findings else ''}"
    return " ".join(filter(None, (steering.notice, ending))).strip() or None


def _offers(session: Session, answer: Answer) -> tuple[Grant, ...]:
    """What a plain yes would grant: the act that the answer asks about, or the one that the gate held back."""
    offers, ending = offered(answer.text), answer.ending
    named = {offer.act for offer in offers if offer != Grant("write")}  # That one stands for a bare "go ahead".
    question = ending.question or ending.leave
    vague = not named and (not question or not answer.readable or ending.asks_permission)
    return (*offers, *(held for held in session.offers if vague or held.act in named))


def _repeated(session: Session, stop: str) -> StopReply | None:
    record = session.stops.get(stop)
    if not record or not record.operation_id:
        return record.reply if record else None
    steer = session.ledger.get(record.operation_id)
    delivery = steer.state if steer and steer.state != "stale" else None
    return evolve(record.reply, action="allow", steer=None, delivery=delivery)
