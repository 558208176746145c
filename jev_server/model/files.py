"""What is known of the files that a session has seen, and of the work trees that they lie in."""

from typing import Literal

from attrs import Factory, frozen

from jev_server.model.words import ActKind

TreeKind = Literal["repository", "linked", "folder"]
"""`linked` is a second work tree of some repository, and `folder` one that git does not keep."""
Unkept = Literal["modified", "untracked", "ignored"]


@frozen
class Version:
    clock: int
    content: str
    """A digest. After a colon may follow a second one, of the code without comments and formatting."""
    by_other: bool = False
    """No call of the agent's made it so."""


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
    acts: tuple[ActKind, ...] = ()
    """What its commands do, if it is a shell script."""


@frozen
class FileState:
    """A file or folder that the session has seen. Any other is as it was at the start."""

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
    upgraded: bool = False
    """It is a lock file, and the agent has moved it to other versions."""
    found: str = ""
    """A digest of what it held before the agent's first edit since the last scan, if that was seen."""
    left: str = ""
    """A digest of what the agent's edit left in it, until a scan has seen that."""
    uncommitted: Unkept | None = None
    """As of the last scan. It is kept only for files that the agent has written."""


@frozen
class Listing:
    """The untracked files that were there at first and have not been read. See `record.listing`."""

    names: str = ""
    until_ns: int = 0
    """None of them had changed after this time."""


@frozen
class Tree:
    kind: TreeKind
    heads: tuple[Version, ...] = ()
    """The commits that HEAD has named: the first, then the latest few."""
    listing: Listing | None = None
    """None until it has been scanned."""
    blind: bool = False
    """Its last scan failed, and saw only the files that events had named."""
    gone: bool = False

    @property
    def head(self) -> str:
        return self.heads[-1].content if self.heads else ""


@frozen
class Trees:
    """The work trees that the session has been in. It is replaced whole, so a copy of a session can scan by itself."""

    by_root: dict[str, Tree] = Factory(dict)
    """The latest to be entered last."""
