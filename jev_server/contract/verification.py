"""What changed code owes: a run that reaches it.

A failure comes first, then a pass that went stale, then the lack of any run. Evidence that is merely weak, such as a
build of a small change, meets the obligation, since most such work is sound. The verdict then claims no more than it.
"""

from collections.abc import Iterator
from typing import NamedTuple

from jev_server.contract.obligation import HINDRANCES, Owed, hindrance_to_any_run
from jev_server.contract.work import Work, quoted
from jev_server.model.checks import Run
from jev_server.model.replies import Obligation, Standing
from jev_server.record.failures import LatestRun


class State(NamedTuple):
    status: Standing
    message: str
    command: str | None
    run: Run | None = None


def owed_verification(work: Work) -> Iterator[Owed]:
    evidence = work.evidence
    risky = work.strict and bool(work.risks)
    if not evidence.owed and not risky:
        return
    full = risky or work.session.request.full_verification
    status, message, command, run = _failed(work) or _passed(work, full) or _unrun(work, full)
    reason = hindrance_to_any_run(work) if status in ("pending", "stale") else None
    if reason:
        status, message = "suppressed", f"the change to {_changed(work)} is unverified: {HINDRANCES[reason]}"
    obligation = Obligation(
        "full" if full else "targeted", "strict" if risky else "recoverable", status, message, command, reason
    )
    yield Owed(obligation, run)


def _failed(work: Work) -> State | None:
    for run, stale in work.failures:
        if (run.check.kind == "lint" or (run.check.kind == "script" and stale)) and work.much_is_unrun:
            continue  # That nothing has run the code matters more.
        if stale:
            return State("stale", f"{work.describe_failure(run)}, and it has not been run since", run.command, run)
        return State("failed", work.describe_failure(run), run.command, run)
    return None


def _passed(work: Work, full: bool) -> State | None:
    evidence = work.evidence
    passes = [each for each in reversed(evidence.proofs) if evidence.exercised(each.run)]
    if full:
        passes = [each for each in passes if each.run.check.kind == "test" and each.run.check.whole]
    fresh = [each.run for each in passes if not each.stale]
    if not fresh:
        return _stale(work, [each for each in passes if each.run.started >= evidence.first_change])
    if missed := [file for file in work.weak if file.missed and file.strength != "built"]:
        message = f"nothing has run {evidence.short(file.path for file in missed)}: {missed[0].missed}"
        return State("pending", message, missed[0].command or work.test_command())
    if work.much_is_unrun:
        message = f"{evidence.short(work.unrun)} changed, and nothing has run the new code"
        return State("pending", message, work.test_command())
    return State("satisfied", f"{quoted(fresh[0])} ran on the present code", fresh[0].command)


def _stale(work: Work, passes: list[LatestRun]) -> State | None:
    passes = [each for each in passes if work.is_worth_repeating(each.run)]
    if not passes:
        return None
    run = min((each.run for each in passes), key=lambda run: (work.agent_changed_since(run), run.check.kind != "test"))
    return State("stale", work.describe_stale(run), run.command, run)


def _unrun(work: Work, full: bool) -> State:
    unclear = [run for run, stale in work.evidence.proofs if run.outcome == "inconclusive" and not stale]
    if unclear and not full:
        message = f"{quoted(unclear[-1])} showed no result, so the change to {_changed(work)} is unverified"
        return State("pending", message, work.test_command(), unclear[-1])
    if full:
        message = f"{_changed(work)} changed, and the whole test suite has not passed since"
        return State("pending", message, work.whole_test_command())
    return State("pending", f"{_changed(work)} changed, and nothing has run the code since", work.test_command())


def _changed(work: Work) -> str:
    return work.evidence.short(work.evidence.owed or work.behaviour)
