"""What the gate remembers between calls: what was asked for, what was let through, and what was refused."""

from collections.abc import Iterable

from attrs import Factory, define

from jev_server.model.words import ActKind, Grant

MOST = 200
MESSAGES_TO_WAIT = 6
OUTWARD: tuple[ActKind, ...] = ("push", "pull-request", "comment", "merge", "release", "publish", "deploy")
"""The acts that come at the end of a piece of work, often some messages after the user asked for them."""
ONCE = "once → "
"""Starts the target of a grant that answers a question which is asked once in a session. No user writes a target so."""


@define
class Consent:
    heard: int = 0
    """The clock of the user's latest words."""
    waiting: list[tuple[Grant, ...]] = Factory(list)
    """For each of their latest messages, the outward acts that it asked for and that have not been done."""
    loaded: dict[str, int] = Factory(dict)
    """The clock at which each text of standing instructions came, by its source."""
    passed: list[str] = Factory(list)
    """Marks for what has been asked for, done or let through in this session."""
    refused: list[str] = Factory(list)
    """Marks for what the user, a hook or the system has refused since the user last spoke."""
    branches: dict[str, str] = Factory(dict)
    """The branch that each folder was last seen on, for a workspace that cannot be read."""

    def hear(self, grants: tuple[Grant, ...], clock: int) -> None:
        """The user has spoken, or the body of a command that they typed has come."""
        outward = tuple(grant for grant in grants if grant.act in OUTWARD)
        self.heard, self.refused, self.waiting = clock, [], [*self.waiting, outward][-MESSAGES_TO_WAIT:]
        self.note(f"asked {grant.act}" for grant in grants if grant in outward or grant.act == "commit")
        self.note(target for grant in grants for target in grant.targets if target.startswith(ONCE))

    def load(self, source: str, clock: int) -> None:
        self.loaded.pop(source, None)
        self.loaded = dict([*self.loaded.items(), (source, clock)][-MOST:])

    def note(self, marks: Iterable[str]) -> None:
        self.passed = list(dict.fromkeys((*self.passed, *marks)))[-MOST:]
