"""A file's version: a digest of its bytes as git makes it and, where it is affordable, a digest of its code."""

import hashlib
import os
import stat
import time
from typing import NamedTuple

from jev_server.model.files import same_content
from jev_server.model.text import digest
from jev_server.model.world import ABSENT
from jev_server.programs.file_kinds import file_kind
from jev_server.programs.languages import MAX_LEXED_CHARS, code_digest

MAX_HASHED_BYTES = 4_000_000
MAX_KEPT_BYTES = 4_000_000
LEXED_BYTES_PER_SCAN = 600_000
SETTLED_NS = 2_000_000_000
"""A second write within one tick of the file system's clock can leave size and times as they were."""
DIGEST_CHARS = 16


class Seen(NamedTuple):
    signature: tuple[int, ...]
    raw: str


class Versions:
    """Remembers what it has read, so that a scan pays only for the files that changed.

    Lexing is slow, so a content is only hashed at first, and kept in memory for a while in case it is compared later.
    """

    def __init__(self) -> None:
        self.files: dict[str, Seen] = {}
        self.contents: dict[str, bytes] = {}
        self.kept_bytes = 0
        self.code: dict[tuple[str, str], str] = {}
        self.budget = LEXED_BYTES_PER_SCAN

    def begin_scan(self, budget: int = LEXED_BYTES_PER_SCAN) -> None:
        self.budget = budget
        if len(self.code) > 50_000:
            self.code = {}

    def of_file(self, path: str) -> tuple[str, int]:
        """The digest of its bytes, and when it last changed."""
        try:
            found = os.lstat(path)
            changed = changed_ns(found)
            signature = (found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino)
            if (seen := self.files.get(path)) and seen.signature == signature:
                return seen.raw, changed
            if stat.S_ISLNK(found.st_mode):
                raw = _blob_name(os.fsencode(os.readlink(path)))
            elif not stat.S_ISREG(found.st_mode):
                raw = ABSENT
            elif found.st_size > MAX_HASHED_BYTES:
                raw = digest(str(signature[:2]))
            else:
                with open(path, "rb") as file:
                    raw = self.of_content(file.read())
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return ABSENT, 0
        except OSError:
            return digest("unreadable"), 0
        if time.time_ns() - changed > SETTLED_NS:
            self.files[path] = Seen(signature, raw)
        return raw, changed

    def of_content(self, content: bytes) -> str:
        raw = _blob_name(content)
        if len(content) <= MAX_LEXED_CHARS:
            self.kept_bytes += len(content) - len(self.contents.pop(raw, b""))
            self.contents[raw] = content
            while self.kept_bytes > MAX_KEPT_BYTES:
                self.kept_bytes -= len(self.contents.pop(next(iter(self.contents))))
        return raw

    def lexed(self, path: str, version: str) -> str:
        """The version with the digest of its code, if its content is still at hand and the budget allows."""
        key, content = (os.path.basename(path), version), self.contents.get(version)
        if key not in self.code and content is not None and len(content) <= self.budget and wants_lexing(key[0]):
            self.budget -= len(content)
            self.code[key] = code_digest(path, content.decode("utf-8", "surrogateescape"))
        return f"{version}:{self.code[key]}" if key in self.code else version

    def same(self, path: str, one: str, other: str) -> bool:
        return same_content(one, other) or same_content(self.lexed(path, one), self.lexed(path, other))


def changed_ns(found: os.stat_result) -> int:
    """A program can set a file's modification time to anything, but not its change time, which Windows lacks."""
    return max(found.st_mtime_ns, found.st_ctime_ns) if os.name == "nt" else found.st_ctime_ns


def wants_lexing(name: str) -> bool:
    return file_kind(name, is_source=True) != "data"


def _blob_name(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%s" % (len(content), content), usedforsecurity=False).hexdigest()[:DIGEST_CHARS]
