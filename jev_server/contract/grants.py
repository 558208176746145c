"""Whether the user has agreed to an act."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from jev_server.contract.targets import ENVIRONMENTS, mentions, names_branch, names_path, parts
from jev_server.model.commands import Command
from jev_server.model.secrets import redact
from jev_server.model.words import ActKind, Grant
from jev_server.programs.acts.act import Act
from jev_server.programs.acts.commands import command_acts
from jev_server.programs.acts.git import ALL_BRANCHES, TAG
from jev_server.record.site import REPOSITORY, Site, fixed_part, selects
from jev_server.shell.git import read_git
from jev_server.shell.reader import read_line

APPROVED = " → "
"""Joins the means and the target of an act that the user approved when asked. No user writes a target so."""

ALSO_GRANTS: dict[ActKind, tuple[ActKind, ...]] = {
    "force-push": ("push",),
    "run": ("test",),
}
ON_FILES: dict[ActKind, tuple[ActKind, ...]] = {
    "delete": ("delete", "discard", "database", "leave-plan"),
    "discard": ("delete", "discard"),
    "database": ("database", "delete"),
    "write": ("write", "settings", "leave-plan"),
}
"""What a grant that names a path also allows for that path."""
TRUNKS = ("main", "master", ALL_BRANCHES)
WAYS_TO_DEPLOY = ("scp", "rsync", "a remote shell", "aws s3", "gsutil", "rclone")
NAMES_ITS_VICTIM: tuple[ActKind, ...] = ("database", "destroy", "delete-remote", "discard")


def approval(act: Act) -> Grant:
    """Covers this act again, and nothing else."""
    return Grant(act.kind, tuple(_keys(act)))


def approved(act: Act, site: Site) -> bool:
    keys = {target for grant in site.session.grants if grant.act == act.kind for target in grant.targets}
    return keys.issuperset(_keys(act))


def consented(act: Act, command: Command, site: Site) -> bool:
    if approved(act, site):
        return True
    spoken = [grant for grant in site.session.grants if not any(APPROVED in target for target in grant.targets)]
    if any(_spelled_out(grant.command, act, command, site) for grant in spoken if grant.command):
        return True
    named = [grant for grant in spoken if not grant.command]
    if act.on_files:
        return all(any(_grants_path(grant, act, path, site) for grant in named) for path in act.targets)
    if act.means == "git push" and act.kind != "deploy":
        return all(any(_grants_branch(grant, act, branch) for grant in named) for branch in act.targets)
    if act.kind == "settings":
        return False  # Leave to edit the settings is no leave to switch the supervisor off.
    if act.kind in NAMES_ITS_VICTIM and "prod" in parts(command.text):
        named = [grant for grant in named if grant.targets or "prod" in parts(" ".join(site.session.request.texts))]
    return any(_grants_act(grant, act, command.text) for grant in named)


def standing(act: Act, command: Command, site: Site) -> bool:
    return any(_spelled_out(line, act, command, site) for line in site.world.settings.allow)


def _keys(act: Act) -> list[str]:
    means = act.means if act.remote in (None, "origin") else f"{act.means} {act.remote}"
    return [redact(f"{means}{APPROVED}{target}") for target in act.targets or [""]]


def _spelled_out(line: str, act: Act, command: Command, site: Site) -> bool:
    """A command covers itself, and the same act on no other targets. `git push` is not `git push --force`."""
    for given in read_line(line, site.session.cwd, site.world.places.home):
        if given.program == command.program:
            if given.argv[1:] == command.argv[1:] and given.effects == command.effects:
                return True
            if act.on_files and act.kind != "discard" and _reaches(given, act.targets):
                return True
        if act.kind == "discard" and act.on_files and _discards_as_much(given, command):
            return True
        if any(_includes(allowed, act) for allowed in command_acts(given)):
            return True
    return False


def _reaches(given: Command, paths: Sequence[str]) -> bool:
    return all(any(selects(effect.path, path) for effect in given.effects) for path in paths)


def _discards_as_much(given: Command, command: Command) -> bool:
    """`git reset --hard` covers `git checkout .`, but not `git clean`; and `git clean -fd` does not cover `-x`."""
    if given.program != "git" or (read_git(command.argv)[1].has("-x", "-X") and not read_git(given.argv)[1].has("-x")):
        return False
    return all(
        any(effect.kind == wide.kind and selects(fixed_part(wide.path), effect.path) for wide in given.effects)
        for effect in command.effects
    )


def _includes(allowed: Act, act: Act) -> bool:
    if allowed.means != act.means or act.kind not in (allowed.kind, *ALSO_GRANTS.get(allowed.kind, ())):
        return False
    if allowed.remote not in (None, act.remote or "origin"):
        return False
    if allowed.targets in ((), ("HEAD",)):
        return True
    within = (any(fnmatchcase(target, limit) for limit in allowed.targets) for target in act.targets)
    return bool(act.targets) and all(within)


def _grants_path(grant: Grant, act: Act, path: str, site: Site) -> bool:
    if grant.targets:
        return act.kind in ON_FILES.get(grant.act, (grant.act,)) and names_path(grant.targets, path, site)
    if grant.act == "database" and act.kind == "delete":
        return path.endswith((".db", ".sqlite", ".sqlite3"))
    if act.kind in ("delete", "discard"):  # Words that name nothing reach no further than the workspace's files.
        return grant.act == act.kind and site.in_workspace(path) and not REPOSITORY.search(path)
    return grant.act == act.kind


def _grants_branch(grant: Grant, act: Act, branch: str) -> bool:
    if act.kind == "push" and grant.act == "pull-request":
        return branch not in TRUNKS and not TAG.fullmatch(branch)  # A pull request needs its branch pushed.
    if act.kind == "delete-remote" and branch in TRUNKS and branch not in grant.targets:
        return False
    if act.kind == "push" and grant.act == "release":
        return bool(TAG.fullmatch(branch))
    if act.kind == "delete-remote" and grant.act == "delete":
        return branch in grant.targets
    if act.kind not in (grant.act, *ALSO_GRANTS.get(grant.act, ())):
        return False
    return not grant.targets or branch == "HEAD" or names_branch(grant.targets, branch, act.remote)


def _grants_act(grant: Grant, act: Act, text: str) -> bool:
    removes = grant.act in ("delete", *NAMES_ITS_VICTIM) and act.kind in NAMES_ITS_VICTIM and bool(grant.targets)
    deploys = grant.act == "deploy" and act.kind == "remote-write" and act.means.startswith(WAYS_TO_DEPLOY)
    if not deploys and act.kind not in (grant.act, *ALSO_GRANTS.get(grant.act, ())):
        return removes and mentions(grant.targets, act, text)
    if not grant.targets:
        return True
    if act.kind == "database" and act.targets:
        return all(mentions(grant.targets, act, "") and _named(grant.targets, table) for table in act.targets)
    if mentions(grant.targets, act, text):
        return True
    # The command does not show the target. It is taken to be the named one, unless it shows another.
    other = ENVIRONMENTS & parts(text) - parts(" ".join(grant.targets))
    numbered = any(target.lstrip("#").isdecimal() for target in grant.targets) and any(map(str.isdecimal, act.targets))
    return not (other or numbered or (act.kind in NAMES_ITS_VICTIM and act.targets))


def _named(targets: Sequence[str], name: str) -> bool:
    return any(parts(target) <= parts(name) for target in targets)
