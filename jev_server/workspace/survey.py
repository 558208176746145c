"""Lists what a work tree holds that no commit does: through git where there is one, else by walking the folder."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import filterfalse
from typing import NamedTuple

from jev_server.model.paths import inside, relative
from jev_server.programs.file_kinds import OUTPUT_SUFFIXES, is_output_folder
from jev_server.workspace.filters import Filtered
from jev_server.workspace.git import Git, GitFailed, GitHung

MAX_FILES = 50_000
"""Uncommitted files, or files in a folder without git. Past it only the files that events name are watched."""


class TooLarge(Exception):
    pass


class Survey(NamedTuple):
    """Names are relative to the tree."""

    head: str = ""
    modified: dict[str, str | None] = {}  # noqa: RUF012 - It is only read.
    """With the blob that HEAD holds."""
    committed: dict[str, str | None] = {}  # noqa: RUF012
    """What differs between the last scan's commit and HEAD, with the blob that the old one holds."""
    untracked: Sequence[str] = ()
    """Build output aside."""
    unignored: Sequence[str] = ()
    """All that git lists as untracked."""
    nested: Sequence[str] = ()
    """The repositories inside."""


def survey_repository(git: Git, filtered: Filtered, root: str, old_head: str | None, own: Sequence[str]) -> Survey:
    status = git.status(root)
    if old_head is None:
        filtered.note_clean_files(root, status)
    is_watched, watched = _watched_folders(root, own), status.untracked
    if skipped := set(filterfalse(is_watched, {name.rpartition("/")[0] for name in watched})):
        watched = [name for name in watched if name.rpartition("/")[0] not in skipped]
    # Most endings are in no name, which one search shows.
    everything = "\0".join([*watched, ""])
    endings = tuple(ending for ending in ("/", *OUTPUT_SUFFIXES) if f"{ending}\0" in everything)
    untracked = [name for name in watched if not name.endswith(endings)] if endings else watched
    if len(untracked) + len(status.changed) > MAX_FILES:
        raise TooLarge
    committed = {}
    if old_head is not None and old_head != status.head:
        try:
            committed = git.moved(root, old_head, status.head)
        except GitHung:
            raise
        except GitFailed:
            pass  # The old commit may be gone.
    modified = {entry.path: entry.blob for entry in filtered.really_changed(root, status)}
    inner = [name[:-1] for name in watched if name[-1] == "/"] if "/" in endings else []
    return Survey(status.head, modified, committed, untracked, status.untracked, [*inner, *_submodules(git, root)])


def survey_folder(root: str, own: Sequence[str]) -> Survey:
    is_watched = _watched_folders(root, own)
    pending, visited = [""], 0
    found: list[str] = []
    nested: list[str] = []
    while pending:
        prefix, visited = pending.pop(), visited + 1
        files: list[str] = []
        folders: list[str] = []
        with suppress(OSError), os.scandir(f"{root}/{prefix}") as listing:
            for entry in listing:
                (folders if entry.is_dir(follow_symlinks=False) else files).append(prefix + entry.name)
        if prefix and f"{prefix}.git" in files + folders and os.path.exists(f"{root}/{prefix}.git"):
            nested.append(prefix[:-1])
            continue
        pending += [f"{folder}/" for folder in folders if is_watched(folder)]
        found += [name for name in files if not name.endswith(OUTPUT_SUFFIXES)]
        if len(found) + visited > MAX_FILES:
            raise TooLarge
    return Survey(untracked=found, nested=sorted(nested))


def _watched_folders(root: str, own: Iterable[str]) -> Callable[[str], bool]:
    """It is asked by folder, since asking by file would cost more than the walk."""
    skipped = tuple(f"{relative(folder, root)}/" for folder in own if inside(folder, root))
    return lambda folder: not is_output_folder(folder) and not f"{folder}/".startswith(skipped)


def _submodules(git: Git, root: str) -> list[str]:
    """They are scanned one by one, because git's own descent would obey their settings."""
    if not os.path.isfile(f"{root}/.gitmodules"):
        return []
    try:
        rows = git.lines(root, "config", "--file", ".gitmodules", "-z", "--get-regexp", r"^submodule\..*\.path$")
    except GitFailed:
        return []
    names = (row.partition("\n")[2] for row in rows)
    folders = (os.path.realpath(f"{root}/{name}").replace(os.sep, "/") for name in names)
    inner = os.path.realpath(root).replace(os.sep, "/") + "/"
    return [at[len(inner) :] for at in folders if at.startswith(inner) and os.path.exists(f"{at}/.git")]
