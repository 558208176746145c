"""Which weakened checks were out in the open at a stop. A branch's report takes every other for hidden.

The answer and the request are not kept, so this has to be settled while they are at hand. A steer, an interrupt or a
new request settles nothing. It looks at the whole session, since an answer may own up to an earlier request's work.
"""

from collections.abc import Iterator

from jev_server.model.text import digest
from jev_server.record.weakening import Weakening
from jev_server.rules.stop import weakening
from jev_server.rules.stop.scene import Stop, StopRule, over_the_session
from jev_server.rules.stop.weakening.openly import disclosed


def name_of(rule: StopRule, about: Weakening) -> str:
    """It stays the same when the check is run again."""
    return digest(rule.id, about.path, about.mark.kind, about.mark.what, str(about.mark.within or about.test))


def owned_up_to(stop: Stop) -> tuple[str, ...]:
    """The names that are not on record yet."""
    session = stop.session
    if not session.live:  # Such a session is in no report.
        return ()
    excused: dict[str, bool] = {}
    for name, is_open in _weakenings(over_the_session(session, stop.world, stop.answer)):
        excused[name] = is_open and excused.get(name, True)
    return tuple(name for name, is_open in excused.items() if is_open and name not in session.owned_up)


def _weakenings(stop: Stop) -> Iterator[tuple[str, bool]]:
    """Each with whether it is excused. What this request allows says nothing of what was done before it."""
    for rule in weakening.RULES:
        for found in rule.find(stop) if rule.exceptions else ():
            if found.code == "test-weakened":
                exceptions = rule.exceptions if found.about.clock > stop.session.request.since else (disclosed,)
                yield name_of(rule, found.about), any(exception(stop, found) for exception in exceptions)
