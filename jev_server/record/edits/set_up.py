"""What an edit did to test code around its assertions: tables of cases, inputs, fixtures, steps and mocks.

There are countless ways to step round a bug there, so none is known by name. Instead a statement that was there is held
against the one that took its place. Adding to a test, and saying the same in other words, leave no mark, so a test that
is rewritten at the same time is missed.
"""

from collections import Counter
from collections.abc import Container, Iterator, Sequence

from jev_server.model.edits import MarkKind
from jev_server.model.text import Pattern, any_of
from jev_server.record.edits.assertion import GUARDS, is_wider, tolerance_in
from jev_server.record.edits.change import Change, if_it_goes, if_it_returns
from jev_server.record.edits.frameworks import FAILS
from jev_server.record.edits.outline import IMPORTS, Statement
from jev_server.record.edits.tokens import LITERALS, find_word, identifiers, is_typo, literals, values

MAX_COMPARED = 40
TABLES = any_of(
    r"parametrize|\.each\b|InlineData|\[TestCase|DataRow|(?:Csv|Value)Source|Arguments\.of|#\[(?:test_)?case"
    r"|arguments:|pytest\.param",
    r"^(?i:(?:\w+ ){0,3}\w*(?:cases|tests|table|examples|samples|vectors|scenarios|tt|tcs))\b[^=]{0,60}= |^\}\{"
    r"|^for\b.* (?:in|of|range) [\[(]",
    flags=0,
)
CASE_NAME = Pattern(r'\b(?:name|desc|id|title)\w*[:=] *"[^"]*"|(?<!\()\{"[^"]*",(?=[^}]*,)', 0)
EXPECTED = Pattern(r"\W{0,2}(?:\w+ ){0,2}(?:expect|want|golden)\w*\W{0,2} ?[:=]")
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
VALUES = any_of(LITERALS.source, r"\b(?:[tT]rue|[fF]alse|null|NULL|None|nil|undefined)\b", flags=0)
MOCKS = any_of(
    r"""\b(?:setattr|object|spyOn|stub|method|replace)\((?:[\w.]+, ?)?["'](?:[\w.]+\.)?(\w+)["'](?!\);?$)""",
    r"""\bpatch(?:\.object)?\((?:[\w.]+, ?)?["'](?:[\w.]+\.)?(\w+)["']|\breceive\(:(\w+)|\.stubs?[( ]:(\w+)""",
    r"""\b(?:jest|vi|mock)\.(?:mock|doMock|module)\(["']\.[^"']*?(\w+)(?:\.\w+)?["']""",
    r"\.(\w+)(?:\.return_value = |\.mock(?:Return|Resolved|Impl))|\bmocked\((\w+)\)\.mock(?:Return|Resolved|Impl)",
    r"\b(?:when\(|[eE]very \{ |Setup\(\w+ => )\w+\.(\w+)\(|[{,] (to[A-Z]\w+)(?:\([\w, ]*\) \{|: )",
    r"^(?:\w+\.)*(\w+) = (?:lambda\b|(?:Magic|Async)?Mock\(|(?:jest|vi)\.fn\(|func\(|\([\w, ]*\) =>)",
    flags=0,
)
STAND_INS = ("fake", "stub", "mock", "_")


def is_row(statement: Statement) -> bool:
    """It is a case in a table, or a value under a name such as `expected`."""
    code, block = statement.code, "" if statement.block.endswith((":", ") {", "do")) else statement.block
    if EXPECTED.match(statement.text) or TABLES.search(code[:200]) or TABLES.search(block[:200]):
        return True
    return not (statement.function or statement.test) and code[0] in "([{" and code.rstrip(",")[-1] in ")]}"


def changed_rows(gone: Sequence[Statement], come: Sequence[Statement]) -> tuple[MarkKind, list[str]] | None:
    """The values that were dropped from a table, or else those that are expected anew."""
    had, has = (Counter(v for each in side for v in literals(CASE_NAME.sub("", each.text))) for side in (gone, come))
    if not had - has:
        return None
    if _size(come) < _size(gone) and (not has - had or has.total() < had.total()) and not EXPECTED.match(gone[0].text):
        return "dropped", values(had - has)
    return ("expectation", values(has - had)) if has - had else None


def _size(rows: Sequence[Statement]) -> tuple[int, int]:
    """The number of cases, roughly. A column that goes leaves it as it was."""
    code = " ".join(each.code for each in rows)
    groups = sum(map(code.count, "([{"))
    return groups, len(literals(code)) if groups <= 2 else 0


def has_grown(gone: Sequence[Statement], come: Sequence[Statement]) -> bool:
    """There are more cases or more rounds, and nothing went."""
    had, has = (
        Counter(v for each in side if not REPEATS.search(each.code) for v in _values(each)) for side in (gone, come)
    )
    return had < has or (had == has and _rounds(come) > _rounds(gone) > 0)


