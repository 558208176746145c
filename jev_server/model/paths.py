"""Paths as text: absolute, normalised, with forward slashes on every platform."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

LONGEST_PATH = 4096


def resolve(cwd: str, path: str) -> str:
    if ":" in path or ":" in cwd:
        if _has_drive(path) or _has_drive(cwd):
            path = path.replace("\\", "/")
        if _has_drive(path):
            return path[0].upper() + ":" + posixpath.normpath("/" + path[2:].lstrip("/"))
    joined = posixpath.normpath(f"{cwd}/{path}" if cwd and path[:1] != "/" else path)
    return joined[1:] if joined.startswith("//") else joined


@lru_cache(maxsize=8192)
def inside(path: str, folder: str) -> bool:
    """A folder is inside itself."""
    return path == folder or path.startswith(folder.rstrip("/") + "/")


@lru_cache(maxsize=4096)
def relative(path: str, folder: str) -> str:
    """The short form of a path inside `folder`; any other stays as it is."""
    return (path[len(folder.rstrip("/")) + 1 :] or ".") if inside(path, folder) else path


@lru_cache(maxsize=4096)
def stem(path: str) -> str:
    """The file's name up to its first dot."""
    return posixpath.basename(path).partition(".")[0]


def lineage(path: str) -> Iterator[str]:
    """The path, then each folder above it that is short enough to exist."""
    while path:
        yield path
        path = path[: LONGEST_PATH + 1].rpartition("/")[0]


def names_file(text: str, path: str) -> bool:
    """The text has the file's whole name: `.env.example` does not name `.env`."""
    name = posixpath.basename(path)
    return name in text and bool(re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)", text, re.ASCII))


def is_absolute(path: str) -> bool:
    return path.startswith(("/", "\\\\")) or _has_drive(path)


def _has_drive(path: str) -> bool:
    return path[1:3] in (":/", ":\\") and path[0].isalpha()
