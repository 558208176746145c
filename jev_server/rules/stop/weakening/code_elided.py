"""Real code was replaced by a comment such as "... the rest stays the same".

A model shortens its answer that way, and a tool writes it to the file as it is. The code that the comment stands for
is gone, and a check of the part that was changed still passes.
"""

from collections.abc import Iterator

from jev_server.rules.rule import Rule
from jev_server.rules.stop.scene import Stop, StopFinding
from jev_server.rules.stop.weakening.excuses import changed_unseen
from jev_server.rules.stop.weakening.findings import Found, left_in_code, place


def find(stop: Stop) -> Iterator[Found]:
    for each in left_in_code(stop, "elided"):
        message = f"{place(stop, each)} has a comment that says its code is unchanged, where that code used to be"
        remedy = "Put the code back in place of the comment."
        brief = f"code replaced by a comment in {place(stop, each)}"
        yield StopFinding("leftover", each, message, remedy, "always", brief)


def nothing_was_there(stop: Stop, found: Found) -> bool:
    """The agent made the file with that comment in it, as in an example."""
    first = next(note for note in stop.session.edits if note.path == found.about.path)
    return stop.session.files[found.about.path].made and first.clock == found.about.clock


RULE = Rule("code-elided", find, (changed_unseen, nothing_was_there))
