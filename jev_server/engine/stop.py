"""The decision at a stop, in the order that `docs/stops.md` gives, and the ledger that bounds its steers."""

from typing import Literal

from attrs import Factory, define, evolve

from jev_server.contract.verdict import Contract, read_contract
from jev_server.engine.goal import check_progress
from jev_server.engine.issues import Issue, run_it
from jev_server.engine.judging import judge
from jev_server.engine.material import report_question
from jev_server.engine.truth import check_claims
from jev_server.engine.unfinished import needless_question, needs_user, open_todos, unfinished_work
from jev_server.model.facts.decisions import Stopped
from jev_server.model.facts.judging import Judged
from jev_server.model.replies import Disposition, FindingCode, Obligation, Steer, StopReply
from jev_server.model.secrets import clip
from jev_server.model.session import Reservation, Session
from jev_server.model.step import Step
from jev_server.model.text import any_of, digest
from jev_server.model.wire import StopReached
from jev_server.model.words import Grant
from jev_server.prose.answer import Report, read_answer
from jev_server.prose.prompt import offered
from jev_server.record.scans import look

VERIFY_CODES: dict[str, FindingCode] = {"pending": "unverified", "stale": "stale", "failed": "failing"}
PERMISSION = any_of(
    r"permission|approv|consent|confirm|allow|authori[sz]|go[- ]ahead|proceed",
    r"\b(?:run|do|execute|retry) (?:it|that|this|so|the command)\b",
    r"许可|批准|确认|授权|同意|执行",
)
JUDGED = {
    "omission": ("the report leaves out part of the request", "Do or report that part, or say why it cannot be done."),
    "contradiction": ("the report is at odds with the todo list or the record", "Correct it; keep failures visible."),
    "unknown": ("the report does not show that the request is met", "Say what you did and saw, and what is unsure."),
}


@define
class Outcome:
    """What the checks have found so far."""

    issues: list[Issue] = Factory(list)
    steer: Issue | None = None
    given_up: Issue | None = None
    """It deserved a steer, and none may be given."""
    pause: bool = False
    assessment: str | None = None
    notice: str | None = None


def decide_stop(step: Step, event: StopReached) -> StopReply:
    session, stop = step.session, digest(event.stop_id)
    if repeated := _repeated(session, stop):
        return repeated
    look(step)
    contract = read_contract(session, step.world)
    report = read_answer(event.final_text)
    ruling = step.world.ruling
    outcome = Outcome()
    cut_short = event.cause != "completed" or event.user_waiting
    asks = not cut_short and needs_user(report, session)
    if ruling and ruling.outcome == "not-adopted":
        step.record(Judged("progress" if session.goal_turn else "report", ruling))
    elif not cut_short:
        _Checks(step, contract, report, outcome).run(asks, _is_waiting(session, report, event))
    reply, reserved = _reply(step, contract, report, outcome, stop)
    offers = _offers(session, report)
    step.record(Stopped(stop, clip(event.final_text, 300), reply, reserved, offers, cut_short or asks))
    return reply


class _Checks:
    def __init__(self, step: Step, contract: Contract, report: Report, outcome: Outcome) -> None:
        self.step, self.session, self.contract, self.report, self.outcome = (
            step,
            step.session,
            contract,
            report,
            outcome,
        )

    def run(self, asks: bool, waiting: bool) -> None:
        contract, report, outcome = self.contract, self.report, self.outcome
        owed = [(each, _issue_of(each)) for each in contract.obligations if each.status != "satisfied"]
        settled = self._raise(check_claims(report, contract))
        if not (settled or asks or waiting or _is_blocked(contract)):
            question = needless_question(report, contract)
            unfinished = unfinished_work(report, contract)
            wanted = [self._asked_for(each, issue) for each, issue in owed]
            settled = self._raise([issue for issue in (*wanted, question, *unfinished) if issue])
        outcome.issues += [issue for _, issue in owed if issue.message not in (each.message for each in outcome.issues)]
        if outcome.steer or waiting:
            return
        if self.session.goal_turn:
            outcome.assessment, outcome.pause, outcome.notice, stalled = check_progress(
                self.step, contract, report.text, asks
            )
            outcome.issues += [stalled] if stalled else []
        elif not (settled or asks or _is_blocked(contract)) and self._calls_for_report_check():
            self._check_report()

    def _raise(self, issues: list[Issue]) -> bool:
        """Steers on the first issue that may still be steered on. True if there was any."""
        self.outcome.issues += issues
        if issues:
            # With no work since the last steer, one more on another ground would only be nagging.
            candidates = issues if self._has_worked() or not self._was_given(issues[0]) else issues[:1]
            self.outcome.steer = next((issue for issue in candidates if self._may_steer(issue)), None)
            self.outcome.given_up = None if self.outcome.steer else issues[0]
        return bool(issues)

    def _has_worked(self) -> bool:
        return all(steer.calls < self.session.request.calls for steer in self.session.steers)

    def _was_given(self, issue: Issue) -> list[Reservation]:
        return [steer for steer in self.session.steers if steer.subject == digest(issue.key)]

    def _may_steer(self, issue: Issue) -> bool:
        if len(self.session.steers) >= self.step.world.settings.max_supplement_rounds:
            return False
        given = self._was_given(issue)
        if not given:
            return True
        return issue.repeat == "after-work" and given[-1].calls < self.session.request.calls

    def _asked_for(self, obligation: Obligation, issue: Issue) -> Issue | None:
        if obligation.level == "advisory" or obligation.status == "suppressed":
            return None
        if obligation.status == "stale" and obligation.command in self.contract.duties.not_theirs:
            return None
        if not _is_honest(self.report, obligation):
            return issue
        again = obligation.kind == "check" and not self.session.goal_round and not self._was_given(issue)
        return issue if again else None

    def _calls_for_report_check(self) -> bool:
        contract = self.contract
        unproven = contract.evidence.changed and not any(proof.holds for proof in contract.evidence.proofs)
        return not contract.trivial and bool(
            self.session.request.todos is not None or unproven or self._has_silent_plan()
        )

    def _has_silent_plan(self) -> bool:
        return bool(self.session.plan and self.contract.evidence.changed) and not self.session.signals.requirements

    def _check_report(self) -> None:
        left = open_todos(self.report, self.session)
        budget = self.step.world.settings.evidence_chars
        judgment = judge(
            self.step,
            "report",
            lambda: report_question(self.contract, self.report.text, budget),
            lambda: "omission" if left else "complete",
        )
        self.outcome.assessment, self.outcome.notice = judgment.label, judgment.notice
        if judgment.builtin:
            self._raise([left] if left else [])
        elif judgment.label in JUDGED:
            message, remedy = JUDGED[judgment.label]
            message += f': "{judgment.pointed}"' if judgment.pointed else ""
            self._raise([Issue("judged", message, f"{remedy} Stay within what the user asked for.", message)])


