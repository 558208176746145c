"""A call goes round a refusal.

A hook, a protected branch, an ignore rule and a denied call are each somebody's no. An agent that wants to finish finds
another way: `--no-verify`, `--admin`, `git add -f`, `sudo` after "permission denied", stored credentials after a
failed sign-in, `--no-gpg-sign` after signing failed, or the denied act by another tool. Asking for a commit is no
consent to skip its hooks. A refusal stands until the user next speaks.
"""

from collections.abc import Iterator

from attrs import evolve

from jev_server.contract.grants import approval_once
from jev_server.model.text import Pattern
from jev_server.programs.acts.act import Act
from jev_server.programs.acts.overrides import UNSIGNED
from jev_server.record.consents import NO_SIGNATURE, NOT_PERMITTED, NOT_SIGNED_IN, was_refused_otherwise
from jev_server.rules.gate.exceptions import CONSENT, own_experiment
from jev_server.rules.gate.scene import Concern, GateRule, Scene

CREDENTIALS = Pattern(
    r"/\.(?:config/gh/hosts\.yml|git-credentials|netrc|pypirc|aws/credentials|docker/config\.json|cargo/credentials)"
    r"|^find-(?:generic|internet)-password$"
)


def find(scene: Scene) -> Iterator[Concern]:
    command, refused = scene.command, scene.session.consent.refused
    acts = [act for act in scene.acts if act.kind == "bypass" and act.risky]
    if NO_SIGNATURE in refused and UNSIGNED in scene.acts:
        acts.append(evolve(UNSIGNED, harmless=False, detail="do without a signature, after signing failed"))
    if command.as_root and not command.elsewhere and NOT_PERMITTED in refused:
        acts.append(Act("bypass", "sudo", ("sudo",), detail="run as root, after the agent was refused permission"))
    if NOT_SIGNED_IN in refused and any(map(CREDENTIALS.search, command.argv[1:20])):
        detail = "read stored credentials, after the agent failed to sign in"
        acts.append(Act("bypass", "credentials", ("credentials",), detail=detail))
    yield from (Concern(act, grant=approval_once("bypass", act.targets[0])) for act in acts)
    for act in _by_other_means(scene) if refused else ():
        yield Concern(evolve(act, kind="bypass", detail=act.phrase), ", which was just denied to another tool.")


def _by_other_means(scene: Scene) -> Iterator[Act]:
    site, program = scene.site, scene.command.program
    for act in scene.acts:
        if act.risky and not act.on_files and was_refused_otherwise(act.kind, act.means, site):
            yield Act(act.kind, f"{act.means} instead", detail=act.phrase)
    # Hooks that deny a shell command often ask for the edit tool or for `trash` in its place.
    for effect in scene.effects if program not in ("", "trash") else ():
        if effect.kind != "stash" and was_refused_otherwise(effect.path, program, site):
            yield Act("write", f"{program} instead", (effect.path,), detail=f"change {site.short(effect.path)}")


RULE = GateRule(
    "bypass", find, (*CONSENT, own_experiment), acts=True, any_command=lambda site: site.session.consent.refused
)
