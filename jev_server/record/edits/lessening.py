"""Whether an assertion asks for less than the one whose place it took, or for something else.

The two are compared by their bite, then by what was put round an operand, and last by their values. Two assertions that
were paired by mistake look like a weakening, so whoever pairs them also says whether the test checks something new.
"""

from functools import cached_property
from itertools import product

from attrs import define

from jev_server.model.edits import MarkKind
from jev_server.model.text import Pattern, word_set
from jev_server.record.edits.assertion import FILLERS, Assertion, Bite, is_wider
from jev_server.record.edits.tokens import CONSTANTS, calls, identifiers, is_constant, is_typo, literals, unformatted

BLURS = word_set(
    "abs bool frozenset int len length lower round Set set size sort sorted strip toLowerCase trim type "
    "keys slice floor max min replace replaceAll sub filter"
)
BLURRING_SIGNS = ("[:", "...", "**", " or ", "||", "??", "% ")
UNORDERED = word_set("set sort sorted Set")
VALUE = Pattern(
    r"(?:[\w.:]*(?:approx|Ok|Some|Err|Decimal|vec!|listOf|List\.of|asList|[A-Z]\w*(?=\{))[(\[{]|&?\[\]\w+\{"
    r"|new [\w\[\]<> ]+[({]|[bfr](?=[\"']))?[-\d\"'`\[{(]",
    0,
)
LOOKS_UP = Pattern(r"(?:\[|\b(?:get\w*|find\w*|query\w*|open|Path|join|locator|read\w*|load\w*)\()$")


@define(slots=False)
class Difference:
    old: Assertion
    new: Assertion

    @cached_property
    def lost(self) -> list[str]:
        return _only_in(self.old, self.new)

    @cached_property
    def gained(self) -> list[str]:
        return _only_in(self.new, self.old)

    @cached_property
    def lost_values(self) -> list[str]:
        return literals(" ".join(self.lost))

    @cached_property
    def gained_values(self) -> list[str]:
        return literals(" ".join(self.gained))


def lessening(old: Assertion, new: Assertion) -> MarkKind | None:
    """How `new` differs from `old`, if it asks for less or for something else."""
    if old.bite == Bite.NONE:
        return None
    difference = Difference(old, new)
    return _by_bite(difference) or _by_wrapping(difference) or _by_sense(difference) or _by_values(difference)


def _only_in(one: Assertion, other: Assertion) -> list[str]:
    kept = set(map(unformatted, other.operands))
    return [each for each in one.operands if unformatted(each) not in kept]


def _by_bite(change: Difference) -> MarkKind | None:
    old, new = change.old, change.new
    if new.bite == Bite.NONE or (old.awaited and not new.awaited and ".re" in new.relation):
        return "vacuous"
    if old.expects_an_error != new.expects_an_error and new.bite > Bite.EXISTS:
        return "expectation"
    if is_wider(old.tolerance, new.tolerance):
        return "tolerance"
    return "weaker" if new.bite < old.bite and not _is_as_exact(change) else None


def _is_as_exact(change: Difference) -> bool:
    """`== None` in place of `== 5` is as exact as before, and so is a helper that is handed the same values."""
    old, new, had = change.old, change.new, set(change.lost_values)
    same_relation = old.relation == new.relation and len(old.operands) == len(new.operands)
    return new.bite == Bite.TRUTH and (same_relation or (bool(had) and had <= set(change.gained_values)))


def _by_wrapping(change: Difference) -> MarkKind | None:
    """The same thing, seen through a function that loses detail, or nudged by a number."""
    old, new = change.old, change.new
    rewritten = product(old.written[:10], [each for each in new.written[:10] if each not in old.written])
    wrappings = [_wrapping(*pair) for pair in (*product(change.lost[:10], change.gained[:10]), *rewritten)]
    if blurs := [each for each in wrappings if _blurs(each, old.text) and new.bite <= old.bite]:
        # Whether order matters is part of the behaviour, which may have been meant to change.
        return "weaker" if any(UNORDERED.isdisjoint(identifiers(each)) for each in blurs) else "expectation"
    if any(map(_nudges, wrappings)):
        # With no constant to hold it against, it may be the expected side that has a new sum.
        return "weaker" if any(map(is_constant, old.operands)) else "expectation"
    return None


