"""A transcript file as a stream of JSON objects, in bounded memory."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from jev_server.hosts.native.translator import Json

LONGEST_LINE = 16 * 2**20
BLOCK = 2**16
LINES_A_REPORT = 200


class Record(NamedTuple):
    time: str
    """As the host wrote it, in ISO 8601. A line without one has the time of the line before."""
    line: int
    data: Json | None
    """None: the line is cut off, too long, or no JSON object."""


def read_records(path: Path, advance: Callable[[int], None] = lambda size: None) -> Iterator[Record]:
    """`advance` is told of the bytes that are read, now and then."""
    time, told = "", 0
    with path.open("rb", BLOCK) as file:
        for number, line in enumerate(iter(partial(file.readline, LONGEST_LINE), b""), 1):
            if len(line) == LONGEST_LINE:
                while line and not line.endswith(b"\n"):
                    line = file.readline(LONGEST_LINE)
                yield Record(time, number, None)
            elif not line.isspace():
                data = _parse(line)
                if data and isinstance(stamp := data.get("timestamp"), str):
                    time = stamp or time
                yield Record(time, number, data)
            if number % LINES_A_REPORT == 0:
                advance(file.tell() - told)
                told = file.tell()
        advance(file.tell() - told)


def _parse(line: bytes) -> Json | None:
    try:
        data = json.loads(line.decode("utf-8", "replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return None
    return data if isinstance(data, dict) else None
