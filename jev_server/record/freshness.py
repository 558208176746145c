"""Which files differ from what they were at some moment, and which of those differences matter."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from operator import itemgetter

from jev_server.model.files import FileState, same_content
from jev_server.model.paths import inside
from jev_server.model.session import Session
from jev_server.model.world import ABSENT, Places
from jev_server.record.ownership import UNSEEN, is_scratch, kind_of
from jev_server.record.trees import in_lost_tree


def content_at(state: FileState, clock: int) -> str:
    for version in reversed(state.versions):
        if version.clock <= clock:
            break
    return version.content


def differs_since(state: FileState, clock: int) -> bool:
    if not state.versions or state.versions[-1].clock <= clock:
        return False
    return not same_content(content_at(state, clock), state.versions[-1].content)


def is_gone(state: FileState) -> bool:
    return bool(state.versions) and state.versions[-1].content == ABSENT


class MovedFiles(Mapping[str, FileState]):
    """The files that have changed at some time in the session, scratch files and build output aside.

    A long session has many, and most questions are about the latest few. So a file is weighed when it is asked about.
    """

    def __init__(self, session: Session, places: Places) -> None:
        self.session, self.places = session, places
        self.counts: dict[str, bool] = {}
        self.affects_runs: dict[str, bool] = {}

    def __contains__(self, path: object) -> bool:
        if not isinstance(path, str) or len(self.session.files.get(path, UNSEEN).versions) < 2:
            return False
        if path not in self.counts:
            self.counts[path] = self._counts(path)
        return self.counts[path]

    def __getitem__(self, path: str) -> FileState:
        if path not in self:
            raise KeyError(path)
        return self.session.files[path]

    def __iter__(self) -> Iterator[str]:
        return filter(self.__contains__, self.session.files)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def changed_by_agent(self, since: int) -> Iterator[str]:
        for path, state in self.session.files.items():
            if state.touched > since and differs_since(state, since) and path in self:
                yield path

    def changed_after(self, clock: int) -> Iterator[str]:
        """By anyone, documents aside. The latest change comes first."""
        for changed, path in self._latest_first:
            if changed <= clock:
                return
            if path not in self.affects_runs:
                self.affects_runs[path] = path in self and kind_of(self.session, path) != "docs"
            if self.affects_runs[path] and differs_since(self.session.files[path], clock):
                yield path

    @cached_property
    def _latest_first(self) -> list[tuple[int, str]]:
        changes = [(state.versions[-1].clock, path) for path, state in self.session.files.items() if state.versions]
        return sorted(changes, key=itemgetter(0), reverse=True)

    def _counts(self, path: str) -> bool:
        session, places = self.session, self.places
        if kind_of(session, path) == "output" or is_scratch(session, places, path):
            return False
        return not in_lost_tree(session, path) and not any(inside(path, folder) for folder in places.own)