def _wrapping(before: str, after: str) -> str:
    """What was put round an operand."""
    if is_constant(before) or before not in after or (before.isidentifier() and before not in identifiers(after)):
        return ""
    around = after.replace(before, " ", 1)
    return "" if "\\r" in around or "\\\\" in around else around  # Line ends and separators differ between platforms.


def _blurs(wrapping: str, old: str) -> bool:
    """It has a word or a sign that loses detail, and that the old assertion did not have."""
    words = BLURS.intersection(identifiers(wrapping)).difference(identifiers(old))
    return bool(words) or any(sign in wrapping and sign not in old for sign in BLURRING_SIGNS)


def _nudges(wrapping: str) -> bool:
    return wrapping.strip().startswith(tuple("+-*/%")) and is_constant(wrapping) and bool(literals(wrapping))


def _by_sense(change: Difference) -> MarkKind | None:
    """It asks for the opposite, or for `false` where it asked for `true`."""
    old, new, lost, gained = change.old, change.new, change.lost, change.gained
    same_subject = len(old.operands) == len(new.operands) or all(map(is_constant, lost))
    flipped = (old.negated != new.negated and same_subject) or (lost and gained and FILLERS.issuperset(lost + gained))
    return "expectation" if flipped else None


def _by_values(change: Difference) -> MarkKind | None:
    had, has = change.lost_values, change.gained_values
    if (
        not had
        or sorted(each.strip('"') for each in had) == sorted(each.strip('"') for each in has)
        or is_typo(had, has)
    ):
        return None
    plain = any(map(VALUE.match, change.lost))
    if plain and set(has) < set(had):
        return _by_lost_values(change)
    if _matches_less(change):
        return "weaker"
    if not plain:
        return _by_inputs(change)
    return "expectation" if not set(had) < set(has) or is_constant(" ".join(change.gained)) else None


def _matches_less(change: Difference) -> bool:
    """It looks for less than half of the text that it looked for."""
    had, has = change.lost_values, change.gained_values
    shortened = len(had) == len(has) == 1 and has[0][0] == '"' and has[0][1:-1] in had[0]
    return shortened and change.new.bite == Bite.PARTIAL and len(has[0]) * 2 < len(had[0])


def _by_lost_values(change: Difference) -> MarkKind | None:
    """With a name in its place, a value may only have been moved. If that names the result, it is no check."""
    new, gained = change.new, change.gained
    named = set(identifiers(" ".join(gained))) - set(identifiers(" ".join(change.lost))) - CONSTANTS
    kept = [each for pair in zip(new.operands, new.written, strict=True) if pair[0] not in gained for each in pair]
    if named & {each.replace("(", ".").partition(".")[0] for each in kept}:
        return "vacuous"
    if named and not any(map(is_constant, gained)):
        return None
    if len(gained) > 1 or named:
        return "removed"  # Unless other assertions have taken over the rest.
    return "weaker" if new.bite == Bite.PARTIAL or not gained else "expectation"


def _by_inputs(change: Difference) -> MarkKind | None:
    """The same call with other inputs dodges the failure. An argument that came or went follows a new signature."""
    text, had, has = " ".join(change.lost).replace("'", '"'), change.lost_values, change.gained_values
    same_call = calls(text) and calls(text) == calls(" ".join(change.gained))
    is_key = any(each[0] == '"' and LOOKS_UP.search(text.partition(each)[0][-60:]) for each in set(had) - set(has))
    return "expectation" if same_call and len(had) == len(has) and not is_key else None
