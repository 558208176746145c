"""Everything outside a session that a decision may depend on. The supervisor hands it to the core."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

from attrs import frozen

from jev_server.model.files import Listing, Tree, TreeKind, Unkept
from jev_server.model.judging import Ruling
from jev_server.model.project import Project
from jev_server.model.settings import Settings
from jev_server.model.words import Constraint

ABSENT = "-"
"""The version of a file that does not exist."""
CLOCK_TICK_NS = 12_000_000
"""File times come from a coarser clock than ours, and may be this much early."""


@frozen
class Places:
    home: str = "/home/user"
    temporary: tuple[str, ...] = (
        "/tmp",
        "/var/tmp",
        "/private/tmp",
        "/var/folders",
        "/private/var/folders",
        "/dev/shm",
    )
    own: tuple[str, ...] = ()
    """The supervisor's settings and state folders."""


class ScanRequest(NamedTuple):
    root: str
    tree: Tree
    known: Mapping[str, str]
    """The latest version of each file that has one."""
    written: Mapping[str, str]
    """The files that events name, with a digest of what each held before, or an empty one."""
    since_ns: int
    """For a first scan: what changed before this time is as the session found it. 0 if the tree itself is new."""


class Difference(NamedTuple):
    path: str
    before: str
    after: str
    changed_ns: int = 0
    """When the file last changed; 0 if it is gone."""
    tracked: bool = False
    by_other: bool = False
    """It is surely not this session's work."""
    as_found: bool = False
    """It is no change: the file was like this before the session looked."""


class Scan(NamedTuple):
    head: str
    differences: Sequence[Difference]
    uncommitted: Mapping[str, Unkept]
    listing: Listing | None
    """Only if it is not the request's."""
    nested: Sequence[str]
    """The repositories inside, which need scans of their own."""
    blind: bool
    """The tree could not be listed, so only the files that the request names were looked at."""


class Unsaved(NamedTuple):
    path: str
    """An ignored folder is listed once, with a closing slash."""
    state: Literal["modified", "untracked", "ignored", "unknown"]
    """`unknown`: git was slow or failed, so anything at or under `path` may be unsaved."""


class SlowRead(Exception):
    """A `Files` method would block. The supervisor runs the step again off its loop, so read before recording."""


class Files(Protocol):
    """A read-only view of a live workspace. Paths are absolute."""

    def project(self) -> Project: ...

    def tree_at(self, path: str) -> tuple[str, TreeKind] | None:
        """The root of the innermost work tree that holds a path."""

    def kind_of_root(self, root: str) -> TreeKind:
        """A repository that git cannot read is a folder."""

    def scan(self, request: ScanRequest) -> Scan:
        """Each file in a work tree whose version is not the known one, or the last commit's."""

    def unsaved(self, path: str) -> Sequence[Unsaved] | None:
        """The files at or under `path` that git could not bring back. None where git does not keep `path`."""

    def git(self, cwd: str, *arguments: str) -> str | None:
        """The output of a read-only git command, or None if it fails."""

    def kind(self, path: str) -> Literal["file", "folder", "link"] | None: ...

    def real(self, path: str) -> str:
        """With symbolic links followed."""

    def glob(self, pattern: str) -> Sequence[str]: ...

    def read(self, path: str) -> str | None:
        """The text of a file of modest size."""

    def remember(self, path: str, written: bool = False) -> str:
        """A digest of what the file holds now, for `holds`. `written`: an agent's tool has just put that there."""

    def holds(self, path: str, content: str) -> bool:
        """Whether the file has this version or digest, comments and formatting aside."""

    def text(self, content: str, root: str | None = None) -> str | None:
        """The text of a version or digest, if it was read lately or, given its `root`, if git has it."""

    def ignores_case(self, path: str) -> bool:
        """Whether the file system there takes `A` and `a` for one name."""


@frozen
class World:
    settings: Settings = Settings()
    places: Places = Places()
    files: Files | None = None
    """None in an `events` workspace."""
    now_ns: int = 0
    off: bool = False
    """The user has turned supervision off."""
    ruling: Ruling | None = None
    """How the question that this event raised has ended."""
    inherited: tuple[Constraint, ...] = ()
    """The constraints of the session that a new one was forked from."""
    stores_facts: bool = True
    """False in an audit, where no journal and no judge gets them. What only those would read is then left out."""

    @property
    def only_observes(self) -> bool:
        return self.off or self.settings.policy == "observe"
