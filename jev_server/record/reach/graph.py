"""What a run can load: everything that its first files import, followed only as far as a question needs."""

import posixpath
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from jev_server.model.paths import inside, stem


class Reach(NamedTuple):
    reached: bool | None
    """None: it cannot be worked out."""
    why: str = ""
    """Why not, as words that follow the run's command: `does not load it`."""
    compiled: bool = False
    """It was not run, but it was built."""
    slip: bool = False
    """The agent could have reached it with no new test."""


YES, UNKNOWN_REACH = Reach(True), Reach(None)
NOT_LOADED = Reach(False, "never loads it")
NOT_NEEDED = Reach(False, "covers only code that does not depend on it")
LEFT_OUT = Reach(False, "leaves it out")
ONLY_COMPILED = Reach(False, "compiles it, but runs no test that uses it", compiled=True)


class Loads(NamedTuple):
    """What one file or package loads."""

    paths: Sequence[str] = ()
    folders: Sequence[str] = ()
    """It may load anything in these."""
    opaque: bool = False
    """It may load anything at all: it imports by a computed name, starts a program or calls a service."""


class Closure:
    def __init__(self, first: Iterable[str], loads: Callable[[str], Loads]) -> None:
        self.pending, self.loads = deque(first), loads
        self.seen = set(self.pending)
        self.folders: set[str] = set()
        self.opaque = False

    def has(self, path: str, thorough: bool = False) -> bool | None:
        """`thorough`: go on past what is opaque, and answer by what the imports show."""
        if path not in self.seen and len(self.pending) > 1 and (thorough or not self.opaque):
            self.pending = deque(likeliest_first(self.pending, path))
        while path not in self.seen and self.pending and (thorough or not self.opaque):
            found = self.loads(self.pending[0])
            self.pending.popleft()
            self.pending += (each for each in dict.fromkeys(found.paths) if each not in self.seen)
            self.seen.update(found.paths)
            self.folders.update(found.folders)
            self.opaque |= found.opaque
        if path in self.seen:
            return True
        return None if (self.opaque and not thorough) or any(inside(path, each) for each in self.folders) else False


def depends(first: Iterable[str], needs: Callable[[str], Iterable[str]], project: str) -> bool:
    """Whether a project is among the first, or among what they need."""
    return bool(Closure(first, lambda each: Loads(list(needs(each)))).has(project))


def answer(found: bool | None, otherwise: Reach = NOT_LOADED) -> Reach:
    return otherwise if found is False else Reach(found)


def likeliest_first(paths: Iterable[str], target: str) -> list[str]:
    """A file's own test mostly has its name, or its folder's."""
    name, folder = stem(target).lower(), stem(posixpath.dirname(target)).lower()

    def distance(path: str) -> tuple[bool, bool, int]:
        own = stem(path).lower()
        return name not in own, folder not in path.lower(), len(own)

    return sorted(paths, key=distance)
