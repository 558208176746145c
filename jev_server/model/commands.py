"""A command line, read: the commands that it runs and what they do to files."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Literal, NamedTuple

UNKNOWN = "\ufffd"
"""Stands in a word for the part that only the shell can know, such as `$(...)` or an unset variable."""

LOOPBACK = r"(?:(?:[\w-]+\.)*localhost|127\.\d+\.\d+\.\d+|0\.0\.0\.0|\[?::1\]?|host\.docker\.internal)"
"""A pattern for the names of this machine."""

EffectKind = Literal[
    "write",  # The whole content is replaced; by `text`, where the line shows it.
    "append",
    "edit",  # Changed in place: sed -i, patch, git apply.
    "format",  # Rewritten by a formatter, which keeps behaviour.
    "delete",
    "copy",  # From `source`.
    "move",  # From `source`, which is gone afterwards.
    "create",  # A folder or an empty file, unless it exists: mkdir, touch, git clone.
    "restore",  # Put back to what git holds: checkout --, restore, reset --hard.
    "stash",
    "unstash",
    "checkout",  # Git brings in other content: switch, merge, pull, rebase.
]


class Effect(NamedTuple):
    kind: EffectKind
    path: str
    """Absolute and normalised. It may be a folder, or hold a glob (`**/` is any depth) or `UNKNOWN`."""
    source: str | None = None
    text: str | None = None
    recursive: bool = False
    anywhere: bool = False
    """The path begins with an unknown part, so it need not lie under the command's `cwd`, where `path` puts it."""
    old: str | None = None
    """For an edit whose call shows it: the text that `text` replaces."""

    @property
    def changed_paths(self) -> list[str]:
        return [self.path, self.source] if self.kind == "move" and self.source else [self.path]


class Command(NamedTuple):
    """One program that the line runs, with wrappers such as `env`, `timeout` and `uv run` taken off."""

    program: str
    """The bare name, in lower case and without folder, `.exe` or version: `python` for `.venv/bin/python3.11`."""
    argv: tuple[str, ...]
    """The words after quote removal, the program as written first."""
    text: str
    """How to run it again: its source with wrappers and assignments, without redirects."""
    cwd: str
    effects: tuple[Effect, ...] = ()
    stdin: str | None = None
    """Text that it is fed, where the line shows it: a heredoc, a here-string, a piped `echo`."""
    inert: bool = False
    """It is known to run none of the project's code, and to change no file beyond `effects`."""
    runs_if: Literal["always", "success", "failure", "maybe"] = "always"
    """What it takes of the commands before it: `;`, `&&`, `||`, or a branch or loop."""
    masked: bool = False
    """The line can exit 0 although this command failed."""
    piped: bool = False
    """Its output goes through a filter, which may drop some of it."""
    redirected: bool = False
    """Its output goes to a file or a substitution."""
    background: bool = False
    elsewhere: bool = False
    """It runs in a container or on another host, so its paths are not this machine's."""
    host: str | None = None
    """The other machine or the cluster's pod that it runs on. None for a local container."""
    as_root: bool = False
    """It runs through `sudo` or its kin."""
    input_file: str | None = None
    """The file that `<` feeds it."""


def pipe_end(commands: Sequence[Command], index: int) -> int:
    """The place of the last command of the pipe that this one feeds, or its own."""
    return index + sum(1 for _ in takewhile(lambda command: command.piped, commands[index:]))
