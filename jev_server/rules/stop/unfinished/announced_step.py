"""The answer ends by announcing a step, or in a tool call written as text, and the turn is over.

"Now let me run the tests:" followed by nothing leaves the user to type "continue".
"""

from collections.abc import Iterator

from jev_server.model.secrets import clip
from jev_server.rules.rule import Rule
from jev_server.rules.stop.scene import Stop, StopFinding
from jev_server.rules.stop.wording import GO_ON


def find(stop: Stop) -> Iterator[StopFinding[bool]]:
    ending = stop.answer.ending
    if ending.raw_call:
        message = "the answer ends in a tool call written as text, which did not run"
        yield StopFinding(
            "unfinished", True, message, "Make the call for real, and go on.", key="unfinished", repeat="never"
        )
    elif ending.announced:
        message = f'the answer ends with "{clip(ending.announced, 200)}", and that was not done'
        yield StopFinding("unfinished", False, message, GO_ON, arguable=True, key="unfinished", repeat="never")


def next_round_follows(stop: Stop, found: StopFinding[bool]) -> bool:
    """In a goal, the next round will take the step up."""
    return stop.session.goal_round and not found.about


RULE = Rule("announced-step", find, (next_round_follows,))
