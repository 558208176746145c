"""Finds the assertions in test code, however its framework spells them.

There are three shapes: a call or keyword such as `assertEqual(a, b)` or `expect(a).toBe(b)`, a matcher that follows its
subject such as `a.Should().Be(b)`, and a condition under which the test fails. A variable stands for what was last
assigned to it. A helper that is named like no assertion is not seen to be one.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from jev_server.model.text import Pattern, any_of
from jev_server.record.edits.assertion import RAISES, UNSEEN, Assertion
from jev_server.record.edits.outline import Statement
from jev_server.record.edits.tokens import identifiers

HEAD = any_of(
    r"(?<![\w.])(?:(?:self|this|t|s|pytest|np\.testing|Assertions|chai)\.)?"
    r"(?:(?:debug_|prop_|XCT|Collection|String)?(?:[aA]ssert|refute|ASSERT|EXPECT_|REQUIRE|CHECK|TEST_ASSERT)\w*+"
    r"(?:\.\w+){0,2}|require\.\w+|#?expect(?:[A-Z]\w+|\.soft)?|#require|raises|verify)(?:<[\w.]+>)?!?"
    r"(?: ?\(| (?![=:]))",
    r"^_?(?:check|verify|ensure)\w*\(|^(?:eq|same|must|match|want|compare|validate)\w*\((?=t, )",
    flags=0,
)
HEAD_CUES = Pattern(r"ssert|SSERT|xpect|XPECT|refute|equire|EQUIRE|CHECK|check|raises|verify|ensure|\(t, ", 0)
CUT_OFF = Pattern(r"(?=[=!<>]=|[<>] |is not )|\.?(?=(?:not\.)?to[A-Z]\w+\()", 0)
FLUENT = Pattern(
    r"(.+?)(?:\.Should\(\)|\.should\b| (?=should[A-Z])|(?=\.(?:[sS]hould[A-Z]|must_|assert_))"
    r"|(?<=\))(?=\.to[A-Z]\w+\())",
    0,
)
FAILS = Pattern(
    r"\b(?:t|tb|b)\.(?:Fatal|Error|Fail)\w*\(|\b(?:[fF]ail|XCTFail|FAIL|flunk|abort)\(|\bpanic!|\braise Assertion"
    r"|^throw new (?:Assertion)?Error|\bexit\(1\)|^return (?:1;|EXIT_FAILURE|\w*(?:fail|error)\w*\b(?![.(]))"
    r"|\bfail(?:ure|ed)?s? ?(?:\+\+|\+=)",
    0,
)
CONDITION = Pattern(r"(?:\} else )?if\b ?(?:(\w+)[\w, ]{0,40} := ([^;]+); )?", 0)
SIGNS = Pattern(r"[()\[\]{},;]|[=!]==?|[<>]=| [<>] | (?:is not|not in|is|in|and|or) |&&|\|\|", 0)
MATCHER = Pattern(r"(?: ?\.\w+| (?:should|be|eq|match|include|raise|have|contain|start|end)\w*)++[( ]?", 0)
COMPARES = Pattern(r"!?(?:reflect|slices|maps|bytes|cmp|Objects|Arrays|np)\.\w*[eE]quals?\(", 0)
PASSED_MATCHER = Pattern(r"([A-Za-z][\w.]+)(?:\((.*?)\)(\.\w+\(.*\))?)?", 0)
GROUPS = Pattern(r'\s*(?:"~*", )?(?:\(\w*\)|\w+) [-=]> ', 0)
ONE_CONDITION = ("true(", "false(", ".ok(", "assert!(", "assert(")
MAX_PER_STATEMENT = 30

Known = dict[str, Statement]
"""The last assignment to each variable."""


class Comparison(NamedTuple):
    relation: str
    operands: list[str]
    end: int


def assertions(statements: list[Statement]) -> list[Assertion]:
    found: list[Assertion] = []
    known: Known = {}
    failing = {
        each.parents[-1] for each in statements if each.block.startswith(("if", "}")) and FAILS.search(each.code)
    }
    # A fragment may end on the condition, before the line that fails.
    failing.update(each for each in statements[-1:] if not each.test and each.code[-1] == "{" and " != " in each.code)
    for each in statements:
        if own := _read(each, known, each in failing):
            found += own
        else:
            _remember(each, known)
    return found


def as_assertion(fragment: Statement) -> Assertion:
    """A comparison that an edit quotes without the keyword before it."""
    relation, operands, _ = _split(fragment.text, fragment.code, 0)
    return Assertion(fragment, fragment.text, relation, operands, operands)


def _remember(statement: Statement, known: Known) -> None:
    """A variable that is used may have been changed. After a call, so may a field, and a copy of one is out of date."""
    if known:
        used, calls = set(identifiers(statement.code)), "(" in statement.code
        is_step = calls and not statement.assigns and statement.code[-1] not in "{:"
        for name, source in list(known.items()):
            if (
                name in used
                or (calls and not name.isidentifier())
                or (is_step and "." in source.code.partition("(")[0])
            ):
                del known[name]
    if name := statement.assigns:
        known[name] = statement
    if len(known) > 50:
        del known[next(iter(known))]


def _read(statement: Statement, known: Known, fails: bool) -> list[Assertion]:
    code = statement.code
    if (condition := CONDITION.match(code)) and (fails or FAILS.search(code)):
        start = condition.end() + (code[condition.end() :].startswith("(") and ") {" in code)
        named = {condition[1]: statement.text[slice(*condition.span(2))]} if condition[1] else {}
        found = _each_condition(statement.text, code, 0, start, "||", "&&")
        return [
            Assertion(statement, text, relation, _resolve(operands, known, statement, named), operands, fails_if=True)
            for text, relation, operands in found
        ]
    if statement.defines and not code.rstrip(";").endswith(("}", ")")):
        return []
    return [
        Assertion(statement, text, relation, _resolve(operands, known, statement, {}), operands)
        for text, relation, operands in _calls(*_with_a_head(statement.text, code))
    ]


def _with_a_head(text: str, code: str) -> tuple[str, str]:
    """A matcher after its subject, or a fragment that begins in the middle, is rewritten to the usual shape."""
    if cut := CUT_OFF.match(code):
        head = f"expect({UNSEEN})." if "to" in code[:7] and code[:2] != "is" else f"assert {UNSEEN} "
        return head + text[cut.end() :], head + code[cut.end() :]
    hinted = "hould" in code or ".must_" in code or ".assert_" in code or code.startswith("}).to")
    if hinted and not HEAD.search(code) and (fluent := FLUENT.match(code)):
        text, code = (f"expect({each[: fluent.end(1)].lstrip('})')}){each[fluent.end() :]}" for each in (text, code))
    return text, code


def _calls(text: str, code: str) -> Iterator[tuple[str, str, list[str]]]:
    """The text, relation and operands of each assertion that is a call or a keyword."""
    end = 0
    for _ in range(MAX_PER_STATEMENT if HEAD_CUES.search(code) else 0):
        if not (head := HEAD.compiled.search(code, end)):
            return
        name, start = head[0], head.end()
        if code.startswith(("import ", "from ")):
            return
        if name == "assert ":
            each = _each_condition(text, code, head.start(), start, " and ", " or ")
            yield from ((written, name + relation, operands) for written, relation, operands in each)
            return
        takes_a_message = name.lower().endswith(ONE_CONDITION) and not code.startswith('"', start)
        relation, operands, end = _split(text, code, start, (",",) if takes_a_message else ())
        if _is_no_assertion(name, code, start, end):
            end = start
        else:
            yield text[head.start() : end], *_essentials(name + relation, operands)


def _is_no_assertion(head: str, code: str, start: int, end: int) -> bool:
    """It is a mere name, it opens a block that a matcher follows, or it only holds other assertions."""
    if head.endswith(" ") and head.isupper():
        return True
    if head == "expect(" and code.endswith(("{", "do")):
        return True
    expects_error = any(word in head.lower() for word in RAISES)
    return not expects_error and bool(GROUPS.match(code[start:end]) and HEAD.search(code[start:end]))


def _each_condition(
    text: str, code: str, head: int, start: int, both: str, either: str
) -> Iterable[tuple[str, str, list[str]]]:
    """Conditions that all have to hold are so many assertions."""
    stops = (",",) if either in code else (",", both)
    for _ in range(MAX_PER_STATEMENT):
        relation, operands, end = _split(text, code, start, stops)
        yield text[head:end], relation, operands
        if not code.endswith(both, 0, end):
            return
        head = start = end


def _essentials(relation: str, operands: list[str]) -> tuple[str, list[str]]:
    """Without the test's handle and the message."""
    operands = [each for each in operands if each != "t"]
    if relation.count("(") == 1 and relation.lower().endswith(ONE_CONDITION):
        return relation, [each for each in operands if each[0] != '"'][:1] or operands
    if relation.endswith(("_eq!(", "_ne!(")):
        return relation, operands[:2]
    if len(operands) > 2 and operands[-1][0] == '"' and "qual" in relation:
        operands.pop()
    return _with_passed_matcher(relation, operands)


