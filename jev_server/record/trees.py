"""Which work tree a file or a run belongs to.

A session starts in one tree, and enters another by writing or running something there. A run speaks for its own tree
and for the repositories inside it, but never for a second work tree of a repository, wherever that lies. Whatever is in
no known tree is taken to be within reach of everything, since not knowing is no reason to steer. Without files to look
at, only `git worktree` and the usual folder names show a tree.
"""

import posixpath
from collections.abc import Iterable, Sequence

from jev_server.model.checks import Run
from jev_server.model.commands import UNKNOWN, Command
from jev_server.model.facts.work import Entered
from jev_server.model.files import TreeKind, same_content
from jev_server.model.paths import inside, is_absolute, relative, resolve
from jev_server.model.session import Session
from jev_server.model.text import Pattern
from jev_server.model.world import Files, World
from jev_server.shell.git import read_git
from jev_server.shell.options import sort_words

USUAL_PLACE = Pattern(r".*/\.(?:(?:claude|codex|cursor|gemini)/)?worktrees/[^/*\ufffd]+(?=/)", 0)


def tree_of(session: Session, path: str) -> str | None:
    """The root of the innermost known tree that holds a path."""
    found = ""
    for root in session.trees.by_root:
        if len(root) > len(found) and inside(path, root):
            found = root
    return found or (session.root if inside(path, session.root) else None)


def kind_of_tree(session: Session, root: str | None) -> TreeKind | None:
    tree = session.trees.by_root.get(root or "")
    return tree.kind if tree else "repository" if root else None


def in_lost_tree(session: Session, path: str) -> bool:
    """Its work tree has been removed, and the change with it. Only a scan could show where a committed one went."""
    if not any(tree.gone and inside(path, root) for root, tree in session.trees.by_root.items()):
        return False
    return session.live or not was_committed(session, path, session.clock + 1)


def was_committed(session: Session, path: str, before: int) -> bool:
    """By events alone: the agent made a commit between its last write to the file and that clock."""
    return any(session.files[path].touched < clock < before for clock in session.clocks_of("commit"))


def is_own_work_from_elsewhere(session: Session, path: str, content: str) -> bool:
    """The agent wrote this very content for this request, under the same name in another tree."""
    name = relative(path, tree_of(session, path) or "")
    twins = (session.files.get(twin) for root in session.trees.by_root if (twin := f"{root}/{name}") != path)
    return any(
        twin
        and twin.versions
        and twin.touched > session.request.since
        and same_content(twin.versions[-1].content, content)
        for twin in twins
    )


def is_watched(session: Session, path: str) -> bool:
    """Any change to it would be on record, even one that no event reports."""
    tree = session.trees.by_root.get(tree_of(session, path) or "")
    return bool(session.live and tree and tree.listing and not tree.blind)


def same_tree(session: Session, run: Run, path: str) -> bool:
    """False only if the run surely took place in another work tree than the file's."""
    trees = session.trees.by_root
    if not trees or (len(trees) == 1 and session.root in trees):
        return True
    check, home = run.check, tree_of(session, path)
    kind, there = kind_of_tree(session, home), tree_of(session, check.cwd)
    if not home or not there or home == there or kind == "folder":
        return True
    if kind != "linked" and (inside(home, there) or kind_of_tree(session, there) == "folder"):
        return True
    # A browser, CI or a request to a server says nothing of where the code came from.
    if run.via != "shell" or (check.kind == "script" and "://" in run.command):
        return True
    words = (word.rpartition("=")[2].strip("'\"") for word in run.command.split())
    named = (*filter(is_absolute, check.targets), *(resolve(check.cwd, word) for word in words if "/" in word))
    return any(tree_of(session, each) == home for each in named if not _is_tooling(each))


def runs_on_a_checkout(session: Session, earlier: Sequence[Command], cwd: str) -> bool:
    """The line has git fill a folder outside every known tree and runs there, so uncommitted work is not there."""
    if tree_of(session, cwd) or not any(map(_checks_out, earlier)):
        return False
    brought = (effect for command in earlier for effect in command.effects if effect.kind not in ("create", "checkout"))
    if any(effect.kind != "delete" and (effect.anywhere or inside(effect.path, cwd)) for effect in brought):
        return False
    return any(_is_uncommitted(session, path) for path, state in session.files.items() if state.touched)


def _is_uncommitted(session: Session, path: str) -> bool:
    state = session.files[path]
    if session.live and state.touched <= session.scanned:
        return state.uncommitted in ("modified", "untracked")
    return bool(tree_of(session, path)) and not was_committed(session, path, session.clock + 1)


def _checks_out(command: Command) -> bool:
    if command.program != "git":
        return False
    verb, arguments = read_git(command.argv)
    return verb in ("archive", "clone") or (verb == "worktree" and "add" in arguments.operands[:1])


def trees_entered(session: Session, world: World, paths: Iterable[str]) -> list[Entered]:
    """The facts for the trees around these paths that the session does not know yet."""
    found = {}
    for path in paths:
        if world.files:
            at = _on_disk(session, world.files, world.places.home, path)
        else:
            usual = USUAL_PLACE.match(path + "/")
            at = (usual[0], "linked") if usual else None
        known = session.trees.by_root.get(at[0]) if at else None
        if at and (not known or (known.gone and world.files)):
            found[at[0]] = Entered(*at)
    return list(found.values())


def worktree_change(command: Command) -> Entered | None:
    """What `git worktree add` or `remove` does, for a session that cannot look."""
    if command.program != "git" or "worktree" not in command.argv[:5] or read_git(command.argv)[0] != "worktree":
        return None
    words = sort_words(command.argv[command.argv.index("worktree") + 1 :], ("-b", "-B", "--reason")).operands
    if len(words) < 2 or words[0] not in ("add", "remove") or UNKNOWN in words[1]:
        return None
    return Entered(resolve(command.cwd, words[1]), "linked", gone=words[0] == "remove")


def _on_disk(session: Session, files: Files, home: str, path: str) -> tuple[str, TreeKind] | None:
    found = files.tree_at(path)
    if not found or found[0] in session.trees.by_root:
        return found
    # A repository around the workspace or the home folder is not the project, and may be huge.
    if inside(home, found[0]) or (inside(session.root, found[0]) and kind_of_tree(session, session.root) != "linked"):
        return None
    real = files.real(found[0])
    return None if any(files.real(root) == real for root in session.trees.by_root) else found


def _is_tooling(path: str) -> bool:
    """A work tree often borrows the main one's interpreter, which brings none of its code along."""
    return posixpath.basename(posixpath.dirname(path)) in ("bin", ".bin", "Scripts")
