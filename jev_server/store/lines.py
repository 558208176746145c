"""The latest status line of each work tree, in a file of its own.

A host asks for it several times a second, so this module imports next to nothing.
"""

import os
from zlib import crc32


def write_line(state: str, root: str, line: str) -> None:
    """A line that cannot be replaced is removed, since the old one may show a pass that no longer holds."""
    try:
        root = os.path.realpath(root)
    except ValueError:  # No folder can have this name, so nobody will ask for its line.
        return
    path = _file(state, root)
    if (old := _read(path, root)) == line:
        return
    try:
        if old is None:
            os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        # One write in place, with an end mark. Replacing or cutting a file makes ext4 flush it, for a millisecond.
        with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            file.write(os.fsencode(root) + b"\0" + line.encode(errors="replace") + b"\0")
    except OSError:
        try:  # noqa: SIM105 - `contextlib` takes as long to import as all the rest.
            os.unlink(path)
        except OSError:
            pass


def read_line(state: str, folder: str) -> str | None:
    """That of the nearest workspace around the folder, within its repository."""
    folder = os.path.realpath(folder)
    while (line := _read(_file(state, folder), folder)) is None:
        if os.path.exists(f"{folder}/.git") or folder == (folder := os.path.dirname(folder)):
            return None
    return line


def _file(state: str, root: str) -> str:
    return f"{state}/lines/{crc32(os.fsencode(root)):08x}"


def _read(path: str, root: str) -> str | None:
    try:
        with open(path, "rb", buffering=0) as file:
            owner, _, line = file.read().partition(b"\0")
    except OSError:
        return None
    return line.partition(b"\0")[0].decode(errors="replace") if owner == os.fsencode(root) else None