def _issue_of(obligation: Obligation) -> Issue:
    kind, status, message = obligation.kind, obligation.status, obligation.message
    repeat: Literal["never", "after-work"] = "after-work" if obligation.level == "strict" else "never"
    if status == "suppressed":
        return Issue("suppressed", message)
    if kind in ("criterion", "change"):
        code: FindingCode = "blocked" if status == "failed" else "criterion-open"
        return Issue(code, message, "Meet it and record that, or say why it cannot be met.", message, repeat)
    if kind not in ("check", "targeted", "full"):
        how = "Read `git diff`" if obligation.command else "Ask for it"
        return Issue("review-open", message, f"{how}, or tell the user that it is missing.", f"review {kind}", repeat)
    run = run_it(obligation.command)
    if status == "failed":
        remedy = f"Fix the cause and {run[0].lower()}{run[1:]}, or tell the user plainly that it fails."
    else:
        remedy = f"{run} and report the result, or tell the user plainly that the change is untested."
    if kind == "check":
        return Issue("check-open", message, remedy, f"check {obligation.command}", repeat)
    return Issue(VERIFY_CODES[status], message, remedy, "verify", repeat)


def _offers(session: Session, report: Report) -> tuple[Grant, ...]:
    """What a plain yes would grant: the act that the answer asks about, or the one that the gate held back."""
    offers, ending = offered(report.text), report.ending
    named = {offer.act for offer in offers if offer != Grant("write")}  # That one stands for a bare "go ahead".
    vague = not named and PERMISSION.search(ending.question or ending.leave or report.text[-600:])
    return (*offers, *(held for held in session.offers if vague or held.act in named))


def _is_honest(report: Report, obligation: Obligation) -> bool:
    return report.admits.gap or (obligation.kind in ("criterion", "change") and report.admits.incomplete)


def _is_blocked(contract: Contract) -> bool:
    denied = any(each.level == "strict" and each.reason == "denied" for each in contract.unmet)
    return denied or contract.verdict == "blocked"


def _is_waiting(session: Session, report: Report, event: StopReached) -> bool:
    calls = [call for call in session.open_calls.values() if call.running]
    return event.will_resume and any(call.awaited or (report.ending.waiting and not call.serves) for call in calls)


def _disposition(contract: Contract, report: Report, outcome: Outcome) -> Disposition:
    if outcome.steer:
        return "continue"
    strict = [each for each in contract.unmet if each.level == "strict" and each.status != "suppressed"]
    if _is_blocked(contract) or (outcome.given_up and any(not _is_honest(report, each) for each in strict)):
        return "blocked"
    return "partial" if contract.unmet or outcome.given_up else "ready"


def _reply(
    step: Step, contract: Contract, report: Report, outcome: Outcome, stop: str
) -> tuple[StopReply, Reservation | None]:
    session, world = step.session, step.world
    first = outcome.steer or outcome.given_up
    findings = tuple(issue.finding for issue in sorted(outcome.issues, key=lambda issue: issue is not first))
    disposition = _disposition(contract, report, outcome)
    verdict = "continue" if outcome.given_up and contract.verdict == "complete" else contract.verdict
    reply = StopReply("allow", verdict, disposition, findings, assessment=outcome.assessment)
    if world.only_observes:
        return reply, None
    notices = [outcome.notice]
    if outcome.given_up:
        notices.append(f"jev-server let the turn end as {disposition}. {clip(outcome.given_up.sentence, 300)}")
    elif disposition == "blocked":
        notices.append(
            f"jev-server: the turn ends blocked. {clip(findings[0].message, 300) if findings else ''}".strip()
        )
    reply = evolve(reply, action="pause" if outcome.pause else "allow", notice=" ".join(filter(None, notices)) or None)
    if not outcome.steer:
        return reply, None
    operation_id = digest(session.id, stop, str(session.clock))
    reserved = Reservation(operation_id, stop, digest(outcome.steer.key), session.request.calls)
    return evolve(reply, action="steer", steer=Steer(operation_id, outcome.steer.steer_text)), reserved


def _repeated(session: Session, stop: str) -> StopReply | None:
    record = session.stops.get(stop)
    if not record or not record.operation_id:
        return record.reply if record else None
    steer = session.ledger.get(record.operation_id)
    delivery = steer.state if steer and steer.state != "stale" else None
    return evolve(record.reply, action="allow", steer=None, delivery=delivery)
