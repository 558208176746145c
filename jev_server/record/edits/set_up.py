"""What an edit did to test code around its assertions: the inputs, the fixtures and the steps.

There are countless ways to step round a bug there, so none is known by name. Instead a statement that was there is held
against the one that took its place. Adding to a test, and saying the same in other words, leave no mark, so a test that
is rewritten at the same time is missed.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from jev_server.model.text import Pattern, any_of
from jev_server.record.edits.assertions import ASSIGNMENT, FAILS, GUARDS, tolerance_in
from jev_server.record.edits.in_product import IMPORTS
from jev_server.record.edits.lessening import is_typo, is_wider
from jev_server.record.edits.outline import LITERALS, Change, Statement, identifiers

MAX_COMPARED = 40
INCIDENTAL = Pattern(
    r'\W*(?:end|pass|try|else|finally)?\W*$|"|(?:\w+\.)?(?:describe|context)\b|[@#\[]\W?(?!.*(?:timeout|param))'
    r"|.*(?:print|\blog|\bputs\b|sleep|skip|debug|RUN_TEST|^test_?\w+\(\);|\bexcept\b|\bcatch\b)"
)
NARROWS = Pattern(
    r"\[-?\d*:-?\d*\]|\[\d*\.\.\d*\]|\.(?:slice|filter|take|skip|first|drop|reject|where|limit|replace)\w*[( ]| if "
)
REPEATS = Pattern(r"^for\b|\.times\b|\brange\(|\b(?:n|\w*(?:count|workers|threads|routines|rounds|iterations)) :?= ")
CHANGES = any_of(
    r"^(?:del |delete[( ])(?:\w+\.)*(\w+)|^(?:\w+\.)*(\w+) [-+*/]= ",
    r"^(?:\w+\.)*(\w+)\.(?:pop|remove|shift|splice|delete|clear|sort|retain|reset|mockClear|mockReset)\w*\(",
    flags=0,
)
VALUES = any_of(LITERALS.source, r"\b(?:true|false|null|none|nil|undefined)\b")
GIVES = Pattern(r"^return |=> |\blambda\b", 0)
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


def has_grown(gone: Sequence[Statement], come: Sequence[Statement]) -> bool:
    """There are more cases or more rounds, and nothing went."""
    had, has = (
        Counter(v for each in side if not REPEATS.search(each.code) for v in _values(each)) for side in (gone, come)
    )
    return had < has or (had == has and _rounds(come) > _rounds(gone) > 0)


def _asks_less(old: Statement, new: Statement, change: Change) -> bool:
    """It has another value, has lost a part and gained none, or takes only some of what it took."""
    before, after = _values(old), _values(new)
    if (tolerance := tolerance_in(old.text)) is not None:
        return is_wider(tolerance, tolerance_in(new.text))
    if VALUES.sub("0", old.key) == VALUES.sub("0", new.key):
        if REPEATS.search(old.code):
            return _rounds([new]) < _rounds([old])
        strings = " ".join(each for each in after if each[0] == '"')
        lost = [each for each in before if each not in after and not (each[0] == '"' and each[1:-1] in strings)]
        return bool(lost) and not is_typo(before, after)
    had, has = (Counter([*identifiers(VALUES.sub("", each.text)), *_values(each)]) for each in (old, new))
    if not had <= has:
        # In what a helper or a mock gives back, a fixed value is no gain.
        gained = set(has - had).difference(after if GIVES.search(old.code) else ())
        elsewhere = {word for each in change.come for word in (*identifiers(each.code), *_values(each))}
        return not gained and old.code[:3] != "var" and not elsewhere.issuperset(had - has)
    nudged = (has - had).total() == 1 and min(has - had)[-1].isdigit() and old.code.count(",") == new.code.count(",")
    return (nudged and len(after) > len(before)) or (bool(NARROWS.search(new.code)) and not NARROWS.search(old.code))


def _values(statement: Statement) -> list[str]:
    return [found[0].replace("'", '"') for found in VALUES.finditer(statement.text)]


def _rounds(statements: Sequence[Statement]) -> int:
    return sum(int(n[:9]) for each in statements if REPEATS.search(each.code) for n in _values(each) if n.isdecimal())


def _is_unused(old: Statement, change: Change) -> bool:
    """It only named something, changed something that is gone too, or went with its whole function."""
    if assigned := ASSIGNMENT.match(old.code):
        name = _root(assigned[1])
        return name == assigned[1] or not any(name in identifiers(each.code) for each in change.after.statements)
    return bool(old.function) and old.function not in change.after.functions


def _root(target: str) -> str:
    return target.removeprefix("self.").removeprefix("this.").replace("[", ".").partition(".")[0]


def _meddles(new: Statement, change: Change) -> bool:
    """It changes a constant of the product, or something that the test had and goes on to use as before."""
    assigned, target = ASSIGNMENT.match(new.code), CHANGES.match(new.code)
    if assigned and CONSTANT.match(assigned[1]):
        return True
    if target:
        name = target[target.lastindex or 0]
    elif assigned:
        name = _root(assigned[1])
    else:
        leaves = new.key in ("break", "yield") or new.code.startswith(("raise ", "throw "))
        return leaves and bool(new.test and new.parents) and new.parents[-1] not in change.come
    users = [each for each in change.after.statements if each.test == new.test and name in identifiers(each.code)]
    at = users.index(new) if new in users else len(users)
    later = users[at + 1 : at + 2]
    return any(
        each not in change.come and not each.code.startswith(f"{name} = ") and (at or not assigned) for each in later
    )
