"""Finding the stored sessions that a command is about."""

from collections import Counter
from pathlib import Path

from jev_server.cli.terminal import one_line
from jev_server.model.codec import InvalidInput
from jev_server.model.paths import inside, resolve
from jev_server.model.text import listed
from jev_server.store.catalog import Stored

SHORT_ID = 8


def in_this_folder(stored: list[Stored]) -> list[Stored]:
    """Those started here or below, or above but within the same repository."""
    here = Path.cwd()
    root = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
    folders = {cwd: resolve("/", str(Path(cwd).resolve())) for cwd in {session.cwd for session in stored}}
    return [session for session in stored if inside(folders[session.cwd], resolve("/", str(root)))]


def find_session(name: str, stored: list[Stored]) -> Stored:
    """By its id, by a prefix that only it has, or `last`: the newest of this folder, else of all."""
    found = [session for session in stored if session.id == name]
    if not found and name == "last":
        found = (in_this_folder(stored) or stored)[:1]
    found = found or [session for session in stored if session.id.startswith(name)]
    if not found:
        raise InvalidInput(f"no session matches “{one_line(name)}”; `jev-server status --all` lists them")
    if len(found) > 1:
        ids = listed(one_line(session.id, 60) for session in found)
        raise InvalidInput(f"“{one_line(name)}” starts several session ids: {ids}")
    return found[0]


def short_ids(stored: list[Stored]) -> dict[str, str]:
    """For each id, a start that `find_session` takes."""
    short: dict[str, str] = {}
    left, length = [session.id for session in stored], SHORT_ID
    while left:
        counts = Counter(name[:length] for name in left)
        short |= {name: name[:length] for name in left if counts[name[:length]] == 1 or len(name) <= length}
        left, length = [name for name in left if name not in short], length + max(4, length // 4)
    return short
