"""What is known of the files that a session has seen."""

from attrs import define, frozen


@frozen
class Version:
    clock: int
    content: str
    """A digest. After a colon may follow a second one, of the code without comments and formatting."""


def same_content(one: str, other: str) -> bool:
    raw, _, code = one.partition(":")
    other_raw, _, other_code = other.partition(":")
    return bool(raw) and (raw == other_raw or (bool(code) and code == other_code))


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
    """The agent has seen all of it."""
    partly_read: bool = False
    is_source: bool = False
    """Whatever its name suggests: git tracks it, or the agent edited it by hand."""
    left: str = ""
    """A digest of what the agent's edit left in it, until a scan has seen that."""


@define
class Trees:
    """The work trees that the session has been in."""
