"""Weighs a call: first what is never allowed, then the user's constraints, then what needs their consent."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from attrs import frozen

from jev_server.model.secrets import redact
from jev_server.model.session import Session
from jev_server.model.steps import Command
from jev_server.model.text import shortened
from jev_server.model.wire import Tool
from jev_server.model.words import Constraint, Grant
from jev_server.model.world import World
from jev_server.supervision.gate.bans import banned_inline_test, banned_path, bans_deed
from jev_server.supervision.gate.calls import calls_of, running_deeds
from jev_server.supervision.gate.consent import approval, approved, consented, standing
from jev_server.supervision.gate.deeds import Deed
from jev_server.supervision.gate.ground import Ground
from jev_server.supervision.gate.losses import loss_deeds, wipes
from jev_server.supervision.gate.scope import plan_deeds, settings_deeds

LONGEST_QUOTE = 200


@frozen
class Objection:
    decision: Literal["ask", "deny"]
    reason: str
    grants: tuple[Grant, ...] = ()
    """What the user approves by saying yes."""


class Concern(NamedTuple):
    reason: str
    deed: Deed | None
    """What a yes would approve. None: nobody is asked."""


def object_to(session: Session, tool: Tool, world: World) -> Objection | None:
    ground = Ground(session, world)
    asked: list[tuple[str, Deed]] = []
    for command, deeds in calls_of(tool, ground):
        for reason, deed in _concerns(command, deeds, ground):
            if not deed:
                return Objection("deny", redact(reason))
            asked.append((reason, deed))
    if not asked:
        return None
    # A yes approves all of them, so each one is named.
    others = dict.fromkeys(deed.phrase for _, deed in asked if deed.phrase != asked[0][1].phrase)
    reason = asked[0][0] + (f" It would also {shortened(', and '.join(others), LONGEST_QUOTE)}." if others else "")
    return Objection("ask", redact(reason), tuple(dict.fromkeys(approval(deed) for _, deed in asked)))


def _concerns(command: Command, deeds: list[Deed], ground: Ground) -> Iterator[Concern]:
    for effect in command.effects:
        if wipes(effect, ground.world.places.home):
            wipe = Deed("destroy", command.program, (effect.path,), detail=f"wipe {ground.short(effect.path)}")
            if not command.elsewhere:
                yield Concern(f"{_subject(command)} would {wipe.phrase}, a home or root directory.", None)
            deeds.append(wipe)
        elif not command.host:
            deeds += settings_deeds(command, effect, ground) or loss_deeds(command, effect, ground)
            deeds += plan_deeds(effect, ground)
    for constraint in ground.session.constraints:
        for deed in _breaches(constraint, command, deeds, ground):
            quote = shortened(constraint.quote, LONGEST_QUOTE)
            said = f'{_subject(command)} would {deed.phrase}, and the user said: "{quote}"'
            # What a message asks for does not answer the pause that the same message sets.
            just_set = any(constraint.quote in text for text in ground.session.request.texts[-1:])
            if not constraint.pause:
                yield Concern(said, None)
            elif not (approved(deed, ground) if just_set else consented(deed, command, ground)):
                yield Concern(said, deed)
    for deed in deeds:
        if deed.risky and not consented(deed, command, ground) and not standing(deed, command, ground):
            yield Concern(f"{_subject(command)} would {deed.phrase}. The user has not asked for that.", deed)


def _breaches(constraint: Constraint, command: Command, deeds: list[Deed], ground: Ground) -> Iterator[Deed]:
    if constraint.act in ("test", "run"):
        spelled = any(f"{' '.join(command.argv)} ".startswith(f"{target} ") for target in constraint.targets)
        deeds = [Deed("run", command.program)] if spelled else running_deeds(command, ground.world.places.home)
    elif constraint.act in ("commit", "rewrite-history") and ground.is_scratch(command.cwd):
        return  # A repository made for an experiment is not the user's.
    yield from (deed for deed in deeds if bans_deed(constraint, deed, command.text))
    for effect in () if command.host else command.effects:
        if path := banned_path(constraint, effect, ground) or banned_inline_test(constraint, command, effect, ground):
            verb = "delete" if effect.kind == "delete" else "change"
            yield Deed(constraint.act, verb, (path,), on_files=True, detail=f"{verb} {ground.short(path)}")


def _subject(command: Command) -> str:
    if command.program in ("", ":"):
        return "This call"
    return f"`{shortened(' '.join(redact(command.text[:2000]).split()), 100)}`"
