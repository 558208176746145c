"""Finds the files that changed: through git where there is one, else by walking the folder."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from jev_server.model.paths import relative
from jev_server.model.world import ABSENT, Difference, Scan
from jev_server.programs.file_kinds import file_kind
from jev_server.workspace import git
from jev_server.workspace.versions import DIGEST_CHARS, Versions, wants_lexing

MAX_FILES = 20_000
"""Uncommitted files, or files in a folder without git. Past it the session goes by its events."""
MAX_REPOSITORIES = 100
MAX_BLOBS = 200
FOLDER_MARK = "{}"


class TooLarge(Exception):
    pass


class Source(NamedTuple):
    """Where a file's earlier content can be had."""

    repository: str
    blob: str | None


def scan_repository(root: str, mark: str | None, known: Mapping[str, str], versions: Versions) -> Scan:
    old_heads: dict[str, str] = json.loads(mark or "{}")
    heads: dict[str, str] = {}
    dirty: dict[str, Source] = {}
    committed: dict[str, Source] = {}
    pending = [root]
    while pending:
        repository = pending.pop()
        if len(heads) == MAX_REPOSITORIES:
            raise TooLarge
        try:
            head, entries = git.status(repository)
        except git.GitFailed as failure:
            if repository == root or isinstance(failure, git.GitHung):
                raise
            continue  # A broken repository inside must not hide the rest.
        heads[repository] = head
        pending += _submodules(repository)
        for entry in entries:
            if entry.state == "?" and file_kind(entry.path) == "output":
                continue
            if entry.path.endswith("/"):
                pending.append(f"{repository}/{entry.path[:-1]}")
            else:
                dirty[f"{repository}/{entry.path}"] = Source(repository, entry.blob)
        if old_heads.get(repository, head) != head:
            with suppress(git.GitFailed):  # The old commit may be gone.
                for name, blob in git.moved(repository, old_heads[repository], head).items():
                    committed[f"{repository}/{name}"] = Source(repository, blob)
    if len(dirty) > MAX_FILES:
        raise TooLarge
    sources = {path: source for path, source in (dirty | committed).items() if path not in known}
    return Scan(json.dumps(heads), _differences(root, known, sources, versions, first=mark is None), dirty.keys())


def scan_folder(root: str, mark: str | None, known: Mapping[str, str], versions: Versions) -> Scan:
    found: set[str] = set()
    for visited, (folder, folders, names) in enumerate(os.walk(root)):
        folder = folder.replace(os.sep, "/").rstrip("/")
        folders[:] = [name for name in folders if file_kind(relative(f"{folder}/{name}/file", root)) != "output"]
        paths = (f"{folder}/{name}" for name in names)
        found.update(path for path in paths if file_kind(relative(path, root)) != "output")
        if len(found) + visited > MAX_FILES:
            raise TooLarge
    sources = dict.fromkeys(sorted(found - known.keys()), Source(root, None))
    return Scan(FOLDER_MARK, _differences(root, known, sources, versions, first=mark is None), found)


def _differences(
    root: str, known: Mapping[str, str], sources: Mapping[str, Source], versions: Versions, first: bool
) -> list[Difference]:
    versions.begin_scan()
    wanted = [source for path, source in sources.items() if source.blob and wants_lexing(path) and not first]
    contents: dict[str, bytes] = {}
    for repository in {source.repository for source in wanted[:MAX_BLOBS]}:
        names = {source.blob for source in wanted[:MAX_BLOBS] if source.repository == repository and source.blob}
        contents |= git.blobs(repository, names)
    differences = []
    for path in (*known, *sources):
        name = relative(path, root)
        after, changed_ns = versions.of_file(path, name)
        if path in known:
            before = known[path]
        elif blob := sources[path].blob:
            before = versions.of_content(name, contents[blob]) if blob in contents else blob[:DIGEST_CHARS]
        else:
            before = ABSENT
        if before.partition(":")[0] != after.partition(":")[0]:
            differences.append(Difference(path, before, after, changed_ns))
    return differences


def _submodules(repository: str) -> list[str]:
    """They are scanned one by one, because git's own descent would obey their settings."""
    if not os.path.isfile(f"{repository}/.gitmodules"):
        return []
    try:
        listing = git.run(repository, "config", "--file", ".gitmodules", "-z", "--get-regexp", r"^submodule\..*\.path$")
    except git.GitFailed:
        return []
    names = (row.partition("\n")[2] for row in os.fsdecode(listing).split("\0") if row)
    folders = (os.path.realpath(f"{repository}/{name}").replace(os.sep, "/") for name in names)
    inner = os.path.realpath(repository).replace(os.sep, "/") + "/"
    return [
        f"{repository}/{at[len(inner) :]}" for at in folders if at.startswith(inner) and os.path.exists(f"{at}/.git")
    ]
