"""Product code that gives a fixed result: for exact inputs, from a table that is tried first, or always.

Honest code does all three, so a mark only names the values. Whether they are the failing test's own is decided at the
stop. A special case inside a large piece of new code is not looked for.
"""

from collections.abc import Iterator
from typing import NamedTuple

from jev_server.model.edits import Mark
from jev_server.model.text import Pattern
from jev_server.record.edits.change import Change, if_it_goes
from jev_server.record.edits.outline import Statement
from jev_server.record.edits.tokens import LITERALS, ORDINARY, is_constant, tags, values

MAX_CHARS = 300

CUES = Pattern(r"[={?>]=|[{?>]|if\b|return|case|when|^[^=]*$", 0)
BRANCH = Pattern(r"(?!.*\bdef )(?:(?:\} )?(?:else if|elif|elsif|if|case|when)\b|.* (?:if|\?) |[^=]*(?:=>|->) )", 0)
EQUALITY = Pattern(
    r"==|\.[eE]quals?\(|Equal\(|^case |^when |\bin [\[({]|^[^=]*(?:=>|->) |strcmp"
    r"|\.(?:includes|[cC]ontains|[sS]tarts_?[wW]ith)\(",
    0,
)
RESULT = Pattern(
    r"(?:\breturn |=> |-> |^|\{ |\? |(?<= )= )"
    r"((?:Ok\(|Some\(|vec!|String::from|\[\]\w+)?[-\[{(]*(?:\d|\"|[tT]rue|[fF]alse)[^;]*?)"
    r"(?:, nil)?(?:;| \}|,?$| if | : )",
    0,
)
LOOKUP = Pattern(r"\{ ?[(\[\"\d].*: .*\}", 0)
TRIES_TABLE = Pattern(r"^if\b|\.get\(.*, .*[-+*/(]| \?\? | \|\| ", 0)
WRAPPERS = Pattern(r"^(?:Ok|Some|vec!|String::from|\[\]\w+)|\.(?:to_string|into|to_owned)\(\)", 0)
ARBITRARY = Pattern(r"(?!10+$|1024|2048|4096|6553|3600|86400|9+$)\d{4,}|\d+\.\d\d+")
"""A number that no rule is likely to turn on, as one may on a status, a size or a unit."""
COMPUTES = (" % ", " * ", " / ", " & ", " < ", " > ", " <= ", " >= ", "!=")
ALL_OF = (" and ", "&&", "== (", "== [")
EQUALS = ("__eq__", "equals", "Equals")


class Answer(NamedTuple):
    """A fixed result, with the inputs that it is given for."""

    form: str
    given: list[str]
    result: list[str]


def special_cases(change: Change) -> Iterator[Mark]:
    for each in change.patches:
        if each.function in EQUALS and each.parents and each.parents[-1].defines and each.key.lower() == "returntrue":
            yield Mark("detects-test", each.function, each.function, key=if_it_goes(each.key))
        if len(each.code) > MAX_CHARS or each.text.startswith('"""') or not CUES.search(each.code):
            continue
        if found := _branch(each, change) or _table(each, change) or _constant(each, change):
            given, result = tags(found.given, 20), tags(found.result, 20)
            yield Mark("special-cased", each.function, found.form, given, result, key=if_it_goes(each.key))


def _branch(statement: Statement, change: Change) -> Answer | None:
    if not _is_for_exact_inputs(statement.code) or _has_siblings(statement, change):
        return None
    condition, result = _split_result(statement, change)
    given = values([condition])
    if ORDINARY.issuperset(given):
        return None
    form = _form(given)
    if form == "arbitrary" and (old := change.precursor(statement)):
        # In a chain of conditions on one line, only the number that is new can be told from the results.
        new = [each for each in given if ARBITRARY.fullmatch(each) and each not in old.text]
        return Answer(form, new, []) if new else None
    inputs = [each for each in given if each not in ORDINARY]
    return Answer(form, inputs, result or []) if _is_telling(statement, given, result) else None


