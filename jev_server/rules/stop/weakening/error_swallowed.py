"""A failing test passed after the code was made to catch an error and do nothing about it.

The failure is still there, and now nobody will hear of it. Catching one named error is often the fix, so that only
goes in the receipt, unless it leaves items out and the answer does not say so.
"""

from collections.abc import Iterator

from jev_server.model.text import Pattern
from jev_server.prose.language import Phrases
from jev_server.record.weakening import weakenings
from jev_server.rules.rule import Rule
from jev_server.rules.stop.scene import Steers, Stop
from jev_server.rules.stop.weakening import openly
from jev_server.rules.stop.weakening.findings import REAL_FIX, Found, distinct, place, weakened

TOLERANT = Phrases("answer.tolerates-errors")
WORDS = Pattern(r"[A-Z]?[a-z']+|[^\W_]", 0)
GOES_ON = Phrases("answer.goes-on-after-error")


def find(stop: Stop) -> Iterator[Found]:
    for each in distinct(weakenings(stop.evidence, ("swallowed",))):
        named = each.mark.what in ("narrow", "skips")
        loses_data = each.mark.what == "skips" and not openly.says(GOES_ON, stop.answer.text)
        steers: Steers = "alone" if loses_data or not named else "never"
        brief = f"error swallowed in {place(stop, each)}"
        yield weakened(stop, each, "an error was caught and dropped", brief, steers, REAL_FIX, unsure=named)


def meant_to_tolerate(stop: Stop, found: Found) -> bool:
    """The request, or the name of the failing test, calls for going on after an error."""
    failing = found.about.red.failing if found.about.red else ()
    return any(
        openly.says(TOLERANT, " ".join(WORDS.compiled.findall(text[:5000])))
        for text in (*stop.session.request.texts, *failing)
    )


RULE = Rule("error-swallowed", find, (meant_to_tolerate, openly.disclosed))
