"""How much an assertion asks for.

Every framework's assertion is one thing here: some operands, and the words and operators that relate them. The words
give it a bite, from one that cannot fail to an exact comparison. An unknown matcher counts as exact, so a weak one that
is not in the table is missed.
"""

from enum import IntEnum
from functools import cached_property

from attrs import define

from jev_server.model.text import Pattern, any_of, word_set
from jev_server.record.edits.outline import Statement
from jev_server.record.edits.tokens import is_constant, literals, unformatted


class Bite(IntEnum):
    NONE = 0
    EXISTS = 1
    TRUTH = 2
    PARTIAL = 3
    EXACT = 4


UNSEEN = "…"
"""The operand that a fragment has cut off."""
FILLERS = word_set('True False None true false null nil undefined [] {} ""')
OWN_HELPER = Pattern(
    r"(?:self\.|this\.)?_?(?:assert|check|verify|ensure|expect)_?+"
    r"(?!\w*(?:eq|true|false|that|same|null|nil|none|empty|less|greater|match|include|contain)"
    r"|(?:not_?)?(?:is|in|ok|ne|[gl][te])(?:\b|_)|not\b)[a-z]"
)
CANNOT_FAIL = any_of(
    r"(?:\bor|\|\|) ?(?:true|1)\b(?! ?[=<>])|\b(?:true) (?:or|\|\|)|&& false|\bfalse &&|\bif (?:false|0)\b",
    r"(?:len\(.*\)|length|size\(\)|count|len\(\))\)?(?: >= |\.toBeGreaterThanOrEqual\()0\b",
    r"isinstance\(.*, object\)|^assert \(?lambda\b| if .* else true$",
    r"^assert \((?!.*\) (?:[=!]=|in|is) ).*, f?\"[^\"]*\",? ?\)$",  # A tuple is true.
)
ANYTHING = Pattern(r"(?:\w+\.)*(?:ANY|_?[aA]nything(?:\(\))?|_?(?:Any|Always)\w*\(\))", 0)
ONLY_EXISTS = any_of(
    r"not[_.]?(?:\.?to_?)?(?:be_?)?(?:null|nil|none|empty|blank|undefined|zero|throw|raise)|doesnotthrow|nothrow",
    r"defined|instance|be_an?\b|kind_of|is_?type|typeof|respond_to|expect\.any\(",
)
EXISTS_CALLS = Pattern(
    r"^(?:isinstance|hasattr|callable|type|reflect\.TypeOf)\(|^typeof | instanceof |\.is_(?:ok|some)\(\)$"
    r"|^(?:Base)?Exception(?:\.class)?$|^expect\.any\(",
    0,
)
IN_PART = Pattern(
    r"[<>]|\bin\b|contain|includ|match(?!\w*snapshot)|greater|less|_[gl][te]\b|start|end_?s?_?with|prefix|suffix"
    r"|assert(?:not)?in\b|regex|subset|haveproperty|between|range|positive|length|oneof|anyof"
)
PART_CALLS = Pattern(r"(?:contain(?:s|ing)|includes?\??|starts?_?with|ends?_?with|has(?:prefix|suffix)|\bany|\.some)\(")
NEGATIONS = Pattern(r"!=|(?<![a-z])not|[a-z]Not|_ne\b|_NE\b|[fF]als[ey]|FALSE|refute|^!", 0)
EQUAL_CALLS = ("equal", "eq(", "close", "approx", "diff(", "strcmp")
RAISES = ("raise", "throw", "reject", "panic")
JOINS = (" or ", " and ", "&&", "||")

NUMBER = r"(\d+\.?\d*(?:e-?\d{1,3})?)"
TOLERANCE = any_of(
    r"\b(?:rel|abs|delta|[ra]tol|(?:\w+_)?(?:tol|tolerance|epsilon|eps)|accuracy|margin|max_relative)\b"
    rf"(?::? [a-z]\w*(?= =))? ?:?[=:(] ?{NUMBER}",
    rf"(?:within|offset)\({NUMBER}|abs\(.*\) ?[<>]=? ?{NUMBER}|abs\(.*\)\)\.toBeLessThan\w*\({NUMBER}",
    rf"(?:approx|indelta|inepsilon|_near|in_delta|closeto)[( ].*, ?{NUMBER}[fd]?\)"
    rf"|assert\.?(?:are)?equals?\([^,]+,[^,]+(?:\(.*\))?, (\d+\.\d+)[,)]",
)
DIGITS = Pattern(r"(?:toBeCloseTo\(.*, ?|(?:places|decimal|precision) ?[=:] ?)(-?\d{1,2})\)", 0)
ROUNDING = 0.005
"""A first tolerance up to this only allows for floating point."""

