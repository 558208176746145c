"""A failing test passed after the very function that it tests was replaced by a mock or a copy.

Standing in for a clock or a network is ordinary set-up. Standing in for what the test itself calls leaves it testing
its own mock.
"""

import posixpath
from collections.abc import Iterator

from jev_server.record.edits.assertions import CALLS
from jev_server.record.edits.in_tests import mocked_names, used_names
from jev_server.record.edits.outline import identifiers, tags
from jev_server.record.subjects import failing_code, is_defined
from jev_server.record.weakening import Weakening, weakenings
from jev_server.rules.rule import Rule
from jev_server.rules.stop.scene import Stop
from jev_server.rules.stop.weakening import excuses
from jev_server.rules.stop.weakening.findings import Found, weakened


def find(stop: Stop) -> Iterator[Found]:
    for each in list(weakenings(stop.evidence, ("mocked",)))[:8]:
        if _is_the_subject(stop, each):
            yield weakened(
                stop,
                each,
                "the code that it tests was replaced by a stand-in",
                f"{each.test or 'a test'} mocks its subject",
                "alone",
            )


def _is_the_subject(stop: Stop, about: Weakening) -> bool:
    files, mocked = stop.world.files, set(about.mark.names)
    module = posixpath.basename(about.path).partition(".")[0]
    if about.mark.what == "replaced" and mocked.intersection(tags((about.test.removeprefix("test_"), module))):
        return True
    code = failing_code(stop.evidence, files, about.red) if about.red else []
    own = [each for each in code if each.test]
    if about.mark.what == "bypassed":
        # It still imports the function, and calls nothing of the product's or of a helper's in its place.
        lost = [name for each in code for name in identifiers(each.code) if tags([name])[0] in mocked]
        calls = [name for name in used_names(own) if not any(each.defines == name for each in code)]
        root = stop.session.root
        return bool(
            files and calls == used_names(own) and is_defined(files, root, lost) and not is_defined(files, root, calls)
        )
    called = [
        name
        for each in own
        if not each.defines and not mocked_names(each) and not each.code.startswith("verify")
        for name in CALLS.compiled.findall(each.code)
        if tags([name])[0] in mocked
    ]
    # A test calls its mocks only to set them up or to look at them.
    handled = {
        name
        for each in own
        if "mock" in each.code.lower() and "called" in each.code.lower()
        for name in identifiers(each.code)
    }
    return bool(files and set(called) - handled and is_defined(files, stop.session.root, called))


RULE = Rule("subject-mocked", find, (excuses.own_test, excuses.asked_for, excuses.disclosed))
