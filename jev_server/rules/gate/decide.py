"""Weighs a call: each rule in order on each command in turn, since a command finds what those before it left.

A denial anywhere ends it. Otherwise one question names all that a yes would approve. Nothing here changes the session.
"""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Literal

from attrs import frozen

from jev_server.contract.grants import approval, spelled_out
from jev_server.model.commands import UNKNOWN, Command, EffectKind
from jev_server.model.secrets import clip, redact
from jev_server.model.session import Session
from jev_server.model.text import shortened
from jev_server.model.words import Grant
from jev_server.model.world import World
from jev_server.programs.acts.act import Act
from jev_server.record.git_acts import follow_git
from jev_server.record.losses import loss_acts
from jev_server.record.reading import Part, flattened
from jev_server.record.site import Site
from jev_server.rules.gate import (
    broad_kill,
    bypass,
    colliding_moves,
    constraint,
    generated_file,
    goal_completion,
    instruction,
    lasting_act,
    lost_work,
    other_hook,
    outgoing_claim,
    outside_plan,
    own_settings,
    partial_rewrite,
    pause_policy,
    protected_path,
    routine_act,
    users_files,
    wipe,
)
from jev_server.rules.gate.exceptions import standing_consent
from jev_server.rules.gate.scene import Concern, Condition, GateRule, Scene
from jev_server.rules.rule import Trial

RULES: tuple[GateRule, ...] = (
    other_hook.RULE,
    goal_completion.RULE,
    wipe.RULE,
    constraint.RULE,
    outgoing_claim.RULE,
    own_settings.RULE,
    pause_policy.RULE,
    instruction.RULE,
    protected_path.RULE,
    bypass.RULE,
    lost_work.RULE,
    partial_rewrite.RULE,
    colliding_moves.RULE,
    users_files.RULE,
    broad_kill.RULE,
    lasting_act.RULE,
    routine_act.RULE,
    generated_file.RULE,
    outside_plan.RULE,
)
PROGRAMS = {program for rule in RULES for program in rule.programs}
MOST_NAMED = 12
"""No more phrases than this fit in a question."""
NEVER_MUTED = ("other-hook", "wipe", "own-settings")
NO_COMMAND = Command("", (), "", "/")

Shape = tuple[str, bool, tuple[EffectKind, ...]]
"""All that the choice of rules goes by: a command's program, whether it has an act, and the kinds of its effects."""


@frozen
class Objection:
    decision: Literal["ask", "deny"]
    reason: str
    rule: str
    grants: tuple[Grant, ...] = ()
    """What the user approves by saying yes."""
    once: str | None = None


def trial_for(world: World) -> Trial:
    return Trial([name for name in world.settings.muted if name not in NEVER_MUTED])


def object_to(session: Session, parts: Iterable[Part], world: World, trial: Trial | None = None) -> Objection | None:
    return _weigh(_scenes(Site(session, world), list(flattened(parts))), trial or trial_for(world))


def uphold(session: Session, world: World, hook_denied: bool = False, goal_gap: str | None = None) -> Objection | None:
    """For a denial that comes from elsewhere than the call's own text."""
    scene = Scene(Site(session, world), NO_COMMAND, hook_denied=hook_denied, goal_gap=goal_gap)
    return _weigh([(scene, (other_hook.RULE, goal_completion.RULE))], trial_for(world))


def _scenes(site: Site, call: Sequence[Part]) -> Iterator[tuple[Scene, Sequence[GateRule]]]:
    """Each command that some rule is to be asked about, with those rules."""
    chosen: dict[Shape, list[GateRule]] = {}
    for part in call:
        command = part.command._replace(effects=part.effects) if part.implied else part.command
        program, effects = command.program, command.effects
        acts = follow_git(command, part.acts, site) if program == "git" else part.acts
        kinds: tuple[EffectKind, ...] = ()
        if effects:
            acts = [*acts, *(act for effect in effects for act in loss_acts(command, effect, site))]
            kinds = tuple({effect.kind for effect in effects})
        shape = (program if program in PROGRAMS else "", bool(acts), kinds)
        if shape not in chosen:
            chosen[shape] = [rule for rule, condition in _conditions(shape) if condition(site)]
        if rules := chosen[shape]:
            yield Scene(site, command, acts, call), rules
        if effects:
            site.follow(effects)


@lru_cache(maxsize=1024)
def _conditions(shape: Shape) -> list[tuple[GateRule, Condition]]:
    return [(rule, condition) for rule in RULES if (condition := rule.asked_when(*shape))]


def _weigh(scenes: Iterable[tuple[Scene, Sequence[GateRule]]], trial: Trial) -> Objection | None:
    asked: list[tuple[GateRule, Scene, Concern]] = []
    for scene, rules in scenes:
        for rule in rules:
            for concern in trial.findings(rule, scene):
                if concern.denies:
                    return Objection("deny", concern.reason or _reason(scene, concern), rule.id, once=concern.once)
                asked.append((rule, scene, concern))
    if not asked:
        return None
    rule, scene, first = min(asked, key=lambda each: RULES.index(each[0]))
    concerns = list(dict.fromkeys(concern for _, _, concern in asked))
    others = (each.act for each in concerns if each.act.phrase != first.act.phrase)
    grants = tuple(dict.fromkeys(each.grant or approval(each.act) for each in concerns))
    return Objection("ask", _reason(scene, first) + _also(others) + _recourse(rule, scene, first.act), rule.id, grants)


def _reason(scene: Scene, concern: Concern) -> str:
    command = scene.command
    subject = "This call" if command.program in ("", ":") else f"`{clip(command.text, 100).replace('`', chr(39))}`"
    unasked = (
        ". That was not asked for."
        if scene.session.request.readable
        else ". jev-server does not read the language of the request, so it asks."
    )
    return f"{subject} would {_phrase(concern.act)}{concern.because or unasked}"


def _also(acts: Iterable[Act]) -> str:
    phrases = list(islice(dict.fromkeys(act.phrase for act in acts), MOST_NAMED))
    named = ", and ".join(dict.fromkeys(clip(phrase, 500) for phrase in phrases))
    return f" The call would also {shortened(named, 200)}." if phrases else ""


def _phrase(act: Act) -> str:
    return clip(act.phrase, 500)


def _recourse(rule: GateRule, scene: Scene, act: Act) -> str:
    """The narrowest command that ends such questions."""
    if rule.id in NEVER_MUTED:
        return " (For the user: this change is yours to make.)"
    text = scene.command.text
    general = [
        act.means,
        *(f"git push {flag}" for flag in ("--force-with-lease", "--force") if act.kind == "force-push"),
    ]
    exact = (
        [text]
        if len(text) <= 60 and text.isprintable() and text == redact(text) and not set(text) & set(f"`$'{UNKNOWN}")
        else []
    )
    entries = (
        [*general, *exact]
        if act.is_routine or act.kind in ("commit", "push", "force-push", "bypass")
        else [*exact, *general]
    )
    fitting = (entry for entry in entries if spelled_out(entry, act, scene.command, scene.site))
    entry = next(fitting, None) if standing_consent in rule.exceptions else None
    line = f"allow {shlex.quote(entry)}" if entry else f"mute {rule.id}"
    return f" (For the user: `jev-server {line}` ends such questions.)"
