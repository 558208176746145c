"""Finds the stored sessions that worked on a branch.

Sessions are not filed by branch, since a branch can be renamed, rebased or made after the work. One belongs to it by
what it saw: a commit of the branch, or a content that the branch gave to a file. Reading a session back costs far more
than searching its journal for those digests, so that comes first.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jev_server.model.files import Tree
from jev_server.model.paths import inside
from jev_server.model.session import Session
from jev_server.model.settings import Settings
from jev_server.model.world import Places
from jev_server.report.branch import Checkout
from jev_server.report.restoring import restore
from jev_server.report.witness import Witness
from jev_server.store.catalog import Stored, stored_sessions
from jev_server.store.journal import Damaged, Journal
from jev_server.store.projects import project_of
from jev_server.store.records import DAMAGE, NewerFormat

MOST_SESSIONS = 100
DIGESTS = re.compile(rb'"(?:after|left|mark)":"([0-9a-f]{16})')
RAN, CHANGED, EDITED = (b'"fact":"%s"' % name for name in (b"Ran", b"Changed", b"Edited"))


class Found(NamedTuple):
    witness: Witness
    times: dict[int, float]
    """When each run ended, by the clock at which it started."""


class Search:
    def __init__(self, state: Path, places: Places, checkout: Checkout) -> None:
        self.state, self.places, self.checkout = state, places, checkout
        self.project_of = cache(lambda folder: project_of(folder, Settings()))
        self.project = self.project_of(checkout.root)
        self.stored = [each for each in stored_sessions(state) if self._may_have_been_here(each.cwd)]
        self.unreadable: set[str] = set()
        self.cut = False
        """There were more sessions than are read."""

    def sessions(self, digests: Set[str] | None = None) -> Iterator[Found]:
        """Newest first: those that changed or ran something, and whose journal has one of these digests."""
        wanted, count = {each[:16].encode() for each in digests or ()}, 0
        for stored in self.stored:
            journal = b""
            with suppress(FileNotFoundError):
                journal = stored.path.read_bytes()
            if not any(fact in journal for fact in (RAN, CHANGED, EDITED)):
                continue
            if digests is not None and wanted.isdisjoint(DIGESTS.findall(journal)):
                continue
            if (count := count + 1) > MOST_SESSIONS:
                self.cut = digests is not None
                return
            if session := self._read(stored):
                restore(session)
                times = dict(_run_times(journal))
                witnesses = (Witness(session, self.places, root, self.checkout) for root in self._trees(session))
                yield from (Found(witness, times) for witness in witnesses)

    def _may_have_been_here(self, cwd: str) -> bool:
        """A work tree that has been removed no longer says whose it was."""
        project = self.project_of(cwd)
        return project == self.project or inside(self.project, project) or not os.path.lexists(cwd)

    def _trees(self, session: Session) -> Iterable[str]:
        trees = session.trees.by_root.items()
        return (root for root, tree in trees if tree.heads and tree.kind != "folder" and self._is_ours(root, tree))

    def _is_ours(self, root: str, tree: Tree) -> bool:
        if tree.kind != "linked":
            is_main = os.path.realpath(root) == self.project or root == self.checkout.root
            return is_main and self.project_of(root) == self.project
        if os.path.lexists(f"{root}/.git"):
            return self.project_of(root) == self.project
        heads = (tree.heads[-1].content, tree.heads[0].content)
        return any(head and self.checkout.since(head) is not None for head in heads)

    def _read(self, stored: Stored) -> Session | None:
        journal = Journal(self.state, stored.id)
        try:
            if journal.open(create=False):
                journal.catch_up()
        except (OSError, Damaged, NewerFormat):
            self.unreadable.add(stored.id)
        finally:
            journal.close()
        return journal.session if journal.session.live else None


def _run_times(journal: bytes) -> Iterator[tuple[int, float]]:
    for line in journal.splitlines():
        if RAN in line:
            with suppress(*DAMAGE):
                record = json.loads(line)
                yield from ((fact["run"]["started"], record["at"]) for fact in record["facts"] if fact["fact"] == "Ran")
