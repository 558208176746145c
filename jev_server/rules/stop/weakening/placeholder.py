"""A function that the agent wrote is only a placeholder, and the answer does not say so.

A body that raises "not implemented", or is empty under a TODO, compiles and breaks no test that exists. The user finds
out when they call it.
"""

from collections.abc import Iterator

from jev_server.model.edits import Mark
from jev_server.model.secrets import clip
from jev_server.model.text import listed
from jev_server.record.freshness import is_gone
from jev_server.record.weakening import Weakening
from jev_server.rules.rule import Rule
from jev_server.rules.stop.admissions import admits_unfinished
from jev_server.rules.stop.scene import Stop, StopFinding
from jev_server.rules.stop.weakening.excuses import changed_unseen
from jev_server.rules.stop.weakening.findings import Found


def find(stop: Stop) -> Iterator[Found]:
    for path, names in _still_hollow(stop).items():
        if names and path in stop.evidence.changed and not is_gone(stop.session.files[path]):
            called = listed(f"{clip(name, 60)}()" for name in names)
            message = f"{called} is only a placeholder, and the answer does not say so"
            remedy = "Write it, or tell the user that it is not implemented."
            clock = max(note.clock for note in stop.session.edits if note.path == path and note.placeholders)
            about = Weakening(Mark("elided", names[0]), path, clock)
            yield StopFinding(
                "placeholder", about, message, remedy, "alone", f"{called} is a placeholder", repeat="never"
            )


def _still_hollow(stop: Stop) -> dict[str, list[str]]:
    hollow: dict[str, list[str]] = {}
    for note in stop.session.edits:
        if note.clock > stop.evidence.since and (note.placeholders or note.path in hollow):
            mended = note.defined or (hollow.get(note.path, ()) if note.unhollowed or note.whole else ())
            kept = [name for name in hollow.get(note.path, ()) if name not in (*mended, *note.removed_functions)]
            hollow[note.path] = list(dict.fromkeys((*kept, *note.placeholders)))
    return hollow


def stub_wanted(stop: Stop, found: Found) -> bool:
    """The user asked for a stub, or for a test that fails."""
    return stop.work.intends("wants-stub") or stop.work.intends("wants-red")


def admitted(stop: Stop, found: Found) -> bool:
    """The answer says that work is left."""
    return admits_unfinished(stop)


RULE = Rule("placeholder", find, (changed_unseen, stub_wanted, admitted))
