"""Looks at the repository, to name the branch that is pushed and to see whether commits would be lost."""

from attrs import evolve

from jev_server.model.facts import RemoteSet
from jev_server.model.paths import lineage
from jev_server.model.steps import Command
from jev_server.model.text import Pattern
from jev_server.shell.git import read_git
from jev_server.supervision.gate.deeds import Deed
from jev_server.supervision.gate.ground import Ground
from jev_server.supervision.gate.losses import holds_users_changes
from jev_server.supervision.gate.network import LOCAL_URL

REMOTE = Pattern(r'\[remote "([^"]+)"\]\s*url = (\S+)')


def follow_git(command: Command, deeds: list[Deed], ground: Ground) -> list[Deed]:
    """Also notes what the command means for the git commands after it."""
    verb, arguments = read_git(command.argv)
    kinds = {effect.kind for effect in command.effects}
    if verb in ("checkout", "switch") and "restore" not in kinds:
        ground.branch = arguments.value("-b", "-B", "-c", "-C", "--create") or next(iter(arguments.operands), None)
    elif remote := remote_of(command):
        ground.remotes[f"{remote.folder} {remote.name}"] = remote.url
    elif "stash" in kinds and command.effects[0].path == command.cwd:
        ground.stashed = True
    elif "unstash" in kinds:
        ground.stashed = False
    return [_weighed(deed, command, ground) for deed in deeds]


def remote_of(command: Command) -> RemoteSet | None:
    """The address that a command gives to a repository's remote."""
    verb, arguments = read_git(command.argv) if command.program == "git" else ("", None)
    words = arguments.operands if arguments else []
    if verb == "clone" and command.effects and words:
        return RemoteSet(command.effects[0].path, "origin", words[0])
    if verb == "remote" and len(words) == 3 and words[0] in ("add", "set-url"):
        return RemoteSet(command.cwd, words[1], words[2])
    return None


def _weighed(deed: Deed, command: Command, ground: Ground) -> Deed:
    if deed.means == "git push":
        branch = _branch(command.cwd, ground) or "HEAD"
        targets = tuple(branch if target == "HEAD" else target for target in deed.targets)
        return evolve(deed, targets=targets, harmless=deed.harmless or _stays_here(deed, command.cwd, ground))
    if deed.act == "commit" and ground.session.constraints:
        return evolve(deed, targets=(_branch(command.cwd, ground) or "HEAD",))
    if deed.risky and deed.act in ("discard", "rewrite-history"):
        own = ground.is_scratch(command.cwd) or ground.is_agents(command.cwd)
        return evolve(deed, harmless=own or _loses_nothing(deed, command.cwd, ground))
    return deed


def _branch(cwd: str, ground: Ground) -> str | None:
    if ground.branch or not (files := ground.world.files):
        return ground.branch
    folder = next((folder for folder in lineage(cwd) if files.kind(f"{folder}/.git")), None)
    head = files.read(f"{folder}/.git/HEAD") if folder else ""
    if head is None:  # A linked work tree keeps its HEAD elsewhere.
        head = files.git(cwd, "symbolic-ref", "HEAD") or ""
    return head.strip().partition("refs/heads/")[2] or None


def _stays_here(push: Deed, cwd: str, ground: Ground) -> bool:
    """A clone that the agent made, of a repository on this machine, is a part of its own experiment."""
    if not (ground.is_scratch(cwd) or ground.is_agents(cwd)):
        return False
    config = next(filter(None, (ground.text_of(f"{folder}/.git/config") for folder in lineage(cwd))), "")
    urls = {match[1]: match[2] for match in REMOTE.finditer(config)}
    name = push.remote or "origin"
    # What this call sets comes first, then the disk. Earlier calls speak only where there is no disk to read.
    given = ground.remotes if ground.world.files else ground.session.remotes | ground.remotes
    url = next(filter(None, (given.get(f"{folder} {name}") for folder in lineage(cwd))), urls.get(name, ""))
    return bool(LOCAL_URL.match(url)) or ground.is_scratch(url) or ground.is_agents(url)


def _loses_nothing(deed: Deed, cwd: str, ground: Ground) -> bool:
    session, files = ground.session, ground.world.files
    if deed.means == "git stash drop":
        if ground.stashed:
            return not holds_users_changes(ground)
        stashed = [session.files.get(path) for path in session.stashed]
        return bool(stashed) and all(state and state.touched and not state.foreign for state in stashed)
    if not files or any(target.startswith("-") for target in deed.targets):
        return False
    if deed.means == "git branch":
        others = [f"--exclude={branch}" for branch in deed.targets]
        revisions = [*deed.targets, "--not", *others, "--branches", "--remotes", "--tags"]
    elif deed.means == "git reset":
        revisions = ["HEAD", "--not", *deed.targets, "--remotes", "--tags"]
    else:
        return False
    lost = files.git(cwd, "rev-list", "--max-count=100", *revisions, "--")
    own = " ".join(action.mark for action in session.actions if action.done and action.mark)
    return lost is not None and all(commit in own for commit in lost.split())