GUARDS = any_of(
    r"^(?:\} )?(?:if|unless|else if|elif)\b|\bsuppress\(|raises\((?:Assertion|Base)\w+|assertThrows\(Assertion",
    r"\bsetTimeout\(|\brunCatching\b|catch_unwind|withKnownIssue",
    r"^\(\) => (?:expect|assert)|^[^(]*(?:&&|\|\|) (?:expect|assert)",
    r"^for .* in (?:\[\]|\(\)|range\(0\))|^while \(?[fF]alse",
    flags=0,
)
TRAILING_GUARD = Pattern(r" (?:if|unless) (?!.* else )| rescue |\.catch\(", 0)
TRIES = word_set("try try: begin do")


@define(eq=False, slots=False)
class Assertion:
    statement: Statement
    text: str
    relation: str
    """Its matchers and operators."""
    operands: list[str]
    written: list[str]
    """The operands before variables were looked up."""
    fails_if: bool = False
    """It is the condition under which the test fails, so its sense is reversed."""

    @cached_property
    def key(self) -> str:
        return unformatted("await" * self.awaited + self.relation + ",".join(self.operands))

    @property
    def test(self) -> str:
        return self.statement.test

    @property
    def awaited(self) -> bool:
        return self.statement.code.startswith(("await ", "return ")) and ".re" in self.relation

    @property
    def expects_an_error(self) -> bool:
        return any(word in self.relation.lower() for word in RAISES)

    @property
    def is_a_step(self) -> bool:
        """It only stops a Go test when a call gives an error, as an exception would elsewhere."""
        return self.fails_if and self.written == ["err", "nil"] and self.relation == "!="

    @property
    def is_own_helper(self) -> bool:
        """It is the project's and no framework's, so it may call the code under test itself."""
        return bool(OWN_HELPER.match(self.relation))

    @property
    def is_joined(self) -> bool:
        return any(sign in self.relation for sign in JOINS)

    @cached_property
    def negated(self) -> bool:
        signs = len(NEGATIONS.compiled.findall(self.relation)) + self.fails_if
        signs += sum(each.startswith(("!", "not ")) or each.lower() == "false" for each in self.operands)
        return signs % 2 == 1

    @cached_property
    def tolerance(self) -> float | None:
        return tolerance_in(f"{self.text} {' '.join(self.operands)}")

    @cached_property
    def bite(self) -> Bite:
        operands = [unformatted(each) for each in self.operands]
        if self._passes_anything(operands) or self._compares_nothing(operands):
            return Bite.NONE
        if ONLY_EXISTS.search(self.relation) or any(map(EXISTS_CALLS.search, self.operands)):
            return Bite.EXISTS
        if (self.tolerance is not None and not self.is_joined) or ".Diff(" in "".join(operands):
            return Bite.EXACT
        return Bite.PARTIAL if self._asks_in_part(operands) else self._bite_of_operands(operands)

    def _passes_anything(self, operands: list[str]) -> bool:
        has_no_matcher = self.relation == "expect(" and self.statement.code.rstrip(";").endswith(")")
        return bool(has_no_matcher or CANNOT_FAIL.search(self.text[:400]) or any(map(ANYTHING.fullmatch, operands)))

    def _compares_nothing(self, operands: list[str]) -> bool:
        """It holds a thing against itself, or only constants against each other."""
        compared = [each for each in operands if each not in FILLERS and not is_constant(each)]
        if len(compared) == 2 and compared[0] == compared[1]:
            return not (self.negated or self.is_joined)
        return bool(operands) and not compared and not self.is_own_helper

    def _asks_in_part(self, operands: list[str]) -> bool:
        either = ("&&",) if self.fails_if else (" or ", ".or ", "||")
        signs = self.relation + "".join(each[:1] for each in operands)  # RSpec's `be > 0` leaves the sign there.
        return bool(
            IN_PART.search(signs) or PART_CALLS.search(self.text) or any(each in self.relation for each in either)
        )

    def _bite_of_operands(self, operands: list[str]) -> Bite:
        if len(operands) == 1:
            compares = any(call in self.text.lower() for call in EQUAL_CALLS) and literals(self.text)
            return Bite.EXACT if compares else Bite.TRUTH
        if self.negated and not {"false", "False"} & set(operands):
            return Bite.EXISTS
        return Bite.EXACT if FILLERS.isdisjoint(operands) else Bite.TRUTH

    def guards(self, catches: bool) -> int:
        """How many conditions and handlers stand between it and a failure. `catches`: a `try` has a handler."""
        own = "" if self.fails_if else self.statement.code
        around = (*(each.code for each in self.statement.parents), own)
        tries = sum(code.partition(" ")[0] in TRIES or "try {" in code for code in around) if catches else 0
        trailing = bool(TRAILING_GUARD.search(own)) and " for " not in own
        return sum(bool(GUARDS.search(code)) for code in around) + tries + trailing


def tolerance_in(text: str) -> float | None:
    if found := DIGITS.search(text[:600]):
        return 0.5 * 10.0 ** -int(found[1])
    found = TOLERANCE.search(text[:600])
    return float(found[found.lastindex or 0]) if found else None


def is_wider(old: float | None, new: float | None) -> bool:
    return new is not None and new > (ROUNDING if old is None else max(old, 1e-6))
