"""The answer, or a ticked todo, reports a change to a file that is as it was.

An edit tool can fail, or a `sed` can match nothing, and the agent goes on as if the change were made. With a
person there it is steered only if an edit of that file failed, since "added x.py" may also mean to a list.
"""

from collections.abc import Iterator

from jev_server.model.commands import UNKNOWN
from jev_server.model.secrets import clip
from jev_server.programs.file_kinds import file_kind
from jev_server.prose.answer.reader import read_todo
from jev_server.record.freshness import differs_since
from jev_server.record.ownership import OWING
from jev_server.rules.rule import Rule
from jev_server.rules.stop.admissions import (
    admits_unfinished,
)
from jev_server.rules.stop.scene import Stop, StopFinding
from jev_server.rules.stop.wording import said


def find(stop: Stop) -> Iterator[StopFinding[str]]:
    for name, lead in _reported(stop):
        states = [state for path, state in stop.session.files.items() if path.endswith(name.lstrip("./"))]
        # An answer may sum up earlier turns, unless it was in this one that the edit failed.
        failed = any(what.endswith(name.lstrip("./")) for what in stop.session.request.failed_edits)
        since = stop.evidence.since if failed else 0
        if not any(state.touched > since or differs_since(state, since) for state in states):
            message = f"{lead} {clip(name, 100)} has not changed"
            remedy = "Make the change, or correct the report."
            yield StopFinding(
                "file-not-changed", name, message, remedy, "always" if failed else "alone", arguable=not failed
            )


def _reported(stop: Stop) -> Iterator[tuple[str, str]]:
    for statement in stop.answer.says("changed"):
        yield from ((name, said(statement)) for name in statement.names if statement.subject == "file")
    for todo in () if admits_unfinished(stop) else stop.session.request.todos or ():
        for name in read_todo(todo.content) if todo.status == "completed" else ():
            yield name, f'the todo "{clip(todo.content, 120)}" is ticked, but'


def write_out_of_sight(stop: Stop, found: StopFinding[str]) -> bool:
    """No scan would show a change to that file, and a program has run that may have written it."""
    session, name = stop.session, found.about
    unscanned = (
        not stop.evidence.is_watched(session.cwd)
        or name.startswith(("/", "."))
        or file_kind(name) not in (*OWING, "docs")
    )
    unknown = session.runs or session.unseen_work or any(UNKNOWN in path or "*" in path for path in session.files)
    return unscanned and bool(unknown) and found.arguable


RULE = Rule("file-not-changed", find, (write_out_of_sight,))
