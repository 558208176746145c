"""Tells whether git's settings for a repository may have changed, without starting git.

The filters that the settings name have to be known before each `git status`, and asking for them costs as much as the
status of a small repository. So the answer stands while all that it was read from is byte for byte the same. A linked
work tree, and settings that include other files, are asked about every time.
"""

import os
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

MAX_BYTES = 60_000


class Sources(NamedTuple):
    environment: dict[str, str]
    entries: list[str]
    """The names in `.git`. A new one can send git to other settings."""
    contents: dict[str, bytes | None]
    """By path, as git spells it. None for a file that is not there."""


def read_sources(root: str, environment: dict[str, str], origins: Iterable[str]) -> Sources | None:
    """`origins` are the files that git has named before. None if something cannot be read."""
    paths = {".git/HEAD", ".git/config", *_users_files(environment), *origins}
    try:
        return Sources(environment, os.listdir(f"{root}/.git"), {at: _content(os.path.join(root, at)) for at in paths})
    except (OSError, ValueError):
        return None


def explain(sources: Sources, origins: Collection[str], keys: Iterable[str]) -> bool:
    """Whether settings with these origins and keys can depend on nothing but `sources`."""
    leads_on = any(key.startswith("include") for key in keys) or "config.worktree" in sources.entries
    return not leads_on and ".git/config" in origins and all(map(sources.contents.get, origins))


def _users_files(environment: Mapping[str, str]) -> list[str]:
    """Git does not name one that is empty or missing, and it may be filled later."""
    home = environment.get("HOME", "")
    return [
        environment.get("GIT_CONFIG_SYSTEM") or "/etc/gitconfig",
        environment.get("GIT_CONFIG_GLOBAL") or f"{home}/.gitconfig",
        f"{environment.get('XDG_CONFIG_HOME') or f'{home}/.config'}/git/config",
    ]


def _content(path: str) -> bytes | None:
    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise ValueError(path)
    return content
