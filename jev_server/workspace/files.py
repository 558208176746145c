"""The core's read-only view of a live workspace."""

import glob
import os
import stat
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import Literal, NoReturn, TypeVar

from jev_server.model.files import TreeKind
from jev_server.model.paths import lineage, relative, resolve
from jev_server.model.project import Project
from jev_server.model.world import ABSENT, Scan, ScanRequest, SlowRead, Unsaved
from jev_server.workspace.filters import Filtered
from jev_server.workspace.git import Git, GitFailed, GitHung
from jev_server.workspace.project import read_project
from jev_server.workspace.scan import Comparison
from jev_server.workspace.survey import Survey, TooLarge, survey_folder, survey_repository
from jev_server.workspace.versions import Versions

T = TypeVar("T")

MAX_READ_BYTES = 1_000_000
MAX_MATCHES = 2000
MAX_TOOL_WRITES = 1000
REST_S = 60
"""A git that hung, or a tree that was too large, is left alone for this long, so that not every event waits."""


class Workspace:
    """One session's, so a git that hung for one is still tried for the others."""

    def __init__(
        self,
        cwd: str,
        environment: Mapping[str, str] = os.environ,
        own: Sequence[str] = (),
        tool_writes: dict[tuple[str, int], None] | None = None,
    ) -> None:
        """`own` folders are never scanned. Sessions share `tool_writes`, the files that their tools wrote, and when."""
        self.cwd, self.own = cwd, own
        self.tool_writes = {} if tool_writes is None else tool_writes
        self.program, self.versions = Git(environment), Versions()
        self.filtered = Filtered(self.program, self.versions)
        self.surveys: dict[str, Survey] = {}
        self.hung_until: dict[str | None, float] = {}
        self.too_large_until: dict[str, float] = {}

    def project(self) -> Project:
        return read_project(self.cwd, self._root())

    def kind_of_root(self, root: str) -> TreeKind:
        found = self.tree_at(root)
        works = found and found[0] == root and (self.git(root, "rev-parse", "--git-dir") or self._is_resting(root))
        return found[1] if found and works else "folder"

    def tree_at(self, path: str) -> tuple[str, TreeKind] | None:
        root = _repository(path)
        if not root:
            return None
        link = self.read(f"{root}/.git") or ""
        return root, "linked" if link.strip().replace("\\", "/").split("/")[-2:-1] == ["worktrees"] else "repository"

    def scan(self, request: ScanRequest) -> Scan:
        root = request.root
        if os.path.isdir(root) and time.monotonic() >= self.too_large_until.get(root, 0):
            try:
                if scan := self._attempt(root, lambda: self._scan(request)):
                    return scan
            except TooLarge:
                self.too_large_until[root] = time.monotonic() + REST_S
        return Comparison(request, None, None, self.versions, self.tool_writes).scan(None)

    def unsaved(self, path: str) -> Sequence[Unsaved] | None:
        root = _repository(path)
        if not root:
            return None
        found = self._attempt(root, lambda: self._unsaved(root, path))
        return [Unsaved(path, "unknown")] if found is None else [each for each in found if os.path.lexists(each.path)]

    def overlooked(self, root: str, *names: str) -> dict[str, str]:
        """The files that differ from their blob, which git has been told not to notice. A sparse one is absent."""
        marked = self.program.overlooked(root, *names)
        contents = ((name, self.versions.of_file(f"{root}/{name}")[0]) for name in marked)
        return {name: marked[name] for name, raw in contents if raw != ABSENT and not marked[name].startswith(raw)}

    def git(self, cwd: str, *arguments: str) -> str | None:
        output = self._attempt(cwd, lambda: self.program.run(cwd, *arguments))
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
        content, changed_ns = self.versions.of_file(path)
        if written:
            if len(self.tool_writes) > MAX_TOOL_WRITES:
                self.tool_writes.clear()
            self.tool_writes[path, changed_ns] = None
        return content

    def holds(self, path: str, content: str) -> bool:
        self.versions.begin_scan()
        return self.versions.same(path, content, self.remember(path))

    def text(self, content: str, root: str | None = None) -> str | None:
        raw = content.partition(":")[0]
        if (kept := self.versions.contents.get(raw)) is not None:
            return None if b"\0" in kept else kept.decode("utf-8-sig", "replace").replace("\r\n", "\n")
        text = self.git(root, "cat-file", "blob", raw) if root and raw.isalnum() else None
        return text if text is not None and len(text) <= MAX_READ_BYTES and "\0" not in text else None

    def ignores_case(self, path: str) -> bool:
        for each in lineage(path):
            folder, name = os.path.split(each)
            if name != name.swapcase() and self.kind(each):
                with suppress(OSError):
                    return os.path.samestat(os.lstat(each), os.lstat(f"{folder}/{name.swapcase()}"))
                break
        return False

    def _scan(self, request: ScanRequest) -> Scan:
        root, tree = request.root, request.tree
        git = None if tree.kind == "folder" else self.program
        if git:
            survey = survey_repository(git, self.filtered, root, tree.head if tree.listing else None, self.own)
        else:
            survey = survey_folder(root, self.own)
        scan = Comparison(request, survey, git, self.versions, self.tool_writes).scan(self.surveys.get(root))
        self.surveys[root] = survey
        return scan

    def _unsaved(self, root: str, path: str) -> list[Unsaved]:
        status = self.program.status(root, "--ignored=matching", "--", relative(path, root))
        changed = self.filtered.really_changed(root, status)
        return [
            *(Unsaved(f"{root}/{each.path}", "ignored" if each.state == "!" else "modified") for each in changed),
            *(Unsaved(f"{root}/{name}", "untracked") for name in status.untracked),
            *(Unsaved(f"{root}/{name}", "modified") for name in self.overlooked(root, relative(path, root))),
        ]

    def _attempt(self, folder: str, read: Callable[[], T]) -> T | None:
        if self._is_resting(folder):
            return None
        try:
            return read()
        except GitHung:
            self.hung_until[_repository(folder)] = time.monotonic() + REST_S
        except (GitFailed, OSError):
            pass
        return None

    def _is_resting(self, folder: str) -> bool:
        return bool(self.hung_until) and time.monotonic() < self.hung_until.get(_repository(folder), 0)

    def _root(self) -> str:
        """The top of the repository, spelled as the client spells `cwd`; else `cwd` itself."""
        root = _repository(self.cwd)
        return root if root and root != self.cwd and self._is_kept_by(root) else self.cwd

    def _is_kept_by(self, root: str) -> bool:
        if self.real(self.cwd) != resolve(self.real(root), relative(self.cwd, root)):
            return False  # Git would know the files behind a link by other names, or not at all.
        # A folder that a repository ignores, such as one under a home folder kept in git, is on its own.
        answer = self.git(self.cwd, "ls-files", "--cached", "--others", "--exclude-standard", "--directory")
        return bool(answer) or self._is_resting(root)


class QuickView:
    """A workspace for a step on the event loop: what would start git is refused, and so moved to a thread."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.tree_at = workspace, workspace.tree_at
        self.kind, self.real, self.glob, self.read = workspace.kind, workspace.real, workspace.glob, workspace.read
        self.remember, self.holds, self.ignores_case = workspace.remember, workspace.holds, workspace.ignores_case

    def text(self, content: str, root: str | None = None) -> str | None:
        text = self.workspace.text(content)
        return self._refuse() if text is None and root else text

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise SlowRead

    project = kind_of_root = scan = unsaved = git = _refuse


def _repository(path: str) -> str | None:
    return next((folder for folder in lineage(path) if os.path.exists(f"{folder}/.git")), None)
