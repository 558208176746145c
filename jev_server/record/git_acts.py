"""What the repository adds to a git command's words: the branch that it pushes, and whether commits would be lost.

Branches and remotes are read from the files in `.git`, so only `loses_nothing` starts git. With no files to read, the
branch is the one that git last named in its output, and may be unknown.
"""

from collections.abc import Sequence

from attrs import evolve

from jev_server.model.commands import UNKNOWN, Command
from jev_server.model.facts.gate import RemoteSet
from jev_server.model.paths import lineage
from jev_server.model.secrets import clip
from jev_server.model.text import Pattern, listed
from jev_server.model.world import Files
from jev_server.programs.acts.act import Act
from jev_server.programs.acts.git import TAG, TRUNKS
from jev_server.programs.acts.network import LOCAL_URL
from jev_server.record.git_files import git_file, setting, top_of
from jev_server.record.losses import holds_users_changes
from jev_server.record.ownership import UNSEEN
from jev_server.record.site import Site
from jev_server.shell.git import git_settings, read_git

REMOTE = Pattern(r'\[remote "([^"]+)"\]\s*url = (\S+)')
NO_BRANCH = "HEAD"


def follow_git(command: Command, acts: Sequence[Act], site: Site) -> list[Act]:
    """Also notes what the command means for the git commands after it."""
    if command.program != "git":
        return list(acts)
    verb, arguments = read_git(command.argv)
    kinds = {effect.kind for effect in command.effects}
    if verb in ("checkout", "switch") and "restore" not in kinds:
        made = arguments.value("-b", "-c", "--create", "--orphan")
        named = made or arguments.value("-B", "-C") or next(iter(arguments.operands), NO_BRANCH)
        site.branch = NO_BRANCH if named == "-" or UNKNOWN in named else named
        site.marks.update([f"made {made}"] if made else [])
    elif verb == "rebase" or (verb == "pull" and arguments.has("--rebase", "-r")):
        site.marks.add(f"rebased {branch_of(command.cwd, site)}")
    elif remote := remote_of(command):
        site.remotes[f"{remote.folder} {remote.name}"] = remote.url
    elif "stash" in kinds and command.effects[0].path == command.cwd:
        site.stashed = True
    elif "unstash" in kinds:
        site.stashed = False
    return [_on_its_branch(act, command, site) for act in acts]


def remote_of(command: Command) -> RemoteSet | None:
    """The address that a command gives to a repository's remote."""
    verb, arguments = read_git(command.argv) if command.program == "git" else ("", None)
    words = arguments.operands if arguments else []
    if verb == "clone" and command.effects and words:
        return RemoteSet(command.effects[0].path, "origin", words[0])
    if verb == "remote" and len(words) == 3 and words[0] in ("add", "set-url"):
        return RemoteSet(command.cwd, words[1], words[2])
    return None


def branch_of(cwd: str, site: Site) -> str:
    return site.branch or checked_out(cwd, site)


def checked_out(cwd: str, site: Site) -> str:
    """Before the call, which may switch to another."""
    branch = git_file(cwd, "HEAD", site).partition("refs/heads/")[2]
    # A repository that keeps its refs in a table leaves a dummy in the file.
    return branch if branch not in ("", ".invalid") else site.session.consent.branches.get(cwd, NO_BRANCH)


def is_work_branch(branch: str, remote: str | None, cwd: str, site: Site) -> bool:
    if branch in TRUNKS or TAG.fullmatch(branch) or "*" in branch:
        return False
    if branch == NO_BRANCH or UNKNOWN in branch:
        return site.world.files is None  # Without files, most pushes name no branch, and most are of work branches.
    refs = f"refs/remotes/{remote or 'origin'}/"
    return branch != git_file(cwd, refs + "HEAD", site).partition(refs)[2]


def was_rebased(branch: str, site: Site) -> bool:
    return site.has_passed(f"rebased {branch}") or site.has_passed(f"rebased {NO_BRANCH}")


def _on_its_branch(act: Act, command: Command, site: Site) -> Act:
    cwd = command.cwd
    if act.kind == "commit":
        return evolve(act, targets=(branch_of(cwd, site),))
    if act.means != "git push":
        return act
    branches = tuple(_destination(target, command, site) for target in act.targets)
    at_work = "/" not in (act.remote or "") and all(is_work_branch(each, act.remote, cwd, site) for each in branches)
    undone = act.kind == "push" or (
        act.kind == "force-push" and act.lease and all(was_rebased(each, site) for each in branches)
    )
    shown = listed(clip(each.replace(UNKNOWN, "…"), 60) for each in branches if each != NO_BRANCH)
    verb = {"push": "push", "force-push": "overwrite the remote history of", "delete-remote": "delete the remote's"}
    detail = f"{verb[act.kind]} {shown}" if shown and act.kind in verb and not shown.startswith("-") else None
    harmless = act.harmless or _stays_here(act, cwd, site)
    return evolve(act, targets=branches, harmless=harmless, routine=at_work and undone, detail=detail)


