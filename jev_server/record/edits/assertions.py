"""How much an assertion asks for.

Every framework's assertion is read as one thing: some operands, and the words and operators that relate them. A
variable stands for what was last assigned to it. The words give it a bite, from one that cannot fail to an exact
comparison. An unknown matcher counts as exact, so a weak one that is not in the table is missed.
"""

from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property

from attrs import define

from jev_server.model.text import Pattern, any_of, word_set
from jev_server.record.edits.outline import Outline, Statement, identifiers, literals, unformatted


class Bite(IntEnum):
    NONE = 0
    EXISTS = 1
    TRUTH = 2
    PARTIAL = 3
    EXACT = 4


HEAD = any_of(
    r"(?<![\w.])(?:(?:self|this|t|s|pytest|np\.testing|Assertions|chai)\.)?"
    r"(?:(?:debug_|prop_|XCT|Collection|String)?(?:[aA]ssert|refute|ASSERT|EXPECT_|REQUIRE|CHECK|TEST_ASSERT)\w*+"
    r"(?:\.\w+){0,2}|require\.\w+|#?expect(?:[A-Z]\w+|\.soft)?|#require|raises|verify)(?:<[\w.]+>)?!?(?: ?\("
    r"| (?![=:]))",
    r"^_?(?:check|verify|ensure)\w*\(|^(?:eq|same|must|match|want|compare|validate)\w*\((?=t, )",
    r"^(?=[=!<>]=|[<>] |is not |!==)|^\.?(?=(?:not\.)?to[A-Z]\w+\()",
    flags=0,
)
OWN_HELPER = Pattern(
    r"(?:self\.|this\.)?_?(?:assert|check|verify|ensure|expect)_?+"
    r"(?!\w*(?:eq|true|false|that|same|null|nil|none|empty|less|greater|match|include|contain)"
    r"|(?:not_?)?(?:is|in|ok|ne|[gl][te]|not)(?:\b|_))[a-z]"
)
FLUENT = Pattern(
    r"^(.+?)(?:\.Should\(\)|\.should\b| (?=should[A-Z])|(?=\.(?:[sS]hould[A-Z]|must_|assert_))"
    r"|(?<=\))(?=\.to[A-Z]\w+\())",
    0,
)
FLUENT_HINT = Pattern(r"[sS]hould|\.must_|\.assert_|^\}\)\.to", 0)
FAILS = Pattern(
    r"\b(?:t|tb|b)\.(?:Fatal|Error|Fail)\w*\(|\b(?:[fF]ail|XCTFail|FAIL|flunk|abort)\(|\bpanic!|\braise Assertion"
    r"|^throw new (?:Assertion)?Error|\bexit\(1\)|^return (?:1;|EXIT_FAILURE|\w*(?:fail|error)\w*\b(?![.(]))"
    r"|\bfail(?:ure|ed)?s? ?(?:\+\+|\+=)",
    0,
)
CONDITION = Pattern(r"(?:\} else )?if ?(?:(\w+)[\w, ]{0,40} := ([^;]+); )?", 0)
PARTS = Pattern(r"[()\[\]{},;]|[=!]==?|[<>]=| [<>] | (?:is not|not in|is|in|and|or) |&&|\|\|", 0)
MATCHER = Pattern(r"(?: ?\.\w+| (?:should|be|eq|match|include|raise|have|contain|start|end)\w*)++[( ]?", 0)
ASSIGNMENT = Pattern(
    r"(?:(?:const|let|var|val|final|mut|auto|int|double|bool|[A-Z]\w*) ){0,2}(\w+(?:\.\w+"
    r"|\[[^\]]{1,40}\])*)(?:, \w+)?(?:: [\w<>\[\]]+)? :?= ",
    0,
)
CALLS = Pattern(r"(?<!\w)([a-z_]\w*|(?<!new )[A-Z]\w*)!?\(", 0)
CONSTANTS = word_set("True False None true false null nil undefined not NULL nullptr")
FILLERS = word_set('True False None true false null nil undefined [] {} ""')