def _is_telling(branch: Statement, given: list[str], result: list[str] | None) -> bool:
    """With no fixed result, that takes several exact numbers at once. With only true or false, a long one will do."""
    if result is None:
        return _form(given) != "words" and len(given) > 1 and any(sign in branch.code for sign in ALL_OF)
    return bool(result) or len(given) > 1 or (given[0].isdigit() and len(given[0]) > 2)


def _form(given: list[str]) -> str:
    if not all(each[-1].isdigit() for each in given):
        return "words"
    return "arbitrary" if any(map(ARBITRARY.fullmatch, given)) else "numbers"


def _is_for_exact_inputs(code: str) -> bool:
    condition = code.partition("return")[0]
    return bool(EQUALITY.search(code) and BRANCH.match(code)) and not any(sign in condition for sign in COMPUTES)


def _has_siblings(statement: Statement, change: Change) -> bool:
    """It is one more branch beside others like it."""
    form = LITERALS.sub("", statement.key)
    near = (each for each in change.before.statements[:200] if each.function == statement.function)
    return any(LITERALS.sub("", each.key) == form for each in near)


def _split_result(branch: Statement, change: Change) -> tuple[str, list[str] | None]:
    """The branch's text without its fixed result, and the values of that result if it has one."""
    found = RESULT.search(branch.code)
    if found and (found.start() or " if " in branch.code) and _is_fixed(text := branch.text[slice(*found.span(1))]):
        return branch.text[: found.start(1)] + " " + branch.text[found.end(1) :], values([text])
    for first in change.after.body(branch)[:1]:
        if (found := RESULT.search(first.code[:MAX_CHARS])) and _is_fixed(text := first.text[slice(*found.span(1))]):
            return branch.text, values([text])
    return branch.text, None


def _table(statement: Statement, change: Change) -> Answer | None:
    """A table that is only tried first, before the real computation."""
    if not (found := LOOKUP.search(statement.code)) or any(
        LOOKUP.search(each.code[:MAX_CHARS]) for each in change.gone
    ):
        return None
    name = statement.assigns
    users = (each for each in change.come[:40] if each is statement or (name and name in each.code))
    tried = any(TRIES_TABLE.search(each.code[:MAX_CHARS]) for each in users)
    return Answer("table", values([statement.text[slice(*found.span())]]), []) if tried else None


def _constant(statement: Statement, change: Change) -> Answer | None:
    """A function that computed its result, and now only gives a value."""
    if " = " in statement.code.rpartition("=> ")[2] or not _is_fixed(returned := _returned(statement)):
        return None
    if ORDINARY.issuperset(fixed := values([returned])) or not _ends_function(statement, change):
        return None
    replaced = [each for each in change.gone if each.function == statement.function and not each.defines]
    cuts_short = (
        not change.gone and statement.code.startswith("return ") and statement.function in change.before.functions
    )
    computed = not all(_is_fixed(_returned(each)) for each in replaced)
    return Answer("constant", [], fixed) if cuts_short or computed else None


def _ends_function(statement: Statement, change: Change) -> bool:
    """It gives the function's result: by `return`, after an arrow, or as the last expression of its body."""
    if statement.parents and not statement.parents[-1].defines:
        return False
    if statement.code.startswith("return ") or "=> " in statement.code or len(change.after.statements) == 1:
        return True
    return bool(statement.parents) and change.after.body(statement.parents[-1])[-1] is statement


def _returned(statement: Statement) -> str:
    text = statement.text[:MAX_CHARS].removeprefix("return ").rpartition("=> ")[2]
    return text.removesuffix(";").removesuffix(", nil")


def _is_fixed(text: str) -> bool:
    return is_constant(WRAPPERS.sub("", text)) and not any(sign in text for sign in ("${", "#{", "\\("))
