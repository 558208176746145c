"""Whether the user has agreed to an act.

A grant covers the act that it names, on the targets that it names, and the little that this plainly needs: a pull
request needs its branch pushed. A command that the user spelled out covers what that command does. Where the command
does not show its target, it is taken to be the named one, which is the weak spot.
"""

from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from jev_server.contract.targets import ENVIRONMENTS, mentions, names_branch, names_path, parts
from jev_server.model.commands import UNKNOWN, Command
from jev_server.model.consent import ONCE
from jev_server.model.secrets import redact
from jev_server.model.session import Instructions, Session
from jev_server.model.text import Pattern, digest
from jev_server.model.words import ActKind, Grant
from jev_server.programs.acts.act import Act
from jev_server.programs.acts.commands import command_acts
from jev_server.programs.acts.git import TAG
from jev_server.record.git_acts import NO_BRANCH, checked_out, is_work_branch, was_rebased
from jev_server.record.losses import in_conflict
from jev_server.record.site import REPOSITORY, Site, fixed_part, selects
from jev_server.shell.git import read_git
from jev_server.shell.reader import read_line

APPROVED = " → "
"""Joins the means and the target of an act that the user approved when asked. No user writes a target so."""
NUMBER = Pattern(r"\d+")

ALSO_GRANTS: dict[ActKind, tuple[ActKind, ...]] = {
    "force-push": ("push",),
    "run": ("test",),
}
ON_FILES: dict[ActKind, tuple[ActKind, ...]] = {
    "delete": ("delete", "discard", "database", "leave-plan"),
    "discard": ("delete", "discard"),
    "database": ("database", "delete"),
    "write": ("write", "settings", "leave-plan", "edit-generated"),
}
"""What a grant that names a path also allows for that path."""
DATABASE_FILES = (".db", ".sqlite", ".sqlite3")
WAYS_TO_DEPLOY = ("scp", "rsync", "a remote shell", "aws s3", "gsutil", "rclone")
NAMES_ITS_VICTIM: tuple[ActKind, ...] = ("database", "destroy", "delete-remote", "discard")
LOSING: tuple[ActKind, ...] = ("delete", *NAMES_ITS_VICTIM)
SHOWS_ITS_TARGET: tuple[ActKind, ...] = ("bypass", "kill")


def approval(act: Act) -> Grant:
    """Covers this act again, and nothing else. Replies differ only in a number, and one yes covers the batch."""
    means = f"{act.means} {act.remote}" if act.means == "git push" and act.remote not in (None, "origin") else act.means
    targets = [NUMBER.sub("#", target) if act.kind == "comment" else target for target in act.targets or [""]]
    return Grant(act.kind, tuple(dict.fromkeys(redact(f"{means}{APPROVED}{target}") for target in targets)))


def approval_once(kind: ActKind, subject: str) -> Grant:
    """Covers every question about the subject: for the request, and with a person there for the session."""
    return Grant(kind, (ONCE + digest(subject),))


def is_approved(asked: Grant, session: Session) -> bool:
    given = {target for grant in session.grants if grant.act == asked.act for target in grant.targets}
    return given.union(session.consent.passed if session.attended else ()).issuperset(asked.targets)


def instructions_in_force(session: Session) -> Iterator[Instructions]:
    """A file stands for the session. A command or a skill speaks of the request that it was loaded for."""
    for source, each in session.instructions.items():
        if each.origin in ("user", "project") or session.consent.loaded.get(source, 0) >= session.request.since:
            yield each


def users_grants(session: Session) -> list[Grant]:
    """With a person there, what they asked for some messages ago stands until it is done."""
    grants = list(session.grants)
    for each in instructions_in_force(session):
        if each.origin in ("user", "command"):
            # A standing "delete what you do not need" was written with no loss of today's in mind.
            grants += (one for one in each.words.grants if one.targets or one.command or one.act not in LOSING)
    return grants + [grant for said in session.consent.waiting if session.attended for grant in said]


def covers(grants: Iterable[Grant], act: Act, command: Command, site: Site) -> bool:
    spoken = [grant for grant in grants if not any(APPROVED in target for target in grant.targets)]
    if any(spelled_out(grant.command, act, command, site) for grant in spoken if grant.command):
        return True
    return _named_grants_cover([grant for grant in spoken if not grant.command], act, command, site)


def _named_grants_cover(named: list[Grant], act: Act, command: Command, site: Site) -> bool:
    if act.on_files:
        return all(any(_grants_path(grant, act, path, site) for grant in named) for path in act.targets)
    if act.means == "git push" and act.kind != "deploy":
        return all(_grants_push(named, act, branch, command.cwd, site) for branch in act.targets)
    if act.kind == "settings":
        return False  # Leave to edit the settings is no leave to switch the supervisor off.
    if act.means == "git reset" and any(target.startswith(("origin/", "upstream/")) for target in act.targets):
        # To give up one's changes for the remote's is to give up the unpushed commits too.
        named += [Grant(act.kind) for grant in named if grant.act == "discard" and not grant.targets]
    needs_naming = _hits_production_unasked(act, command, site)
    return any(_grants_act(grant, act, command.text) for grant in named if grant.targets or not needs_naming)


def _hits_production_unasked(act: Act, command: Command, site: Site) -> bool:
    asked = " ".join(site.session.request.texts)
    return act.kind in NAMES_ITS_VICTIM and "prod" in parts(command.text) and "prod" not in parts(asked)


def can_match(entry: str) -> bool:
    """An entry of standing consent names something that the gate could ask about."""
    commands = read_line(entry, "/work", "/home/user")
    return any(command.effects or any(act.kind != "settings" for act in command_acts(command)) for command in commands)