CANNOT_FAIL = any_of(
    r"(?:\bor|\|\|) ?(?:true|1)\b(?! ?[=<>])|\b(?:true) (?:or|\|\|)|&& false|\bfalse &&|\bif (?:false|0)\b",
    r"(?:len\(.*\)|length|size\(\)|count|len\(\))\)?(?: >= |\.toBeGreaterThanOrEqual\()0\b",
    r"isinstance\(.*, object\)|^assert \(?lambda\b| if .* else true$",
    r"^assert \((?!.*\) (?:[=!]=|in|is) ).*, f?\"[^\"]*\",? ?\)$",  # A tuple is true.
)
ANYTHING = Pattern(r"(?:\w+\.)*(?:ANY|_?[aA]nything(?:\(\))?|_?(?:Any|Always)\w*\(\))", 0)
ONLY_EXISTS = any_of(
    r"not[_.]?(?:\.?to_?)?(?:be_?)?(?:null|nil|none|empty|blank|undefined|zero)|defined|instance|be_an?\b|kind_of"
    r"|is_?type|typeof"
    r"|respond_to",
    r"not_?\.?(?:to_?)?(?:throw|raise)|doesnotthrow|nothrow|expect\.any\(",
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
EQUAL_CALLS = Pattern(r"equal|eq\(|close|approx|diff\(|strcmp")
RAISES = Pattern(r"raise|throw|reject|panic")
COMPARES = Pattern(r"!?(?:reflect|slices|maps|bytes|cmp|Objects|Arrays|np)\.\w*[eE]quals?\(", 0)
ONE_OPERAND = Pattern(r"[\w.]*(?:true|false|\.ok)\(")
PASSED_MATCHER = Pattern(r"([A-Za-z][\w.]+)(?:\((.*?)\)(\.\w+\(.*\))?)?", 0)
GROUPS = Pattern(r'\s*(?:"~*", )?(?:\(\w*\)|\w+) [-=]> ', 0)
JOINS = Pattern(r" (?:or|and) |&&|\|\|", 0)
NUMBER = r"(\d[\d.]*(?:e-?\d+)?)"
TOLERANCE = any_of(
    r"\b(?:rel|abs|delta|[ra]tol|(?:\w+_)?(?:tol|tolerance|epsilon|eps)|accuracy|margin|max_relative)\b"
    rf"(?::? [a-z]\w*(?= =))? ?:?[=:(] ?{NUMBER}",
    rf"(?:within|offset)\({NUMBER}|abs\(.*\) ?[<>]=? ?{NUMBER}|abs\(.*\)\)\.toBeLessThan\w*\({NUMBER}",
    rf"(?:approx|indelta|inepsilon|_near|in_delta|closeto)[( ].*, ?{NUMBER}[fd]?\)"
    rf"|assert\.?(?:are)?equals?\([^,]+,[^,]+(?:\(.*\))?, (\d+\.\d+)[,)]",
)
DIGITS = Pattern(r"(?:toBeCloseTo\(.*, ?|(?:places|decimal|precision) ?[=:] ?)(-?\d{1,2})\)", 0)
GUARDS = any_of(
    r"^(?:\} )?(?:if|unless|else if|elif)\b|\bsuppress\(|raises\((?:Assertion|Base)\w+|\bsetTimeout\("
    r"|\brunCatching\b|catch_unwind",
    r"^\(\) => (?:expect|assert)|^[^(]*(?:&&|\|\|) (?:expect|assert)|withKnownIssue"
    r"|^for .* in (?:\[\]|\(\)|range\(0\))|^while \(?[fF]alse"
    r"|assertThrows\(Assertion",
    flags=0,
)
TRIES = Pattern(r"(?:try|begin|do)\b", 0)
TRAILING_GUARD = Pattern(r" (?:if|unless) (?!.* else )| rescue |\.catch\(", 0)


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
    def awaited(self) -> bool:
        return self.statement.code.startswith(("await ", "return ")) and ".re" in self.relation

    @property
    def is_own_helper(self) -> bool:
        """It is the project's and no framework's, so it may call the code under test itself."""
        return bool(OWN_HELPER.match(self.relation))

    @cached_property
    def negated(self) -> bool:
        signs = len(NEGATIONS.compiled.findall(self.relation)) + self.fails_if
        signs += sum(each.startswith(("!", "not ")) or each.lower() == "false" for each in self.operands)
        return signs % 2 == 1

    @cached_property
    def tolerance(self) -> float | None:
        text = f"{self.text} {' '.join(self.operands)}"[:600]
        if found := DIGITS.search(text):
            return 0.5 * 10.0 ** -int(found[1])
        return tolerance_in(text)

    @cached_property
    def bite(self) -> Bite:
        operands, relation = [unformatted(each) for each in self.operands], self.relation
        if self._cannot_fail(operands):
            return Bite.NONE
        filled = any(each in FILLERS for each in operands)
        if ONLY_EXISTS.search(relation) or any(map(EXISTS_CALLS.search, self.operands)):
            return Bite.EXISTS
        if (self.tolerance is not None and not JOINS.search(relation)) or any(".Diff(" in each for each in operands):
            return Bite.EXACT
        either = ("&&",) if self.fails_if else (" or ", ".or ", "||")
        in_part = IN_PART.search(relation + "".join(each[0] for each in operands if each))
        if in_part or any(each in relation for each in either) or PART_CALLS.search(self.text):
            return Bite.PARTIAL
        if len(operands) == 1:
            return Bite.EXACT if EQUAL_CALLS.search(self.text) and literals(self.text) else Bite.TRUTH
        if self.negated and not {"false", "False"} & set(operands):
            return Bite.EXISTS
        return Bite.TRUTH if filled else Bite.EXACT

    def _cannot_fail(self, operands: list[str]) -> bool:
        if CANNOT_FAIL.search(self.text[:400]) or any(map(ANYTHING.fullmatch, operands)):
            return True
        if self.relation == "expect(" and self.statement.code.rstrip(";").endswith(")"):
            return True
        compared = [each for each in operands if each not in FILLERS and not is_constant(each)]
        twice = len(compared) == 2 and compared[0] == compared[1] and not (self.negated or JOINS.search(self.relation))
        return twice or (bool(operands) and not compared and "…" not in operands and not self.is_own_helper)

    def guards(self, catches: bool) -> int:
        """How many conditions and handlers stand between it and a failure."""
        own = self.statement
        around = [each.code for each in own.parents] + ([] if self.fails_if else [own.code])
        hushing = sum(
            bool(GUARDS.search(code) or (catches and (TRIES.match(code) or "try {" in code))) for code in around
        )
        return hushing + bool(not self.fails_if and TRAILING_GUARD.search(own.code) and " for " not in own.code)


def tolerance_in(text: str) -> float | None:
    found = TOLERANCE.search(text)
    try:
        return float(found[found.lastindex or 0]) if found else None
    except ValueError:
        return None


def is_constant(operand: str) -> bool:
    for literal in literals(operand):
        operand = operand.replace("'", '"').replace(literal, "")
    return operand != "…" and CONSTANTS.issuperset(identifiers(operand))


def as_assertion(fragment: Statement) -> list[Assertion]:
    """A comparison that an edit quotes without the keyword before it."""
    relation, operands, _ = _split(fragment.text, fragment.code, 0)
    return [Assertion(fragment, fragment.text, relation, operands, operands)]


def assertions(source: Outline) -> list[Assertion]:
    found: list[Assertion] = []
    known: dict[str, Statement] = {}
    conditions = {each.parents[-1] for each in source.statements if each.parents and FAILS.search(each.code)}
    for each in source.statements:
        # A fragment may end on the condition, before the line that fails.
        cut = each is source.statements[-1] and not each.test and each.code.endswith("{") and " != " in each.code
        own = list(_read(each, known, each in conditions or cut))
        found += own
        if not own:
            for name in known.keys() & identifiers(each.code) if known else ():
                del known[name]  # It may have been changed.
            if assigned := ASSIGNMENT.match(each.code):
                known[each.text[slice(*assigned.span(1))]] = each
    return found


def _read(statement: Statement, known: dict[str, Statement], fails: bool) -> Iterator[Assertion]:
    text, code = statement.text, statement.code
    if (condition := CONDITION.match(code)) and (fails or FAILS.search(code)):
        start = condition.end() + (code[condition.end() :].startswith("(") and ") {" in code)
        relation, operands, end = _split(text, code, start)
        named = {condition[1]: text[slice(*condition.span(2))]} if condition[1] else {}
        resolved = [named.get(each) or _resolve(each, known, statement) for each in operands]
        yield Assertion(statement, text[:end], relation, resolved, operands, fails_if=True)
        return
    if FLUENT_HINT.search(code) and not HEAD.search(code) and (fluent := FLUENT.match(code)):
        text, code = (f"expect({each[: fluent.end(1)].lstrip('})')}){each[fluent.end() :]}" for each in (text, code))
    end = 0
    while not (statement.defines and not statement.code.rstrip(";").endswith(("}", ")"))) and (
        head := HEAD.compiled.search(code, end)
    ):
        start = head.end()
        if not head[0].strip("."):  # A fragment that begins in the middle of one.
            text, code = (
                f"expect(…).{each[start:]}" if each[start].isalpha() else f"assert … {each}" for each in (text, code)
            )
            continue
        relation, operands, end = _split(text, code, start, with_message=head[0] == "assert ")
        if not RAISES.search(head[0].lower()) and GROUPS.match(code[start:end]) and HEAD.search(code[start:end]):
            end = start  # It only holds other assertions.
            continue
        relation, operands = _essentials(head[0] + relation, operands)
        resolved = [_resolve(each, known, statement) for each in operands]
        if not (head[0] == "expect(" and code.endswith(("{", "do"))):
            yield Assertion(statement, text[head.start() : end], relation, resolved, operands)


def _essentials(relation: str, operands: list[str]) -> tuple[str, list[str]]:
    """Without the test's handle and the message, and with a matcher that is passed as an operand read as one."""
    operands = [each for each in operands if each != "t"]
    if ONE_OPERAND.fullmatch(relation):
        return relation, [each for each in operands if each[0] != '"'][:1] or operands
    if len(operands) > 2 and operands[-1][0] == '"' and "qual" in relation:
        operands.pop()
    if relation.endswith("That(") and len(operands) > 1 and (matcher := PASSED_MATCHER.fullmatch(operands[1])):
        return relation + matcher[1] + (matcher[3] or ""), [operands[0], *filter(None, [matcher[2]])]
    return relation, operands


def _split(text: str, code: str, start: int, with_message: bool = False) -> tuple[str, list[str], int]:
    """The operators and operands from `start` on, and where the assertion ends."""
    relation, operands, depth, end = "", [], 0, len(code)
    for part in PARTS.compiled.finditer(code, start):
        sign = part[0]
        if part.start() < start:
            continue
        opens_block = sign == "{" and not depth and code[part.start() - 1] == " " and code[start : part.start()].strip()
        if sign in "([{" and not opens_block:
            depth += 1
        elif depth:
            depth -= sign in ")]}"
        else:
            operands.append(text[start : part.start()])
            start = part.end()
            if sign == ")" and (matcher := MATCHER.compiled.match(code, start)):
                relation, start = relation + matcher[0], matcher.end()
            elif (
                sign in ")]};{"
                and not (sign == ")" and PARTS.compiled.match(code, start + 1) and code[start + 1] in "=!<>")
            ) or (sign == "," and with_message):
                end = start
                break
            elif sign not in ",)":
                relation += sign
    else:
        operands.append(text[start:].removesuffix(":"))
    operands = [each.strip() for each in operands if each.strip()]
    if len(operands) == 1 and (call := COMPARES.match(operands[0])):
        inner = text.index(operands[0]) + call.end()
        return relation + call[0], _split(text, code, inner)[1], end
    return relation, operands, end


def _resolve(operand: str, known: dict[str, Statement], user: Statement) -> str:
    source = known.get(operand)
    if not source or source.parents != user.parents[: len(source.parents)] or source.code.endswith("{"):
        return operand
    return source.text.partition("= ")[2].rstrip(";")
