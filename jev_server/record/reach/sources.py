"""The project's files as reach reads them: on demand, once an event, and within a budget.

Past the budget `TooMuch` is raised, and the question that was being asked stays open. Parses are kept between events by
a digest of the text, but they are charged for all the same, so that an answer never depends on what came before.
"""

import json
import posixpath
import tomllib
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from functools import wraps
from typing import Any, TypeVar, TypeVarTuple, cast

from jev_server.model.paths import inside, lineage, relative
from jev_server.model.text import Pattern, digest, word_set
from jev_server.model.world import Files
from jev_server.programs.file_kinds import file_kind

T = TypeVar("T")
Ts = TypeVarTuple("Ts")
Table = dict[str, Any]

MOST_CHARS = 2_000_000
MOST_LOOKS = 8000
"""Each file asked for and each name listed is one look."""
LONGEST_LISTING = 2000
MOST_PARSES = 4000
NOT_SOURCE = word_set("node_modules vendor venv __pycache__ target dist obj testdata site-packages")
WILDCARD = Pattern(r"[*?[]")
JSON_EXTRAS = Pattern(r'("(?:[^"\\]|\\.)*+")|//[^\n]*|/\*[\s\S]*?\*/|,(?=(?:\s|//[^\n]*+)*+[}\]])')


class TooMuch(Exception):
    """The answer would take more reading than a stop can afford."""


class Sources:
    def __init__(self, files: Files, root: str, changed: list[str]) -> None:
        self.files, self.root, self.changed = files, root, changed
        self.chars = self.looks = 0
        self.known: dict[Hashable, Any] = {}

    def once(self, key: Hashable, work: Callable[[], T]) -> T:
        if key not in self.known:
            self.known[key] = work()
        return cast(T, self.known[key])

    def kind(self, path: str) -> str | None:
        return self.once(("kind", path), lambda: self._kind(path))

    def is_file(self, path: str) -> bool:
        return self.kind(path) == "file"

    def text(self, path: str) -> str:
        """Empty if there is no such file."""
        return self.once(("text", path), lambda: self._read(path))

    def table(self, path: str) -> Table:
        """A TOML or JSON file. Empty if it is missing or broken."""
        return self.once(("table", path), lambda: _table(path, self.text(path)))

    def above(self, path: str) -> list[str]:
        """The folders that hold the path, nearest first, as far as the project goes."""
        folders = list(lineage(path))[1:]
        return [folder for folder in folders if inside(folder, self.root)] if inside(path, self.root) else folders[:6]

    def nearest(self, path: str, *names: str) -> str | None:
        """The nearest folder above the path that has a file of one of these names."""
        return next((each for each in self.above(path) if any(self.is_file(f"{each}/{name}") for name in names)), None)

    def listing(self, folder: str, pattern: str = "*") -> list[str]:
        return self.once(("listing", folder, pattern), lambda: self._list(folder, pattern))

    def names(self, folder: str) -> set[str]:
        return self.once(("names", folder), lambda: set(self.listing(folder)))

    def walk(self, folder: str, border: str | None = None) -> Iterator[str]:
        """The files under a folder, the shallow first. A folder that has the file `border` is another project's."""
        pending = deque([folder])
        while pending:
            folder = pending.popleft()
            folders = self.listing(folder, "*/")
            yield from sorted(set(self.listing(folder)).difference(folders))
            inner = (each for each in folders if posixpath.basename(each) not in NOT_SOURCE)
            pending += (each for each in inner if not (border and self.is_file(f"{each}/{border}")))

    def is_test(self, path: str) -> bool:
        return file_kind(relative(path, self.root)) == "test"

    def _spend(self, looks: int, chars: int = 0) -> None:
        self.looks, self.chars = self.looks + looks, self.chars + chars
        if self.looks > MOST_LOOKS or self.chars > MOST_CHARS:
            raise TooMuch

    def _kind(self, path: str) -> str | None:
        self._spend(1)
        kind = self.files.kind(path)
        return self.files.kind(self.files.real(path)) if kind == "link" else kind

    def _read(self, path: str) -> str:
        if not self.is_file(path):
            return ""
        self._spend(1)
        text = self.files.read(path)
        if text is None:
            raise TooMuch
        self.chars += len(text)
        return text

    def _list(self, folder: str, pattern: str) -> list[str]:
        if pattern.count("*") > 3 or ".." in pattern:
            raise TooMuch  # A manifest's pattern could make us list the whole disk.
        self._spend(5)
        found = self.files.glob(WILDCARD.sub(r"[\g<0>]", folder) + "/" + pattern)
        self._spend(len(found))
        if len(found) >= LONGEST_LISTING:
            raise TooMuch
        return sorted(found)


def asked_once(ask: Callable[[Sources, *Ts], T]) -> Callable[[Sources, *Ts], T]:
    """Keeps the answer for the event, since each changed file and each run asks much the same."""

    @wraps(ask)
    def answer(sources: Sources, *about: *Ts) -> T:
        if (key := (ask, about)) not in sources.known:
            sources.known[key] = ask(sources, *about)
        return cast(T, sources.known[key])

    return answer


def kept(parse: Callable[[str], T]) -> Callable[[str], T]:
    """Keeps what a parser found, and not the text."""
    found: dict[str, T] = {}

    @wraps(parse)
    def parse_once(text: str) -> T:
        if (result := found.get(key := digest(text))) is None:
            if len(found) >= MOST_PARSES:
                found.clear()
            result = found[key] = parse(text)
        return result

    return parse_once


def part(table: object, *keys: str) -> Table:
    """The table under these keys. A manifest may hold anything anywhere."""
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table if isinstance(table, dict) else {}


def strings(value: object) -> list[str]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)]


def _table(path: str, text: str) -> Table:
    try:
        if path.endswith(".toml"):
            return tomllib.loads(text)
        return part(json.loads(JSON_EXTRAS.sub(r"\1", text) if "sconfig" in path else text))
    except (ValueError, RecursionError):
        return {}
