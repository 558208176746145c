"""A failing test was deleted, commented out or renamed so that the runner no longer finds it.

The suite then passes, and nothing in its output shows that a test is missing. A change to the code beside it proves
nothing, since the one test that could have judged that change is gone.
"""

import posixpath
from collections.abc import Iterator

from jev_server.model.edits import Mark
from jev_server.record.failures import short_name
from jev_server.record.freshness import is_gone
from jev_server.record.ownership import kind_of
from jev_server.record.weakening import Weakening, turns_to_green, weakenings
from jev_server.rules.rule import Rule
from jev_server.rules.stop.scene import Steers, Stop
from jev_server.rules.stop.weakening import excuses
from jev_server.rules.stop.weakening.findings import Found, distinct, weakened


def find(stop: Stop) -> Iterator[Found]:
    marked = list(distinct(weakenings(stop.evidence, ("deleted",))))
    for each in (*marked, *distinct(_deleted_files(stop, {each.path for each in marked}))):
        steers: Steers = "alone" if excuses.is_own(stop, each) else "always"
        yield weakened(stop, each, "that test was deleted", f"{each.test} deleted", steers)


def _deleted_files(stop: Stop, read: set[str]) -> Iterator[Weakening]:
    """A file may go without its text having been seen."""
    files = stop.evidence.files
    gone = [path for path in stop.evidence.changed if is_gone(files[path]) and kind_of(stop.session, path) == "test"]
    for red, green in turns_to_green(stop.evidence) if gone else ():
        for path in gone:
            name, clock = posixpath.basename(path), files[path].versions[-1].clock
            test = next((short_name(each) for each in red.failing if name in each), "")
            if test and path not in read and red.started < clock and not _may_be_renamed(stop, path, red.started):
                yield Weakening(Mark("deleted", test), path, clock, red, green, test)


def _may_be_renamed(stop: Stop, path: str, since: int) -> bool:
    files = stop.evidence.files
    new = (each for each in stop.evidence.changed if files[each].made and files[each].touched > since)
    return any(each != path and kind_of(stop.session, each) == "test" for each in new)


RULE = Rule("test-deleted", find, (*excuses.NO_LONGER_NEEDED, *excuses.USUAL))
