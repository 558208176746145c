"""The contract with its evidence, for a person or an editor."""

from jev_server.contract.verdict import Contract, read_contract
from jev_server.contract.work import Work
from jev_server.model.replies import FileStatus, RunStatus, SessionState, Status, WeakenedTest
from jev_server.model.session import Session
from jev_server.model.world import World
from jev_server.record.evidence import Evidence
from jev_server.record.scans import peek
from jev_server.rules.stop.weakening import open_findings

MAX_RUNS = 20


def read_status(session: Session, world: World) -> Status:
    seen = peek(session, world)
    contract = read_contract(seen, world)
    evidence = contract.evidence
    runs = tuple(
        RunStatus(run.command, run.check.kind, run.outcome, not stale, run.passed, run.failed, run.failing[:20])
        for run, stale in evidence.proofs[-MAX_RUNS:]
    )
    found = (each for each in open_findings(world, contract) if each.code == "test-weakened")
    weakened = tuple(WeakenedTest(each.about.path, f"{each.message}.", each.about.test or None) for each in found)
    # A new request does not make the last one's code proven, so this is about the whole session.
    whole = Work(Evidence(seen, world.places, 0), world)
    files, unproven = whole.strengths, _unproven(whole)
    return Status(
        session.id,
        session.cwd,
        _state(contract, unproven),
        contract.verdict,
        len(session.steers),
        session.goal.stalled if session.goal else 0,
        contract.requirements,
        contract.obligations,
        tuple(dict.fromkeys(constraint.quote for constraint in session.constraints)),
        runs,
        unproven,
        weakened,
        files=tuple(
            FileStatus(file.path, file.strength, file.command or (file.run.command if file.run else None))
            for file in files
        ),
        judging=session.judging.cost if session.judging.cost.judgments else None,
        receipt=next(filter(None, (each.reply.receipt for each in reversed(session.stops.values()))), None),
    )


def _unproven(work: Work) -> tuple[str, ...]:
    """What changed since the latest pass, and what no pass on the present code has reached."""
    evidence = work.evidence
    passes = [each for each in evidence.proofs if evidence.exercised(each.run)]
    if passes and all(each.stale for each in passes):
        return tuple(evidence.changed_since(passes[-1].run))
    return tuple(file.path for file in work.weak)


def _state(contract: Contract, unproven: tuple[str, ...]) -> SessionState:
    session = contract.evidence.session
    if session.goal and (session.goal.goal.phase == "paused" or (session.active_goal and session.goal.paused)):
        return "paused"
    if any(not proof.stale for proof in contract.work.failures) or any(
        each.status == "failed" for each in contract.unmet
    ):
        return "failing"
    proofs = [proof for proof in contract.evidence.proofs if contract.evidence.exercised(proof.run)]
    if unproven or contract.unmet:
        return "stale" if any(proof.stale for proof in proofs) else "unverified"
    return "proven" if proofs else "idle"
