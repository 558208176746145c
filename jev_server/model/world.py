"""Everything outside a session that a decision may depend on. The supervisor hands it to the core."""

from collections.abc import Container, Mapping, Sequence
from typing import Literal, NamedTuple, Protocol

from attrs import frozen

from jev_server.model.judging import Ruling
from jev_server.model.project import Project
from jev_server.model.settings import Settings

ABSENT = "-"
"""The version of a file that does not exist."""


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


class Difference(NamedTuple):
    path: str
    before: str
    after: str
    changed_ns: int
    """When the file last changed; 0 if it is gone."""


class Scan(NamedTuple):
    mark: str
    """Names what an unlisted file holds, such as git's HEAD. The next scan needs it."""
    differences: Sequence[Difference]
    uncommitted: Container[str]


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

    def scan(self, mark: str | None, known: Mapping[str, str]) -> Scan | None:
        """Each file whose version is not the known one, or that left `mark`. None if the workspace is unreadable."""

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

    @property
    def only_observes(self) -> bool:
        return self.off or self.settings.policy == "observe"
