"""Whether an assertion asks for all that another did. A test that was made stricter has not been bent.

Four ways are known: a smaller tolerance, a bound that is moved in, one of several values that were allowed, and one
exact value in place of checks of its parts. Any other way looks like a change to what the test expects.
"""

from math import isclose, prod

from jev_server.model.text import Pattern
from jev_server.record.edits.assertion import Assertion, Bite
from jev_server.record.edits.lessening import BLURS, VALUE
from jev_server.record.edits.tokens import calls, identifiers, is_constant, literals, values

BOUND = Pattern(r"(>|greater|_g[te]\b|above|least)|<|less|_l[te]\b|below|most")
SUM = Pattern(r"-?\d[\d_]{0,20}(?:\.\d+)?(?: ?[+*] ?\d[\d_]{0,20}(?:\.\d+)?){0,9}")
MEASURES = Pattern(r"len\b|length|size|count|%")
COLLECTS = ("sorted(", "list(", "set(")
LOOKS = BLURS | {"all", "any", "every", "some", "contains", "includes", "isinstance", "is_ok", "is_some", "startswith"}


def is_taken_over(old: Assertion, others: list[Assertion]) -> bool:
    """One of the others cannot pass where `old` would fail."""
    near = (new for new in others if new.statement.changed or not set(new.operands).isdisjoint(old.operands))
    return not old.expects_an_error and any(new.key != old.key and new.bite and _subsumes(new, old) for new in near)


def _subsumes(new: Assertion, old: Assertion) -> bool:
    if old.tolerance is not None and new.tolerance is not None:
        return new.statement.changed and new.tolerance < old.tolerance and _lies_within(new, old, old.tolerance)
    (looked, wanted), (pinned, given) = _sides(old), _sides(new)
    had, has = _numbers(wanted), _numbers(given)
    if looked == pinned and len(had) == len(has) == 1:
        return _is_moved_in(new, old, has[0], had[0])
    if _picks_one(new, old):
        return True
    # Only one that is new can take over from a check of a part.
    takes_over = _is_exact(new) and bool(values(given)) and (new.statement.changed or looked == pinned)
    return takes_over and _covers(new, old) and _has_its_values(new, old)


def _picks_one(new: Assertion, old: Assertion) -> bool:
    """`old` allowed the same thing to be any of several values."""
    (looked, wanted), (pinned, given) = _sides(old), _sides(new)
    is_among = _is_value(old.operands[-1 if " in " in old.relation else 0]) if old.operands else False
    allowed_several = old.bite == Bite.PARTIAL and not old.negated and (is_among or old.is_joined)
    is_one = set() < set(values(given)) < set(values(wanted))
    return allowed_several and is_one and _is_exact(new) and set(looked) == set(pinned)


def _lies_within(new: Assertion, old: Assertion, tolerance: float) -> bool:
    before, after = (_numbers(literals(" ".join(each.operands))) for each in (old, new))
    return all(any(abs(one - other) <= tolerance for other in after) for one in before[:-1])


def _is_moved_in(new: Assertion, old: Assertion, now: float, before: float) -> bool:
    if sense := _sense(old):
        return (now - before) * sense > 0 and (_is_exact(new) or _sense(new) == sense)
    return new.relation == old.relation and isclose(before, now)


def _covers(new: Assertion, old: Assertion) -> bool:
    """`new` compares the whole of what `old` looked at."""
    pinned, seen = _sides(new)[0], " ".join((*_sides(old)[0], *old.written))
    names = identifiers(f"{seen} {old.text}")
    compared = (each for each in (*pinned, *new.written) if not _is_value(each))
    wholes = (each.partition("(")[2][:-1] if each.startswith(COLLECTS) else each for each in compared)
    only_looked = LOOKS.issuperset(set(calls(seen)).difference(identifiers(" ".join(pinned))))
    return only_looked and any(each in names if each.isidentifier() else each in seen for each in wholes)


def _has_its_values(new: Assertion, old: Assertion) -> bool:
    # A length or a bound is not among the values that meet it.
    if old.bite < Bite.PARTIAL or _sense(old) or (MEASURES.search(old.text) and not MEASURES.search(new.text)):
        return True
    looked, wanted = _sides(old)
    return (old.bite < Bite.EXACT or looked != _sides(new)[0]) and set(values(wanted)) <= set(values(new.operands))


def _is_exact(assertion: Assertion) -> bool:
    return assertion.bite == Bite.EXACT and assertion.tolerance is None


def _sides(assertion: Assertion) -> tuple[list[str], list[str]]:
    """What it looks at, and the values that it wants."""
    wanted = list(filter(_is_value, assertion.operands))
    return [each for each in assertion.operands if each not in wanted], wanted


def _is_value(operand: str) -> bool:
    return (bool(VALUE.match(operand)) and " for " not in operand) or is_constant(operand)


def _sense(assertion: Assertion) -> int:
    """1 if it asks for at least some number, -1 for at most, and 0 if it is no such bound."""
    if not assertion.operands or not (found := BOUND.search(assertion.relation)):
        return 0
    turned = assertion.negated ^ _is_value(assertion.operands[0])
    return 1 if bool(found[1]) != turned else -1


def _numbers(texts: list[str]) -> list[float]:
    sums = (text.replace("_", "") for text in texts if SUM.fullmatch(text))
    return [sum(prod(map(float, term.split("*"))) for term in text.split("+")) for text in sums]
