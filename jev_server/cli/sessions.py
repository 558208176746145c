"""Finding the stored sessions that a command is about."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, tee
from pathlib import Path

from jev_server.cli.terminal import one_line
from jev_server.model.codec import InvalidInput
from jev_server.model.paths import inside, resolve
from jev_server.model.text import listed
from jev_server.store.catalog import Stored, newest_first, stored_session

SHORT_ID = 8


def in_this_folder(stored: Iterable[Stored]) -> Iterator[Stored]:
    """Those started here or below, or above but within the same repository."""
    here = Path.cwd()
    root = resolve("/", str(next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)))
    is_here = cache(lambda cwd: inside(resolve("/", str(Path(cwd).resolve())), root))
    return (session for session in stored if is_here(session.cwd))


def find_session(name: str, state: Path) -> Stored:
    """By its id, by a prefix that only it has, or `last`: the newest of this folder, else of all."""
    if named := stored_session(state, name):
        return named
    stored, again = tee(newest_first(state))
    if name == "last" and (last := next(chain(in_this_folder(stored), again), None)):
        return last
    found = [session for session in stored if session.id.startswith(name)]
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
