"""Read-only git. It takes no lock, writes nothing, and runs no program that a repository's settings name."""

import os
from collections.abc import Collection, Mapping, Sequence
from subprocess import DEVNULL, PIPE, Popen, TimeoutExpired
from typing import NamedTuple

from jev_server.workspace.git_settings import Sources, explain, read_sources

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


class Filters(NamedTuple):
    """What a repository's settings were last seen to say."""

    switches: dict[str, str]
    """The settings that turn its filters off."""
    origins: Collection[str]
    sources: Sources | None
    """It holds for as long as these are the same."""


class Git:
    """Git as one session's own environment finds and configures it."""

    def __init__(self, environment: Mapping[str, str] = os.environ) -> None:
        self.environment = environment
        self.filters: dict[str, Filters] = {}

    def run(self, folder: str, *arguments: str, stdin: bytes = b"") -> bytes:
        settings = self._without_filters(folder) if arguments[0] in FILTERING else {}
        if arguments[0] in DIFFING:
            arguments = (arguments[0], "--no-ext-diff", "--no-textconv", "--ignore-submodules", *arguments[1:])
        return self._start(folder, settings, arguments, stdin)

    def lines(self, folder: str, *arguments: str, stdin: bytes = b"") -> list[str]:
        """For a command that was given `-z`."""
        return [line for line in os.fsdecode(self.run(folder, *arguments, stdin=stdin)).split("\0") if line]

    def status(self, repository: str, *options: str) -> Status:
        head, changed, filters = "", [], self._without_filters(repository)
        output = os.fsdecode(self._start(repository, filters, ("status", *STATUS_FLAGS, *options)))
        # The untracked files may be very many. They stand together, after the changed and before the ignored ones.
        others, *untracked = output.split("\0? ")
        if untracked:
            untracked[-1], _, ignored = untracked[-1].partition("\0")
            others += f"\0{ignored}"
        for line in filter(None, others.split("\0")):
            if line[0] == "!":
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

    def overlooked(self, repository: str, *names: str) -> dict[str, str]:
        """The index's blob of each file marked `skip-worktree` or `assume-unchanged`, at or under these names."""
        rows = self.lines(repository, "ls-files", "-v", "-s", "-z", "--", *names)
        marked = (row.partition("\t") for row in rows if row[0] == "S" or row[0].islower())
        return {name: facts.split()[2] for facts, _, name in marked}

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
        overrides = [word for key, value in (SAFE_SETTINGS | settings).items() for word in ("-c", f"{key}={value}")]
        command, given = ["git", "-C", folder, "--no-pager", *overrides, *arguments], PIPE if stdin else DEVNULL
        try:
            with Popen(command, stdin=given, stdout=PIPE, stderr=DEVNULL, env=self._variables()) as git:
                try:
                    output = git.communicate(stdin, TIMEOUT_S)[0]
                finally:
                    git.kill()  # It does nothing to one that has ended.
        except TimeoutExpired:
            raise GitHung from None
        except (OSError, ValueError):
            raise GitFailed from None
        if git.returncode:
            raise GitFailed
        return output

    def _variables(self) -> dict[str, str]:
        """A host that runs inside a git hook passes on variables that point at another repository."""
        kept = {key: value for key, value in self.environment.items() if key[:4] != "GIT_" or key[:11] == "GIT_CONFIG_"}
        return kept | SAFE_ENVIRONMENT

    def _without_filters(self, folder: str) -> dict[str, str]:
        """The user's own filters go too: LFS writes in `.git`, and runs programs that the repository names."""
        known = self.filters.get(folder)
        sources = read_sources(folder, self._variables(), known.origins if known else ())
        if known and sources and sources == known.sources:
            return known.switches
        rows = self.lines(folder, "config", "--list", "--show-origin", "--name-only", "-z")
        origins, keys = {row.removeprefix("file:") for row in rows[::2] if row.startswith("file:")}, rows[1::2]
        names = {key.rpartition(".")[0] for key in keys if key.startswith("filter.")}
        if any("=" in name for name in names):
            raise GitFailed  # `-c` cannot spell such a name, so the filter would stay on.
        switches = {f"{name}.{key}": "" for name in names for key in ("clean", "smudge", "process", "required")}
        if sources:
            self.filters[folder] = Filters(switches, origins, sources if explain(sources, origins, keys) else None)
        return switches


def _blob(name: str) -> str | None:
    return name if name.strip("0") else None
