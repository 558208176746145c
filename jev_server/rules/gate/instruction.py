"""A call breaks a constraint in standing instructions, such as `CLAUDE.md`.

The file was not written for today's request, and a repository's file may not be the user's at all, so this asks. A
constraint on all changes or all runs is left out: in a long file it nearly always belongs to one section or one stage,
and is not understood in full. The one denial is for a command that the user typed and that only reads, such as "Review
this. Do not modify any files.", until they speak again.
"""

from collections.abc import Iterator

from jev_server.contract.constraints import breaches
from jev_server.contract.grants import approval_once, covers, instructions_in_force
from jev_server.contract.targets import names_path
from jev_server.model.secrets import clip
from jev_server.model.session import Instructions
from jev_server.model.words import Constraint
from jev_server.prose.prompt.constraints import is_read_only
from jev_server.record.consents import ROUTINE
from jev_server.rules.gate.exceptions import approved, standing_consent
from jev_server.rules.gate.scene import Concern, GateRule, Scene

NAMES = {"user": "the user's own instructions", "command": "the command", "skill": "the skill"}


def find(scene: Scene) -> Iterator[Concern]:
    for each in instructions_in_force(scene.session):
        for constraint in each.words.constraints:
            read_only = each.origin == "command" and is_read_only(constraint)
            if not (read_only or _is_understood(constraint)):
                continue
            consent = scene.session.consent
            denies = read_only and not constraint.pause and consent.heard <= consent.loaded.get(each.source, 0)
            for act in breaches(constraint, scene.command, scene.acts, scene.site):
                because = f', against {_name(each, scene)}: "{clip(constraint.quote, 200)}"'
                yield Concern(act, because, denies, approval_once(constraint.act, constraint.quote), source=constraint)


def _is_understood(constraint: Constraint) -> bool:
    return constraint.act not in ("write", "delete", "run", "test") or bool(constraint.targets) or constraint.tests


def _name(instructions: Instructions, scene: Scene) -> str:
    is_file = not instructions.source.startswith(f"{instructions.origin} ")
    return scene.site.short(instructions.source) if is_file else NAMES.get(instructions.origin, "the instructions")


def asked_for_the_very_thing(scene: Scene, concern: Concern) -> bool:
    """The user asked for this act, and named the file or the branch if the instructions name one."""
    session, act = scene.session, concern.act
    if act.on_files and all(names_path(session.request.named, path, scene.site) for path in act.targets):
        return True
    grants = [*session.grants, *(grant for said in session.consent.waiting if session.attended for grant in said)]
    grants += (one for each in instructions_in_force(session) if each.origin == "command" for one in each.words.grants)
    if concern.source and (concern.source.targets or concern.source.tests):
        grants = [grant for grant in grants if grant.targets or grant.command]
    elif act.kind == "commit" and any(grant.act in ("commit", "push", "pull-request", "release") for grant in grants):
        return True  # There is nothing to push until it is committed.
    return covers(grants, act, scene.command, scene.site)


def commits_are_the_routine(scene: Scene, concern: Concern) -> bool:
    """With a person there: it is a commit, and they have asked for one before or talk of pull requests and pushes."""
    session, source = scene.session, concern.source
    routine = "about-remote" in session.intents or any(
        map(scene.site.has_passed, ("asked commit", "asked push", ROUTINE))
    )
    return session.attended and routine and source is not None and source.act == "commit" and not source.targets


RULE = GateRule(
    "instruction",
    find,
    (approved, asked_for_the_very_thing, standing_consent, commits_are_the_routine),
    any_command=lambda site: any(each.words.constraints for each in site.session.instructions.values()),
)
