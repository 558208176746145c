"""Versions of files that cannot be read, worked out from events.

That is every file of an `events` workspace, and in a live one those outside any work tree. The versions go on record as
a scan's do, so nothing later needs to know where one came from. A version only has to equal the right others: an edit
and its undoing cancel out, and a change whose text is not known equals nothing.
"""

from jev_server.model.commands import UNKNOWN
from jev_server.model.facts.work import Changed, Stashed
from jev_server.model.step import Step
from jev_server.model.text import digest
from jev_server.model.world import ABSENT
from jev_server.programs.languages import code_digest, is_cosmetic
from jev_server.record.freshness import content_at
from jev_server.record.ownership import OWING, UNSEEN, is_scratch, kind_of
from jev_server.record.trees import is_watched, tree_of

MAX_LEXED_WRITE = 4000


class Inference:
    """Each method does nothing for a file that a scan will read."""

    def __init__(self, step: Step, by_other: bool) -> None:
        self.step, self.session, self.by_other = step, step.session, by_other

    def applies(self, path: str) -> bool:
        if not self.step.world.files or not tree_of(self.session, path):
            return True
        return ("*" in path or UNKNOWN in path) and not is_watched(self.session, path)

    def content(self, path: str) -> str:
        versions = self.session.files.get(path, UNSEEN).versions
        return versions[-1].content if versions else digest(path)

    def set(self, path: str, content: str | None = None) -> None:
        """None is a content that has not been seen before."""
        if not self.applies(path):
            return
        state = self.session.files.get(path, UNSEEN)
        after = content or digest(path, str(self.session.clock))
        if state.versions and state.versions[-1].content != after:
            self.step.record(Changed(path, after, foreign=self.by_other))
        elif not state.versions and not (state.made and after == ABSENT):
            self.step.record(Changed(path, after, ABSENT if state.made else digest(path), self.by_other))

    def write(self, path: str, text: str | None) -> None:
        if text is None or not self.applies(path):
            self.set(path)
            return
        lexed = kind_of(self.session, path) in (*OWING, "config") and len(text) <= MAX_LEXED_WRITE
        lexed = lexed and not is_scratch(self.session, self.step.world.places, path)
        self.set(path, digest(text) + (f":{code_digest(path, text)}" if lexed else ""))

    def edit(self, path: str, old: str, new: str) -> None:
        if self.applies(path) and (kind_of(self.session, path) == "docs" or not is_cosmetic(path, old, new)):
            # A sum makes an edit and its undoing cancel out, whatever lies between them.
            gone, come = (int(digest(text), 16) for text in _differing(old, new))
            now = int(self.content(path).partition(":")[0].replace(ABSENT, "") or "0", 16)
            self.set(path, f"{(now - gone + come) % 2**64:016x}")

    def restore(self, paths: list[str], named: str | None = None) -> None:
        committed = max(self.session.clocks_of("commit"), default=0)
        for path in paths:
            state = self.session.files[path]
            if state.versions and (content_at(state, committed) != ABSENT or path == named):
                self.set(path, content_at(state, committed) or None)

    def stash(self, paths: list[str]) -> None:
        contents = {path: self.content(path) for path in paths if self.applies(path)}
        self.restore(list(contents))
        self.step.record(Stashed({path: was for path, was in contents.items() if was != self.content(path)}))

    def unstash(self) -> None:
        for path, content in self.session.stashed.items():
            self.set(path, content)
        self.step.record(Stashed())


def _differing(old: str, new: str) -> tuple[str, str]:
    """The lines that differ. Those that only come or only go keep their context, or a move would cancel out."""
    before, after = old.splitlines(), new.splitlines()
    start = _shared(before, after)
    end = _shared(before[start:][::-1], after[start:][::-1])
    gone, come = before[start : len(before) - end], after[start : len(after) - end]
    return ("\n".join(gone), "\n".join(come)) if gone and come else (old, new)


def _shared(one: list[str], other: list[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (left, right) in pairs if left != right), min(len(one), len(other)))
