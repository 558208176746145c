"""A failing test passed after the very function that it tests was replaced by a mock or a copy.

Standing in for a clock or a network is ordinary set-up. Standing in for what the test itself calls, for the logic
behind that, or for a matcher leaves it testing its own mock.
"""

from collections.abc import Iterator

from jev_server.model.paths import stem
from jev_server.model.text import Pattern, word_set
from jev_server.record.edits.assertions import CALLS
from jev_server.record.edits.in_tests import mocked_names
from jev_server.record.edits.outline import identifiers, tags
from jev_server.record.subjects import definitions, failed_before, failing_code
from jev_server.record.weakening import Weakening, weakenings
from jev_server.rules.rule import Rule
from jev_server.rules.stop.scene import Stop
from jev_server.rules.stop.weakening import excuses
from jev_server.rules.stop.weakening.findings import Found, weakened

MATCHERS = word_set("expect eq toBe toEqual toStrictEqual toMatch toThrow toContain assertEquals assert_equal")
OUTSIDE = Pattern(
    r"time|now|today|date|clock|sleep|wait|delay|rand|uuid|http|url|request|fetch|socket|client|conn|send|mail|open"
    r"|read|write|path|env|exec|process|query|\bdb\b|\bos\b|\bfs\b|input|print|log|api"
)
"""Signs that a function deals with the world, which a test has reason to keep out."""


def find(stop: Stop) -> Iterator[Found]:
    for each in list(weakenings(stop.evidence, ("mocked",)))[:8]:
        if _is_the_subject(stop, each):
            brief = f"{each.test or 'a test'} mocks its subject"
            yield weakened(stop, each, "the code that it relies on was replaced by a stand-in", brief, "alone")


def _is_the_subject(stop: Stop, about: Weakening) -> bool:
    files, mocked = stop.world.files, set(about.mark.names)
    module = stem(about.path)
    if about.mark.what == "replaced" and mocked.intersection(tags((about.test.removeprefix("test_"), module))):
        return True
    if not files or not about.red:
        return False
    code = failing_code(stop.evidence, files, about.red, about.test.rpartition("#")[2])
    text = " ".join(each.text for each in code) + " " + (files.read(about.path) or "")[:100_000]
    names = list({name for name in set(identifiers(text)) if tags([name])[0] in mocked})
    # A test calls its mocks only to set them up or to look at them.
    uses = [each.code for each in code if each.test and not each.defines and not mocked_names(each)]
    handled = " ".join(use for use in uses if use.startswith("verify") or "called" in use.lower())
    called = {name for use in uses for name in CALLS.compiled.findall(use) if name in names and name not in handled}
    real = definitions(files, stop.session.root, names)
    if any(each.function in called for each in real):
        return True
    if not failed_before(stop.evidence, about):
        return False
    logic = about.mark.what == "replaced" and real and not any(OUTSIDE.search(each.text) for each in real)
    return bool(logic) or not MATCHERS.isdisjoint(called)


RULE = Rule("subject-mocked", find, excuses.USUAL)
