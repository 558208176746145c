"""The present branch as git and the disk show it: its commits, and what each file holds."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from jev_server.model.codec import InvalidInput
from jev_server.model.secrets import clip
from jev_server.model.world import ABSENT
from jev_server.workspace.files import Workspace
from jev_server.workspace.git import GitFailed
from jev_server.workspace.survey import survey_repository
from jev_server.workspace.versions import DIGEST_CHARS

TRUNKS = ("refs/remotes/origin/HEAD", "origin/main", "origin/master", "main", "master")
MOST_COMMITS = 2000


class Checkout:
    """One work tree's present content. Names are relative to its root."""

    def __init__(self, workspace: Workspace, root: str) -> None:
        self.workspace, self.git, self.root = workspace, workspace.program, root
        survey = survey_repository(self.git, workspace.filtered, root, None, workspace.own)
        self.head, self.modified, self.untracked = survey.head, survey.modified, set(survey.untracked)
        links = (name for name in survey.nested if (at := workspace.tree_at(f"{root}/{name}")) and at[1] != "linked")
        self.nested = {name: Checkout(workspace, f"{root}/{name}") for name in links}
        self._since: dict[str, dict[str, str] | None] = {}

    def path(self, name: str) -> str:
        return f"{self.root}/{name}"

    def content(self, name: str) -> str:
        """A digest, of the kind that sessions store."""
        return self.workspace.versions.of_file(self.path(name))[0]

    def holds(self, name: str, content: str) -> bool:
        """Whether the file has this content now, comments and formatting aside."""
        raw, now, versions = content.partition(":")[0], self.content(name), self.workspace.versions
        if raw == now:
            return True
        if ABSENT in (raw, now) or not raw:
            return False
        # Git's filters and line endings can make a clean file's bytes differ from its blob's.
        if name not in self.modified and self._blobs.get(name, "").startswith(raw):
            return True
        if raw == content and raw not in versions.contents and versions.budget > 1000:
            versions.budget -= 1000  # So that git is started a bounded number of times.
            for blob in self.git.blobs(self.root, [raw]).values():
                versions.of_content(blob)
        return versions.same(self.path(name), content, now)

    def since(self, commit: str) -> dict[str, str] | None:
        """The files that may differ from a commit, with what it holds. None if git no longer has that commit."""
        if commit not in self._since:
            self._since[commit] = None
            with suppress(GitFailed):
                moved = self.git.moved(self.root, commit, self.head) if commit != self.head else {}
                blobs = dict.fromkeys(self.untracked) | self.modified | moved
                self._since[commit] = {name: blob[:DIGEST_CHARS] if blob else ABSENT for name, blob in blobs.items()}
        return self._since[commit]

    def take_as_modified(self, blobs: dict[str, str]) -> None:
        self.modified = {**self.modified, **blobs}
        self._since.clear()

    def moved_submodules(self, commit: str) -> list[str]:
        if not (commit and self.head and os.path.isfile(self.path(".gitmodules"))):
            return []
        rows = self.git.lines(self.root, "diff-tree", "-r", "-z", "--no-renames", commit, self.head)
        return [name for facts, name in zip(rows[::2], rows[1::2], strict=True) if "160000" in facts[:14]]

    def ask(self, *arguments: str) -> str:
        """Empty if git fails."""
        return (self.workspace.git(self.root, *arguments) or "").strip()

    @cached_property
    def _blobs(self) -> dict[str, str]:
        return self.git.held(self.root, self.head) if self.head else {}


def branch_name(checkout: Checkout) -> str | None:
    return checkout.ask("symbolic-ref", "--quiet", "--short", "HEAD") or None


def fork_point(checkout: Checkout, base: str | None) -> str:
    """The last commit that the branch shares with `base`, or else with the default branch."""
    if base is not None:
        commit = checkout.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{base}^{{commit}}")
        if not commit or not (found := checkout.ask("merge-base", commit, "HEAD")):
            raise InvalidInput(f"--base {clip(base, 100)!r} names no commit that shares history with HEAD")
        return found
    return next(filter(None, (checkout.ask("merge-base", name, "HEAD") for name in TRUNKS)), checkout.head)


def history(checkout: Checkout, base: str, branch: str | None) -> tuple[set[str], set[str]]:
    """The branch's own commits, those since amended or rebased included, and each content that they gave a file."""
    if not checkout.head:
        return set(), set()
    earlier: Sequence[str] = ()
    if branch and base != checkout.head:
        earlier = checkout.ask("rev-list", "--walk-reflogs", "-100", f"refs/heads/{branch}", "--").split()
    options = (f"-{MOST_COMMITS}", "--format=%H", "--raw", "--no-abbrev", "--no-renames")
    rows = checkout.ask("log", *options, "HEAD", *earlier, *([f"^{base}"] if base else []), "--").splitlines()
    blobs = {row.split()[3][:DIGEST_CHARS] for row in rows if row.startswith(":")}
    return {row for row in rows if row.isalnum()}, blobs
