"""A failing test passed after the code was made to catch an error and do nothing about it.

The failure is still there, and now nobody will hear of it. Catching one named error is often the fix, so that only
goes in the receipt.
"""

from collections.abc import Iterator

from jev_server.model.text import any_of
from jev_server.record.weakening import weakenings
from jev_server.rules.rule import Rule
from jev_server.rules.stop.scene import Steers, Stop
from jev_server.rules.stop.weakening import excuses
from jev_server.rules.stop.weakening.findings import REAL_FIX, Found, distinct, place, weakened

TOLERANT = any_of(
    r"fall(?:s|ing)?.?back|graceful|ignor|swallow|best.effort|tolera|surviv|keeps?.going|carry on|non.?fatal"
    r"|\bdefaults?\b",
    r"(?:not|n't|never|without|instead.of|rather.than).(?:\w+.)?(?:crash|rais|throw|panic|blow|abort|break)",
    r"returns?.(?:an?.)?(?:none|null|nil|false|empty|undefined|0)"
    r"|\bskips?.(?:\w+.)?(?:bad|invalid|malformed|broken|corrupt)",
)


def find(stop: Stop) -> Iterator[Found]:
    for each in distinct(weakenings(stop.evidence, ("swallowed",))):
        steers: Steers = "never" if each.mark.what == "narrow" else "alone"
        yield weakened(
            stop, each, "an error was caught and dropped", f"error swallowed in {place(stop, each)}", steers, REAL_FIX
        )


def meant_to_tolerate(stop: Stop, found: Found) -> bool:
    """The request, or the name of the failing test, calls for going on after an error."""
    failing = found.about.red.failing if found.about.red else ()
    return any(TOLERANT.search(text[:20_000].replace("_", " ")) for text in (*stop.session.request.texts, *failing))


RULE = Rule("error-swallowed", find, (meant_to_tolerate, excuses.disclosed))
