"""LSP's base protocol, with no I/O: bytes go in, message bodies come out.

A fault gets one error, and reading goes on at the next `Content-Length` header.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

MAX_FRAME_BYTES = 32 * 1024 * 1024
MAX_HEADER_BYTES = 8192

HEADER_END = re.compile(rb"\r?\n\r?\n")
LENGTH = re.compile(rb"(?im)^content-length:[ \t]*(\d{1,40})[ \t\r]*$")
NEXT_HEADER = re.compile(rb"(?i)content-length:[ \t]*\d{1,40}[ \t]*\r?\n")


class BadFrame(NamedTuple):
    message: str


def frame(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


class Framer:
    def __init__(self) -> None:
        self.buffer = bytearray()
        self.length: int | None = None
        self.lost = False

    def feed(self, data: bytes) -> Iterator[bytes | BadFrame]:
        buffer = self.buffer
        buffer += data
        while buffer or self.length == 0:
            if self.lost:
                # A JSON text cannot hold a raw line end after these words, so this finds no false start.
                found = NEXT_HEADER.search(buffer)
                del buffer[: found.start() if found else -100]
                if not found:
                    return
                self.lost = False
            if self.length is None:
                if fault := self._read_header():
                    self.lost = True
                    yield BadFrame(fault)
                    continue
                if self.length is None:
                    return
            if len(buffer) < self.length:
                return
            body = bytes(buffer[: self.length])
            del buffer[: self.length]
            self.length = None
            yield body

    def _read_header(self) -> str | None:
        buffer = self.buffer
        if buffer[:1].isspace():
            buffer[:] = buffer.lstrip()
        if buffer and not buffer[:1].isalpha():
            return "a message must start with a Content-Length header; newline-delimited JSON is not served"
        end = HEADER_END.search(buffer, 0, MAX_HEADER_BYTES)
        if not end:
            if len(buffer) < MAX_HEADER_BYTES:
                return None
            del buffer[:1]
            return "the header has no end"
        found = LENGTH.search(buffer, 0, end.start())
        length = int(found[1]) if found else None
        if length is None:
            del buffer[:1]
            return "the header has no valid Content-Length"
        del buffer[: end.end()]
        if length > MAX_FRAME_BYTES:
            return f"a frame of {length} bytes is over the limit of {MAX_FRAME_BYTES}"
        self.length = length
        return None