def spelled_out(line: str, act: Act, command: Command, site: Site) -> bool:
    """A command covers itself, and the same act on no other targets. `git push` is not `git push --force`."""
    for given in read_line(line, site.session.cwd, site.world.places.home):
        if given.program == command.program:
            if given.argv[1:] == command.argv[1:] and given.effects == command.effects:
                return True
            if act.on_files and _loses_as_much(given, act, command, site):
                return True
        if any(_includes(allowed, act) for allowed in command_acts(given)):
            return True
    return False


def _loses_as_much(given: Command, act: Act, command: Command, site: Site) -> bool:
    """`git reset --hard` covers `git checkout .`, but not `git clean`; and `git clean -fd` does not cover `-x`."""
    wide = [effect for effect in given.effects if not effect.anywhere]  # `rm -rf $DIR` names nothing.
    if given.program == "git" and not given.effects:  # `git worktree remove --force` covers any work tree.
        return len(given.argv) > 3 and set(given.argv) <= {*command.argv, "--force"}
    if act.kind != "discard":
        return all(any(selects(effect.path, path) for effect in wide) for path in act.targets)
    allowed, used = read_git(given.argv)[1], read_git(command.argv)[1]
    if allowed.has("--ours", "--theirs"):
        return used.has("--ours", "--theirs") or all(in_conflict(path, site) for path in act.targets)
    return (allowed.has("-x") or not used.has("-x", "-X")) and all(
        any(effect.kind == each.kind and selects(fixed_part(each.path), effect.path) for each in wide)
        for effect in command.effects
    )


def _includes(allowed: Act, act: Act) -> bool:
    if allowed.means != act.means or act.kind not in (allowed.kind, *ALSO_GRANTS.get(allowed.kind, ())):
        return False
    if allowed.remote not in (None, act.remote or "origin") or (
        allowed.lease and act.kind == "force-push" and not act.lease
    ):
        return False
    if allowed.targets in ((), ("HEAD",)):
        return True
    within = (
        any(fnmatchcase(target, limit.replace(UNKNOWN, "*")) for limit in allowed.targets) for target in act.targets
    )
    return bool(act.targets) and all(within)


def _grants_path(grant: Grant, act: Act, path: str, site: Site) -> bool:
    if grant.targets:
        return act.kind in ON_FILES.get(grant.act, (grant.act,)) and names_path(grant.targets, path, site)
    if grant.act == "database" and act.kind == "delete":
        return path.endswith(DATABASE_FILES)
    if act.kind in ("delete", "discard"):  # Words that name nothing reach no further than the workspace's files.
        return grant.act == act.kind and site.in_workspace(path) and not REPOSITORY.search(path)
    return grant.act == act.kind


def _grants_push(grants: Sequence[Grant], act: Act, branch: str, cwd: str, site: Site) -> bool:
    kinds, at_work = {grant.act for grant in grants}, is_work_branch(branch, act.remote, cwd, site)
    is_own = at_work or checked_out(cwd, site) in (branch, NO_BRANCH)
    fitting = {grant.act for grant in grants if _fits_branch(grant, branch, act.remote, is_own)}
    if act.kind == "delete-remote":
        by_name = any(branch in grant.targets for grant in grants if grant.act in LOSING)
        return by_name or (at_work and "delete-remote" in fitting)
    if act.kind == "force-push":
        # Once a branch is rebased, there is no other way to push it.
        rebased = "rewrite-history" in kinds or was_rebased(branch, site)
        return "force-push" in fitting or (act.lease and at_work and rebased and "push" in fitting)
    needed = (
        "release" in kinds if TAG.fullmatch(branch) else "pull-request" in kinds and (at_work or branch == NO_BRANCH)
    )
    return needed or not fitting.isdisjoint(("push", "force-push"))


def _fits_branch(grant: Grant, branch: str, remote: str | None, is_own: bool) -> bool:
    if branch == NO_BRANCH:
        return True
    return names_branch(grant.targets, branch, remote) if grant.targets else is_own or not grant.own_branch


def _grants_act(grant: Grant, act: Act, text: str) -> bool:
    removes = grant.act in LOSING and act.kind in NAMES_ITS_VICTIM and bool(grant.targets)
    deploys = grant.act == "deploy" and act.kind == "remote-write" and act.means.startswith(WAYS_TO_DEPLOY)
    if not deploys and act.kind not in (grant.act, *ALSO_GRANTS.get(grant.act, ())):
        return removes and mentions(grant.targets, act, text)
    return not grant.targets or _is_on_target(grant, act, text)


def _is_on_target(grant: Grant, act: Act, text: str) -> bool:
    if act.kind in SHOWS_ITS_TARGET:
        return mentions(grant.targets, act, "")
    if act.kind == "database" and act.targets:
        if (files := [one for one in grant.targets if one.endswith(DATABASE_FILES)]) and not mentions(files, act, text):
            return False
        return all(mentions(grant.targets, act, "") and _named(grant.targets, table) for table in act.targets)
    if mentions(grant.targets, act, text):
        return True
    # The command does not show the target. It is taken to be the named one, unless it shows another.
    other = ENVIRONMENTS & parts(text) - parts(" ".join(grant.targets))
    numbered = any(target.lstrip("#").isdecimal() for target in grant.targets) and any(map(str.isdecimal, act.targets))
    return not (other or numbered or (act.kind in NAMES_ITS_VICTIM and act.targets))


def _named(targets: Sequence[str], name: str) -> bool:
    return any(parts(target) <= parts(name) for target in targets)
