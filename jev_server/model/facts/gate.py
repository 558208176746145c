"""Facts about what the gate asked and let through."""

from attrs import frozen

from jev_server.model.facts.base import Fact, put
from jev_server.model.session import Session
from jev_server.model.words import Grant


@frozen
class Objected(Fact):
    what: str
    offers: tuple[Grant, ...] = ()

    def apply(self, session: Session) -> None:
        session.offers = self.offers or session.offers


@frozen
class RemoteSet(Fact):
    folder: str
    name: str
    url: str

    def apply(self, session: Session) -> None:
        put(session.remotes, f"{self.folder} {self.name}", self.url, 50)
