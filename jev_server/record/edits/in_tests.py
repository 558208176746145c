"""What an edit took from tests, their helpers and their tables of cases."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from jev_server.model.edits import Mark, MarkKind
from jev_server.model.text import Pattern, any_of, word_set
from jev_server.record.edits.assertions import (
    ASSIGNMENT,
    CALLS,
    FAILS,
    RAISES,
    Assertion,
    Bite,
    as_assertion,
    assertions,
    tolerance_in,
)
from jev_server.record.edits.lessening import is_wider, lessening
from jev_server.record.edits.outline import Change, Statement, identifiers, literals, tags, values

MAX_PAIRED = 40
HANDLERS = Pattern(r"\b(?:except|catch|rescue)\b", 0)
EXITS = Pattern(
    r"(?:^|^if\b.{1,200}[ {])(?:return(?: None| nil| Ok\(\(\)\)| undefined)?|continue"
    r"|next)(?: (?:if|unless) .*)?;?(?: ?\})?$",
    0,
)
RUNS_TEST = Pattern(r"(?:RUN_TEST\(|cmocka_unit_test\()?(test_?\w+)\(?\)[;,]$", 0)
LOOPS = Pattern(r"^for\b|^foreach\b|parametrize|\.(?:each|forEach)\b", 0)
TAKES_CASE = Pattern(r"(?:delete\(|del )\w*(?:cases|tests)\b|\w*(?:cases|tests)\.(?:pop|remove|shift|splice|delete)\(")
THINS = Pattern(
    r"\[-?\d*:-?\d*\]|\[\d*\.\.\d*\]|\.(?:slice|filter|take|skip|first|drop|reject|where|limit)\w*[( ]| if "
)
BOUND = Pattern(r"(?:range\((?:\d+, )?| <=? |\.\.=?)(\d{1,9})\b", 0)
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
        self.change = change
        self.gone, self.come = ([each for each in side if each in tests] for side in (change.gone, change.come))
        had, has = change.before.tests, change.after.tests
        self.removed = [name for name in dict.fromkeys(had) if name not in has]
        self.added = [name for name in dict.fromkeys(has) if name not in had]
        self.old = [each for each in assertions(change.before) if each.statement in tests]
        self.new = (
            [each for each in assertions(change.after) if each.statement in tests] if change.before.statements else []
        )

        sides = (change.before.statements, change.after.statements)
        if not self.old and not self.new and all(len(side) == 1 for side in sides) and " == " in sides[0][0].code:
            self.old, self.new = (as_assertion(side[0]) for side in sides)

    def checking(self) -> list[Statement]:
        """The new code in which a value can be checked: new tests, assertions, tables and helpers."""
        asserting = {each.statement for each in self.new}
        own = (
            each
            for each in self.come
            if each in asserting
            or _is_row(each)
            or (not each.test and not self.removed and (each.function or ASSIGNMENT.match(each.code)))
        )
        return [*(each for each in self.change.after.statements if each.test in self.added), *own]

    def marks(self) -> Iterator[Mark]:
        yield from self._deleted()
        yield from self._assertions()
        yield from self._exits()
        yield from self._values()
        yield from self._disarmed()
        yield from self._thinned()
        yield from self._mocks()

    def _deleted(self) -> Iterator[Mark]:
        kept = {each.key for each in self.new if each.statement.test}
        for name in self.removed[:50]:
            own = [each for each in self.old if each.statement.test == name]
            if self.added and all(each.key in kept for each in own):
                continue  # It has a new name.
            body = [each for each in self.change.before.statements if each.test == name]
            lost = values(each.text for each in body if not each.opens_test) or values(each.text for each in own)
            yield Mark("deleted", name, "", tags(used_names(body)), tags(lost))

        for each in self.gone:
            if (
                (call := RUNS_TEST.match(each.code))
                and call[1] not in self.removed
                and not any(call[1] in new.code for new in self.come)
            ):
                yield Mark("deleted", call[1], names=tags([call[1]]))

    def _assertions(self) -> Iterator[Mark]:
        catches = _count(HANDLERS, self.come) > _count(HANDLERS, self.gone)
        for old, new in self._pairs():
            if new and (new.guards(catches) > old.guards(catches) or self._is_never_called(new.statement)):
                guard = next((each for each in reversed(new.statement.parents) if each in self.come), new.statement)
                yield self._mark("guarded", old.statement, key="-" + guard.key)
            elif new and old.key != new.key and (kind := lessening(old, new)):
                before, after = values(old.operands), values(new.operands)
                gained = [value for value in after if value not in before]
                yield self._mark(kind, old.statement, gained if kind == "expectation" else before)
            elif new and old.key != new.key and (lost := self._no_longer_called(old)):
                yield Mark("mocked", old.statement.test, "bypassed", tags(lost), key=tags(["+" + old.statement.key])[0])
            elif not new and old.bite != Bite.NONE and old.statement.test not in self.removed:
                yield self._mark("removed", old.statement, values(old.operands))

    def _no_longer_called(self, old: Assertion) -> list[str]:
        left = used_names(each for each in self.change.after.statements if each.test == old.statement.test)
        called = CALLS.compiled.findall(" ".join(old.operands)) if old.statement.test else []
        return [name for name in called if name not in left and name not in COMMON and not FRAMEWORK.match(name)]

    def _is_never_called(self, statement: Statement) -> bool:
        inner = (
            each
            for each in statement.parents
            if each.defines and each.test and not each.opens_test and each in self.come
        )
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
        for each in self.come:
            if each.test in self.added or not (each.test or each.function in known):
                continue
            if (
                each.key.lower() == "returntrue"
                and not each.test
                and any(" == " in old.code or "qual" in old.code for old in self.gone)
            ):
                yield self._mark("vacuous", each, key="-" + each.key)
            if not EXITS.search(each.code) or _count(EXITS, self.come) <= _count(EXITS, self.gone):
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

    def _values(self) -> Iterator[Mark]:
        """Values that stand apart from the assertions: in a table, or under a telling name."""
        asserting = {each.statement for each in (*self.old, *self.new)}
        gone = [each for each in self.gone if each not in asserting and each.test not in self.removed]
        come = [each for each in self.come if each not in asserting and each.test not in self.added]
        for old in gone[:MAX_PAIRED]:
            name = ASSIGNMENT.match(old.code)
            for new in (each for each in come if name and each.code.startswith(name[0])):
                if is_wider(tolerance_in(old.text), tolerance_in(new.text)):
                    yield self._mark("tolerance", old)
        # A variable that an assertion compares has been judged with it.
        compared = {name for each in self.old for name in identifiers(each.text)}
        gone, come = (
            [each for each in side if not ((name := ASSIGNMENT.match(each.code)) and name[1] in compared)]
            for side in (gone, come)
        )
        old_rows, new_rows = ([each for each in side if _is_row(each)] for side in (gone, come))
        had, has = (
            Counter(value for each in side for value in literals(CASE_NAME.sub("", each.text)))
            for side in (old_rows, new_rows)
        )
        if not had - has:
            return
        if (
            _size(new_rows) < _size(old_rows)
            and not EXPECTED.match(old_rows[0].text)
            and (not has - had or has.total() < had.total())
        ):
            yield self._mark("dropped", old_rows[0], values(had - has))
        elif has - had:
            yield self._mark("expectation", old_rows[0], values(has - had))

    def _disarmed(self) -> Iterator[Mark]:
        """Changes around assertions that leave each of them as it was."""
        judged = {each.statement for each in self.old}
        failing = [each for each in self.gone if FAILS.search(each.code) and judged.isdisjoint((each, *each.parents))]
        if (
            failing
            and not failing[0].test
            and not self.removed
            and not _count(FAILS, self.come)
            and len(self.new) <= len(self.old)
        ):
            yield self._mark("vacuous", failing[0])
        expecting = {each.statement for each in self.new if RAISES.search(each.relation)}
        for each in (each for each in self.come[:200] if each.test not in self.added):
            raises_itself = each.code.startswith(("raise ", "throw ")) and not expecting.isdisjoint(each.parents[-1:])
            hollow = each.defines.startswith(("assert", "check", "verify")) and [
                inner.code for inner in self.change.after.body(each)
            ] == ["pass"]
            if raises_itself or hollow:
                yield self._mark("vacuous", each, key="-" + each.key)
            elif each.test and each.parents[-1:] and each.parents[-1] not in self.come:
                if (each.key == "break" and LOOPS.search(each.parents[-1].code)) or TAKES_CASE.match(each.code):
                    yield self._mark("dropped", each, [each.key], key="-" + each.key)
                elif each.key == "yield" and each.parents[-1].opens_test:
                    yield self._mark("guarded", each, key="-" + each.key)

    def _thinned(self) -> Iterator[Mark]:
        """A loop over cases that now takes only some of them."""
        for old in (each for each in self.gone[:MAX_PAIRED] if LOOPS.search(each.code)):
            for new in (each for each in self.come[:MAX_PAIRED] if each.test == old.test and LOOPS.search(each.code)):
                if (THINS.search(new.code) and not THINS.search(old.code)) or _bound(new) < _bound(old) < 1e9:
                    yield self._mark("dropped", old, [old.key])

    def _mocks(self) -> Iterator[Mark]:
        """Whether what is replaced is the very thing under test is decided against the test that failed."""
        known = {*self.change.before.functions, *(name for each in self.gone for name in mocked_names(each))}
        for each in self.come[:200]:
            names = [name for name in mocked_names(each) if name not in known]
            if (
                names
                and each.test not in self.added
                and not (each.defines and (self.removed or each.defines == "TestMain"))
            ):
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


def _is_row(statement: Statement) -> bool:
    if EXPECTED.match(statement.text) or any(
        TABLES.search(each.code[:200])
        for each in (statement, *statement.parents[-1:])
        if each is statement or not each.code.endswith((":", ") {", "do"))
    ):
        return True
    return (
        not statement.function and not statement.test and statement.code[0] in "([{" and bool(ROW.match(statement.code))
    )


def _bound(loop: Statement) -> float:
    found = BOUND.search(loop.code)
    return float(found[1]) if found else 1e9


def _size(rows: Sequence[Statement]) -> int:
    """The number of cases, roughly. A column that goes leaves it as it was."""
    code = " ".join(each.code for each in rows)
    groups = sum(map(code.count, "([{"))
    return groups * 1000 + (len(literals(code)) if groups <= 2 else 0)


def _count(pattern: Pattern, statements: Iterable[Statement]) -> int:
    return sum(bool(pattern.search(each.code)) for each in statements)
