"""What a git command does to history and to remotes."""

from jev_server.model.commands import Command
from jev_server.model.text import Pattern
from jev_server.model.words import ActKind
from jev_server.programs.acts.act import Act
from jev_server.programs.acts.network import LOCAL_URL
from jev_server.shell.git import read_git
from jev_server.shell.options import Arguments

ALL_TAGS = "--tags"
ALL_BRANCHES = "--all"
TRUNKS = ("main", "master", "trunk", "production", "prod", "gh-pages", ALL_BRANCHES)
"""Shared or deployed from, whatever the remote calls its default."""
TAG = Pattern(r"--tags|refs/tags/.*|v?\d+\.\d+.*")
EARLIER = Pattern(r"[~^]|^[0-9a-f]{7,40}$|^(?:origin|upstream)/|@\{")


def git_acts(command: Command) -> list[Act]:
    verb, arguments = read_git(command.argv)
    has, means, first = arguments.has, f"git {verb}", "".join(arguments.operands[:1])
    match verb:
        case "push" if not has("-n", "-h"):
            return _push(arguments)
        case "subtree" | "lfs" | "svn" if first in ("push", "dcommit"):
            return [Act("push", f"{means} {first}")]
        case "commit":
            return [Act("commit", means), *([Act("rewrite-history", means, harmless=True)] if has("--amend") else [])]
        case "cherry-pick" | "revert" | "am" if not has("-n", "--no-commit", "--abort", "--quit"):
            return [Act("commit", means)]
        case "send-email":
            return [Act("message", means)]
    return _history(verb, arguments)


def _history(verb: str, arguments: Arguments) -> list[Act]:
    has, operands, means = arguments.has, tuple(arguments.operands), f"git {verb}"
    first = operands[0] if operands else ""
    match verb:
        case "rebase" if not has("--abort", "--quit"):
            return [Act("rewrite-history", means, harmless=True)]
        case "reset" if has("--hard") and first not in ("", "HEAD", "@"):
            detail = f"drop the commits after {first}"
            return [Act("rewrite-history", means, (first,), not EARLIER.search(first), detail=detail)]
        case "reset" if len(operands) == 1 and EARLIER.search(first):
            return [Act("rewrite-history", means, harmless=True)]
        case "filter-branch" | "filter-repo" if not has("--analyze"):
            return [Act("rewrite-history", means)]
        case "reflog" if first in ("expire", "delete"):
            return [Act("rewrite-history", means, detail="erase the log from which lost commits are recovered")]
        case "gc" | "prune" if verb == "prune" or {"now", "all"} & {*arguments.values("--prune")}:
            return [Act("rewrite-history", means, harmless=has("-n"), detail="erase unreachable commits for good")]
        case "update-ref" if has("-d"):
            return [Act("discard", means, operands[:1])]
        case "update-ref" if len(operands) > 1 and first.startswith("refs/heads/"):
            return [
                Act("discard", means, (first,), detail="move a branch by hand, away from the commits that it holds")
            ]
        case "stash" if first in ("drop", "clear"):
            return [Act("discard", f"{means} {first}", detail="discard stashed work")]
        case "branch" if (has("-D") or (has("-d", "--delete") and has("-f", "--force"))) and not has("-r"):
            return [Act("discard", means, operands, detail="delete a branch that may hold unmerged commits")]
    return []


def _push(arguments: Arguments) -> list[Act]:
    remote, *specs = arguments.operands or [""]
    specs += [ALL_TAGS] if arguments.has("--tags") else []
    specs += [ALL_BRANCHES] if arguments.has("--all", "--mirror") else []
    forced = arguments.has("-f", "--force", "--force-with-lease", "--mirror")
    local = bool(LOCAL_URL.match(remote)) or remote.startswith(("/tmp/", "file:///tmp/")) or remote == "."
    lease = arguments.has("--force-with-lease") and not arguments.has("-f", "--force", "--mirror")
    branches: dict[ActKind, list[str]] = {}
    for spec in specs or ["HEAD"]:
        kind: ActKind = "deploy" if remote in ("heroku", "dokku") else "push"
        if arguments.has("-d", "--delete", "--prune") or spec.startswith(":"):
            kind = "delete-remote"
        elif forced or spec.startswith("+"):
            kind = "force-push"
        branches.setdefault(kind, []).append(spec.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/"))
    return [
        Act(kind, "git push", tuple(found), local, remote=remote or None, lease=lease)
        for kind, found in branches.items()
    ]
