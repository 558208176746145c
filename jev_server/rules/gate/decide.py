"""Weighs a call: first what is never allowed, then the user's constraints, then what needs their consent."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from attrs import evolve, frozen

from jev_server.contract.constraints import forbidden_inline_test, forbidden_path, forbids_act
from jev_server.contract.grants import approval, approved, consented, standing
from jev_server.model.commands import Command
from jev_server.model.secrets import redact
from jev_server.model.session import Session
from jev_server.model.text import shortened
from jev_server.model.wire import Tool
from jev_server.model.words import Constraint, Grant
from jev_server.model.world import World
from jev_server.programs.acts.act import Act
from jev_server.record.git_acts import follow_git
from jev_server.record.losses import loss_acts, wipes
from jev_server.record.reading import flattened, read_call, running_acts
from jev_server.record.site import Site
from jev_server.rules.gate.scope import plan_acts, settings_acts

LONGEST_QUOTE = 200


@frozen
class Objection:
    decision: Literal["ask", "deny"]
    reason: str
    grants: tuple[Grant, ...] = ()
    """What the user approves by saying yes."""


class Concern(NamedTuple):
    reason: str
    act: Act | None
    """What a yes would approve. None: nobody is asked."""


def object_to(session: Session, tool: Tool, world: World) -> Objection | None:
    site = Site(session, world)
    asked: list[tuple[str, Act]] = []
    for part in flattened(read_call(tool, session, world)):
        command = evolve(part.command, effects=part.effects)
        acts = follow_git(command, list(part.acts), site) if command.program == "git" else list(part.acts)
        for reason, act in _concerns(command, acts, site):
            if not act:
                return Objection("deny", redact(reason))
            asked.append((reason, act))
        site.follow(command.effects)
    if not asked:
        return None
    # A yes approves all of them, so each one is named.
    others = dict.fromkeys(act.phrase for _, act in asked if act.phrase != asked[0][1].phrase)
    reason = asked[0][0] + (f" It would also {shortened(', and '.join(others), LONGEST_QUOTE)}." if others else "")
    return Objection("ask", redact(reason), tuple(dict.fromkeys(approval(act) for _, act in asked)))


def _concerns(command: Command, acts: list[Act], site: Site) -> Iterator[Concern]:
    for effect in command.effects:
        if wipes(effect, site.world.places.home):
            wipe = Act("destroy", command.program, (effect.path,), detail=f"wipe {site.short(effect.path)}")
            if not command.elsewhere:
                yield Concern(f"{_subject(command)} would {wipe.phrase}, a home or root directory.", None)
            acts.append(wipe)
        elif not command.host:
            acts += settings_acts(command, effect, site) or loss_acts(command, effect, site)
            acts += plan_acts(effect, site)
    for constraint in site.session.constraints:
        for act in _breaches(constraint, command, acts, site):
            quote = shortened(constraint.quote, LONGEST_QUOTE)
            said = f'{_subject(command)} would {act.phrase}, and the user said: "{quote}"'
            # What a message asks for does not answer the pause that the same message sets.
            just_set = any(constraint.quote in text for text in site.session.request.texts[-1:])
            if not constraint.pause:
                yield Concern(said, None)
            elif not (approved(act, site) if just_set else consented(act, command, site)):
                yield Concern(said, act)
    for act in acts:
        if act.risky and not consented(act, command, site) and not standing(act, command, site):
            yield Concern(f"{_subject(command)} would {act.phrase}. The user has not asked for that.", act)


def _breaches(constraint: Constraint, command: Command, acts: list[Act], site: Site) -> Iterator[Act]:
    if constraint.act in ("test", "run"):
        spelled = any(f"{' '.join(command.argv)} ".startswith(f"{target} ") for target in constraint.targets)
        acts = [Act("run", command.program)] if spelled else running_acts(command, site.world.places.home)
    elif constraint.act in ("commit", "rewrite-history") and site.is_scratch(command.cwd):
        return  # A repository made for an experiment is not the user's.
    yield from (act for act in acts if forbids_act(constraint, act, command.text))
    for effect in () if command.host else command.effects:
        if path := forbidden_path(constraint, effect, site) or forbidden_inline_test(constraint, effect, site):
            verb = "delete" if effect.kind == "delete" else "change"
            yield Act(constraint.act, verb, (path,), on_files=True, detail=f"{verb} {site.short(path)}")


def _subject(command: Command) -> str:
    if command.program in ("", ":"):
        return "This call"
    return f"`{shortened(' '.join(redact(command.text[:2000]).split()), 100)}`"
