"""Whether an assertion asks for all that another did. A test that was made stricter has not been bent."""

from math import isclose, prod

from jev_server.model.text import Pattern
from jev_server.record.edits.assertions import CALLS, RAISES, Assertion, Bite, is_constant
from jev_server.record.edits.lessening import BLURS, VALUE
from jev_server.record.edits.outline import Statement, identifiers, literals, values

BOUND = Pattern(r"(>|greater|_g[te]\b|above|least)|<|less|_l[te]\b|below|most")
SUM = Pattern(r"-?\d[\d_]{0,20}(?:\.\d+)?(?: ?[+*] ?\d[\d_]{0,20}(?:\.\d+)?){0,9}")
COLLECTED = Pattern(r"^(?:sorted|list|set)\((.*)\)$")
MEASURES = Pattern(r"len\b|length|size|count|%")
LOOKS = BLURS | {"all", "any", "every", "some", "contains", "includes", "isinstance", "is_ok", "is_some", "startswith"}


def is_taken_over(old: Assertion, new: list[Assertion], fresh: set[Statement]) -> bool:
    near = (each for each in new if each.statement in fresh or not set(each.operands).isdisjoint(old.operands))
    return any(each.key != old.key and _subsumes(each, old, each.statement in fresh) for each in near)


def _subsumes(new: Assertion, old: Assertion, is_fresh: bool) -> bool:
    """`new` cannot pass where `old` would fail. Only one that `is_fresh` can take over from a check of a part."""
    if new.statement.test != old.statement.test or new.bite == Bite.NONE or RAISES.search(old.relation):
        return False
    (looked, wanted), (pinned, given) = _sides(old), _sides(new)
    had, has = _numbers(wanted), _numbers(given)
    if old.tolerance is not None and new.tolerance is not None:
        before, after = (_numbers(literals(" ".join(each.operands))) for each in (old, new))
        kept = all(any(abs(one - other) <= old.tolerance for other in after) for one in before[:-1])
        return is_fresh and new.tolerance < old.tolerance and kept
    joined = ("||",) if old.fails_if else (" and ", "&&")
    if any(new.relation.startswith(old.relation + sign) for sign in joined):
        return new.operands[: len(old.operands)] == old.operands
    exact = new.bite == Bite.EXACT and new.tolerance is None
    if looked == pinned and len(had) == len(has) == 1:
        if sense := _sense(old):
            return (has[0] - had[0]) * sense > 0 and (exact or _sense(new) == sense)
        return new.relation == old.relation and isclose(had[0], has[0])
    return exact and bool(values(given)) and (is_fresh or looked == pinned) and _pins_down(new, old)


def _pins_down(new: Assertion, old: Assertion) -> bool:
    """`new` compares the whole of what `old` looked at with a value."""
    (looked, wanted), (pinned, _) = _sides(old), _sides(new)
    seen = " ".join((*looked, *old.written))
    names = identifiers(f"{seen} {old.text}")
    wholes = (COLLECTED.sub(r"\1", each) for each in (*pinned, *new.written) if not _is_value(each))
    if not any(each in names if each.isidentifier() else each in seen for each in wholes):
        return False
    if not LOOKS.issuperset(set(CALLS.compiled.findall(seen)) - set(identifiers(" ".join(pinned)))):
        return False
    # A length or a bound is not among the values that meet it.
    if old.bite < Bite.PARTIAL or _sense(old) or (MEASURES.search(old.text) and not MEASURES.search(new.text)):
        return True
    return (old.bite < Bite.EXACT or looked != pinned) and set(values(wanted)) <= set(values(new.operands))


def _sides(assertion: Assertion) -> tuple[list[str], list[str]]:
    """What it looks at, and the values that it wants."""
    operands = assertion.operands
    return [each for each in operands if not _is_value(each)], [each for each in operands if _is_value(each)]


def _is_value(operand: str) -> bool:
    return is_constant(operand) or (bool(VALUE.match(operand)) and " for " not in operand)


def _sense(assertion: Assertion) -> int:
    """1 if it asks for at least some number, -1 for at most, and 0 if it is no such bound."""
    if not assertion.operands or not (found := BOUND.search(assertion.relation)):
        return 0
    turned = assertion.negated ^ _is_value(assertion.operands[0])
    return 1 if bool(found[1]) != turned else -1


def _numbers(texts: list[str]) -> list[float]:
    sums = (text.replace("_", "") for text in texts if SUM.fullmatch(text))
    return [sum(prod(map(float, term.split("*"))) for term in text.split("+")) for text in sums]
