"""What is known of the files that a session has seen."""

from attrs import define, frozen


@frozen
class Version:
    clock: int
    content: str
    """A digest. After a colon may follow a second one, of the code without comments and formatting."""


@frozen
class Script:
    """What a file that the agent wrote would do if it were run."""

    writes: tuple[str, ...] = ()
    """The source files that it rewrites, as it names them."""
    standalone: bool = False
    """It loads nothing but its language's own library."""


@frozen
class FileState:
    """A file or folder that the session has seen change. Any other is as it was at the start."""

    versions: tuple[Version, ...] = ()
    """The first, then the latest few."""
    touched: int = 0
    """The clock of the agent's latest write, or 0."""
    made: bool = False
    """The agent created it. In an `events` workspace: wrote it whole, with no sign that it was there."""
    generated: bool = False
    """A program that the agent ran created it."""
    foreign: bool = False
    """It holds uncommitted work of someone else's."""
    script: Script | None = None
    read: bool = False


@define
class Trees:
    """The work trees that the session has been in."""
