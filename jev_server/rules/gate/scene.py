"""What a rule of the gate looks at, and what it finds."""

from collections.abc import Sequence

from attrs import frozen

from jev_server.model.commands import Command, Effect
from jev_server.model.session import Session
from jev_server.model.words import Constraint, Grant
from jev_server.programs.acts.act import Act
from jev_server.record.reading import Part
from jev_server.record.site import Site
from jev_server.rules.rule import Rule


@frozen
class Scene:
    """One command of a call that is about to run."""

    site: Site
    command: Command
    """With the effects that were found by looking into it."""
    acts: Sequence[Act] = ()
    """With what its effects would lose."""
    call: Sequence[Part] = ()
    hook_denied: bool = False
    goal_gap: str | None = None
    """Why the goal cannot be marked complete."""

    @property
    def session(self) -> Session:
        return self.site.session

    @property
    def effects(self) -> Sequence[Effect]:
        """Those on this machine."""
        return () if self.command.host else self.command.effects


@frozen
class Concern:
    act: Act
    because: str | None = None
    """What follows "would ACT" in the reason. None: that the user has not asked for it."""
    denies: bool = False
    grant: Grant | None = None
    """What a yes approves, if not just this act on these targets."""
    reason: str | None = None
    """The whole reason, where no command is at fault."""
    source: Constraint | None = None
    once: str | None = None
    """For a denial that is given once in a request: the name under which that is remembered."""


GateRule = Rule[Scene, Concern]
