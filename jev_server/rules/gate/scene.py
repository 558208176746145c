"""What a rule of the gate looks at, and what it finds."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, get_args

from attrs import frozen

from jev_server.model.commands import Command, Effect, EffectKind
from jev_server.model.session import Session
from jev_server.model.words import Constraint, Grant
from jev_server.programs.acts.act import Act
from jev_server.record.reading import Part
from jev_server.record.site import Site
from jev_server.rules.rule import Rule

Condition = Callable[[Site], object]

ANY_EFFECT = get_args(EffectKind)


class Scene(NamedTuple):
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


@frozen
class GateRule(Rule[Scene, Concern]):
    """Most commands only read or run something, so a rule says which ones it is asked about."""

    acts: bool = False
    """Those with an act."""
    effects: tuple[EffectKind, ...] = ()
    """Those with an effect of one of these kinds."""
    programs: tuple[str, ...] = ()
    """Those of these programs."""
    needs: Condition = lambda site: True
    """What must hold of the session or the workspace for any of those."""
    any_command: Condition | None = None
    """All others too, while this holds."""

    def asked_when(self, program: str, has_acts: bool, kinds: Sequence[EffectKind]) -> Condition | None:
        named = (self.acts and has_acts) or program in self.programs or any(kind in self.effects for kind in kinds)
        return self.needs if named else self.any_command


def has_files(site: Site) -> bool:
    return site.world.files is not None
