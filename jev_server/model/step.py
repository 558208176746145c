"""One event's passage through the core."""

from attrs import Factory, define

from jev_server.model.facts.base import Fact, fold
from jev_server.model.judging import Question
from jev_server.model.replies import Empty, Reply
from jev_server.model.session import Session
from jev_server.model.world import World


@define
class Step:
    session: Session
    world: World
    facts: list[Fact] = Factory(list)
    reply: Reply | Question = Empty()
    """A question means that an outside judge has to rule first, and that the step is then run again."""

    def record(self, fact: Fact) -> None:
        fold(self.session, fact)
        self.facts.append(fact)
