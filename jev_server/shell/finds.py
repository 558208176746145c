"""A `find` command: what it selects, as globs, and what it runs on that."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from jev_server.model.commands import UNKNOWN
from jev_server.model.text import word_set

RUNS = word_set("-exec -execdir -ok -okdir")
NARROWING = word_set(
    "-amin -atime -cmin -ctime -empty -group -iregex -mmin -mtime -newer -perm -regex -size -user -xtype"
)
MOST_SELECTED = 64


class Find(NamedTuple):
    selected: list[str]
    commands: list[list[str]]
    deletes: bool
    empty_only: bool


def read_find(words: Sequence[str]) -> Find:
    words = [word for word in words if word not in ("-H", "-L", "-P")]
    roots = list(takewhile(lambda word: not word.startswith(("-", "(", "!")), words))
    globs, commands = _expression(words[len(roots) :])
    selected = [f"{root.rstrip('/')}/{glob}" for root in roots[:MOST_SELECTED] or ["."] for glob in globs]
    ran = [
        [word.replace("{}", path) for word in command]
        for command in filter(None, commands[:8])
        for path in (selected[:MOST_SELECTED] if any("{}" in word for word in command) else [""])
    ]
    return Find(selected, ran, "-delete" in words, "-empty" in words)


def _expression(words: Sequence[str]) -> tuple[list[str], list[list[str]]]:
    """The globs that it selects under each root, and the commands that it runs."""
    patterns: list[str] = []
    commands: list[list[str]] = []
    depth, previous = "**/", ""
    rest = iter(words)
    for word in rest:
        if word in RUNS:
            commands.append(list(takewhile(lambda part: part not in (";", "+"), rest)))
        elif word in ("-name", "-iname", "-path", "-ipath", "-wholename"):
            pattern = next(rest, "*").removeprefix("./").removeprefix("*/")
            patterns += [] if previous in ("!", "-not") else [pattern]
        elif word == "-prune" and "-o" in words:
            patterns.clear()
        elif word == "-maxdepth" and next(rest, "") == "1":
            depth = ""
        previous = word
    patterns = patterns or ["*" if NARROWING.isdisjoint(words) else UNKNOWN]
    return [depth + pattern for pattern in patterns[:MOST_SELECTED]], commands
