"""Reads a host's settings, and changes them so that no reader ever sees half a file."""

import os
import stat
import tempfile
from collections.abc import Iterable
from pathlib import Path

from jev_server.hosts.install.installer import Change
from jev_server.model.codec import InvalidInput


def read_text(path: Path) -> str | None:
    """With its byte order mark and line ends as they are. None: there is no such file."""
    try:
        return path.read_bytes().decode()
    except FileNotFoundError:
        return None
    except UnicodeDecodeError as error:
        raise InvalidInput(f"{path} is not UTF-8 (byte {error.start}): save it as UTF-8") from None


def effective(changes: Iterable[Change]) -> list[Change]:
    return [change for change in changes if change.text != read_text(change.path)]


def apply(change: Change) -> None:
    if change.text is None:
        change.path.unlink()
        return
    target = change.path.resolve()  # A link into someone's dotfiles stays a link.
    target.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(change.text.encode())
            file.flush()
            os.fsync(descriptor)
        if target.exists():
            old = target.stat()
            os.chmod(draft, stat.S_IMODE(old.st_mode))
            if old.st_uid != os.stat(draft).st_uid:
                os.chown(draft, old.st_uid, old.st_gid)
        os.replace(draft, target)
    finally:
        Path(draft).unlink(missing_ok=True)
