"""Facts about runs."""

from attrs import frozen

from jev_server.model.calls import Obstacle
from jev_server.model.checks import Run
from jev_server.model.facts.base import Fact, push
from jev_server.model.session import Session


@frozen
class Ran(Fact):
    run: Run

    def apply(self, session: Session) -> None:
        session.runs.append(self.run)
        if len(session.runs) > 150:
            # One-off scripts are many and soon worthless, so they go first.
            kinds = [run.check.kind for run in session.runs[:100]]
            del session.runs[kinds.index("script") if "script" in kinds else 0]


@frozen
class Obstructed(Fact):
    obstacle: Obstacle

    def apply(self, session: Session) -> None:
        push(session.request.obstacles, self.obstacle, 20)
