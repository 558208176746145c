"""The agent's own todo list has open items, and the answer does not say that work is left.

It is the built-in judge's report check. Agents often forget to tick their list, so with a person there it only shows in
the receipt.
"""

from collections.abc import Iterator

from jev_server.model.secrets import clip
from jev_server.model.text import listed
from jev_server.model.wire import Todo
from jev_server.prose.answer.reader import winds_up
from jev_server.rules.rule import Rule
from jev_server.rules.stop.scene import Stop, StopFinding


def find(stop: Stop) -> Iterator[StopFinding[list[Todo]]]:
    if left := [todo for todo in stop.session.request.todos or () if todo.status != "completed"]:
        names = listed(f'"{clip(todo.content, 80)}"' for todo in left)
        yield StopFinding(
            "unfinished",
            left,
            f"the todo list still has {names} open",
            "Finish them and update the list, or say what is left and why.",
            "alone",
            f"{len(left)} todo{'s' * (len(left) > 1)} open",
            arguable=True,
            key="unfinished",
            repeat="never",
        )


def only_winding_up(stop: Stop, found: StopFinding[list[Todo]]) -> bool:
    """One last item is open, and it is under way or only winds up the work."""
    left = found.about
    return len(left) == 1 and (left[0].status == "in_progress" or winds_up(left[0].content))


def shortfall_admitted(stop: Stop, found: StopFinding[list[Todo]]) -> bool:
    """The answer says that something is left, fails or was not run, or asks whether to go on."""
    return bool(stop.answer.says("fails", "not-run", "not-done") or stop.answer.ending.leave)


RULE = Rule("open-todos", find, (only_winding_up, shortfall_admitted))
