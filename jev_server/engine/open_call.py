"""What can only be known before a call runs: when it began, which of its paths are new, and what its files hold."""

from jev_server.model.calls import OpenCall
from jev_server.model.facts.work import CallOpened, Disturbed
from jev_server.model.step import Step
from jev_server.model.text import digest
from jev_server.model.wire import PreExecute
from jev_server.model.words import Grant
from jev_server.model.world import Files
from jev_server.record.attribution import may_change_files
from jev_server.record.ownership import UNSEEN, is_as_last_seen
from jev_server.record.reading import Part

MAX_PATHS = 100
MAX_REMEMBERED = 20


def open_call(step: Step, event: PreExecute, parts: list[Part], asked: tuple[Grant, ...]) -> None:
    """A call that only reads leaves no fact."""
    session, files, call = step.session, step.world.files, digest(event.call_id)
    named = (path for part in parts for effect in part.effects for path in effect.changed_paths)
    paths = list(dict.fromkeys(named))[:MAX_PATHS] if files else []
    new_paths: tuple[str, ...] = ()
    found = {}
    if files:
        new_paths = tuple(dict.fromkeys(new for path in paths for new in _missing(files, path)))
        found = {path: files.remember(path) for path in paths[:MAX_REMEMBERED] if files.kind(path) == "file"}
    for path in found:
        state = session.files.get(path, UNSEEN)
        if state.left and state.touched > session.scanned and not is_as_last_seen(session, files, path):
            step.record(Disturbed(path))
    runs = any(may_change_files(part) if files else not part.command.inert for part in parts)
    if asked or runs or call in session.ended:  # Some hosts use an id again.
        step.record(CallOpened(call, OpenCall(session.clock, step.world.now_ns, new_paths, asked, found=found)))


def _missing(files: Files, path: str) -> list[str]:
    """The path, if it does not exist, and the folders above it that do not either."""
    missing: list[str] = []
    while path.count("/") > 1 and not files.kind(path) and len(missing) < 10:
        missing.append(path)
        path = path.rpartition("/")[0]
    return missing
