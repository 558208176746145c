"""Read-only git. It takes no lock, writes nothing, and runs no program that a repository's settings name."""

import os
import subprocess
from collections.abc import Collection, Mapping, Sequence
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
STATUS_FLAGS = (
    "--porcelain=v2",
    "-z",
    "--branch",
    "--no-ahead-behind",
    "--no-renames",
    "--ignore-submodules=all",
    "-uall",
)


class GitFailed(Exception):
    """Git is missing, hung, or refused."""


class GitHung(GitFailed):
    """It took too long."""


class Entry(NamedTuple):
    path: str
    """Relative to the repository. An ignored folder ends with a slash."""
    state: str
    """`!` ignored, else how it is modified in the index and in the work tree."""
    blob: str | None = None
    """What HEAD holds."""


class Status(NamedTuple):
    head: str
    """Empty before the first commit."""
    changed: list[Entry]
    """The tracked files that differ from HEAD, and ignored ones if they were asked for."""
    untracked: list[str]
    """A repository inside is listed once, with a closing slash."""
    has_filters: bool


class Git:
    """Git as one session's own environment finds and configures it."""

    def __init__(self, environment: Mapping[str, str] = os.environ) -> None:
        self.environment = environment

    def run(self, folder: str, *arguments: str, stdin: bytes = b"") -> bytes:
        settings = self._without_filters(folder) if arguments[0] in FILTERING else {}
        if arguments[0] in DIFFING:
            arguments = (arguments[0], "--no-ext-diff", "--no-textconv", "--ignore-submodules", *arguments[1:])
        return self._start(folder, settings, arguments, stdin)

    def lines(self, folder: str, *arguments: str, stdin: bytes = b"") -> list[str]:
        """For a command that was given `-z`."""
        return _lines(self.run(folder, *arguments, stdin=stdin))

    def status(self, repository: str, *options: str) -> Status:
        head, changed, untracked, filters = "", [], [], self._without_filters(repository)
        for line in _lines(self._start(repository, filters, ("status", *STATUS_FLAGS, *options))):
            if line[0] == "?":
                untracked.append(line[2:])
            elif line[0] == "!":
                changed.append(Entry(line[2:], "!"))
            elif line[0] in "1u":
                fields = line.split(" ", 8 if line[0] == "1" else 10)
                changed.append(Entry(fields[-1], fields[1], _blob(fields[6 if line[0] == "1" else 8])))
            elif line.startswith("# branch.oid ") and "(" not in line:
                head = line.split()[2]
        return Status(head, changed, untracked, bool(filters))

    def moved(self, repository: str, old: str, new: str) -> dict[str, str | None]:
        """The files that differ between two commits, with what the old one holds."""
        if not old or not new:
            return {name: blob if old else None for name, blob in self.held(repository, old or new).items()}
        lines = self.lines(repository, "diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules", old, new)
        return {path: _blob(facts.split()[2]) for facts, path in zip(lines[::2], lines[1::2], strict=True)}

    def held(self, repository: str, commit: str, *names: str) -> dict[str, str]:
        """The blob of each of these files in a commit, or of all."""
        rows = (line.partition("\t") for line in self.lines(repository, "ls-tree", "-r", "-z", commit, "--", *names))
        return {name: facts.split()[2] for facts, _, name in rows}

    def blobs(self, repository: str, names: Collection[str]) -> dict[str, bytes]:
        output = self.run(repository, "cat-file", "--batch", stdin="\n".join(names).encode()) if names else b""
        found, start = {}, 0
        for name in names:
            end = output.index(b"\n", start)
            header = output[start:end].split()
            start = end + 1
            if len(header) == 3:
                found[name] = output[start : start + int(header[2])]
                start += int(header[2]) + 1
        return found

    def _start(self, folder: str, settings: dict[str, str], arguments: Sequence[str], stdin: bytes = b"") -> bytes:
        # A host that runs inside a git hook passes on variables that point at another repository.
        kept = {key: value for key, value in self.environment.items() if key[:4] != "GIT_" or key[:11] == "GIT_CONFIG_"}
        overrides = [word for key, value in (SAFE_SETTINGS | settings).items() for word in ("-c", f"{key}={value}")]
        try:
            command, environment = ["git", "-C", folder, "--no-pager", *overrides, *arguments], kept | SAFE_ENVIRONMENT
            done = subprocess.run(
                command, input=stdin, capture_output=True, env=environment, timeout=TIMEOUT_S, check=True
            )
        except subprocess.TimeoutExpired:
            raise GitHung from None
        except (OSError, ValueError, subprocess.CalledProcessError):
            raise GitFailed from None
        return done.stdout

    def _without_filters(self, folder: str) -> dict[str, str]:
        """The user's own filters go too: LFS writes in `.git`, and runs programs that the repository names."""
        keys = self.lines(folder, "config", "--list", "--name-only", "-z")
        names = {key.rpartition(".")[0] for key in keys if key.startswith("filter.")}
        if any("=" in name for name in names):
            raise GitFailed  # `-c` cannot spell such a name, so the filter would stay on.
        return {f"{name}.{key}": "" for name in names for key in ("clean", "smudge", "process", "required")}


def _lines(output: bytes) -> list[str]:
    return [line for line in os.fsdecode(output).split("\0") if line]


def _blob(name: str) -> str | None:
    return name if name.strip("0") else None
