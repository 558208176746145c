"""Brings a stored session to where it can be held against a branch. The copy is never written back."""

import os
from collections.abc import Iterable

from attrs import evolve

from jev_server.model.checks import Run
from jev_server.model.facts.base import fold
from jev_server.model.facts.work import Changed
from jev_server.model.files import Trees
from jev_server.model.paths import inside, is_absolute, resolve
from jev_server.model.session import Session
from jev_server.model.world import ABSENT
from jev_server.record.trees import tree_of


def restore(session: Session) -> None:
    # What was done in a work tree that has been removed may well be on the branch.
    session.trees = Trees({root: evolve(tree, gone=False) for root, tree in session.trees.by_root.items()})
    # An edit waits for the next scan, which may not have come yet.
    for path, state in list(session.files.items()):
        if state.found == ABSENT and state.left and not state.versions:
            fold(session, Changed(path, state.left, ABSENT, at=state.touched))
    session.runs = [_in_own_spelling(session, run) for run in session.runs]


def respelled(run: Run, paths: Iterable[str]) -> Run:
    """`paths` stand for its folder and then its targets."""
    cwd, *targets = paths
    return evolve(run, check=evolve(run.check, cwd=cwd, targets=tuple(targets)))


def _in_own_spelling(session: Session, run: Run) -> Run:
    """A symbolic link gives a tree a second name, and the session knows it by only one."""
    return respelled(run, (_in_a_known_tree(session, path) for path in (run.check.cwd, *run.check.targets)))


def _in_a_known_tree(session: Session, path: str) -> str:
    if not is_absolute(path) or "\0" in path or tree_of(session, path):
        return path
    real, roots = _real(path), {_real(root): root for root in session.trees.by_root}
    top = max((each for each in roots if inside(real, each)), key=len, default=None)
    return roots[top] + real[len(top) :] if top else path


def _real(path: str) -> str:
    return resolve("/", os.path.realpath(path))
