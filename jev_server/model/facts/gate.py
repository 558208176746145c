"""Facts about what the gate asked and let through."""

from attrs import frozen

from jev_server.model.consent import MOST
from jev_server.model.facts.base import Fact, put
from jev_server.model.session import Session
from jev_server.model.words import ActKind, Grant


@frozen
class Objected(Fact):
    what: str
    offers: tuple[Grant, ...] = ()

    def apply(self, session: Session) -> None:
        session.offers = tuple(dict.fromkeys((*session.offers, *self.offers)))[-MOST:]  # One yes covers the batch.


@frozen
class RemoteSet(Fact):
    folder: str
    name: str
    url: str

    def apply(self, session: Session) -> None:
        put(session.remotes, f"{self.folder} {self.name}", self.url, 50)


@frozen
class LetThrough(Fact):
    """A call ran that later calls may lean on."""

    marks: tuple[str, ...]
    done: tuple[ActKind, ...] = ()

    def apply(self, session: Session) -> None:
        consent = session.consent
        consent.note(self.marks)
        spent = [grant for said in consent.waiting for grant in said if grant.act in self.done and session.attended]
        # A release may have several parts, so its grant lasts to the end of the request that uses it.
        session.request.grants += [grant for grant in spent if grant not in session.request.grants]
        consent.waiting = [tuple(grant for grant in said if grant.act not in self.done) for said in consent.waiting]


@frozen
class Refused(Fact):
    marks: tuple[str, ...]

    def apply(self, session: Session) -> None:
        session.consent.refused = list(dict.fromkeys((*session.consent.refused, *self.marks)))[-MOST:]


@frozen
class BranchSeen(Fact):
    folder: str
    branch: str

    def apply(self, session: Session) -> None:
        put(session.consent.branches, self.folder, self.branch, 50)
