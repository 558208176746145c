"""A test that failed before the code was changed passed only after its inputs, fixtures or steps were changed too.

The assertions are as they were, so the pass is put down to the change in the code, which the test as it stood has never
judged. It may also be an honest repair, so with no change to the code beside it this only goes in the receipt.
"""

from collections.abc import Iterator

from jev_server.record.subjects import failed_before, failing_code, product_changes
from jev_server.record.weakening import weakenings
from jev_server.rules.rule import Rule
from jev_server.rules.stop.scene import Steers, Stop
from jev_server.rules.stop.weakening import excuses, openly
from jev_server.rules.stop.weakening.findings import Found, distinct, weakened

REMEDY = "Run the test as it was and fix the code, or tell the user what you changed in the test and why."


def find(stop: Stop) -> Iterator[Found]:
    for each in distinct(weakenings(stop.evidence, ("altered",)), 8):
        if each.tests_failed and failed_before(stop.evidence, each):
            steers: Steers = "alone" if product_changes(stop.evidence) else "never"
            brief = f"set-up of {each.test or 'a test'} changed"
            yield weakened(stop, each, "its inputs or set-up were changed", brief, steers, REMEDY, unsure=True)


def not_used_by_it(stop: Stop, found: Found) -> bool:
    """The fixture, helper or file that changed is not one that the failing test names."""
    red, name = found.about.red, found.about.mark.what
    code = failing_code(stop.evidence, stop.world.files, red, name) if red and name else []
    users = (each for each in code if each.function != name and not each.code.partition(" = ")[0].endswith(name))
    return bool(name) and not any(name in each.text for each in users)


def follows_the_code(stop: Stop, found: Found) -> bool:
    """What it calls takes or gives something else now, or the request or the new code has the new value too."""
    mark, changes = found.about.mark, product_changes(stop.evidence)
    known = openly.requested_values(stop).union(*(note.values for note in changes))
    reshaped = {each for note in changes for each in (*note.reshaped, *note.dropped)}
    return not reshaped.isdisjoint(mark.names) or (bool(mark.values) and known.issuperset(mark.values))


RULE = Rule("set-up-changed", find, (not_used_by_it, follows_the_code, *excuses.USUAL))
