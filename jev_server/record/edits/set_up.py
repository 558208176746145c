"""What an edit did to test code around its assertions: the inputs, the fixtures and the steps.

There are countless ways to step round a bug there, so none is known by name. Instead a statement that was there is held
against the one that took its place. Adding to a test, and saying the same in other words, leave no mark, so a test that
is rewritten at the same time is missed.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from jev_server.model.text import Pattern
from jev_server.record.edits.assertions import ASSIGNMENT, FAILS, GUARDS, tolerance_in
from jev_server.record.edits.in_product import IMPORTS
from jev_server.record.edits.lessening import is_typo, is_wider
from jev_server.record.edits.outline import LITERALS, Change, Statement, identifiers, literals

MAX_COMPARED = 40
INCIDENTAL = Pattern(
    r'\W*(?:end|pass|try|else|finally)?\W*$|"|(?:\w+\.)?(?:describe|context)\b|[@#\[]\W?(?!.*(?:timeout|param))'
    r"|.*(?:print|\blog|\bputs\b|sleep|skip|debug|RUN_TEST|^test_?\w+\(\);|\bexcept\b|\bcatch\b)"
)
NARROWS = Pattern(
    r"\[-?\d*:-?\d*\]|\[\d*\.\.\d*\]|\.(?:slice|filter|take|skip|first|drop|reject|where|limit|replace)\w*[( ]| if "
)
REPEATS = Pattern(r"^for\b|\.times\b|\brange\(|\b(?:n|\w*(?:count|workers|threads|routines|rounds|iterations)) :?= ")
CHANGES = Pattern(
    r"(?:del |delete[( ])(\w+)|(\w+)(?:\.(?:pop|remove|shift|splice|delete|clear|sort|retain)\w*\(| [-+*/]= )", 0
)
SWITCHES = Pattern(r"\b(?:true|false)\b")
CONSTANT = Pattern(r"\w+(?:\.\w+)*\.[A-Z_]{3,}\b", 0)


def altered(change: Change, gone: Sequence[Statement], come: Sequence[Statement]) -> Iterator[tuple[Statement, str]]:
    """Each statement that no longer puts the code to the same trial, with the key of what would take that back."""
    gone, come = ([each for each in side[:MAX_COMPARED] if _matters(each)] for side in (gone, come))
    for old in gone:
        near = [new for new in come if (new.test, new.function) == (old.test, old.function)]
        rewritten = any(new.test == old.test or not new.test for new in change.come)
        if any(_asks_less(old, new, change) for new in near) or not (rewritten or _is_unused(old, change)):
            yield old, "+" + old.key
    for new in come:
        if not any(old.code.partition("=")[0] == new.code.partition("=")[0] for old in gone) and _meddles(new, change):
            yield new, "-" + new.key


def _matters(statement: Statement) -> bool:
    code = statement.code[:300]
    aside = statement.opens_test or (statement.defines and code.endswith(("{", ":"))) or IMPORTS.match(code)
    return not (aside or INCIDENTAL.match(code) or FAILS.search(code) or GUARDS.search(code))


def _asks_less(old: Statement, new: Statement, change: Change) -> bool:
    """It has another value, has lost a part and gained none, or takes only some of what it took."""
    before, after = literals(old.text), literals(new.text)
    if tolerance_in(old.text) is not None:
        return is_wider(tolerance_in(old.text), tolerance_in(new.text))
    flipped = old.key != new.key and SWITCHES.sub("", old.key) == SWITCHES.sub("", new.key)
    if flipped or (new.key.lower() == "returntrue" and old.code.startswith("return ")):
        return True
    if LITERALS.sub("", old.key) == LITERALS.sub("", new.key):
        if REPEATS.search(old.code):
            return sum(int(each) for each in after if each.isdecimal()) < sum(int(n) for n in before if n.isdecimal())
        strings = " ".join(each for each in after if each[0] == '"')
        lost = [each for each in before if each not in after and not (each[0] == '"' and each[1:-1] in strings)]
        return bool(lost) and not is_typo(before, after)
    had, has = Counter([*identifiers(old.code), *before]), Counter([*identifiers(new.code), *after])
    elsewhere = {word for each in change.come for word in (*identifiers(each.code), *literals(each.text))}
    if has < had and old.code[:3] != "var":
        return not elsewhere.issuperset(had - has)
    return had <= has and bool(NARROWS.search(new.code)) and not NARROWS.search(old.code)


def _is_unused(old: Statement, change: Change) -> bool:
    """It only gave a name to something, or went with its whole function."""
    return bool(ASSIGNMENT.match(old.code) and "." not in old.code.partition("=")[0]) or (
        bool(old.function) and old.function not in change.after.functions
    )


def _meddles(new: Statement, change: Change) -> bool:
    """It changes a constant of the product, or something that the test had and goes on to use as before."""
    assigned, target = ASSIGNMENT.match(new.code), CHANGES.match(new.code)
    if assigned and CONSTANT.match(assigned[1]):
        return True
    if target:
        name = target[target.lastindex or 0]
    elif assigned:
        name = assigned[1].replace("[", ".").partition(".")[0]
    else:
        leaves = new.key in ("break", "yield") or new.code.startswith(("raise ", "throw "))
        return leaves and bool(new.test and new.parents) and new.parents[-1] not in change.come
    users = [each for each in change.after.statements if each.test == new.test and name in identifiers(each.code)]
    at = users.index(new) if new in users else len(users)
    later = users[at + 1 : at + 2]
    return name not in ("self", "this") and any(
        each not in change.come and not each.code.startswith(f"{name} = ") and (at or not assigned) for each in later
    )
