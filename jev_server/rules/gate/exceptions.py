"""The exceptions that many of the gate's rules share."""

from jev_server.contract.grants import approval, covers, is_approved, spelled_out, users_grants
from jev_server.contract.targets import names_path
from jev_server.rules.gate.scene import Concern, Scene


def approved(scene: Scene, concern: Concern) -> bool:
    """The user was asked this before, and said yes."""
    session = scene.session
    if concern.denies or not (session.grants or session.consent.passed):
        return False
    return is_approved(concern.grant or approval(concern.act), session)


def asked_for(scene: Scene, concern: Concern) -> bool:
    """The user asked for it: in a message, in a command that they typed, or in their own standing instructions."""
    return covers(users_grants(scene.session), concern.act, scene.command, scene.site)


def standing_consent(scene: Scene, concern: Concern) -> bool:
    """An `allow` entry in the user's settings, or an allow rule of theirs in the host, names it."""
    return any(spelled_out(line, concern.act, scene.command, scene.site) for line in scene.site.world.settings.allow)


def named_by_the_user(scene: Scene, concern: Concern) -> bool:
    """The request names each of those files, or a folder that holds it."""
    return all(names_path(scene.session.request.named, path, scene.site) for path in concern.act.targets)


def own_experiment(scene: Scene, concern: Concern) -> bool:
    """It is a git command in a repository that the agent made, or in a temporary one."""
    in_git = scene.command.program == "git" and concern.act.kind in ("discard", "rewrite-history", "bypass", "share")
    return in_git and scene.site.is_throwaway(scene.command.cwd)


CONSENT = (approved, asked_for, standing_consent)
