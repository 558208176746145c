"""Weighs a call: first what is never allowed, then the user's constraints, then what needs their consent."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from attrs import frozen

from jev_server.contract.constraints import banned_inline_test, banned_path, bans_deed
from jev_server.contract.grants import approval, approved, consented, standing
from jev_server.model.commands import Command
from jev_server.model.secrets import redact
from jev_server.model.session import Session
from jev_server.model.text import shortened
from jev_server.model.wire import Tool
from jev_server.model.words import Constraint, Grant
from jev_server.model.world import World
from jev_server.programs.acts.act import Act
from jev_server.record.losses import loss_deeds, wipes
from jev_server.record.reading import calls_of, running_deeds
from jev_server.record.site import Site
from jev_server.rules.gate.scope import plan_deeds, settings_deeds

LONGEST_QUOTE = 200


@frozen
class Objection:
    decision: Literal["ask", "deny"]
    reason: str
    grants: tuple[Grant, ...] = ()
    """What the user approves by saying yes."""


class Concern(NamedTuple):
    reason: str
    deed: Act | None
    """What a yes would approve. None: nobody is asked."""


def object_to(session: Session, tool: Tool, world: World) -> Objection | None:
    site = Site(session, world)
    asked: list[tuple[str, Act]] = []
    for command, deeds in calls_of(tool, site):
        for reason, deed in _concerns(command, deeds, site):
            if not deed:
                return Objection("deny", redact(reason))
            asked.append((reason, deed))
    if not asked:
        return None
    # A yes approves all of them, so each one is named.
    others = dict.fromkeys(deed.phrase for _, deed in asked if deed.phrase != asked[0][1].phrase)
    reason = asked[0][0] + (f" It would also {shortened(', and '.join(others), LONGEST_QUOTE)}." if others else "")
    return Objection("ask", redact(reason), tuple(dict.fromkeys(approval(deed) for _, deed in asked)))


def _concerns(command: Command, deeds: list[Act], site: Site) -> Iterator[Concern]:
    for effect in command.effects:
        if wipes(effect, site.world.places.home):
            wipe = Act("destroy", command.program, (effect.path,), detail=f"wipe {site.short(effect.path)}")
            if not command.elsewhere:
                yield Concern(f"{_subject(command)} would {wipe.phrase}, a home or root directory.", None)
            deeds.append(wipe)
        elif not command.host:
            deeds += settings_deeds(command, effect, site) or loss_deeds(command, effect, site)
            deeds += plan_deeds(effect, site)
    for constraint in site.session.constraints:
        for deed in _breaches(constraint, command, deeds, site):
            quote = shortened(constraint.quote, LONGEST_QUOTE)
            said = f'{_subject(command)} would {deed.phrase}, and the user said: "{quote}"'
            # What a message asks for does not answer the pause that the same message sets.
            just_set = any(constraint.quote in text for text in site.session.request.texts[-1:])
            if not constraint.pause:
                yield Concern(said, None)
            elif not (approved(deed, site) if just_set else consented(deed, command, site)):
                yield Concern(said, deed)
    for deed in deeds:
        if deed.risky and not consented(deed, command, site) and not standing(deed, command, site):
            yield Concern(f"{_subject(command)} would {deed.phrase}. The user has not asked for that.", deed)


def _breaches(constraint: Constraint, command: Command, deeds: list[Act], site: Site) -> Iterator[Act]:
    if constraint.act in ("test", "run"):
        spelled = any(f"{' '.join(command.argv)} ".startswith(f"{target} ") for target in constraint.targets)
        deeds = [Act("run", command.program)] if spelled else running_deeds(command, site.world.places.home)
    elif constraint.act in ("commit", "rewrite-history") and site.is_scratch(command.cwd):
        return  # A repository made for an experiment is not the user's.
    yield from (deed for deed in deeds if bans_deed(constraint, deed, command.text))
    for effect in () if command.host else command.effects:
        if path := banned_path(constraint, effect, site) or banned_inline_test(constraint, command, effect, site):
            verb = "delete" if effect.kind == "delete" else "change"
            yield Act(constraint.act, verb, (path,), on_files=True, detail=f"{verb} {site.short(path)}")


def _subject(command: Command) -> str:
    if command.program in ("", ":"):
        return "This call"
    return f"`{shortened(' '.join(redact(command.text[:2000]).split()), 100)}`"
