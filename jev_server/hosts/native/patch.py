"""Codex's `apply_patch` format, as edits: one for each hunk."""

import shlex
from collections.abc import Iterator

from jev_server.model import wire
from jev_server.model.text import Pattern

HEADER = Pattern(r"(?m)^\*\*\* (Add File|Update File|Delete File|Move to): (.+)$\n?", flags=0)
HUNK = Pattern(r"(?m)^@@.*$\n?")


def read_patch(patch: str) -> Iterator[wire.Tool]:
    parts = HEADER.split(patch.replace("\r\n", "\n"))
    source = ""
    for action, name, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        path = name.strip()
        if action == "Add File":
            yield wire.EditTool(path, None, _side(body, "+"))
        elif action == "Delete File":
            yield wire.DeleteTool(path)
        else:
            if action == "Move to":
                # As a deletion and a new file, a rename would look like lost work.
                yield wire.ShellTool(shlex.join(["mv", "--", source, path]))
            for hunk in HUNK.split(body):
                old, new = _side(hunk, "- "), _side(hunk, "+ ")
                if old != new:
                    yield wire.EditTool(path, old, new)
        source = path


def _side(hunk: str, marks: str) -> str:
    """An empty line is context that lost its leading space."""
    lines = hunk.removesuffix("\n").split("\n") if hunk else []
    return "".join(f"{line[1:]}\n" for line in lines if (line[:1] or " ") in marks)
