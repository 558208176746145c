"""What a patch does to files: one effect for each hunk, with its old and new text, and one for each move or deletion.

It reads a unified diff and the `apply_patch` envelope. The paths are as the patch has them.
"""

from collections.abc import Iterator

from jev_server.model.commands import UNKNOWN, Effect
from jev_server.model.text import Pattern

ENVELOPE = Pattern(r"(?m)^\*\*\* (Add File|Update File|Delete File|Move to): (.+)\n", 0)
HEADER = Pattern(r"(?m)^--- ([^\t\n]++).*+\n\+\+\+ ([^\t\n]++).*+\n|^rename from (.+)\nrename to (.+)\n", 0)
HUNK = Pattern(r"(?m)^@@.*\n", 0)
NO_FILE = "/dev/null"


def patch_effects(patch: str | None, strip: int | None = None) -> list[Effect]:
    """`strip` is `patch -p`'s. A patch that cannot be read edits an unknown file."""
    text = (patch or "").replace("\r\n", "\n").removesuffix("\n") + "\n"
    return [*_envelope(text)] or [*_unified(text, strip)] or [Effect("edit", "./" + UNKNOWN)]


def _envelope(patch: str) -> Iterator[Effect]:
    parts = ENVELOPE.split(patch)
    verbs, paths = parts[1::3], [path.strip() for path in parts[2::3]]
    for at, (verb, path, body) in enumerate(zip(verbs, paths, parts[3::3], strict=True)):
        if verb == "Add File":
            yield Effect("write", path, text=_side(body, "+"))
        elif verb == "Delete File":
            yield Effect("delete", path)
        elif verb == "Move to" and at:
            yield Effect("move", path, source=paths[at - 1])
            yield from _hunks(path, body)
        elif verbs[at + 1 : at + 2] != ["Move to"]:
            yield from _hunks(path, body) or [Effect("edit", path)]


def _unified(patch: str, strip: int | None) -> Iterator[Effect]:
    parts = HEADER.split(patch)
    for old, new, source, target, body in zip(*(parts[start::5] for start in range(1, 6)), strict=True):
        if source:
            yield Effect("move", target.strip(), source=source.strip())
            continue
        path = (old if new.strip() == NO_FILE else new).strip().strip('"')
        path = path.split("/", int(path.startswith(("a/", "b/"))) if strip is None else strip)[-1]
        if new.strip() == NO_FILE:
            yield Effect("delete", path)
        elif old.strip() == NO_FILE:
            yield Effect("write", path, text=_side(body, "+"))
        else:
            yield from _hunks(path, body) or [Effect("edit", path)]


def _hunks(path: str, body: str) -> list[Effect]:
    sides = ((_side(hunk, "- "), _side(hunk, "+ ")) for hunk in HUNK.split(body))
    return [Effect("edit", path, text=new, old=old) for old, new in sides if old != new]


def _side(hunk: str, marks: str) -> str:
    """An empty line is context that lost its leading space."""
    lines = hunk.removesuffix("\n").split("\n") if hunk else []
    return "".join(f"{line[1:]}\n" for line in lines if (line[:1] or " ") in marks)
