"""Facts about outside judges."""

from attrs import frozen

from jev_server.model.facts.base import Fact
from jev_server.model.judging import JudgeCheck, Ruling
from jev_server.model.session import Session


@frozen
class Judged(Fact):
    check: JudgeCheck
    ruling: Ruling


@frozen
class SecretAsked(Fact):
    """The agent's answer asked for a secret, or no longer does."""

    asked: bool

    def apply(self, session: Session) -> None:
        session.judging.secret_asked = self.asked
