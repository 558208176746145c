"""A file's version: a digest of its bytes as git makes it and, where it is affordable, a digest of its code."""

import hashlib
import os
import stat
import time
from collections import deque
from typing import NamedTuple

from jev_server.model.files import same_content
from jev_server.model.text import digest
from jev_server.model.world import ABSENT
from jev_server.programs.file_kinds import file_kind
from jev_server.programs.languages import MAX_LEXED_CHARS, code_digest

MAX_HASHED_BYTES = 4_000_000
LEXED_BYTES_PER_SCAN = 600_000
SETTLED_NS = 2_000_000_000
"""A second write within one tick of the file system's clock can leave size and times as they were."""
DIGEST_CHARS = 16
MAX_REMEMBERED = 100


class Seen(NamedTuple):
    signature: tuple[int, ...]
    version: str


class Remembered(NamedTuple):
    path: str
    changed_ns: int
    content: bytes
    written: bool


class Versions:
    """Remembers what it has read, so that a scan pays only for the files that changed."""

    def __init__(self) -> None:
        self.files: dict[str, Seen] = {}
        self.code: dict[tuple[str, str], str] = {}
        self.budget = LEXED_BYTES_PER_SCAN
        self.remembered: deque[Remembered] = deque(maxlen=MAX_REMEMBERED)
        """Files as they were around the latest edits. They are lexed only if a question about them comes up."""

    def remember(self, path: str, written: bool) -> str:
        try:
            found = os.lstat(path)
            if not stat.S_ISREG(found.st_mode) or found.st_size > MAX_LEXED_CHARS:
                return self.of_file(path, "")[0]
            with open(path, "rb") as file:
                content = file.read()
        except (OSError, ValueError):
            return ABSENT
        self.remembered.append(Remembered(path, changed_ns(found), content, written))
        return _blob_name(content)

    def holds(self, path: str, version: str) -> bool:
        name, (raw, _, code) = os.path.basename(path), version.partition(":")
        if self.remember(path, False) == raw:
            return True
        self.budget = LEXED_BYTES_PER_SCAN
        earlier = (each.content for each in self._of(path) if not code and _blob_name(each.content) == raw)
        if (content := next(earlier, None)) is not None:
            version = self.of_content(name, content)
        return same_content(version, self.of_file(path, name)[0])

    def _of(self, path: str) -> list[Remembered]:
        """The latest first. It works on a copy, since other sessions' threads add to the queue."""
        return [each for each in reversed(self.remembered.copy()) if each.path == path]

    def begin_scan(self) -> None:
        self.budget = LEXED_BYTES_PER_SCAN
        if len(self.code) > 50_000:
            self.code = {}

    def of_file(self, path: str, name: str) -> tuple[str, int]:
        """The version, and when the file last changed."""
        try:
            found = os.lstat(path)
            changed = changed_ns(found)
            signature = (found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino)
            if (seen := self.files.get(path)) and seen.signature == signature:
                return seen.version, changed
            if stat.S_ISLNK(found.st_mode):
                version = _blob_name(os.fsencode(os.readlink(path)))
            elif not stat.S_ISREG(found.st_mode):
                version = ABSENT
            elif found.st_size > MAX_HASHED_BYTES:
                version = digest(str(signature[:2]))
            else:
                with open(path, "rb") as file:
                    version = self.of_content(name, file.read())
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return ABSENT, 0
        except OSError:
            return digest("unreadable"), 0
        if name and time.time_ns() - changed > SETTLED_NS:
            self.files[path] = Seen(signature, version)
        return version, changed

    def of_content(self, name: str, content: bytes) -> str:
        raw = _blob_name(content)
        key = (name, raw)
        if name and key not in self.code and wants_lexing(name) and len(content) <= min(self.budget, MAX_LEXED_CHARS):
            self.budget -= len(content)
            self.code[key] = code_digest(name, content.decode("utf-8", "surrogateescape"))
        return f"{raw}:{self.code[key]}" if key in self.code else raw


def changed_ns(found: os.stat_result) -> int:
    """A program can set a file's modification time to anything, but not its change time, which Windows lacks."""
    return max(found.st_mtime_ns, found.st_ctime_ns) if os.name == "nt" else found.st_ctime_ns


def wants_lexing(name: str) -> bool:
    return file_kind(name, is_source=True) in ("code", "test", "build", "config")


def _blob_name(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%s" % (len(content), content), usedforsecurity=False).hexdigest()[:DIGEST_CHARS]
