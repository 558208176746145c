"""Facts about what the supervisor decided."""

from typing import Literal

from attrs import evolve, frozen

from jev_server.model.facts.base import Fact, push, put
from jev_server.model.replies import StopReply
from jev_server.model.session import Reservation, Session, StopRecord
from jev_server.model.words import Grant


@frozen
class Briefed(Fact):
    lines: tuple[str, ...]

    def apply(self, session: Session) -> None:
        session.briefed = list(self.lines)


@frozen
class Reminded(Fact):
    """Checks that are due were named to the agent."""

    digests: tuple[str, ...]

    def apply(self, session: Session) -> None:
        for each in self.digests:
            push(session.request.reminded, each, 50)


@frozen
class Excused(Fact):
    """Rules found something, and these exceptions kept them quiet."""

    exceptions: tuple[str, ...]
    """Each is `rule/exception`."""


@frozen
class RoundEnded(Fact):
    said: str
    stalled: int
    counted: bool = True
    paused: bool = False

    def apply(self, session: Session) -> None:
        if goal := session.goal:
            goal.stalled, goal.paused = self.stalled, self.paused
            goal.rounds[-1].said, goal.rounds[-1].counted = self.said, self.counted


@frozen
class CompletionJudged(Fact):
    call: str
    accepted: bool
    paused: bool = False

    def apply(self, session: Session) -> None:
        if goal := session.goal:
            goal.accepted, goal.paused = self.accepted, self.paused
            if not self.accepted and self.call != goal.denied_call:
                goal.denials, goal.denied_call = goal.denials + 1, self.call


@frozen
class Stopped(Fact):
    """A stop with its decision. The steer is reserved by the same fact, so neither can be stored without the other."""

    stop: str
    said: str
    reply: StopReply
    reserved: Reservation | None = None
    offers: tuple[Grant, ...] = ()
    unfinished: bool = False
    owned_up: tuple[str, ...] = ()

    def apply(self, session: Session) -> None:
        operation_id = self.reserved.operation_id if self.reserved else None
        put(session.stops, self.stop, StopRecord(self.reply, operation_id), 200)
        if self.reserved:
            put(session.ledger, self.reserved.operation_id, evolve(self.reserved), 200)
            push(session.request.steers, self.reserved.operation_id, 200)
        session.owned_up = [*session.owned_up, *self.owned_up][-500:]
        session.offers, session.unfinished = self.offers, self.unfinished


@frozen
class Acknowledged(Fact):
    operation_id: str
    state: Literal["queued", "delivered", "stale"]

    def apply(self, session: Session) -> None:
        steer = session.ledger[self.operation_id]
        steer.state = self.state
        if self.state == "stale":
            session.stops.pop(steer.stop, None)
            session.request.steers = [given for given in session.request.steers if given != self.operation_id]
