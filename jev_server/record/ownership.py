"""What a file is to a session: its kind, whether it is scratch or build output, and whose it is.

The gate and the record both ask here. A file is the agent's only if its own call made it, and only until someone else
changes it. Scratch is what lies in a temporary folder, what a run left behind, and what the agent made under a name
that says so. That last part is the weak one: a name is only a hint, and gives way to any sign that the file is work.
"""

import posixpath

from jev_server.model.commands import UNKNOWN
from jev_server.model.files import FileState
from jev_server.model.paths import inside, lineage, names_file, relative, stem
from jev_server.model.session import Session
from jev_server.model.text import Pattern, any_of
from jev_server.model.world import Files, Places
from jev_server.programs.file_kinds import CACHES, OUTPUT, FileKind, file_kind
from jev_server.record.listing import checksum, unpack
from jev_server.record.trees import is_watched, tree_of
from jev_server.shell.printing import FRESH_NAME

UNSEEN = FileState()
OWING: tuple[FileKind, ...] = ("code", "test", "build")
"""A change to these calls for a run. A change to configuration or data only makes a run stale."""

SCRATCH_NAMES = Pattern(r"(?:^|[/_.-])(?:repro(?:duc(?:e|er|tion))?|scratch|tmp|bak)(?:$|[/_.\d-])")
# These hint at scratch at the top of a workspace, and are ordinary names further down.
TOP_SCRATCH_NAMES = any_of(
    r"(?:debug|try|quick|final|verify|check|inspect|explore|analy[sz]e|demo|apply|patch|fix|test)(?:[_-]\w[\w-]*|\d*)\.\w+",
    r"(?:temp|probe|playground|experiment)(?:[_-]\w[\w-]*|\d*)\.\w+",
    r"\w+_(?:backup|temp|probe|test|check|debug|fix)\.(?:py|sh)",
)


def kind_of(session: Session, path: str) -> FileKind:
    if path.endswith(UNKNOWN):
        return "code"
    state = session.files.get(path, UNSEEN)
    return "build" if state.upgraded else file_kind(_name(session, path), state.is_source)


def is_output(session: Session, path: str) -> bool:
    """A file or folder that a program makes again at will. Ask git first: what it tracks is no output."""
    name = _name(session, path)
    if session.files.get(path, UNSEEN).is_source:
        return False
    return bool(CACHES.search(name) or (name != path and OUTPUT.search(name)))


def is_temporary(session: Session, places: Places, path: str) -> bool:
    """It lies in a temporary folder. A workspace, a work tree or a home folder that lies there is not temporary."""
    if FRESH_NAME in path:
        return True
    before, windows, _ = path.partition("/AppData/Local/Temp/")
    if not windows and not path.startswith(places.temporary):
        return False
    folder = before + windows[:-1] if windows else next((at for at in places.temporary if inside(path, at)), None)
    if not folder or path in (folder, f"{folder}/*"):
        return False
    linked = (root for root, tree in session.trees.by_root.items() if tree.kind == "linked" and not tree.gone)
    kept = [kept for kept in (session.root, places.home, *linked) if inside(kept, folder)]
    return not any(inside(path, other) or inside(other, path) for other in kept)


def is_scratch(session: Session, places: Places, path: str) -> bool:
    """Something that the agent made for its own use, and that no other code depends on."""
    if is_temporary(session, places, path):
        return True
    state = session.files.get(path, UNSEEN)
    if state.generated or not state.made:
        return state.generated and state.made
    patcher = state.script and state.script.writes and _is_at_the_top(session, path)
    if not patcher and (not has_scratch_name(session, path) or _is_the_only_code(session, places, path)):
        return False
    module = stem(path)
    return all(module not in note.imports for note in session.edits)  # Scratch files leave no notes.


def has_scratch_name(session: Session, path: str) -> bool:
    """A file that the user asked for by name is no scratch file, whatever it is called."""
    hinted = _is_at_the_top(session, path) and TOP_SCRATCH_NAMES.fullmatch(posixpath.basename(path))
    if hinted or SCRATCH_NAMES.search(_name(session, path)):
        return not any(names_file(text, path) for text in session.request.texts)
    return False


def is_agents(session: Session, files: Files | None, path: str) -> bool:
    """The agent's own call made it, or a folder that it is in, and nobody else has changed it since."""
    for each in lineage(path):
        state = session.files.get(each, UNSEEN)
        if state.foreign or each == session.root:
            return False
        if state.made or state.generated:
            # What a program made, such as a log, that program may go on writing.
            return state.generated or each != path or is_as_last_seen(session, files, path)
    return False


def added_by_others(session: Session, files: Files, folder: str) -> list[str]:
    """Code and documents that have appeared in a folder of the agent's since the last scan. It starts git."""
    entries = (files.unsaved(folder) if is_watched(session, folder) else None) or ()
    new = (entry.path for entry in entries if entry.state == "untracked" and not entry.path.endswith("/"))
    return [
        path for path in new if kind_of(session, path) in (*OWING, "docs") and not _is_as_made(session, files, path)
    ]


def holds_others_work(session: Session, path: str) -> bool:
    """As far as the scans have shown, it holds uncommitted work of someone else's."""
    state, tree = session.files.get(path, UNSEEN), session.trees.by_root.get(tree_of(session, path) or "")
    if state.versions or state.touched or not (tree and tree.listing):
        return state.foreign
    return checksum(_name(session, path)) in unpack(tree.listing.names)


def has_only_agents_changes(session: Session, files: Files | None, path: str) -> bool:
    """Putting this tracked file back to what git holds would lose nobody else's work."""
    state = session.files.get(path, UNSEEN)
    written = state.touched or (state.versions and not state.versions[-1].by_other)
    return bool(written) and not state.foreign and is_as_last_seen(session, files, path)


def is_as_last_seen(session: Session, files: Files | None, path: str) -> bool:
    """False if the file shows a change that no call on record explains."""
    state = session.files.get(path, UNSEEN)
    scanned = state.versions and state.touched < session.scanned and is_watched(session, path)
    content = state.left or (state.versions[-1].content if scanned else "")
    return not (files and content and files.kind(path) == "file") or files.holds(path, content)


def _is_as_made(session: Session, files: Files, path: str) -> bool:
    return bool(session.files.get(path, UNSEEN).touched) and is_agents(session, files, path)


def _is_the_only_code(session: Session, places: Places, path: str) -> bool:
    """`verify_signature.py` is an aid beside other changes. Where it is all that was written, it is the work."""
    since = session.request.since
    if session.files[path].touched <= since or SCRATCH_NAMES.search(_name(session, path)):
        return False
    return not any(
        state.touched > since
        and kind_of(session, other) in (*OWING, "config")
        and not (state.generated or (state.made and has_scratch_name(session, other)))
        and not is_temporary(session, places, other)
        for other, state in session.files.items()
    )


def _is_at_the_top(session: Session, path: str) -> bool:
    return "/" not in _name(session, path) or posixpath.dirname(path) == session.cwd


def _name(session: Session, path: str) -> str:
    return relative(path, tree_of(session, path) or session.root)
