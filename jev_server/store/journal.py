"""One session on disk: an append-only journal, and a snapshot that bounds how much of it has to be read.

The first line is a header, and each other line one event's facts and reply. Several processes may share a journal:
each takes the lock, folds what the others have appended, and only then decides.
"""

import json
import os
import shutil
import sys
import time
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from jev_server.model.codec import from_json, to_json
from jev_server.model.facts.base import Fact, fold
from jev_server.model.session import Session
from jev_server.store.catalog import journal_path
from jev_server.store.places import make_private
from jev_server.store.records import (
    DAMAGE,
    FORMAT,
    NewerFormat,
    check_format,
    read_fact,
    to_line,
    to_unmasked_line,
    write_fact,
)

SNAPSHOT_FACTS = 400
MAX_UNSAVED_BYTES = 8_000_000
SEAM_BYTES = 256

if sys.platform == "win32":
    import msvcrt

    BINARY = os.O_BINARY

    def _set_lock(descriptor: int, held: bool) -> None:
        os.lseek(descriptor, 1 << 30, os.SEEK_SET)  # Windows locks bar readers, so lock a byte that none will read.
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK if held else msvcrt.LK_UNLCK, 1)
        except PermissionError:
            raise BlockingIOError from None
else:
    import fcntl

    BINARY = 0

    def _set_lock(descriptor: int, held: bool) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if held else fcntl.LOCK_UN)


class Damaged(Exception):
    """The journal cannot be read."""