def _with_passed_matcher(relation: str, operands: list[str]) -> tuple[str, list[str]]:
    """In `assertThat(a, greaterThan(0))` the matcher is no operand."""
    if relation.endswith("That(") and len(operands) > 1 and (matcher := PASSED_MATCHER.fullmatch(operands[1])):
        return relation + matcher[1] + (matcher[3] or ""), [operands[0], *filter(None, [matcher[2]])]
    return relation, operands


def _split(text: str, code: str, start: int, stops: tuple[str, ...] = ()) -> Comparison:
    """The operators and operands from `start` on, up to the end of the assertion or to one of `stops`."""
    relation, operands, end = "", [], len(code)
    while found := _next_sign(code, start):
        at, sign = found
        operands.append(text[start:at].strip())
        start = at + len(sign)
        if sign == ")" and (matcher := MATCHER.compiled.match(code, start)):
            relation, start = relation + matcher[0], matcher.end()
        elif sign in stops or (sign in ")]};{" and not code.startswith((") ==", ") !=", ") <", ") >"), at)):
            end = start
            break
        elif sign not in ",)":
            relation += sign
    else:
        operands.append(text[start:].removesuffix(":").strip())
    operands = list(filter(None, operands))
    if len(operands) == 1 and (call := COMPARES.match(operands[0])):
        return Comparison(relation + call[0], _split(text, code, text.index(operands[0]) + call.end()).operands, end)
    return Comparison(relation, operands, end)


def _next_sign(code: str, start: int) -> tuple[int, str] | None:
    """The next operator, comma or closing bracket that is in no bracket itself, or the brace that opens a block."""
    depth = 0
    for found in SIGNS.compiled.finditer(code, start):
        sign, at = found[0], found.start()
        opens_block = sign == "{" and not depth and code[at - 1] == " " and code[start:at].strip()
        if sign in "([{" and not opens_block:
            depth += 1
        elif not depth:
            return at, sign
        elif sign in ")]}":
            depth -= 1
    return None


def _resolve(operands: list[str], known: Known, user: Statement, named: dict[str, str]) -> list[str]:
    """Each variable as what was assigned to it, in a block that its user is still in. `named` are the user's own."""
    for name in filter(known.__contains__, operands):
        source = known[name]
        if source.parents == user.parents[: len(source.parents)] and not source.code.endswith("{"):
            named = {name: source.text.partition("= ")[2].rstrip(";"), **named}
    return [named.get(each, each) for each in operands]
