"""Looks at the repository, to name the branch that is pushed and to see whether commits would be lost."""

from attrs import evolve

from jev_server.model.steps import Command
from jev_server.supervision.gate.deeds import Deed
from jev_server.supervision.gate.ground import Ground, lineage


def weigh_history(deed: Deed, command: Command, ground: Ground) -> Deed:
    if deed.means == "git push":
        branch = current_branch(command.cwd, ground) or "HEAD"
        return evolve(deed, targets=tuple(branch if target == "HEAD" else target for target in deed.targets))
    if deed.risky and deed.act in ("discard", "rewrite-history"):
        own = ground.is_scratch(command.cwd) or ground.is_agents(command.cwd)
        return evolve(deed, harmless=own or _loses_nothing(deed, command.cwd, ground))
    return deed


def current_branch(cwd: str, ground: Ground) -> str | None:
    if ground.branch or not (files := ground.world.files):
        return ground.branch
    folder = next((folder for folder in lineage(cwd) if files.kind(f"{folder}/.git")), None)
    head = files.read(f"{folder}/.git/HEAD") if folder else ""
    if head is None:  # A linked work tree keeps its HEAD elsewhere.
        head = files.git(cwd, "symbolic-ref", "HEAD") or ""
    return head.strip().partition("refs/heads/")[2] or None


def _loses_nothing(deed: Deed, cwd: str, ground: Ground) -> bool:
    session, files = ground.session, ground.world.files
    if deed.means == "git stash drop":
        stashed = [session.files.get(path) for path in session.stashed]
        return bool(stashed or ground.stashed) and not any(state and state.foreign for state in stashed)
    if not files or any(target.startswith("-") for target in deed.targets):
        return False
    if deed.means == "git branch":
        others = [f"--exclude={branch}" for branch in deed.targets]
        revisions = [*deed.targets, "--not", *others, "--branches", "--remotes", "--tags"]
    elif deed.means == "git reset":
        revisions = ["HEAD", "--not", *deed.targets, "--remotes", "--tags"]
    else:
        return False
    count = (files.git(cwd, "rev-list", "--count", *revisions, "--") or "").strip()
    own = sum(action.act == "commit" and action.done for action in session.actions)
    return count.isdecimal() and int(count) <= own
