"""Which files differ from what they were at some moment, and which of those differences matter."""

from jev_server.model.files import FileState, same_content
from jev_server.model.paths import inside
from jev_server.model.session import Session
from jev_server.model.world import ABSENT, Places
from jev_server.record.ownership import is_scratch, kind_of
from jev_server.record.trees import in_lost_tree


def content_at(state: FileState, clock: int) -> str:
    return next(version.content for version in reversed(state.versions) if version.clock <= clock)


def differs_since(state: FileState, clock: int) -> bool:
    if not state.versions or state.versions[-1].clock <= clock:
        return False
    return not same_content(content_at(state, clock), state.versions[-1].content)


def is_gone(state: FileState) -> bool:
    return bool(state.versions) and state.versions[-1].content == ABSENT


def moved_files(session: Session, places: Places) -> dict[str, FileState]:
    """The files that have changed at some time in the session, scratch files and build output aside."""
    return {
        path: state
        for path, state in session.files.items()
        if len(state.versions) > 1 and kind_of(session, path) != "output" and not is_scratch(session, places, path)
        if not in_lost_tree(session, path) and not any(inside(path, folder) for folder in places.own)
    }


def agent_changes(files: dict[str, FileState], since: int) -> list[str]:
    return [path for path, state in files.items() if state.touched > since and differs_since(state, since)]
