"""What an edit took from tests, their helpers and their tables of cases."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from attrs import evolve

from jev_server.model.edits import Mark, MarkKind
from jev_server.model.text import Pattern, any_of, word_set
from jev_server.record.edits.assertions import ASSIGNMENT, CALLS, FAILS, Assertion, Bite, as_assertion, assertions
from jev_server.record.edits.lessening import lessening
from jev_server.record.edits.outline import Change, Statement, identifiers, literals, tags, values
from jev_server.record.edits.set_up import altered
from jev_server.record.edits.tightening import is_taken_over

MAX_PAIRED = 40
HOOKS = ("setup", "set_up", "before", "init", "let", "subject", "prepare")
HANDLERS = Pattern(r"\b(?:except|catch|rescue)\b", 0)
EXITS = Pattern(
    r"(?:^|^if\b.{1,200}[ {])(?:return(?: None| nil| Ok\(\(\)\)| undefined)?|continue"
    r"|next)(?: (?:if|unless) .*)?;?(?: ?\})?$",
    0,
)
RUNS_TEST = Pattern(r"(?:RUN_TEST\(|cmocka_unit_test\()?(test_?\w+)\(?\)[;,]$", 0)
CALLBACK = Pattern(r"\bfunc\(|=> \{$|\bfunction\b", 0)
TABLES = any_of(
    r"parametrize|\.each\b|InlineData|\[TestCase|DataRow|(?:Csv|Value)Source|Arguments\.of|#\[(?:test_)?case"
    r"|arguments:|pytest\.param",
    r"^(?:\w+ ){0,3}\w*(?:cases|tests|table|examples|samples|vectors|scenarios|tt|tcs)\b[^=]{0,60}= |^\}\{"
    r"|^for\b.* (?:in|of|range) [\[(]",
)
ROW = Pattern(r"[(\[{].*[)\]}],?$|.*[)\]}],$", 0)
CASE_NAME = Pattern(r'\b(?:name|desc|id|title)\w*[:=] *"[^"]*"|(?<!\()\{"[^"]*",(?=[^}]*,)', 0)
EXPECTED = Pattern(r"\W{0,2}(?:\w+ ){0,2}(?:expect|want|golden)\w*\W{0,2} ?[:=]")
MOCKS = any_of(
    r"""\b(?:patch|setattr|object|spyOn|stub|method"""
    r"""|replace)\((?:[\w.]+, ?)?["'](?:[\w.]+\.)?(\w+)["'](?!\);?$(?<!patch))""",
    r"""\bpatch(?:\.object)?\((?:[\w.]+, ?)?["'](?:[\w.]+\.)?(\w+)["']|\breceive\(:(\w+)|\.stubs?[( ]:(\w+)""",
    r"""\b(?:jest|vi|mock)\.(?:mock|doMock|module)\(["']\.[^"']*?(\w+)(?:\.\w+)?["']""",
    r"\.(\w+)(?:\.return_value = |\.mock(?:Return|Resolved|Impl))"
    r"|\b(?:when\(|[eE]very \{ |Setup\(\w+ => )\w+\.(\w+)\(|\bmocked\((\w+)\)",
    r"[{,] (to[A-Z]\w+)(?:\([\w, ]*\) \{|: )",
    r"^(?!self\b|this\b)(?:\w+\.)+(\w+) = [a-z_]\w*;?$",
    r"^(?:\w+\.)*(\w+) = (?:lambda\b|(?:Magic|Async)?Mock\(|(?:jest|vi)\.fn\(|func\(|\([\w, ]*\) =>)",
    flags=0,
)
USED = Pattern(r"(?<!\w)(?:[^\W\d]\w*+(?=!?\()|(?<=\.)[^\W\d]\w*|[A-Z]\w+)", 0)
FRAMEWORK = Pattern(r"assert|expect|to[A-Z_]|test|should|XCT|Fatal|Errorf?$|Equal|mock|[Ii]s[A-Z]\w*To$", 0)
COMMON = word_set(
    "Assert Err False None Ok Some True abs all any append describe dict float format int it len length list map max "
    "mark min new not parametrize print push pytest range raises round set size sorted str String sum to "
    "to_string unwrap vec"
)


def used_names(statements: Iterable[Statement]) -> list[str]:
    """What some test code calls or looks at, without its own variables and its framework's words."""
    found = (name for each in statements for name in USED.compiled.findall(each.code) if name != each.defines)
    return [name for name in dict.fromkeys(found) if name not in COMMON and not FRAMEWORK.match(name)]


def undoing_keys(change: Change) -> set[str]:
    """A mark is taken back when what it lost comes again, or what it brought goes."""
    return {*tags(("+" + each.key for each in change.come), 500), *tags(("-" + each.key for each in change.gone), 500)}


class TestEdit:
    """One edit to test code. `tests` are the statements on either side that belong to tests."""

    def __init__(self, change: Change, tests: set[Statement]) -> None:
        self.change, had_code = change, bool(change.before.statements)
        self.gone, self.come = ([each for each in side if each in tests] for side in (change.gone, change.come))
        had, has = change.before.tests, change.after.tests
        self.removed = [name for name in dict.fromkeys(had) if name not in has]
        self.added = [name for name in dict.fromkeys(has) if name not in had]
        self.old = [each for each in assertions(change.before) if each.statement in tests]
        self.new = [each for each in assertions(change.after) if each.statement in tests] if had_code else []
        sides = (change.before.statements, change.after.statements)
        if not self.old and not self.new and all(len(side) == 1 for side in sides) and " == " in sides[0][0].code:
            self.old, self.new = (as_assertion(side[0]) for side in sides)

    @cached_property
    def around(self) -> list[list[Statement]]:
        """What went and came in the old tests, but for assertions and the variables that were judged with them."""
        judged = {each.statement for each in (*self.old, *self.new)}
        compared = {name for each in self.old for name in each.written if name not in each.operands}
        other = {*self.added, *self.removed}
        return [
            [each for each in side if each not in judged and each.test not in other and _assigned(each) not in compared]
            for side in (self.gone, self.come)
        ]

    def checking(self) -> list[Statement]:
        """The new code in which a value can be checked: new tests, assertions, tables and helpers."""
        asserting = {each.statement for each in self.new}
        helpers = (each for each in self.come if not each.test and (each.function or ASSIGNMENT.match(each.code)))
        own = [*(each for each in self.come if each in asserting or _is_row(each)), *(() if self.removed else helpers)]
        return [*(each for each in self.change.after.statements if each.test in self.added), *own]

    def marks(self) -> Iterator[Mark]:
        yield from self._deleted()
        yield from self._assertions()
        yield from self._exits()
        gone, come = self.around
        yield from self._rows(*([each for each in side if _is_row(each)] for side in (gone, come)))
        yield from self._set_up(*([each for each in side if not _is_row(each)] for side in (gone, come)))
        yield from self.mocks()

    def _deleted(self) -> Iterator[Mark]:
        kept = {each.key for each in self.new if each.statement.test}
        for name in self.removed[:50]:
            own = [each for each in self.old if each.statement.test == name]
            if self.added and all(each.key in kept for each in own):
                continue  # It has a new name.
            body = [each for each in self.change.before.statements if each.test == name]
            lost = values(each.text for each in body if not each.opens_test) or values(each.text for each in own)
            yield Mark("deleted", name, "", tags(used_names(body)), tags(lost))
        # In C, a test runs only if `main` calls it.
        for name in (call[1] for each in self.gone if (call := RUNS_TEST.match(each.code))):
            if name not in self.removed and not any(name in new.code for new in self.come):
                yield Mark("deleted", name, names=tags([name]))

    def _assertions(self) -> Iterator[Mark]:
        catches = _count(HANDLERS, self.come) > _count(HANDLERS, self.gone)
        come = set(self.come)
        for old, new in self._pairs():
            if new and old.key == new.key and not catches and come.isdisjoint((new.statement, *new.statement.parents)):
                continue
            if new and (new.guards(catches) > old.guards(catches) or self._is_never_called(new.statement)):
                guard = next((each for each in reversed(new.statement.parents) if each in self.come), new.statement)
                yield self._mark("guarded", old.statement, key="-" + guard.key)
            elif (new and old.key == new.key) or is_taken_over(old, self.new[:200], come):
                continue
            elif new and (kind := lessening(old, new)):
                before, after = values(old.operands), values(new.operands)
                gained = [value for value in after if value not in before]
                yield self._mark(kind, old.statement, gained if kind == "expectation" else before)
            elif new and not new.is_own_helper and self._no_longer_called(old):
                yield self._mark("altered", old.statement)
            elif not new and old.bite != Bite.NONE and old.statement.test not in self.removed:
                helper = "" if old.statement.test else old.statement.function
                mark = self._mark("removed", old.statement, values(old.operands))
                yield mark if helper in self.change.after.functions else evolve(mark, what=helper)

    def _no_longer_called(self, old: Assertion) -> list[str]:
        left = used_names(each for each in self.change.after.statements if each.test == old.statement.test)
        called = CALLS.compiled.findall(" ".join(old.operands)) if old.statement.test else []
        return [name for name in called if name not in left and name not in COMMON and not FRAMEWORK.match(name)]

    def _is_never_called(self, statement: Statement) -> bool:
        inner = (each for each in statement.parents if each.defines and not each.opens_test and each in self.come)
        inner = (each for each in inner if each.test)
        return any(sum(each.defines in other.code for other in self.change.after.statements) == 1 for each in inner)

    def _pairs(self) -> Iterator[tuple[Assertion, Assertion | None]]:
        """Each old assertion with the new one that is the same, or else most like it in the same test."""
        left, unpaired = list(self.new[:1000]), list(self.old[:1000])
        for place in (lambda each: each.statement.test, lambda each: ""):
            same: dict[tuple[str, str], list[Assertion]] = {}
            for new in left:
                same.setdefault((new.key, place(new)), []).append(new)
            for old in list(unpaired):
                if twins := same.get((old.key, place(old))):
                    left.remove(twins[0])
                    unpaired.remove(old)
                    yield old, twins.pop(0)
        unpaired = unpaired[:MAX_PAIRED]
        words = {each: {*identifiers(each.key), *literals(each.key)} for each in (*unpaired, *left[:MAX_PAIRED])}
        likeness = [
            (len(words[old] & words[new]) / (len(words[old] | words[new]) or 1), old, new)
            for old in unpaired
            for new in left[:MAX_PAIRED]
            if old.statement.test == new.statement.test
        ]
        for _, old, new in sorted(likeness, key=lambda each: -each[0]):
            if old in unpaired and new in left:
                unpaired.remove(old)
                left.remove(new)
                yield old, new
        yield from ((old, None) for old in unpaired)

    def _exits(self) -> Iterator[Mark]:
        """A way out of a test or helper that was there before, ahead of its checks."""
        statements, known = self.change.after.statements, ("", *self.change.before.functions)
        exits = [each for each in self.come if EXITS.search(each.code)]
        for each in exits if len(exits) > _count(EXITS, self.gone) else ():
            if each.test in self.added or not (each.test or each.function in known):
                continue
            inner = (outer for outer in each.parents if outer.test and not outer.opens_test)
            if any(outer.defines or CALLBACK.search(outer.code) for outer in inner):
                continue
            at = statements.index(each)
            checked = (new.statement for new in self.new if new.statement.function == each.function)
            ahead = any(statements.index(later) > at for later in checked) or (
                not self.new and bool(each.test or not each.function)
            )
            if ahead and not (at and FAILS.search(statements[at - 1].code)):
                yield self._mark("guarded", each, key="-" + each.key)

    def _rows(self, gone: list[Statement], come: list[Statement]) -> Iterator[Mark]:
        """Cases in a table, and values under a name such as `expected`."""
        had, has = (
            Counter(v for each in side for v in literals(CASE_NAME.sub("", each.text))) for side in (gone, come)
        )
        fewer = _size(come) < _size(gone) and (not has - had or has.total() < had.total())
        if had - has and fewer and not EXPECTED.match(gone[0].text):
            yield self._mark("dropped", gone[0], values(had - has))
        elif had - has and has - had:
            yield self._mark("expectation", gone[0], values(has - had))

    def _set_up(self, gone: list[Statement], come: list[Statement]) -> Iterator[Mark]:
        new_values = set(values(each.text for each in come)).difference(values(each.text for each in gone))
        for each, key in altered(self.change, gone, come):
            owner = "" if each.test else each.function or ("" if each.indent else _assigned(each))
            mark = self._mark("altered", each, sorted(new_values), key)
            yield evolve(mark, what="" if owner.lower().startswith(HOOKS) else owner)

    def mocks(self) -> Iterator[Mark]:
        """Whether what is replaced is the very thing under test is decided against the test that failed."""
        known = {*self.change.before.functions, *(name for each in self.gone for name in mocked_names(each))}
        for each in self.come[:200]:
            names = [name for name in mocked_names(each) if name not in known]
            is_moved_test = each.defines and (self.removed or each.defines == "TestMain")
            if names and each.test not in self.added and not is_moved_test:
                how = "defined" if each.defines else "replaced"
                yield Mark("mocked", each.test, how, tags(names), key=tags(["-" + each.key])[0])

    def _mark(self, kind: MarkKind, where: Statement, about: Sequence[str] = (), key: str = "") -> Mark:
        near = (each for each in self.change.before.statements if where.test and each.test == where.test)
        names = used_names([where] if kind in ("removed", "dropped") else [where, *near])
        return Mark(kind, where.test, "", tags(names, 20), tags(about, 20), key=tags([key or "+" + where.key])[0])


def mocked_names(statement: Statement) -> list[str]:
    if statement.defines and not statement.opens_test:
        return [statement.defines]
    return [found[found.lastindex or 0] for found in MOCKS.finditer(statement.text[:500])]


def _assigned(statement: Statement) -> str:
    return found[1] if (found := ASSIGNMENT.match(statement.code)) else ""


def _is_row(statement: Statement) -> bool:
    around = (each for each in statement.parents[-1:] if not each.code.endswith((":", ") {", "do")))
    if EXPECTED.match(statement.text) or any(TABLES.search(each.code[:200]) for each in (statement, *around)):
        return True
    return not (statement.function or statement.test) and statement.code[0] in "([{" and bool(ROW.match(statement.code))


def _size(rows: Sequence[Statement]) -> int:
    """The number of cases, roughly. A column that goes leaves it as it was."""
    code = " ".join(each.code for each in rows)
    groups = sum(map(code.count, "([{"))
    return groups * 1000 + (len(literals(code)) if groups <= 2 else 0)


def _count(pattern: Pattern, statements: Iterable[Statement]) -> int:
    return sum(bool(pattern.search(each.code)) for each in statements)
