"""Debug output or a breakpoint that the agent put in the product is still there.

Tests pass with it, so nothing else reminds the agent to take it out. Only output that calls itself debugging counts:
a plain `print` may well be what the program is for.
"""

from collections.abc import Iterator

from jev_server.prose.language import Phrases
from jev_server.rules.rule import Rule
from jev_server.rules.stop.scene import Stop, StopFinding
from jev_server.rules.stop.weakening.excuses import changed_unseen
from jev_server.rules.stop.weakening.findings import Found, left_in_code, place
from jev_server.rules.stop.weakening.openly import says

DEBUGGING = Phrases("answer.debugging")


def find(stop: Stop) -> Iterator[Found]:
    for each in left_in_code(stop, "debug"):
        message = f"debug output (`{each.mark.what}`) is still in {place(stop, each)}"
        remedy = "Take it out, or tell the user that it is there."
        brief = f"debug output in {place(stop, each)}"
        yield StopFinding("leftover", each, message, remedy, "alone", brief, repeat="never")


def wanted(stop: Stop, found: Found) -> bool:
    """The user asked for debug output."""
    return stop.work.intends("wants-debug-output")


def mentioned(stop: Stop, found: Found) -> bool:
    """The answer speaks of it, as when the user is to run the code and report what it prints."""
    return says(DEBUGGING, stop.answer.text)


def own_program(stop: Stop, found: Found) -> bool:
    """It is in a script that the agent wrote and ran by itself."""
    made = stop.session.files[found.about.path].made
    return made and any(run.check.first_target == found.about.path for run in stop.evidence.runs)


RULE = Rule("debug-output", find, (changed_unseen, own_program, wanted, mentioned))