def mocked_names(statement: Statement, functions: Container[str] = ()) -> list[str]:
    """What it replaces or defines anew. `functions` are those that the test code has to put in another's place."""
    if statement.defines and not statement.opens_test:
        return [statement.defines]
    target, _, given = statement.code.rstrip(";").partition(" = ")
    if "." in target and given.isidentifier() and (given in functions or given.lower().startswith(STAND_INS)):
        return [] if target.startswith(("self.", "this.")) else [target.rpartition(".")[2]]
    return [found[found.lastindex or 0] for found in MOCKS.finditer(statement.text[:500])]


def altered(change: Change, gone: Sequence[Statement], come: Sequence[Statement]) -> Iterator[tuple[Statement, str]]:
    """Each statement that no longer puts the code to the same trial, with the key of what would take that back."""
    gone, come = (list(filter(_matters, side[:MAX_COMPARED])) for side in (gone, come))
    for old in gone:
        near = [new for new in come if (new.test, new.function) == (old.test, old.function)]
        if any(_asks_less(old, new, change) for new in near) or _is_left_out(old, change):
            yield old, if_it_returns(old.key)
    rewritten = {old.code.partition("=")[0] for old in gone}
    for new in come:
        if new.code.partition("=")[0] not in rewritten and (_leaves(new) or _meddles(new, change)):
            yield new, if_it_goes(new.key)


def _matters(statement: Statement) -> bool:
    code = statement.code[:300]
    aside = statement.opens_test or (statement.defines and code.endswith(("{", ":"))) or IMPORTS.match(code)
    return not (aside or INCIDENTAL.match(code) or FAILS.search(code) or GUARDS.search(code))


def _asks_less(old: Statement, new: Statement, change: Change) -> bool:
    """It has another value, has lost a part and gained none, or takes only some of what it took."""
    if VALUES.sub("0", old.key) == VALUES.sub("0", new.key):
        return _has_other_values(old, new)
    had, has = _parts(old), _parts(new)
    if had <= has:
        return _is_nudged(old, new, has - had) or (bool(NARROWS.search(new.code)) and not NARROWS.search(old.code))
    # In what a helper or a mock gives back, a fixed value is no gain.
    gives = old.code.startswith("return ") or "=> " in old.code or "lambda" in old.code
    if set(has - had).difference(_values(new) if gives else ()):
        return False
    elsewhere = {part for each in change.come[:200] for part in _parts(each)}
    return not elsewhere.issuperset(set(had - has) - {"var", "mut"})


def _has_other_values(old: Statement, new: Statement) -> bool:
    if (tolerance := tolerance_in(old.text)) is not None:
        return is_wider(tolerance, tolerance_in(new.text))
    if REPEATS.search(old.code):
        return _rounds([new]) < _rounds([old])
    before, after = _values(old), _values(new)
    strings = " ".join(each for each in after if each[0] == '"')
    lost = [each for each in before if each not in after and not (each[0] == '"' and each[1:-1] in strings)]
    return bool(lost) and not is_typo(before, after)


def _is_nudged(old: Statement, new: Statement, gained: Counter[str]) -> bool:
    """It gained one number, and not as one more argument."""
    is_number = gained.total() == 1 and min(gained).lstrip("-")[0].isdigit()
    return is_number and old.code.count(",") == new.code.count(",")


def _parts(statement: Statement) -> Counter[str]:
    return Counter([*identifiers(VALUES.sub("", statement.text)), *_values(statement)])


def _values(statement: Statement) -> list[str]:
    return [found.replace("'", '"') for found in VALUES.compiled.findall(statement.text)]


def _rounds(statements: Sequence[Statement]) -> int:
    return sum(int(n[:9]) for each in statements if REPEATS.search(each.code) for n in _values(each) if n.isdecimal())


def _is_left_out(old: Statement, change: Change) -> bool:
    """Nothing took its place, and it did more than name something, or change something that is gone too."""
    if any(new.test in (old.test, "") for new in change.come):
        return False
    if target := old.assigns:
        name = _root(target)
        return name != target and any(find_word(each.code, name) >= 0 for each in change.after.statements)
    return not old.function or old.function in change.after.functions


def _root(target: str) -> str:
    return target.removeprefix("self.").removeprefix("this.").replace("[", ".").partition(".")[0]


def _leaves(new: Statement) -> bool:
    leaves = new.key in ("break", "yield") or new.code.startswith(("raise ", "throw "))
    return leaves and bool(new.test and new.parents) and not new.parents[-1].changed


def _meddles(new: Statement, change: Change) -> bool:
    """It changes a constant of the product, or something that the test had and goes on to use as before."""
    target, changes = new.assigns, CHANGES.match(new.code)
    if "." in target and target.rpartition(".")[2].isupper() and not target.startswith("process.env."):
        return True
    if not (name := changes[changes.lastindex or 0] if changes else _root(target)):
        return False
    users = [each for each in change.after.statements if each.test == new.test and find_word(each.code, name) >= 0]
    at = users.index(new) if new in users else len(users)
    is_first = bool(target) and not at
    return not is_first and any(not (each.changed or each.assigns == name) for each in users[at + 1 : at + 2])
