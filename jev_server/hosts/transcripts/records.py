"""A transcript file as a stream of JSON objects, in bounded memory."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from jev_server.hosts.native.translator import Json, text_at

LONGEST_LINE = 16 * 2**20


class Record(NamedTuple):
    time: str
    """As the host wrote it, in ISO 8601. A line without one has the time of the line before."""
    line: int
    data: Json | None
    """None: the line is cut off, too long, or no JSON object."""


def read_records(path: Path, advance: Callable[[int], None] = lambda size: None) -> Iterator[Record]:
    """`advance` is told of the bytes that are read."""
    time = ""
    with path.open("rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(LONGEST_LINE), b""), 1):
            advance(len(line))
            if len(line) == LONGEST_LINE:
                while line and not line.endswith(b"\n"):
                    line = file.readline(LONGEST_LINE)
                    advance(len(line))
                yield Record(time, number, None)
            elif not line.isspace():
                data = _parse(line)
                time = (data and text_at(data, "timestamp")) or time
                yield Record(time, number, data)


def _parse(line: bytes) -> Json | None:
    try:
        data = json.loads(line.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None
    return data if isinstance(data, dict) else None
