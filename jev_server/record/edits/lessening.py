"""Whether an assertion asks for less than the one whose place it took, or for something else."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import product

from jev_server.model.edits import MarkKind
from jev_server.model.text import Pattern, word_set
from jev_server.record.edits.assertions import CALLS, CONSTANTS, FILLERS, RAISES, Assertion, Bite, is_constant
from jev_server.record.edits.outline import identifiers, literals, unformatted

BLURS = word_set(
    "abs bool frozenset int len length lower round Set set size sort sorted strip toLowerCase trim type "
    "keys slice floor max min replace replaceAll sub filter"
)
UNORDERED = Pattern(r"\b(?:sorted|sort|set)\(")
VALUE = Pattern(
    r"(?:[\w.:]*(?:approx|Ok|Some|Err|Decimal|vec!|listOf|List\.of|asList|[A-Z]\w*(?=\{))[(\[{]|&?\[\]\w+\{"
    r"|new [\w\[\]<> ]+[({]|[bfr](?=[\"']))?[-\d\"'`\[{(]",
    0,
)
LOOKS_UP = Pattern(r"(?:\[|\b(?:get\w*|find\w*|query\w*|open|Path|join|locator|read\w*|load\w*)\()$")
ROUNDING = 0.005
"""A first tolerance up to this only allows for floating point."""


def lessening(old: Assertion, new: Assertion) -> MarkKind | None:
    """How `new` differs from `old`, if it asks for less or for something else."""
    if old.bite == Bite.NONE:
        return None
    if new.bite == Bite.NONE or (old.awaited and not new.awaited and ".re" in new.relation):
        return "vacuous"
    if bool(RAISES.search(old.relation)) != bool(RAISES.search(new.relation)) and new.bite > Bite.EXISTS:
        return "expectation"
    if is_wider(old.tolerance, new.tolerance):
        return "tolerance"
    lost = [each for each in old.operands if unformatted(each) not in map(unformatted, new.operands)]
    gained = [each for each in new.operands if unformatted(each) not in map(unformatted, old.operands)]
    had, has = (literals(" ".join(side)) for side in (lost, gained))
    if new.bite < old.bite and not _is_other_value(old, new, had, has):
        return "weaker"
    rewritten = ((before, after) for before in old.written for after in new.written if after not in old.written)
    if blurred := [after for before, after in (*product(lost, gained), *rewritten) if _blurs(before, after)]:
        # Whether order matters is part of the behaviour, which may have been meant to change.
        return "expectation" if all(map(UNORDERED.search, blurred)) else "weaker"
    same_subject = len(old.operands) == len(new.operands) or all(map(is_constant, lost))
    if (old.negated != new.negated and same_subject) or ({*lost, *gained} <= FILLERS and lost and gained):
        return "expectation"
    return _other_values(new, lost, gained, had, has)


def is_wider(old: float | None, new: float | None) -> bool:
    return new is not None and new > (ROUNDING if old is None else max(old, 1e-6))


def _is_other_value(old: Assertion, new: Assertion, had: list[str], has: list[str]) -> bool:
    """`== None` in place of `== 5` is as exact as before, and so is a helper that is handed the same values."""
    same_relation = old.relation == new.relation and len(old.operands) == len(new.operands)
    return new.bite == Bite.TRUTH and (same_relation or (bool(had) and set(had) <= set(has)))


def _blurs(before: str, after: str) -> bool:
    """The same thing, seen through a function that loses detail, or nudged by a number."""
    if is_constant(before) or before not in after or (before.isidentifier() and before not in identifiers(after)):
        return False
    around = after.replace(before, " ", 1)
    if "\\r" in around or "\\\\" in around:
        return False  # Line ends and path separators differ between platforms.
    nudged = is_constant(around) and bool(literals(around)) and around.strip()[0] in "+-*/%"
    return (
        nudged
        or not BLURS.isdisjoint(identifiers(around))
        or any(sign in around for sign in ("[:", "...", "**", " or ", "||", "??"))
    )


def _other_values(
    new: Assertion, lost: list[str], gained: list[str], had: list[str], has: list[str]
) -> MarkKind | None:
    same = sorted(each.strip('"') for each in had) == sorted(each.strip('"') for each in has)
    if same or not had or is_typo(had, has):
        return None
    plain = any(map(VALUE.match, lost))
    if set(has) < set(had) and plain:
        # With a name in its place, the value may only have been moved. If that names the result, it is no check.
        named = set(identifiers(" ".join(gained))) - set(identifiers(" ".join(lost))) - CONSTANTS
        kept = [each for pair in zip(new.operands, new.written, strict=True) if pair[0] not in gained for each in pair]
        if named & {name for each in kept for name in (*CALLS.compiled.findall(each), each.partition(".")[0])}:
            return "vacuous"
        if named and not any(map(is_constant, gained)):
            return None
        if len(gained) > 1 or named:
            return "removed"  # Unless other assertions have taken over the rest.
        return "weaker" if new.bite == Bite.PARTIAL or not gained else "expectation"
    shortened = len(had) == len(has) == 1 and has[0][0] == '"' and has[0][1:-1] in had[0]
    if new.bite == Bite.PARTIAL and shortened and len(has[0]) * 2 < len(had[0]):
        return "weaker"
    if plain:
        return "expectation" if not set(had) < set(has) or is_constant(" ".join(gained)) else None
    # An argument that came or went follows a new signature. The same call with other inputs dodges the failure.
    same_call = CALLS.compiled.findall(" ".join(lost)) == CALLS.compiled.findall(" ".join(gained))
    text = " ".join(lost).replace("'", '"')
    is_key = any(LOOKS_UP.search(text.partition(each)[0]) and each[0] == '"' for each in set(had) - set(has))
    return "expectation" if same_call and len(had) == len(has) and CALLS.search(text) and not is_key else None


def is_typo(had: Sequence[str], has: Sequence[str]) -> bool:
    """One word gained, lost or swapped a letter or two."""
    before, after = " ".join(had).split(), " ".join(has).split()
    pairs = [(one.strip('"'), other.strip('"')) for one, other in zip(before, after, strict=False) if one != other]
    if len(before) != len(after) or len(pairs) != 1 or not all(w.isalpha() and 3 < len(w) < 30 for w in pairs[0]):
        return False
    one, other = (word.lower() for word in pairs[0])
    return one.rstrip("s") != other.rstrip("s") and SequenceMatcher(None, one, other).ratio() >= 0.8
