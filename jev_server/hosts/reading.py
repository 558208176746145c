"""Reads the files that a host keeps or names. One that is missing, or is no regular file, has no text."""

import os
from pathlib import Path

MOST_BYTES = 2_000_000


def read_tail(path: str | Path) -> str | None:
    """All of a file of ordinary size, and the end of a long transcript or saved output."""
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - MOST_BYTES))
            return file.read().decode("utf-8-sig", "replace")
    except OSError:
        return None


def read_first_line(path: str) -> str | None:
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            return file.readline(MOST_BYTES).decode(errors="replace")
    except OSError:
        return None


def modified(path: str | Path) -> float:
    try:
        return os.stat(path).st_mtime
    except (OSError, ValueError):
        return 0
