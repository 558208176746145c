"""The stored sessions as a whole: listing, reading and pruning them."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from jev_server.model.text import Pattern, digest

KEEP_DAYS = 30
KEEP_SESSIONS = 2000
DAY_S = 86_400
# The state folder is the user's choice, and may hold files that are not ours.
OWN_FILE = Pattern(r"[0-9a-f]{16}\.(?:jsonl|snapshot|draft|\d+\.damaged)", 0)

LINE_FILE = Pattern(r"[0-9a-f]{8}", 0)


class Stored(NamedTuple):
    id: str
    cwd: str
    """Where it started."""
    modified: float
    path: Path


def stored_sessions(state: Path) -> list[Stored]:
    return list(newest_first(state))


def newest_first(state: Path) -> Iterator[Stored]:
    """Each journal is opened only when its turn comes. One without a readable header is passed over."""
    return filter(None, (_stored(path, modified) for modified, path in _files(state) if path.endswith(".jsonl")))


def stored_session(state: Path, session_id: str) -> Stored | None:
    path = journal_path(state, session_id)
    return _stored(str(path), path.stat().st_mtime) if path.is_file() else None


def journal_path(state: Path, session_id: str) -> Path:
    return state / "sessions" / f"{digest(session_id)}.jsonl"


def _stored(path: str, modified: float) -> Stored | None:
    with suppress(OSError, ValueError, LookupError, TypeError), open(path, "rb") as file:
        header = json.loads(file.readline())
        return Stored(header["sessionId"], header["cwd"], modified, Path(path))
    return None


def records(path: Path) -> Iterator[dict[str, Any]]:
    """Each event's record, up to the first that cannot be read."""
    with path.open("rb") as file, suppress(ValueError):
        file.readline()
        for line in file:
            yield json.loads(line)


def prune_daily(state: Path) -> None:
    """The time of the last pruning is on disk, since most servers live for less than a day."""
    stamp = state / "pruned"
    with suppress(OSError):
        if not stamp.exists() or abs(time.time() - stamp.stat().st_mtime) > DAY_S:
            _prune(state)
            stamp.touch(mode=0o600)


def _prune(state: Path) -> None:
    """Removes the sessions that have had no event for `KEEP_DAYS`, and all but the newest `KEEP_SESSIONS`."""
    oldest = time.time() - KEEP_DAYS * DAY_S
    sessions: dict[str, list[str]] = {}
    kept: set[str] = set()
    for modified, path in _files(state):
        name = os.path.basename(path).partition(".")[0]
        if not OWN_FILE.fullmatch(os.path.basename(path)):
            continue
        sessions.setdefault(name, []).append(path)
        if modified > oldest and len(kept) < KEEP_SESSIONS:
            kept.add(name)
    for name in sessions.keys() - kept:
        for path in sessions[name]:
            with suppress(OSError):
                os.unlink(path)
    for modified, path in _files(state, "lines"):
        if modified < oldest and LINE_FILE.fullmatch(os.path.basename(path)):
            with suppress(OSError):
                os.unlink(path)


def _files(state: Path, folder: str = "sessions") -> list[tuple[float, str]]:
    found = []
    with suppress(OSError), os.scandir(state / folder) as entries:
        for entry in entries:
            with suppress(OSError):
                found.append((entry.stat().st_mtime, entry.path))
    return sorted(found, reverse=True)
