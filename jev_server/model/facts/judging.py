"""Facts about outside judges."""

from attrs import frozen

from jev_server.model.facts.base import Fact
from jev_server.model.judging import JudgeCheck, Ruling
from jev_server.model.session import Session


@frozen
class Judged(Fact):
    check: JudgeCheck
    ruling: Ruling
    rests_until_ns: int = 0
    """The judge has failed, and is not asked before then."""

    def apply(self, session: Session) -> None:
        judging, ruling = session.judging, self.ruling
        judging.cost += ruling.cost
        judging.rests_until_ns = self.rests_until_ns
        if ruling.answer or (ruling.outcome == "failed" and ruling.cost.judgments):
            judging.failures = 0 if ruling.answer else judging.failures + 1


@frozen
class SecretAsked(Fact):
    """The agent's answer asked for a secret, or no longer does."""

    asked: bool

    def apply(self, session: Session) -> None:
        session.judging.secret_asked = self.asked
