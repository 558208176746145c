"""What a stop rule sees, and what it gives."""

from typing import Any, Generic, Literal, TypeVar

from attrs import frozen

from jev_server.contract.verdict import Contract
from jev_server.contract.work import Work
from jev_server.model.replies import FindingCode
from jev_server.model.session import Session
from jev_server.model.statements import Answer
from jev_server.model.world import World
from jev_server.record.evidence import Evidence
from jev_server.rules.rule import Rule

About = TypeVar("About")
Steers = Literal["always", "alone", "never"]


@frozen
class Stop:
    world: World
    contract: Contract
    answer: Answer

    @property
    def evidence(self) -> Evidence:
        return self.contract.evidence

    @property
    def work(self) -> Work:
        return self.contract.work

    @property
    def session(self) -> Session:
        return self.contract.evidence.session


def over_the_session(session: Session, world: World, answer: Answer) -> Stop:
    """A stop at which all of the session's requests are one."""
    return Stop(world, Contract(Work(Evidence(session, world.places, 0), world), (), (), trivial=False), answer)


@frozen
class StopFinding(Generic[About]):
    code: FindingCode
    about: About
    """What was found, for the rule's exceptions to look at."""
    message: str
    """What the record shows, as a clause."""
    remedy: str = ""
    """What to do about it, with the honest way out."""
    steers: Steers = "always"
    """Whether it sends the agent back with a person there too, only when nobody is, or not at all."""
    brief: str | None = None
    """A few words of fact for the receipt."""
    arguable: bool = False
    """It rests on wording or on size, so a judge that sees the evidence may call it off."""
    key: str = ""
    """Findings with one key ask for the same thing. By default it is the rule's id."""
    repeat: Literal["never", "after-work"] = "after-work"


StopRule = Rule[Stop, StopFinding[Any]]
