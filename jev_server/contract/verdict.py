"""The contract as it stands: its requirements, its obligations, and the verdict that they add up to."""

from attrs import frozen

from jev_server.contract.obligations import Duties
from jev_server.model.replies import Fulfilment, Obligation, Requirement, Verdict
from jev_server.model.session import Session
from jev_server.model.world import World
from jev_server.record.evidence import Evidence

OPEN = ("pending", "stale", "failed")


@frozen
class Contract:
    evidence: Evidence
    duties: Duties
    requirements: tuple[Requirement, ...]
    obligations: tuple[Obligation, ...]
    trivial: bool
    verdict: Verdict

    @property
    def unmet(self) -> list[Obligation]:
        return [each for each in self.obligations if each.status != "satisfied" and each.level != "advisory"]


def read_contract(session: Session, world: World, completing: bool = False) -> Contract:
    since = session.request.since
    if completing and session.goal:
        since = min(since, session.goal.since)
    evidence = Evidence(session, world.places, since)
    duties = Duties(evidence, world, completing)
    requirements = _requirements(session)
    small = len(evidence.changed) == 1 and len(requirements) <= 1 and len(duties.checks) <= 1
    trivial = small and not duties.risks and not session.active_goal
    obligations = tuple(duties.obligations(trivial))
    return Contract(evidence, duties, requirements, obligations, trivial, _verdict(requirements, obligations))


def plan_is_over(session: Session, world: World) -> bool:
    if not session.plan:
        return False
    # Without the signal, nothing would ever end it.
    return not session.signals.requirements or read_contract(session, world).verdict != "continue"


def _requirements(session: Session) -> tuple[Requirement, ...]:
    request, goal = session.request, session.goal
    found: list[Requirement] = []
    if plan := session.plan:
        gives = session.signals.requirements
        for each in plan.plan.criteria:
            found.append(
                Requirement(each.id, each.text, "plan", each.required and gives, plan.resolved.get(each.id, "pending"))
            )
    elif goal and (session.active_goal or (session.goal_turn and goal.goal.phase == "complete")):
        met: Fulfilment = "satisfied" if goal.accepted or goal.goal.phase == "complete" else "pending"
        for number, text in enumerate(goal.goal.criteria or (goal.goal.objective,), 1):
            found.append(Requirement(f"goal-{number}", text, "goal", True, met))
    else:
        for number, todo in enumerate(request.todos or (), 1):
            done: Fulfilment = "satisfied" if todo.status == "completed" else "pending"
            found.append(Requirement(f"todo-{number}", todo.content, "todo", True, done))
    if request.template and request.template.request:
        # No fact can show that a request in prose is met, so it is for the report check and holds nothing up.
        found.append(Requirement("request", request.template.request, "template", False, "pending"))
    return tuple(found)


def _verdict(requirements: tuple[Requirement, ...], obligations: tuple[Obligation, ...]) -> Verdict:
    required = [each.status for each in requirements if each.required]
    owed = [each.status for each in obligations if each.level != "advisory"]
    if "failed" in required:
        return "blocked"
    if any(status in OPEN for status in (*required, *owed)):
        return "continue"
    if "suppressed" in owed:
        return "partial"
    return "complete" if required or owed else "uncertain"
