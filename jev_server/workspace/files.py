"""The core's read-only view of a live workspace."""

import glob
import os
import stat
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Literal, TypeVar

from jev_server.model.paths import lineage, relative, resolve
from jev_server.model.project import Project
from jev_server.model.world import Scan, SlowRead, Unsaved
from jev_server.workspace import git
from jev_server.workspace.project import read_project
from jev_server.workspace.scan import FOLDER_MARK, TooLarge, scan_folder, scan_repository
from jev_server.workspace.versions import Versions

T = TypeVar("T")

MAX_READ_BYTES = 1_000_000
MAX_MATCHES = 2000
REST_AFTER_HANG_S = 300
UNSAVED_STATES: dict[str, Literal["untracked", "ignored"]] = {"?": "untracked", "!": "ignored"}


class Workspace:
    """One session's. Sessions share only `versions`, so a git that hung for one is still tried for the others."""

    def __init__(self, cwd: str, versions: Versions | None = None) -> None:
        self.cwd = cwd
        self.versions = versions or Versions()
        self.hung_until = 0.0
        self.found: tuple[str, bool] | None = None

    def project(self) -> Project:
        self.found = None  # A repository may have been made or removed since the last turn.
        return read_project(self.cwd, self._root()[0])

    def scan(self, mark: str | None, known: Mapping[str, str]) -> Scan | None:
        if not os.path.isdir(self.cwd):
            return None
        root, has_git = self._root()
        if not has_git and mark not in (None, FOLDER_MARK):
            return None  # The repository is gone, and without it every committed file would look new.
        return self._attempt(scan_repository if has_git else scan_folder, root, mark, known, self.versions)

    def unsaved(self, path: str) -> Sequence[Unsaved] | None:
        repository = _repository(path)
        if not repository:
            return None
        status = self._attempt(git.status, repository, "--ignored=matching", "--", relative(path, repository))
        if not status:
            return [Unsaved(path, "unknown")]
        found = (
            Unsaved(f"{repository}/{entry.path}", UNSAVED_STATES.get(entry.state, "modified")) for entry in status[1]
        )
        return [entry for entry in found if os.path.lexists(entry.path)]

    def git(self, cwd: str, *arguments: str) -> str | None:
        output = self._attempt(git.run, cwd, *arguments)
        return None if output is None else output.decode("utf-8", "replace")

    def kind(self, path: str) -> Literal["file", "folder", "link"] | None:
        try:
            mode = os.lstat(path).st_mode
        except (OSError, ValueError):
            return None
        return "link" if stat.S_ISLNK(mode) else "folder" if stat.S_ISDIR(mode) else "file"

    def real(self, path: str) -> str:
        try:
            return resolve("/", os.path.realpath(path))
        except ValueError:
            return path

    def glob(self, pattern: str) -> Sequence[str]:
        try:
            return [resolve("/", path) for path in islice(glob.iglob(pattern), MAX_MATCHES)]
        except ValueError:
            return []

    def read(self, path: str) -> str | None:
        if not os.path.isfile(path):
            return None
        try:
            with open(path, encoding="utf-8-sig", errors="replace") as file:
                text = file.read(MAX_READ_BYTES + 1)
        except OSError:
            return None
        return text if len(text) <= MAX_READ_BYTES else None

    def remember(self, path: str, written: bool = False) -> str:
        return self.versions.remember(path, written)

    def holds(self, path: str, content: str) -> bool:
        return self.versions.holds(path, content)

    def ignores_case(self, path: str) -> bool:
        for each in lineage(path):
            folder, name = os.path.split(each)
            if name != name.swapcase() and self.kind(each):
                with suppress(OSError):
                    return os.path.samestat(os.lstat(each), os.lstat(f"{folder}/{name.swapcase()}"))
                break
        return False

    def _attempt(self, read: Callable[..., T], *arguments: object) -> T | None:
        """After git has hung once, it is left alone for a while, so that each event does not wait for it again."""
        if self._is_resting():
            return None
        try:
            return read(*arguments)
        except git.GitHung:
            self.hung_until = time.monotonic() + REST_AFTER_HANG_S
        except (git.GitFailed, TooLarge):
            pass
        return None

    def _is_resting(self) -> bool:
        return time.monotonic() < self.hung_until

    def _root(self) -> tuple[str, bool]:
        """The top of the repository, spelled as the client spells `cwd`; else `cwd` itself."""
        found = self.found
        if found is None:
            root = _repository(self.cwd)
            found = self.found = (root, True) if root and self._is_kept_by(root) else (self.cwd, False)
        return found

    def _is_kept_by(self, root: str) -> bool:
        if root == self.cwd:
            answer = self.git(root, "rev-parse", "--git-dir")
        elif self.real(self.cwd) != resolve(self.real(root), relative(self.cwd, root)):
            return False  # Git would know the files behind a link by other names, or not at all.
        else:
            # A folder that a repository ignores, such as one under a home folder kept in git, is on its own.
            answer = self.git(self.cwd, "ls-files", "--cached", "--others", "--exclude-standard", "--directory")
        return bool(answer) or self._is_resting()


class QuickView:
    """A workspace for a step on the event loop: what would start git is refused, and so moved to a thread."""

    def __init__(self, workspace: Workspace) -> None:
        self.kind, self.real, self.glob, self.read = workspace.kind, workspace.real, workspace.glob, workspace.read
        self.remember, self.holds, self.ignores_case = workspace.remember, workspace.holds, workspace.ignores_case

    def project(self) -> Project:
        raise SlowRead

    def scan(self, mark: str | None, known: Mapping[str, str]) -> Scan | None:
        raise SlowRead

    def unsaved(self, path: str) -> Sequence[Unsaved] | None:
        raise SlowRead

    def git(self, cwd: str, *arguments: str) -> str | None:
        raise SlowRead


def _repository(path: str) -> str | None:
    folders = (Path(path), *Path(path).parents)
    return next((folder.as_posix() for folder in folders if os.path.exists(folder / ".git")), None)
