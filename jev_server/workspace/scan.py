"""Holds a survey of a work tree against what a session knows, and gives the differences.

Only three kinds of file are read: those that the session knows, those that an event names, and those that the survey
shows to have changed. Where a first scan finds many untracked files it only lists them, and one
of those has changed once its time is past the listing's.
"""

import os
import tempfile
import time
from collections.abc import Container, Iterator, Sequence

from attrs import evolve

from jev_server.model.commands import UNKNOWN
from jev_server.model.files import Listing, Unkept
from jev_server.model.paths import relative
from jev_server.model.text import digest
from jev_server.model.world import ABSENT, CLOCK_TICK_NS, Difference, Scan, ScanRequest
from jev_server.programs.file_kinds import file_kind
from jev_server.record.listing import checksum, checksums, pack, unpack
from jev_server.workspace.git import Git
from jev_server.workspace.survey import Survey, TooLarge
from jev_server.workspace.versions import DIGEST_CHARS, Versions, changed_ns, wants_lexing

MAX_READ_AT_FIRST = 200
NEWEST_READ = 30
MAX_CHANGED = 20_000
MAX_BLOBS = 200
LEXED_BYTES_AT_FIRST = 20_000


class Comparison:
    """One scan. With no `git` the tree is a folder; with no `survey` it could not be listed."""

    def __init__(
        self,
        request: ScanRequest,
        survey: Survey | None,
        git: Git | None,
        versions: Versions,
        tool_writes: Container[tuple[str, int]],
    ) -> None:
        self.request, self.git, self.versions, self.tool_writes = request, git, versions, tool_writes
        self.blind, self.survey = survey is None, survey or Survey(request.tree.head)
        self.began_ns = time.time_ns()
        self.top = request.root.rstrip("/") + "/"
        self.named = {relative(path, request.root) for path in (*request.known, *request.written)}
        self.first = request.tree.listing is None
        self.listing = request.tree.listing or Listing()
        self.listed = unpack(self.listing.names)
        self.blobs = {name: blob for name, blob in self.survey.modified.items() if name not in self.survey.committed}
        self.blobs |= self.survey.committed
        unignored = self.survey.unignored if git else self.survey.untracked
        self.unignored = self.named.intersection(unignored if self.named else ())
        self.hidden: set[str] = set()
        """The written files that the survey omits, and that no commit holds."""

    def scan(self, earlier: Survey | None) -> Scan:
        """`earlier` is this tree's last survey, which can put names to files that have vanished."""
        names = self.named | self.blobs.keys()
        names.update(name for name in self._changed_untracked() if file_kind(name) != "output")
        vanished, nameless = self._vanished(earlier)
        names.update(vanished)
        if len(names) > MAX_CHANGED + len(self.named):
            raise TooLarge
        self.versions.begin_scan()
        if self.first and not self.request.written:
            self.versions.begin_scan(LEXED_BYTES_AT_FIRST)
        present = {name: self.versions.of_file(self.top + name) for name in sorted(names)}
        self._look_up_omitted(present)
        self._read_blobs(present)
        differences = [each for name, (raw, time_ns) in present.items() for each in self._compare(name, raw, time_ns)]
        if nameless:
            differences.append(Difference(f"{self.top}{nameless}{UNKNOWN}", nameless, ABSENT, by_other=True))
        listing = None if self.blind or self.listing == self.request.tree.listing else self.listing
        nested = [self.top + name for name in self.survey.nested]
        return Scan(self.survey.head, differences, self._uncommitted(names), listing, nested, self.blind)

    def _changed_untracked(self) -> Sequence[str]:
        names = self.survey.untracked
        if self.named:
            names = [name for name in names if name not in self.named]
        if not self.first:
            pairs = zip(names, checksums(names), strict=True)
            return [name for name, each in pairs if each not in self.listed or not self._is_older_than_listing(name)]
        if len(names) <= MAX_READ_AT_FIRST:
            return names
        if self.request.since_ns >= self.began_ns and _keeps_our_time(self.request.root):
            self.listing = Listing(pack(checksums(names)), self.began_ns - CLOCK_TICK_NS)
            return []
        # The files' own times are the only clock here. The newest are read, as their tick may not be over.
        times = [_time_of(self.top + name) for name in names]
        until = min(sorted(times)[-NEWEST_READ - 1], self.request.since_ns, self.began_ns)
        unread = (name for name, time_ns in zip(names, times, strict=True) if time_ns <= until)
        self.listing = Listing(pack(checksums(unread)), until)
        return [name for name, time_ns in zip(names, times, strict=True) if time_ns > until]

    def _is_as_listed(self, name: str) -> bool:
        return checksum(name) in self.listed and self._is_older_than_listing(name)

    def _is_older_than_listing(self, name: str) -> bool:
        return 0 < _time_of(self.top + name) <= self.listing.until_ns

    def _vanished(self, earlier: Survey | None) -> tuple[list[str], str]:
        """The listed files that are gone, and a digest for those whose names are lost with an earlier process."""
        if not self.listed or self.blind:
            return [], ""
        missing = self.listed.difference(checksums((*self.survey.untracked, *self.survey.modified, *self.named)))
        candidates = (*self.survey.committed, *(earlier.untracked if earlier else ())) if missing else ()
        names = [name for name in candidates if checksum(name) in missing]
        gone = [name for name in names if not os.path.lexists(self.top + name) and file_kind(name) != "output"]
        if dropped := missing.difference(checksums(gone)):
            self.listing = evolve(self.listing, names=pack(self.listed - dropped))
        nameless = missing.difference(checksums(names))
        return gone, digest(str(sorted(nameless))) if nameless else ""

    def _look_up_omitted(self, present: dict[str, tuple[str, int]]) -> None:
        """An edit may have been undone, or git may have been told to overlook the file."""
        for path, found in self.request.written.items():
            name = relative(path, self.request.root)
            listed = name in self.blobs or name in self.unignored or path in self.request.known
            if not listed and found != present[name][0]:
                self.hidden.add(name)
        if self.git and self.hidden and self.survey.head and not self.blind:
            held = self.git.held(self.request.root, self.survey.head, *list(self.hidden)[:MAX_BLOBS])
            self.blobs |= {name: held[name] for name in self.hidden & held.keys()}
            self.hidden -= held.keys()

    def _read_blobs(self, present: dict[str, tuple[str, int]]) -> None:
        wanted = [
            blob
            for name, blob in self.blobs.items()
            if blob and blob[:DIGEST_CHARS] not in self.versions.contents and wants_lexing(name)
            if self.top + name not in self.request.known and not self._is_as_found(name, present[name][1])
        ]
        for content in self.git.blobs(self.request.root, set(wanted[:MAX_BLOBS])).values() if self.git else ():
            self.versions.of_content(content)

    def _is_as_found(self, name: str, time_ns: int) -> bool:
        return self.first and time_ns < self.request.since_ns and self.top + name not in self.request.written

    def _compare(self, name: str, after: str, time_ns: int) -> Iterator[Difference]:
        path, tracked = self.top + name, bool(self.blobs.get(name))
        found, before = self.request.written.get(path), self._before(name)
        if path not in self.request.known and self._is_as_found(name, time_ns):
            if after != before:
                yield Difference(path, ABSENT, self.versions.lexed(path, after), time_ns, tracked, True, True)
            return
        if before is None:
            if not found and (after == ABSENT if name in self.hidden else self._is_as_listed(name)):
                return
            before = found or digest("as it was found", path)
            if before not in (ABSENT, after):
                yield Difference(path, ABSENT, self.versions.lexed(path, before), 0, tracked, True, True)
        elif found and found != ABSENT and not self.versions.same(path, before, found):
            # Someone else had changed it when the agent's edit began.
            yield self._difference(path, before, found, 0, tracked, True)
            before = found
        if before.partition(":")[0] != after:
            by_other = found is None and (path, time_ns) in self.tool_writes
            yield self._difference(path, before, after, time_ns, tracked, by_other)

    def _before(self, name: str) -> str | None:
        """None if the file may have been there, with a content that was never read."""
        if known := self.request.known.get(self.top + name):
            return known
        if blob := self.blobs.get(name):
            return blob[:DIGEST_CHARS]
        unseen = name in self.hidden or (self.first and self.request.since_ns) or checksum(name) in self.listed
        listed = name in self.blobs or name in self.unignored or self.top + name not in self.request.written
        return None if unseen or not listed else ABSENT

    def _difference(
        self, path: str, before: str, after: str, time_ns: int, tracked: bool, by_other: bool
    ) -> Difference:
        lexed = self.versions.lexed
        return Difference(path, lexed(path, before), lexed(path, after), time_ns, tracked, by_other)

    def _uncommitted(self, names: set[str]) -> dict[str, Unkept]:
        states: dict[str, Unkept] = dict.fromkeys(self.hidden, "ignored")
        states |= dict.fromkeys(
            self.unignored | names.intersection(self.survey.untracked if names else ()), "untracked"
        )
        states |= dict.fromkeys(self.survey.modified, "modified")
        return {self.top + name: state for name, state in states.items()}


def _keeps_our_time(root: str) -> bool:
    """It is on this machine's own disk, which counts in less than seconds. A mounted one has a clock of its own."""
    found = os.stat(root)
    return (
        found.st_dev in {os.stat(local).st_dev for local in ("/", tempfile.gettempdir())}
        and changed_ns(found) % 1_000_000_000 != 0
    )


def _time_of(path: str) -> int:
    try:
        return changed_ns(os.lstat(path))
    except OSError:
        return 0
