"""One row for each host. A row only says what its files should hold; `files` writes them."""

from collections.abc import Callable, Sequence
from pathlib import Path

from attrs import frozen


@frozen
class Change:
    path: Path
    text: str | None
    """All that the file should hold. None: it should not exist."""


Project = Path | None
"""The project's folder, or None for the user's own settings."""


@frozen
class Installer:
    title: str
    """The host's name in prose."""
    program: str
    """The host's command."""
    install: Callable[[Project], Sequence[Change]]
    """Reads what is there and writes nothing. It raises `InvalidInput` for a file that it cannot parse."""
    uninstall: Callable[[Project], Sequence[Change]]
    """Likewise. A host is wired where this would change something, and up to date where `install` would not."""
    next_step: str = ""
    """What the user still has to do after installing."""
    problems: Callable[[Project], Sequence[str]] = lambda project: ()
    """Why the wiring would have no effect, each with its remedy."""
    edited: Callable[[Project], Sequence[str]] = lambda project: ()
    """The places where a command of the user's own runs our hook. Neither `install` nor `uninstall` changes those."""
