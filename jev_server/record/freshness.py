"""Which files differ from what they were at some moment, and which of those differences matter."""

import posixpath

from jev_server.model.commands import UNKNOWN
from jev_server.model.files import FileState
from jev_server.model.paths import inside, names_file, relative
from jev_server.model.session import Session
from jev_server.model.text import any_of
from jev_server.model.world import ABSENT, Places
from jev_server.programs.file_kinds import FileKind, file_kind

OWING: tuple[FileKind, ...] = ("code", "test", "build")
"""A change to these calls for a run. A change to configuration or data only makes a proof stale."""

SCRATCH_NAMES = any_of(
    r"(?:^|[_.-])(?:repro(?:duc(?:e|er|tion))?|scratch|tmp|bak)(?:$|[_.\d-])",
)
# These are scratch at the top of a workspace, and ordinary names further down.
TOP_SCRATCH_NAMES = any_of(
    r"(?:debug|try|quick|final|verify|check|inspect|explore|analy[sz]e|demo|apply|patch|fix|test)(?:[_-]\w[\w-]*|\d*)\.\w+",
    r"(?:temp|probe|playground|experiment)(?:[_-]\w[\w-]*|\d*)\.\w+",
    r"\w+_(?:backup|temp|probe|test|check|debug|fix)\.(?:py|sh)",
)


def same_content(one: str, other: str) -> bool:
    raw, _, code = one.partition(":")
    other_raw, _, other_code = other.partition(":")
    return bool(raw) and (raw == other_raw or (bool(code) and code == other_code))


def content_at(state: FileState, clock: int) -> str:
    return next(version.content for version in reversed(state.versions) if version.clock <= clock)


def differs_since(state: FileState, clock: int) -> bool:
    if not state.versions or state.versions[-1].clock <= clock:
        return False
    return not same_content(content_at(state, clock), state.versions[-1].content)


def is_gone(state: FileState) -> bool:
    return bool(state.versions) and state.versions[-1].content == ABSENT


def kind_of(session: Session, path: str) -> FileKind:
    if path.endswith(UNKNOWN):
        return "code"
    name = relative(path, session.root)
    # A scan lists a file under `build/` only if git tracks it, and then it is a build script and no build's output.
    if session.live and name.startswith("build/") and session.files.get(path, FileState()).versions:
        name = name.removeprefix("build/")
    return file_kind(name)


def is_scratch(session: Session, places: Places, path: str) -> bool:
    """Something that the agent made for its own use, and that no other code depends on."""
    if not inside(path, session.root) and any(inside(path, folder) for folder in places.temporary):
        return True
    state = session.files.get(path)
    if not state or not state.made:
        return False
    patcher = state.script and state.script.writes and posixpath.dirname(path) in (session.root, session.cwd)
    if state.generated or not (patcher or has_scratch_name(session, path)):
        return state.generated
    module = posixpath.basename(path).partition(".")[0]
    return all(module not in note.imports for note in session.edits)  # Scratch files leave no notes.


def has_scratch_name(session: Session, path: str) -> bool:
    """A file that the user asked for by name is no scratch file, whatever it is called."""
    folder, name = posixpath.split(path)
    named = SCRATCH_NAMES.search(name) or (folder in (session.root, session.cwd) and TOP_SCRATCH_NAMES.fullmatch(name))
    if named or any(SCRATCH_NAMES.search(part) for part in relative(folder, session.root).split("/")):
        return not any(names_file(text, path) for text in session.request.texts)
    return False


def moved_files(session: Session, places: Places) -> dict[str, FileState]:
    """The files that have changed at some time in the session, scratch files and build output aside."""
    return {
        path: state
        for path, state in session.files.items()
        if len(state.versions) > 1 and kind_of(session, path) != "output" and not is_scratch(session, places, path)
    }


def agent_changes(files: dict[str, FileState], since: int) -> list[str]:
    return [path for path, state in files.items() if state.touched > since and differs_since(state, since)]
