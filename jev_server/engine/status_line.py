"""One line for a host's status bar, made anew whenever an event changes what is proven.

Between stops it has to be cheap, so it says what has run and whether that is stale, and leaves reach to the receipt. An
edit is taken for a change before any scan has seen it, so a new comment shows as one until the next run or stop.
"""

from jev_server.engine.receipt import run_name
from jev_server.model.checks import Run
from jev_server.model.facts.runs import Ran
from jev_server.model.facts.task import Placed
from jev_server.model.facts.work import Changed, Touched
from jev_server.model.replies import StopReply
from jev_server.model.step import Step
from jev_server.model.text import shortened
from jev_server.record.evidence import Evidence
from jev_server.record.ownership import is_scratch, kind_of
from jev_server.record.reach.strength import KIND_ORDER
from jev_server.record.scans import is_waiting

MAX_CHARS = 100
EDITED = "! edited, not run yet"


def status_line(step: Step) -> str | None:
    """None: the last line still holds. Empty: there is nothing to say."""
    if step.world.off:
        return "off"
    if isinstance(step.reply, StopReply) and step.reply.receipt:
        return shortened(step.reply.receipt, MAX_CHARS)
    if not step.session.live and not isinstance(step.reply, StopReply):
        return _of_latest(step)
    if any(isinstance(fact, Ran | Changed | Placed) for fact in step.facts) or isinstance(step.reply, StopReply):
        waiting = (path for path in step.session.files if step.session.live and is_waiting(step.session, path))
        edited = any(_matters(step, path) for path in waiting)
        return EDITED if edited else shortened(_of_runs(Evidence(step.session, step.world.places, 0)), MAX_CHARS)
    edits = (fact.path for fact in step.facts if isinstance(fact, Touched) and fact.wrote)
    return EDITED if any(_matters(step, path) for path in edits) else None


def _of_latest(step: Step) -> str | None:
    """Weighing every run costs as much as a scan. Where there is none, only the latest news is told, with no tick."""
    for fact in reversed(step.facts):
        if isinstance(fact, Ran):
            return shortened(f"{'✗' if fact.run.outcome == 'failed' else '·'} {_result(fact.run)}", MAX_CHARS)
        if isinstance(fact, Touched) and fact.wrote and _matters(step, fact.path):
            return EDITED
    return "" if any(isinstance(fact, Placed) for fact in step.facts) else None


def _matters(step: Step, path: str) -> bool:
    session = step.session
    return kind_of(session, path) not in ("docs", "output") and not is_scratch(session, step.world.places, path)


def _of_runs(evidence: Evidence) -> str:
    for run, stale in evidence.failures[:1]:
        return f"! {_result(run)}, and has not run since" if stale else f"✗ {_result(run)}"
    passes = [each for each in reversed(evidence.proofs) if each.run.outcome == "passed"]
    # A fresh lint does not hide a stale test run.
    passes.sort(key=lambda each: (each.run.check.kind != "test", each.stale, KIND_ORDER.index(each.run.check.kind)))
    for run, stale in passes[:1]:
        if stale:
            return f"! {evidence.short(evidence.changed_since(run))} changed after {run_name(run)}"
        return f"{'✓' if run.check.kind == 'test' else '·'} {_result(run)}"
    return f"! {evidence.short(evidence.owed)} changed, not run" if evidence.owed else ""


def _result(run: Run) -> str:
    count = run.failed if run.outcome == "failed" else run.passed
    return f"{run_name(run)}{f': {count}' if count else ''} {run.outcome}"
