"""The contract as it stands: its requirements, its obligations, and the verdict that they add up to.

Nothing here is stored. It is read afresh from the session at each stop, so it always speaks of the present code.
"""

from attrs import frozen

from jev_server.contract.checks import owed_checks
from jev_server.contract.declared import declared_checks
from jev_server.contract.obligation import Owed
from jev_server.contract.plan import owed_to_plan
from jev_server.contract.reviews import owed_reviews
from jev_server.contract.verification import owed_verification
from jev_server.contract.work import Work
from jev_server.model.replies import Obligation, Requirement, Standing, Verdict
from jev_server.model.session import Session
from jev_server.model.world import World
from jev_server.record.evidence import Evidence

OPEN = ("pending", "stale", "failed")


@frozen
class Contract:
    work: Work
    requirements: tuple[Requirement, ...]
    owed: tuple[Owed, ...]
    """Most important first."""
    trivial: bool

    @property
    def evidence(self) -> Evidence:
        return self.work.evidence

    @property
    def obligations(self) -> tuple[Obligation, ...]:
        return tuple(each.obligation for each in self.owed)

    @property
    def unmet(self) -> list[Obligation]:
        return [each for each in self.obligations if each.status != "satisfied" and each.level != "advisory"]

    @property
    def verdict(self) -> Verdict:
        required = [each.status for each in self.requirements if each.required]
        owed = [each.status for each in self.obligations if each.level != "advisory"]
        if "failed" in required:
            return "blocked"
        if any(status in OPEN for status in (*required, *owed)):
            return "continue"
        if "suppressed" in owed:
            return "partial"
        # The agent ticks its own todos, so they can hold the work up and cannot prove it.
        shown = owed or any(each.required and each.source != "todo" for each in self.requirements)
        return "complete" if shown and (not self.work.weak or self._has_declared_proof) else "uncertain"

    @property
    def is_blocked(self) -> bool:
        return self.verdict == "blocked" or any(
            each.level == "strict" and each.reason == "denied" for each in self.unmet
        )

    @property
    def _has_declared_proof(self) -> bool:
        """Whoever declares a check says what proof is, even if it is a program whose purpose we do not know."""
        unknown = all(file.strength is None and not file.missed for file in self.work.weak)
        return unknown and any(each.kind == "check" and each.level == "strict" for each in self.obligations)


def read_contract(session: Session, world: World, completing: bool = False) -> Contract:
    since = session.request.since
    if completing and session.goal:
        since = min(since, session.goal.since)
    work = Work(Evidence(session, world.places, since), world)
    requirements = _requirements(session)
    small = len(work.evidence.changed) == 1 and len(requirements) <= 1 and len(declared_checks(session)) <= 1
    trivial = small and not work.risks and not session.active_goal
    owed = (*owed_checks(work, completing), *owed_verification(work), *owed_to_plan(work), *owed_reviews(work, trivial))
    return Contract(work, requirements, owed, trivial)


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
        met: Standing = "satisfied" if goal.accepted or goal.goal.phase == "complete" else "pending"
        for number, text in enumerate(goal.goal.criteria or (goal.goal.objective,), 1):
            found.append(Requirement(f"goal-{number}", text, "goal", True, met))
    else:
        for number, todo in enumerate(request.todos or (), 1):
            done: Standing = "satisfied" if todo.status == "completed" else "pending"
            found.append(Requirement(f"todo-{number}", todo.content, "todo", True, done))
    if request.template and request.template.request:
        # No fact can show that a request in prose is met, so it is for the report check and holds nothing up.
        found.append(Requirement("request", request.template.request, "template", False, "pending"))
    return tuple(found)
