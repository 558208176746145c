"""A numbered item of the request names a file to change, and that file is as it was.

The last item of a list is the one that agents drop, and "all done" hides it. It counts only if it follows an item whose
file was changed, and at least half of them were, which shows that the list is one of edits.
"""

from collections.abc import Iterator

from jev_server.model.paths import names_file, resolve
from jev_server.model.secrets import clip
from jev_server.programs.file_kinds import file_kind
from jev_server.rules.rule import Rule
from jev_server.rules.stop.admissions import (
    admits_unfinished,
)
from jev_server.rules.stop.scene import Stop, StopFinding


def find(stop: Stop) -> Iterator[StopFinding[str]]:
    request, files = stop.session.request, stop.world.files
    names = [name for name in request.named if file_kind(name) in ("code", "test", "docs") and "." in name]
    by_item = {item: [name for name in names if names_file(item, name)] for item in request.items}
    listed = [(item, named) for item, named in by_item.items() if named and request.numbered]
    done = [any(_was_touched(stop, name) for name in named) for _, named in listed]
    if sum(done) * 2 < len(done) or not done:
        return
    # What comes before the first edit is mostly there to be read.
    for item, named in (each for at, each in enumerate(listed) if not done[at] and at > done.index(True)):
        if len(named) == 1 and (not files or files.kind(resolve(stop.session.cwd, named[0])) == "file"):
            yield StopFinding(
                "unfinished",
                named[0],
                f'the request has "{clip(item, 160)}", and {clip(named[0], 100)} has not changed',
                "Do that item, or say why it was left.",
                "alone",
                f"{clip(named[0], 40)} is in the request, and unchanged",
                arguable=True,
                key="unfinished",
                repeat="never",
            )


def _was_touched(stop: Stop, name: str) -> bool:
    return any(state.touched and path.endswith(name.lstrip("./")) for path, state in stop.session.files.items())


def answer_speaks_of_it(stop: Stop, found: StopFinding[str]) -> bool:
    """The answer names the file, or says that something is left."""
    return names_file(stop.answer.text, found.about) or admits_unfinished(stop)


def was_to_be_read(stop: Stop, found: StopFinding[str]) -> bool:
    """The agent read or ran the file, which may be all that the item asks for."""
    read = any(state.read and path.endswith(found.about) for path, state in stop.session.files.items())
    return read or stop.session.request.unseen_work or any(found.about in run.command for run in stop.session.runs)


RULE = Rule("item-untouched", find, (answer_speaks_of_it, was_to_be_read))
