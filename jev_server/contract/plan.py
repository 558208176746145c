"""What an approved plan still asks for."""

from collections.abc import Iterator

from jev_server.contract.obligation import Owed
from jev_server.contract.work import Work
from jev_server.model.replies import Obligation, Standing
from jev_server.model.secrets import clip
from jev_server.record.evidence import Evidence

PHRASES = {"pending": "is not resolved", "satisfied": "is met", "failed": "cannot be met"}


def owed_to_plan(work: Work) -> Iterator[Owed]:
    session, state = work.session, work.session.plan
    # A side question in the middle of a plan does not owe the plan.
    if not state or not (work.evidence.changed or state.since >= work.evidence.since):
        return
    if state.plan.must_change:
        changed = Evidence(session, work.world.places, state.since).changed
        message = "the workspace has changed" if changed else "the plan calls for a change, and no file has changed"
        yield Owed(Obligation("change", "strict", "satisfied" if changed else "pending", message))
    for criterion in state.plan.criteria if session.signals.requirements else ():
        status: Standing = state.resolved.get(criterion.id, "pending")
        why = f": {state.reasons[criterion.id]}" if state.reasons.get(criterion.id) else ""
        message = (
            f'the plan\'s criterion "{clip(criterion.text, 200)}" ({clip(criterion.id, 40)}) {PHRASES[status]}{why}'
        )
        yield Owed(Obligation("criterion", "strict" if criterion.required else "advisory", status, message))
