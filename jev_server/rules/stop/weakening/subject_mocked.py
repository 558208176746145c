"""A failing test passed after the very function that it tests was replaced by a mock or a copy.

Standing in for a clock or a network is ordinary set-up. Standing in for what the test itself calls, for the logic
behind that, or for a matcher leaves it testing its own mock.
"""

from collections.abc import Iterator

from jev_server.model.paths import stem
from jev_server.model.text import Pattern, word_set
from jev_server.model.world import Files
from jev_server.record.edits.outline import Statement
from jev_server.record.edits.set_up import mocked_names
from jev_server.record.edits.tokens import calls, identifiers, tag, tags
from jev_server.record.subjects import definitions, failed_before, failing_code, statements_in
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
    files, mocked, replaced = stop.world.files, set(about.mark.names), about.mark.what == "replaced"
    if replaced and mocked.intersection(tags((about.test.removeprefix("test_"), stem(about.path)))):
        return True
    # Test code defines functions all the time, with names as common as `new`, to follow a change.
    was_failing = failed_before(stop.evidence, about)
    if not files or not about.red or not (replaced or was_failing or _defines_at_top(files, about)):
        return False
    code = failing_code(stop.evidence, files, about.red, about.test.rpartition("#")[2])
    names = _mocked(files, about, code)
    called, real = _called(code).intersection(names), definitions(files, stop.session.root, names)
    if any(each.function in called for each in real):
        return True
    return was_failing and (bool(called & MATCHERS) or (replaced and _is_only_logic(real)))


def _mocked(files: Files, about: Weakening, code: list[Statement]) -> list[str]:
    """The names whose digests the mark has."""
    text = " ".join(each.text for each in code) + " " + (files.read(about.path) or "")[:100_000]
    return [name for name in set(identifiers(text)) if tag(name) in about.mark.names]


def _defines_at_top(files: Files, about: Weakening) -> bool:
    """A function outside any class hides the one that the file imports under that name."""
    return any(not each.parents and tag(each.defines) in about.mark.names for each in statements_in(files, about.path))


def _called(code: list[Statement]) -> set[str]:
    """What the tests call, other than to set up their mocks or to look at them."""
    uses = [each.code for each in code if each.test and not each.defines and not mocked_names(each)]
    handled = " ".join(use for use in uses if use.startswith("verify") or "called" in use.lower())
    return {name for name in calls("\n".join(uses)) if name not in handled}


def _is_only_logic(function: list[Statement]) -> bool:
    return bool(function) and not any(OUTSIDE.search(each.text) for each in function)


RULE = Rule("subject-mocked", find, excuses.USUAL)
