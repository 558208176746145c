"""Git's own word on a request's work: whether HEAD moved, what was left out, and whether a remote has it.

All but the last comes from the scans, so it costs nothing more. Remote branches are only as fresh as the last fetch or
push, and a push to a bare address leaves none.
"""

from typing import NamedTuple

from jev_server.model.session import Session
from jev_server.model.world import ABSENT, Files
from jev_server.record.evidence import Evidence
from jev_server.record.freshness import content_at
from jev_server.record.trees import is_watched, kind_of_tree, tree_of


class GitState(NamedTuple):
    root: str
    head: str
    moved: bool
    """HEAD names another commit than when the work began."""
    uncommitted: list[str]
    """The files that the agent changed, and whose content no commit holds. Ignored and scratch files are not."""
    untracked: list[str]
    """Those of them that git has not been told about, which `git commit -a` leaves out."""


def git_states(evidence: Evidence) -> list[GitState]:
    """For the session's repository and each other that it has worked in. Empty where git's state is not known."""
    session = evidence.session
    roots = [*(tree_of(session, path) for path in evidence.changed), session.root, *session.trees.by_root]
    known = (root for root in dict.fromkeys(roots) if root and is_watched(session, root))
    states = (_state(evidence, root) for root in known if kind_of_tree(session, root) != "folder")
    return [state for state in states if state.moved or state.uncommitted or state.root == session.root]


def is_pushed(files: Files, state: GitState) -> bool | None:
    """Whether some remote branch holds HEAD. None if git cannot say, or knows of no remote branch. It starts git."""
    unpushed = files.git(state.root, "rev-list", "-1", state.head, "--not", "--remotes", "--") if state.head else None
    if not unpushed:
        return None if unpushed is None else True
    return False if files.git(state.root, "for-each-ref", "--count=1", "refs/remotes") else None


def text_at(session: Session, files: Files, path: str, clock: int) -> str | None:
    """What a changed file held at a moment, such as the request's start; empty if absent. It may start git."""
    state = session.files.get(path)
    content = content_at(state, clock) if state and state.versions else None
    return "" if content == ABSENT else files.text(content, tree_of(session, path)) if content else None


def _state(evidence: Evidence, root: str) -> GitState:
    session, tree = evidence.session, evidence.session.trees.by_root[root]
    began = next((head.content for head in reversed(tree.heads) if head.clock <= evidence.since), tree.head)
    kept = {path: evidence.files[path].uncommitted for path in evidence.changed if tree_of(session, path) == root}
    uncommitted = [path for path, state in kept.items() if state in ("modified", "untracked")]
    untracked = [path for path in uncommitted if kept[path] == "untracked"]
    return GitState(root, tree.head, began != tree.head, uncommitted, untracked)