class Journal:
    def __init__(self, state: Path, session_id: str) -> None:
        self.path = journal_path(state, session_id)
        self.snapshot = self.path.with_suffix(".snapshot")
        self.session_id = session_id
        self.descriptor: int | None = None
        self.forget()

    def forget(self) -> None:
        """Drops what is in memory. The next `catch_up` reads it from the disk again."""
        self.session = Session(self.session_id)
        self.offset = 0
        self.snapshot_clock = 0
        self.unsaved = b""
        self.format = FORMAT

    def open(self, create: bool) -> bool:
        if self.is_gone():
            self.close()
            self.forget()
        if self.descriptor is None:
            if create:
                make_private(self.path.parent)
            with suppress(FileNotFoundError):
                self.descriptor = os.open(self.path, os.O_RDWR | os.O_APPEND | BINARY | os.O_CREAT * create, 0o600)
        return self.descriptor is not None

    def is_gone(self) -> bool:
        """The open file has been pruned or set aside."""
        return self.descriptor is not None and not os.fstat(self.descriptor).st_nlink

    def close(self) -> None:
        if self.descriptor is not None:
            os.close(self.descriptor)
            self.descriptor = None

    def lock(self) -> bool:
        assert self.descriptor is not None
        try:
            _set_lock(self.descriptor, True)
        except BlockingIOError:
            return False
        return True

    def unlock(self) -> None:
        if self.descriptor is not None:
            _set_lock(self.descriptor, False)

    def catch_up(self) -> None:
        """Folds the whole lines that have not been folded yet. An unfinished last one is not a record."""
        assert self.descriptor is not None
        size = os.fstat(self.descriptor).st_size
        if size == self.offset:
            return
        if size < self.offset or self.unsaved:
            self.forget()  # The disk has gone another way than memory, and the disk is right.
        try:
            with open(self.descriptor, "rb", closefd=False) as file:
                if not self.offset:
                    self._start(file)
                file.seek(self.offset)
                for line in file:
                    if line.endswith(b"\n"):
                        self._fold(line)
        except DAMAGE as error:
            self.forget()
            raise Damaged from error

    def append(self, method: str, facts: list[Fact], reply: object = None, sync: bool = False) -> None:
        """Needs the lock. If the write fails, the record is kept and goes out with the next one."""
        record: dict[str, Any] = {"at": round(time.time(), 3), "method": method, "facts": list(map(write_fact, facts))}
        if reply is not None and (answer := to_json(reply)):
            record["reply"] = answer
        if not self.offset and not self.unsaved:
            self.unsaved = to_line({"format": FORMAT, "sessionId": self.session_id, "cwd": self.session.cwd})
        quotes = "reply" in record or any(fact.quotes for fact in facts)
        self.unsaved += to_line(record, self.session.judging.memory.secrets) if quotes else to_unmasked_line(record)
        self._write(sync)

    def save_unsaved(self) -> None:
        """Tries again what could not be written, without waiting for another event."""
        with suppress(OSError, Damaged, NewerFormat):
            if self.unsaved and self.lock():
                try:
                    self.catch_up()
                    if self.unsaved:
                        self._write(sync=False)
                finally:
                    self.unlock()

    def _write(self, sync: bool) -> None:
        assert self.descriptor is not None
        try:
            if self.format < FORMAT:
                self._restate_format()
            if os.fstat(self.descriptor).st_size > self.offset:
                os.ftruncate(self.descriptor, self.offset)  # A torn record.
            if os.write(self.descriptor, self.unsaved) < len(self.unsaved):
                raise OSError("the disk is full")
        except OSError:
            with suppress(OSError):
                os.ftruncate(self.descriptor, self.offset)
            if len(self.unsaved) > MAX_UNSAVED_BYTES:
                self.forget()
            raise
        self.offset += len(self.unsaved)
        self.unsaved = b""
        if sync:
            os.fsync(self.descriptor)
        # A snapshot costs as much as the session is large, so a large session takes them less often.
        if self.session.clock - self.snapshot_clock >= SNAPSHOT_FACTS + len(self.session.files) // 4:
            self.save_snapshot()

    def _restate_format(self) -> None:
        """An older release then leaves the journal alone, where it would take the new facts for damage."""
        with self.path.open("r+b") as file:
            file.write(b'{"format":%d' % FORMAT)
        self.format = FORMAT

    def save_snapshot(self) -> None:
        """A snapshot is only a short cut, so one that cannot be written is no fault."""
        assert self.descriptor is not None
        self.snapshot_clock = self.session.clock
        body = to_line(to_json(self.session), self.session.judging.memory.secrets)
        draft = self.snapshot.with_suffix(".draft")
        with suppress(OSError), open(self.descriptor, "rb", closefd=False) as journal:
            header = to_line({"format": FORMAT, "offset": self.offset, "check": _check(journal, self.offset, body)})
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | BINARY, 0o600), "wb") as file:
                file.write(header + body)
            draft.replace(self.snapshot)

    def set_aside(self) -> Path:
        """Moves damaged state out of the way, and keeps it for its owner. Needs the lock."""
        kept = self.path.with_suffix(f".{time.time_ns()}.damaged")
        shutil.copy(self.path, kept)
        self.snapshot.unlink(missing_ok=True)
        if sys.platform == "win32":
            self.close()  # An open file cannot be removed there.
        self.path.unlink()  # Unlike a rename, this shows in the descriptors of other processes.
        self.close()
        return kept

    def _start(self, journal: BinaryIO) -> None:
        journal.seek(0)
        header = journal.readline()
        if not header.endswith(b"\n") and b'{"format":'.startswith(header[:10]):
            return  # The very first write was torn.
        check_format(stated := json.loads(header))
        self.offset, self.format = len(header), stated["format"]
        with suppress(OSError, *DAMAGE):
            header, _, body = self.snapshot.read_bytes().partition(b"\n")
            saved = json.loads(header)
            if saved["format"] == FORMAT and saved["check"] == _check(journal, saved["offset"], body):
                self.session = from_json(json.loads(body) | {"id": self.session_id}, Session)
                self.offset, self.snapshot_clock = saved["offset"], self.session.clock

    def _fold(self, line: bytes) -> None:
        for data in json.loads(line)["facts"]:
            fold(self.session, read_fact(data))
        self.offset += len(line)


def _check(journal: BinaryIO, offset: int, body: bytes) -> int:
    """Covers a snapshot and the journal's last bytes before it, so one that is damaged or left over is not used."""
    journal.seek(start := max(0, offset - SEAM_BYTES))
    return zlib.crc32(body, zlib.crc32(journal.read(offset - start)))
