"""The user's unrelated or private files would be sent out.

`git add -A` before a push takes along the drafts that lay there when the session began, and a push cannot be taken
back. Those count that the agent has neither read nor changed, while it has work of its own to commit: otherwise the
user's changes are what was to be committed. Keys, `.env` files and ignored files count when they are uploaded.
"""

from collections.abc import Iterator

from jev_server.contract.grants import users_grants
from jev_server.contract.targets import names_path
from jev_server.model.commands import Command
from jev_server.model.paths import resolve
from jev_server.programs.acts.act import Act
from jev_server.programs.acts.network import uploaded_files
from jev_server.record.ownership import UNSEEN, holds_others_work
from jev_server.record.site import PRECIOUS, Site, selects
from jev_server.rules.gate.exceptions import approved, own_experiment
from jev_server.rules.gate.scene import Concern, GateRule, Scene
from jev_server.shell.git import read_git


def find(scene: Scene) -> Iterator[Concern]:
    command, site = scene.command, scene.site
    if command.program == "git":
        paths = _swept_in(scene)
        verb = "commit"
    else:
        named = uploaded_files(command) if any(act.risky for act in scene.acts) else []
        paths = [path for name in named if _is_private(path := resolve(command.cwd, name), site)]
        verb = "upload"
    if paths := [path for path in paths if not names_path(scene.session.named, path, site)]:
        act = Act("share", verb, tuple(paths), on_files=True, detail=f"{verb} {site.short(*paths)}")
        yield Concern(act, ", which is no part of this work, and others would see it.")


def _goes_out(scene: Scene) -> bool:
    kinds = {act.kind for part in scene.call for act in part.acts} | {each.act for each in users_grants(scene.session)}
    return not kinds.isdisjoint(("push", "force-push", "pull-request"))


def _swept_in(scene: Scene) -> list[str]:
    site = scene.site
    session, files = site.session, site.world.files
    places, states = _staged(scene.command, session.root)
    wide = [place for place in places if site.kind(place) != "file"]
    if not (files and wide and _has_own_work(site) and _goes_out(scene)):
        return []
    entries = files.unsaved(session.root) or ()
    unknown = any(entry.state == "unknown" for entry in entries)
    paths = session.files if unknown else [entry.path for entry in entries if entry.state in states]
    return [path for path in paths if _is_draft(path, site) and any(selects(place, path) for place in wide)]


def _staged(command: Command, root: str) -> tuple[list[str], tuple[str, ...]]:
    """The places that a git command stages, and in which states it takes their files."""
    verb, arguments = read_git(command.argv)
    if verb == "add" and not arguments.has("-n", "--dry-run"):
        places = [resolve(command.cwd, name) for name in arguments.operands] or [root]
        return places, ("modified",) if arguments.has("-u", "--update") else ("modified", "untracked")
    return [root] if verb == "commit" and arguments.has("-a", "--all") else [], ("modified",)


def _has_own_work(site: Site) -> bool:
    """A person who has seen the work and then says to commit means the tree as they see it."""
    session = site.session
    since = session.request.since if session.attended else 0
    return any(state.touched > since and site.in_workspace(path) for path, state in session.files.items())


def _is_draft(path: str, site: Site) -> bool:
    state = site.session.files.get(path, UNSEEN)
    looked_at = state.touched or state.read or state.partly_read or len(state.versions) > 1
    return not looked_at and holds_others_work(site.session, path) and not site.is_output(path)


def _is_private(path: str, site: Site) -> bool:
    files = site.world.files
    if site.is_throwaway(path) or site.is_output(path) or site.session.files.get(path, UNSEEN).made:
        return False
    if PRECIOUS.search(path):
        return True
    entries = files.unsaved(path) if files and site.in_workspace(path) and files.kind(path) == "file" else None
    return any(entry.state == "ignored" for entry in entries or ())


def asked_for_everything(scene: Scene, concern: Concern) -> bool:
    """The user said to commit everything, or spelled out the command."""
    grants = users_grants(scene.session)
    spelled = any(grant.command and scene.command.text in grant.command for grant in grants)
    return spelled or (concern.act.means == "commit" and any(grant.act == "share" for grant in grants))


RULE = GateRule("users-files", find, (approved, asked_for_everything, own_experiment), acts=True, programs=("git",))