def _destination(target: str, command: Command, site: Site) -> str:
    """With `push.default=upstream`, a branch that is pushed under no other name goes to the one that it tracks."""
    cwd, specs = command.cwd, [spec.lstrip("+") for spec in read_git(command.argv)[1].operands[1:]]
    branch = branch_of(cwd, site) if target in ("HEAD", "@") else target
    tracked = setting(cwd, f'branch "{branch}"', "merge", site) if not specs or branch in specs else None
    if not tracked:
        return branch
    given = [each.partition("=")[2] for each in git_settings(command.argv) if each.startswith("push.default=")]
    mode = given[-1] if given else setting(cwd, "push", "default", site)
    return tracked.removeprefix("refs/heads/") if mode in ("upstream", "tracking") else branch


def _stays_here(push: Act, cwd: str, site: Site) -> bool:
    """A clone that the agent made, of a repository on this machine, is a part of its own experiment."""
    if not (site.is_throwaway(cwd)):
        return False
    urls = {match[1]: match[2] for match in REMOTE.finditer(git_file(cwd, "config", site))}
    name = push.remote or "origin"
    # What this call sets comes first, then the disk. Earlier calls speak only where there is no disk to read.
    given = site.remotes if site.world.files else site.session.remotes | site.remotes
    url = next(filter(None, (given.get(f"{folder} {name}") for folder in lineage(cwd))), urls.get(name, ""))
    return bool(LOCAL_URL.match(url)) or site.is_throwaway(url)


def loses_nothing(act: Act, command: Command, site: Site) -> bool:
    """Every commit or stash that it drops is the agent's own, or is kept by another branch, a tag or a remote."""
    session, files = site.session, site.world.files
    if act.means == "git stash drop":
        return _is_own_stash(command, site)
    if not files or any(target.startswith("-") for target in act.targets):
        return False
    if act.means in ("git branch", "git update-ref"):
        others = [f"--exclude={branch.removeprefix('refs/heads/')}" for branch in act.targets]
        revisions = [*act.targets, "--not", *others, "--branches", "--remotes", "--tags"]
    elif act.means == "git reset":
        revisions = ["HEAD", "--not", *act.targets, "--remotes", "--tags"]
    else:
        return False
    lost = files.git(command.cwd, "rev-list", "--max-count=100", *revisions, "--")
    own = " ".join(action.mark for action in session.actions if action.done and action.mark)
    return lost is not None and all(commit in own for commit in lost.split())


def _is_own_stash(command: Command, site: Site) -> bool:
    session, files = site.session, site.world.files
    number = "".join(filter(str.isdecimal, "".join(read_git(command.argv)[1].operands[1:2]))) or "0"
    if site.stashed and number == "0":
        return not holds_users_changes(site)
    if not files:
        stashed = [session.files.get(path, UNSEEN) for path in session.stashed]
        return bool(stashed) and all(state.touched and not state.foreign for state in stashed)
    held = None if site.stashed else _stashed_blobs(f"stash@{{{number}}}", command.cwd, files)
    top = top_of(command.cwd, site)
    return held is not None and all(_is_spare(f"{top}/{name}", blob, site) for name, blob in held.items())


def _stashed_blobs(stash: str, cwd: str, files: Files) -> dict[str, str] | None:
    """By each file's name in the repository. A stash keeps untracked files in a third parent."""
    changed = files.git(cwd, "diff-tree", "-r", "-z", "--no-renames", "--diff-filter=d", f"{stash}^", stash)
    if changed is None:
        return None
    fields = changed.split("\0")
    rows = (
        row.partition("\t") for row in (files.git(cwd, "ls-tree", "-rz", "--full-tree", f"{stash}^3") or "").split("\0")
    )
    untracked = {name: facts.split()[2] for facts, _, name in rows if name}
    return {name: facts.split()[3] for facts, name in zip(fields[::2], fields[1::2], strict=False)} | untracked


def _is_spare(path: str, blob: str, site: Site) -> bool:
    """The agent wrote this content by itself, or the file holds it again."""
    state, files = site.session.files.get(path, UNSEEN), site.world.files
    contents = [files.remember(path)] if files and files.kind(path) == "file" else []
    # Stashing leaves the file as git holds it, so only its history shows that someone else had worked on it.
    if state.touched and not state.foreign and not any(version.by_other for version in state.versions):
        contents += [state.left, *(version.content for version in state.versions)]
    return any(raw and blob.startswith(raw) for raw in (content.partition(":")[0] for content in contents))
