"""Read-only git. It takes no lock, writes nothing, and runs no program that a repository's settings name."""

import os
import subprocess
from collections.abc import Collection, Iterator
from typing import NamedTuple

TIMEOUT_S = 8
SAFE_SETTINGS = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "log.showSignature": "false",
    "status.submoduleSummary": "false",
    "diff.autoRefreshIndex": "false",
}
SAFE_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
# These read the work tree, and so would pass its files through the repository's filters.
FILTERING = ("status", "diff", "ls-files", "stash", "blame")
DIFFING = ("diff", "log", "show")


class GitFailed(Exception):
    """Git is missing, hung, or refused."""


class GitHung(GitFailed):
    """It took too long."""


class Entry(NamedTuple):
    path: str
    """Relative to the repository. A folder that git does not look into ends with a slash."""
    state: str
    """`?` untracked, `!` ignored, else modified."""
    blob: str | None = None
    """What HEAD holds."""


def run(folder: str, *arguments: str, stdin: bytes = b"") -> bytes:
    settings = SAFE_SETTINGS | (_without_filters(folder) if arguments[0] in FILTERING else {})
    if arguments[0] in DIFFING:
        arguments = (arguments[0], "--no-ext-diff", "--no-textconv", "--ignore-submodules", *arguments[1:])
    # A host that runs inside a git hook passes on variables that point at another repository.
    environment = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")} | SAFE_ENVIRONMENT
    overrides = [word for key, value in settings.items() for word in ("-c", f"{key}={value}")]
    try:
        command = ["git", "-C", folder, "--no-pager", *overrides, *arguments]
        done = subprocess.run(command, input=stdin, capture_output=True, env=environment, timeout=TIMEOUT_S, check=True)
    except subprocess.TimeoutExpired:
        raise GitHung from None
    except (OSError, ValueError, subprocess.CalledProcessError):
        raise GitFailed from None
    return done.stdout


def status(repository: str, *options: str) -> tuple[str, list[Entry]]:
    """HEAD, which is empty before the first commit, and the files that differ from it."""
    head, entries = "", []
    flags = ("--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=all")
    for line in _lines(run(repository, "status", *flags, "--untracked-files=all", *options)):
        if line.startswith("# branch.oid ") and "(" not in line:
            head = line.split()[2]
        elif line[0] in "?!":
            entries.append(Entry(line[2:], line[0]))
        elif line[0] in "1u":
            fields = line.split(" ", 8 if line[0] == "1" else 10)
            entries.append(Entry(fields[-1], fields[1], _blob(fields[6 if line[0] == "1" else 8])))
    return head, entries


def moved(repository: str, old: str, new: str) -> dict[str, str | None]:
    """The files that differ between two commits, with what the old one holds."""
    if not old or not new:
        paths = _lines(run(repository, "ls-tree", "-r", "-z", old or new))
        return {line.partition("\t")[2]: line.split()[2] if old else None for line in paths}
    lines = list(_lines(run(repository, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules", old, new)))
    return {path: _blob(facts.split()[2]) for facts, path in zip(lines[::2], lines[1::2], strict=True)}


def blobs(repository: str, names: Collection[str]) -> dict[str, bytes]:
    output = run(repository, "cat-file", "--batch", stdin="\n".join(names).encode()) if names else b""
    found, start = {}, 0
    for name in names:
        end = output.index(b"\n", start)
        header = output[start:end].split()
        start = end + 1
        if len(header) == 3:
            found[name] = output[start : start + int(header[2])]
            start += int(header[2]) + 1
    return found


def _without_filters(folder: str) -> dict[str, str]:
    """The user's own filters go too: LFS writes in `.git`, and runs programs that the repository names."""
    keys = _lines(run(folder, "config", "--list", "--name-only", "-z"))
    names = {key.rpartition(".")[0] for key in keys if key.startswith("filter.")}
    if any("=" in name for name in names):
        raise GitFailed  # `-c` cannot spell such a name, so the filter would stay on.
    return {f"{name}.{key}": "" for name in names for key in ("clean", "smudge", "process", "required")}


def _lines(output: bytes) -> Iterator[str]:
    return filter(None, os.fsdecode(output).split("\0"))


def _blob(name: str) -> str | None:
    return name if name.strip("0") else None
