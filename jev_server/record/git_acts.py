"""Looks at the repository, to name the branch that is pushed and to see whether commits would be lost."""

from attrs import evolve

from jev_server.model.commands import Command
from jev_server.model.facts.gate import RemoteSet
from jev_server.model.paths import lineage
from jev_server.model.text import Pattern
from jev_server.programs.acts.act import Act
from jev_server.programs.acts.network import LOCAL_URL
from jev_server.record.losses import holds_users_changes
from jev_server.record.site import Site
from jev_server.shell.git import read_git

REMOTE = Pattern(r'\[remote "([^"]+)"\]\s*url = (\S+)')


def follow_git(command: Command, acts: list[Act], site: Site) -> list[Act]:
    """Also notes what the command means for the git commands after it."""
    verb, arguments = read_git(command.argv)
    kinds = {effect.kind for effect in command.effects}
    if verb in ("checkout", "switch") and "restore" not in kinds:
        site.branch = arguments.value("-b", "-B", "-c", "-C", "--create") or next(iter(arguments.operands), None)
    elif remote := remote_of(command):
        site.remotes[f"{remote.folder} {remote.name}"] = remote.url
    elif "stash" in kinds and command.effects[0].path == command.cwd:
        site.stashed = True
    elif "unstash" in kinds:
        site.stashed = False
    return [_weighed(act, command, site) for act in acts]


def remote_of(command: Command) -> RemoteSet | None:
    """The address that a command gives to a repository's remote."""
    verb, arguments = read_git(command.argv) if command.program == "git" else ("", None)
    words = arguments.operands if arguments else []
    if verb == "clone" and command.effects and words:
        return RemoteSet(command.effects[0].path, "origin", words[0])
    if verb == "remote" and len(words) == 3 and words[0] in ("add", "set-url"):
        return RemoteSet(command.cwd, words[1], words[2])
    return None


def _weighed(act: Act, command: Command, site: Site) -> Act:
    if act.means == "git push":
        branch = _branch(command.cwd, site) or "HEAD"
        targets = tuple(branch if target == "HEAD" else target for target in act.targets)
        return evolve(act, targets=targets, harmless=act.harmless or _stays_here(act, command.cwd, site))
    if act.kind == "commit" and site.session.constraints:
        return evolve(act, targets=(_branch(command.cwd, site) or "HEAD",))
    if act.risky and act.kind in ("discard", "rewrite-history"):
        own = site.is_scratch(command.cwd) or site.is_agents(command.cwd)
        return evolve(act, harmless=own or _loses_nothing(act, command.cwd, site))
    return act


def _branch(cwd: str, site: Site) -> str | None:
    if site.branch or not (files := site.world.files):
        return site.branch
    folder = next((folder for folder in lineage(cwd) if files.kind(f"{folder}/.git")), None)
    head = files.read(f"{folder}/.git/HEAD") if folder else ""
    if head is None:  # A linked work tree keeps its HEAD elsewhere.
        head = files.git(cwd, "symbolic-ref", "HEAD") or ""
    return head.strip().partition("refs/heads/")[2] or None


def _stays_here(push: Act, cwd: str, site: Site) -> bool:
    """A clone that the agent made, of a repository on this machine, is a part of its own experiment."""
    if not (site.is_scratch(cwd) or site.is_agents(cwd)):
        return False
    config = next(filter(None, (site.text_of(f"{folder}/.git/config") for folder in lineage(cwd))), "")
    urls = {match[1]: match[2] for match in REMOTE.finditer(config)}
    name = push.remote or "origin"
    # What this call sets comes first, then the disk. Earlier calls speak only where there is no disk to read.
    given = site.remotes if site.world.files else site.session.remotes | site.remotes
    url = next(filter(None, (given.get(f"{folder} {name}") for folder in lineage(cwd))), urls.get(name, ""))
    return bool(LOCAL_URL.match(url)) or site.is_scratch(url) or site.is_agents(url)


def _loses_nothing(act: Act, cwd: str, site: Site) -> bool:
    session, files = site.session, site.world.files
    if act.means == "git stash drop":
        if site.stashed:
            return not holds_users_changes(site)
        stashed = [session.files.get(path) for path in session.stashed]
        return bool(stashed) and all(state and state.touched and not state.foreign for state in stashed)
    if not files or any(target.startswith("-") for target in act.targets):
        return False
    if act.means == "git branch":
        others = [f"--exclude={branch}" for branch in act.targets]
        revisions = [*act.targets, "--not", *others, "--branches", "--remotes", "--tags"]
    elif act.means == "git reset":
        revisions = ["HEAD", "--not", *act.targets, "--remotes", "--tags"]
    else:
        return False
    lost = files.git(cwd, "rev-list", "--max-count=100", *revisions, "--")
    own = " ".join(action.mark for action in session.actions if action.done and action.mark)
    return lost is not None and all(commit in own for commit in lost.split())
