"""Facts about the text of edits."""

from attrs import frozen

from jev_server.model.edits import EditNote
from jev_server.model.facts.base import Fact, push
from jev_server.model.session import Session


@frozen
class Edited(Fact):
    note: EditNote

    def apply(self, session: Session) -> None:
        push(session.edits, self.note, 200)
