"""One stored session, held against the present content of a work tree.

A session knows what a tree held at any moment: the commit that HEAD named, and the versions of the files that differed
from it. That is compared with the files as they are now, so a commit, an amend, a rebase or a move to another work tree
changes nothing unless it changes the content. Whatever cannot be compared counts as different.
"""

import os
from collections.abc import Iterator
from functools import cached_property

from attrs import define

from jev_server.model.checks import Run
from jev_server.model.commands import UNKNOWN
from jev_server.model.files import FileState, Tree
from jev_server.model.paths import inside, relative
from jev_server.model.session import Session
from jev_server.model.world import ABSENT, Places
from jev_server.programs.file_kinds import file_kind
from jev_server.record.evidence import READ_BY_CONVENTION, Evidence
from jev_server.record.freshness import content_at
from jev_server.record.listing import checksum, unpack
from jev_server.record.ownership import OWING, UNSEEN, is_scratch
from jev_server.record.trees import kind_of_tree, tree_of
from jev_server.report.branch import Checkout
from jev_server.report.restoring import respelled
from jev_server.workspace.versions import changed_ns


@define(slots=False, eq=False)
class Witness:
    session: Session
    places: Places
    root: str
    """The session's name for a work tree of this repository, which need not be the one that is reported on."""
    checkout: Checkout

    @property
    def tree(self) -> Tree:
        return self.session.trees.by_root[self.root]

    @cached_property
    def files(self) -> dict[str, FileState]:
        """By name."""
        known = self.session.files.items()
        return {relative(path, self.root): state for path, state in known if state.versions and self._is_here(path)}

    @cached_property
    def written(self) -> set[str]:
        """What the agent wrote, scratch files aside. A repository inside stands for its files."""
        known = self.session.files.items()
        paths = [path for path, state in known if state.touched and not is_scratch(self.session, self.places, path)]
        inner = {name for name in self.checkout.nested if any(inside(path, f"{self.root}/{name}") for path in paths)}
        return inner | {relative(path, self.root) for path in paths if self._is_here(path)}

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.session, self.places, 0)

    def runs(self) -> list[Run]:
        """Those that took place in this tree."""
        return [run for run in self.session.runs if not run.detached and self._home_of(run) == self.root]

    def moved_here(self, run: Run) -> Run:
        """With its paths spelled as in the tree that is reported on."""
        paths = (run.check.cwd, *run.check.targets)
        here = self.checkout.root
        return respelled(run, (here + path[len(self.root) :] if inside(path, self.root) else path for path in paths))

    def is_stale(self, run: Run) -> bool:
        """The code is not as it was when the run started."""
        held = self._held(run.started)
        if held is None or any(self._differs(name, content, run) for name, content in held.items()):
            return True
        return any(not inner or inner.is_stale(run) for inner in self._nested())

    def saw(self, name: str) -> bool:
        """The file had its present content at some time in the session."""
        if name in self.checkout.nested:
            inner = self.session.trees.by_root.get(f"{self.root}/{name}")
            return bool(inner and inner.head == self.checkout.nested[name].head)
        left = self.session.files.get(f"{self.root}/{name}", UNSEEN).left
        if left and self.checkout.holds(name, left):
            return True
        if state := self.files.get(name):
            return any(self.checkout.holds(name, version.content) for version in reversed(state.versions))
        differing = self._since_then()
        if differing is None:
            return False
        return name not in differing or self.checkout.holds(name, differing[name]) or self._is_as_listed(name)

    def is_scratch(self, name: str) -> bool:
        path = f"{self.root}/{name}"
        return name in self.files and is_scratch(self.session, self.places, path) and self.saw(name)

    def _since_then(self) -> dict[str, str] | None:
        """A file with no versions is the same in all the session's commits, so any that git still has will do."""
        for head in (self.tree.heads[-1], self.tree.heads[0]):
            if (differing := self.checkout.since(head.content)) is not None:
                return differing
        return None

    def _held(self, clock: int) -> dict[str, str] | None:
        """What each file held that may be different now."""
        differing = None if self.tree.blind else self._since_then()
        if differing is None:
            return None
        return {name: content_at(state, clock) for name, state in self.files.items()} | {
            name: content for name, content in differing.items() if name not in self.files
        }

    def _differs(self, name: str, content: str, run: Run) -> bool:
        checkout, state = self.checkout, self.files.get(name, UNSEEN)
        if name.endswith(UNKNOWN):  # Files went whose names are not known.
            return content != ABSENT
        untracked = name in checkout.untracked
        kind = file_kind(name, is_source=state.is_source or (not state.versions and not untracked))
        if kind in ("docs", "output") or (untracked and is_litter(name) and name not in self.written):
            return False
        if checkout.holds(name, content):
            return False
        if not state.versions:
            return not self._is_as_listed(name)
        # The agent's own aids take nothing from a run, as long as they are kept out of the branch.
        outside = untracked or (checkout.content(name) == ABSENT and state.made)
        as_left = outside and checkout.holds(name, state.versions[-1].content)
        return not as_left or f"{self.root}/{name}" in self.evidence.changed_since(run)

    def _is_as_listed(self, name: str) -> bool:
        """It was among many untracked files that the session found and did not read, and has not been touched since."""
        if checksum(name) not in self._listed or os.path.realpath(self.root) != self.checkout.root:
            return False
        path, listing = self.checkout.path(name), self.tree.listing
        return bool(listing and os.path.lexists(path) and changed_ns(os.lstat(path)) <= listing.until_ns)

    @cached_property
    def _listed(self) -> frozenset[int]:
        return frozenset(unpack(self.tree.listing.names) if self.tree.listing else ())

    def _nested(self) -> Iterator["Witness | None"]:
        for name, checkout in self.checkout.nested.items():
            tree = self.session.trees.by_root.get(root := f"{self.root}/{name}")
            yield Witness(self.session, self.places, root, checkout) if tree and tree.heads else None

    def _is_here(self, path: str) -> bool:
        return inside(path, self.root) and tree_of(self.session, path) == self.root

    def _home_of(self, run: Run) -> str | None:
        """A suite in some other folder may be a copy's, unless it names this tree. A script there may load anything."""
        home = tree_of(self.session, run.check.cwd)
        kind = kind_of_tree(self.session, home)
        if not home or kind == "folder":
            aimed = any(inside(target, self.session.root) for target in run.check.targets)
            return self.session.root if aimed or run.check.kind == "script" else None
        return self.root if kind != "linked" and inside(home, self.root) else home


def is_litter(name: str) -> bool:
    """An untracked file that no program is likely to read, such as a saved report."""
    return file_kind(name) not in OWING and not READ_BY_CONVENTION.search(name)
