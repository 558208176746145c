"""Tool calls: those under way, and what finished ones did."""

from typing import Literal

from attrs import Factory, frozen

from jev_server.model.checks import Check
from jev_server.model.words import ActKind, Grant


@frozen
class OpenCall:
    """A call that has begun and not ended."""

    clock: int
    began_ns: int = 0
    new_paths: tuple[str, ...] = ()
    """Paths that it names and that did not exist."""
    asked: tuple[Grant, ...] = ()
    """What the user approves by letting it run."""
    running: bool = False
    awaited: bool = False
    """It is a test, a build or the like, whose result matters."""
    serves: bool = False
    """It is a server or a watcher, which will not end by itself."""
    found: dict[str, str] = Factory(dict)
    """A digest of each file that it is about to change."""


@frozen
class Obstacle:
    """A check that could not be run."""

    check: Check
    command: str
    reason: Literal["denied", "unavailable"]
    clock: int


@frozen
class Action:
    act: ActKind
    command: str
    done: bool
    clock: int
    mark: str | None = None
    """HEAD just after a commit."""
