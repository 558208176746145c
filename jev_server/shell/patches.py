"""The files that a patch changes."""

from collections.abc import Iterator

from jev_server.model.commands import UNKNOWN, Effect
from jev_server.model.text import Pattern

ENVELOPE = Pattern(r"(?m)^\*\*\* (Add|Update|Delete) File: (.+)\n(?:\*\*\* Move to: (.+)\n)?((?:\+.*\n)*+)", 0)
HEADER = Pattern(r"(?m)^--- ([^\t\n]+).*\n\+\+\+ ([^\t\n]+)", 0)


def patch_effects(patch: str | None, strip: int | None = None) -> list[Effect]:
    """Reads a unified diff or an `apply_patch` envelope. The paths are as the patch has them."""
    text = (patch or "").replace("\r\n", "\n") + "\n"
    return [*_envelope(text)] or [*_unified(text, strip)] or [Effect("edit", "./" + UNKNOWN)]


def _envelope(patch: str) -> Iterator[Effect]:
    for match in ENVELOPE.finditer(patch):
        verb, path, moved = match[1], match[2].strip(), match[3]
        if verb == "Add":
            yield Effect("write", path, text="".join(line[1:] for line in match[4].splitlines(keepends=True)))
        elif moved:
            yield Effect("move", moved.strip(), source=path)
            yield Effect("edit", moved.strip())
        else:
            yield Effect("edit" if verb == "Update" else "delete", path)


def _unified(patch: str, strip: int | None) -> Iterator[Effect]:
    for match in HEADER.finditer(patch):
        old, new = match[1].strip(), match[2].strip()
        path = old if new == "/dev/null" else new
        path = path.split("/", int(path.startswith(("a/", "b/"))) if strip is None else strip)[-1]
        yield Effect("delete" if new == "/dev/null" else "write" if old == "/dev/null" else "edit", path)
