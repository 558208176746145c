"""Files that git passes through a filter, such as those of LFS.

Filters are never run here, so git calls such a file modified as soon as its time has changed. An LFS pointer holds a
digest, which settles it. Any other file is compared with what it held when it was last known to be clean. Only one that
was never seen clean goes by its size, which misses an edit that keeps the length.
"""

import hashlib
import os
from collections.abc import Sequence

from jev_server.model.text import Pattern
from jev_server.workspace.git import Entry, Git, Status
from jev_server.workspace.versions import Versions

MAX_FILES = 200
MAX_COMPARED_BYTES = 100_000_000
INDEXED_SIZE = Pattern(r"(?s)(.*?)\0.*?  size: (\d+)\t[^\n]*\n", 0)


class Filtered:
    def __init__(self, git: Git, versions: Versions) -> None:
        self.git, self.versions = git, versions
        self.clean: dict[tuple[str, str | None], str] = {}
        """By path and blob, the digest of the file that belongs to that blob."""
        self.plain: set[str] = set()
        """The files that are known to have no filter."""

    def really_changed(self, root: str, status: Status) -> list[Entry]:
        doubtful = [each for each in status.changed if each.state == ".M" and f"{root}/{each.path}" not in self.plain]
        if not status.has_filters or not doubtful:
            return status.changed
        filters = self._filters(root, [entry.path for entry in doubtful])
        self.plain.update(f"{root}/{entry.path}" for entry in doubtful if entry.path not in filters)
        filtered = [entry for entry in doubtful if entry.path in filters][:MAX_FILES]
        unknown = [entry for entry in filtered if (f"{root}/{entry.path}", entry.blob) not in self.clean]
        for entry in self._with_the_old_size(root, unknown):
            if self._fits_its_blob(root, entry, filters[entry.path]):
                self._take_as_clean(root, entry.path, entry.blob)
        touched = {
            entry
            for entry in filtered
            if self.clean.get((f"{root}/{entry.path}", entry.blob)) == self.versions.of_file(f"{root}/{entry.path}")[0]
        }
        return [entry for entry in status.changed if entry not in touched]

    def note_clean_files(self, root: str, status: Status) -> None:
        """For a tree's first scan."""
        if not status.has_filters or not status.head or not _names_a_filter(f"{root}/.gitattributes"):
            return
        changed = {entry.path for entry in status.changed}
        held = self.git.held(root, status.head)
        names = [name for name, used in self._filters(root, list(held)).items() if used != "lfs"]
        for name in [name for name in names if name not in changed][:MAX_FILES]:
            self._take_as_clean(root, name, held[name])

    def _take_as_clean(self, root: str, name: str, blob: str | None) -> None:
        self.clean[f"{root}/{name}", blob] = self.versions.of_file(f"{root}/{name}")[0]

    def _filters(self, root: str, names: Sequence[str]) -> dict[str, str]:
        output = self.git.run(root, "check-attr", "-z", "--stdin", "filter", stdin=os.fsencode("\0".join(names)))
        words = os.fsdecode(output).split("\0")
        pairs = zip(words[::3], words[2::3], strict=False)
        return {name: used for name, used in pairs if used not in ("unspecified", "unset")}

    def _with_the_old_size(self, root: str, entries: Sequence[Entry]) -> list[Entry]:
        if not entries:
            return []
        output = os.fsdecode(self.git.run(root, "ls-files", "-z", "--debug", "--", *(each.path for each in entries)))
        sizes = {found[1]: int(found[2]) for found in INDEXED_SIZE.finditer(output)}
        files = ((entry, f"{root}/{entry.path}") for entry in entries)
        return [entry for entry, at in files if os.path.isfile(at) and os.path.getsize(at) == sizes.get(entry.path)]

    def _fits_its_blob(self, root: str, entry: Entry, used: str) -> bool:
        path = f"{root}/{entry.path}"
        if not entry.blob or os.path.getsize(path) > MAX_COMPARED_BYTES:
            return False
        blob = self.git.blobs(root, [entry.blob]).get(entry.blob, b"")
        if used != "lfs":  # A filter that kept the length most likely changed nothing, and then git was right.
            return len(blob) != os.path.getsize(path)
        with open(path, "rb") as file:
            return f"oid sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}".encode() in blob


def _names_a_filter(attributes: str) -> bool:
    """Listing every file's attributes is slow in a large repository, and LFS needs none of it."""
    if not os.path.isfile(attributes):
        return False
    with open(attributes, "rb") as file:
        return b"filter=" in file.read(100_000).replace(b"filter=lfs", b"")
