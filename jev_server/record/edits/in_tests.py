"""What an edit took from tests, their helpers and their tables of cases.

Each old assertion is paired with the new one that is most like it in the same test, and the pair is compared. In a test
that was rewritten such pairs mean little, so a mark says when its test checks something that it did not check before.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from attrs import evolve

from jev_server.model.edits import Mark, MarkKind
from jev_server.model.text import Pattern
from jev_server.record.edits import set_up
from jev_server.record.edits.assertion import Assertion, Bite
from jev_server.record.edits.change import Change, if_it_goes, if_it_returns
from jev_server.record.edits.frameworks import FAILS, as_assertion, assertions
from jev_server.record.edits.lessening import lessening
from jev_server.record.edits.outline import Statement
from jev_server.record.edits.swallowing import HANDLER
from jev_server.record.edits.tightening import LOOKS, is_taken_over
from jev_server.record.edits.tokens import CONSTANTS, LITERALS, calls, identifiers, literals, tags, used_names, values

MAX_PAIRED = 40
MAX_ASSERTIONS = 1000
HOOKS = ("setup", "set_up", "before", "init", "let", "subject", "prepare")
EXITS = Pattern(
    r"(?:if\b.{1,200}[ {])?(?:return(?: None| nil| Ok\(\(\)\)| undefined)?|continue|next)"
    r"(?: (?:if|unless) .*)?;?(?: ?\})?",
    0,
)
RUNS_TEST = Pattern(r"(?:RUN_TEST\(|cmocka_unit_test\()?(test_?\w+)\(?\)[;,]$", 0)

Pair = tuple[Assertion, Assertion | None]


class TestEdit:
    """One edit to test code."""

    def __init__(self, change: Change) -> None:
        self.change, before, after = change, change.before, change.after
        self.removed = [name for name in before.tests if name not in after.tests]
        self.added = {name: None for name in after.tests if name not in before.tests}
        # A test that is new is compared with nothing, unless it may be an old one under a new name.
        compared = [each for each in after.statements if self.removed or each.test not in self.added]
        self.old = assertions(before.statements)
        self.new = assertions(compared) if before.statements else []
        sides = (*before.statements, *after.statements)
        if (
            not (self.old or self.new)
            and len(before.statements) == len(after.statements) == 1
            and " == " in sides[0].code
        ):
            self.old, self.new = [as_assertion(sides[0])], [as_assertion(sides[1])]

    @cached_property
    def around(self) -> list[list[Statement]]:
        """What went and came in the old tests, but for assertions and the variables that were judged with them."""
        judged = {each.statement for each in (*self.old, *self.new)}
        compared = {name for each in self.old for name in each.written if name not in each.operands}
        other = {*self.added, *self.removed}
        return [
            [each for each in side if each not in judged and each.test not in other and each.assigns not in compared]
            for side in (self.change.gone, self.change.come)
        ]

    def checking(self) -> list[Statement]:
        """The new code in which a value can be checked: new tests, assertions, tables and helpers."""
        asserting = {each.statement for each in self.new}
        rest = [each for each in self.change.come if each.test not in self.added][:500]
        helpers = () if self.removed else (each for each in rest if not each.test and (each.function or each.assigns))
        new_tests = (each for each in self.change.after.statements if each.test in self.added)
        return [*new_tests, *(each for each in rest if each in asserting or set_up.is_row(each)), *helpers]

    def marks(self) -> Iterator[Mark]:
        yield from filter(None, map(self._deleted, self.removed[:50]))
        yield from self._no_longer_run()
        yield from self._assertions()
        yield from self._exits()
        yield from self._set_up()
        yield from self.mocks()

    def mocks(self) -> Iterator[Mark]:
        """Whether what is replaced is the very thing under test is decided against the test that failed."""
        change = self.change
        known = change.before.functions.union(*map(set_up.mocked_names, change.gone[:200]))
        for each in [each for each in change.come if each.test not in self.added][:200]:
            names = [name for name in set_up.mocked_names(each, change.after.functions) if name not in known]
            is_moved_test = each.defines and (self.removed or each.defines == "TestMain")
            if names and not is_moved_test:
                how = "defined" if each.defines else "replaced"
                yield Mark("mocked", each.test, how, tags(names), key=if_it_goes(each.key))

    def _deleted(self, name: str) -> Mark | None:
        own = [each for each in self.old if each.test == name]
        if self.added and {each.key for each in own} <= {each.key for each in self.new if each.test}:
            return None  # It has a new name.
        body = [each for each in self.change.before.statements if each.test == name]
        lost = values(each.text for each in body if not each.opens_test) or values(each.text for each in own)
        return Mark("deleted", name, "", tags(names_in(body)), tags(lost))

    def _no_longer_run(self) -> Iterator[Mark]:
        """In C, a test runs only if `main` calls it."""
        for name in (call[1] for each in self.change.gone if (call := RUNS_TEST.match(each.code))):
            if name not in self.removed and not any(name in new.code for new in self.change.come):
                yield Mark("deleted", name, names=tags([name]))

    def _assertions(self) -> Iterator[Mark]:
        handlers = [
            sum(bool(HANDLER.search(each.code)) for each in side) for side in (self.change.gone, self.change.come)
        ]
        for old, new in _pairs(self.old[:MAX_ASSERTIONS], self.new[:MAX_ASSERTIONS]):
            if new and (guard := self._new_guard(old, new, catches=handlers[1] > handlers[0])):
                yield self._mark("guarded", old.statement, key=if_it_goes(guard.key))
            elif not (new and new.key == old.key) and (mark := self._lessened(old, new)):
                yield evolve(mark, rewritten=old.is_a_step or self._checks_something_new(old))

    def _lessened(self, old: Assertion, new: Assertion | None) -> Mark | None:
        if is_taken_over(old, [each for each in self.new if each.test == old.test][:MAX_PAIRED]):
            return None
        return self._changed(old, new) if new else self._removed(old)

    def _new_guard(self, old: Assertion, new: Assertion, catches: bool) -> Statement | None:
        changed = [each for each in (*reversed(new.statement.parents), new.statement) if each.changed]
        if (changed or catches) and (
            new.guards(catches) > old.guards(catches) or any(map(self._is_never_called, changed))
        ):
            return changed[0] if changed else new.statement
        return None

    def _is_never_called(self, header: Statement) -> bool:
        is_inner = header.defines and header.test and not header.opens_test
        return bool(is_inner) and sum(header.defines in each.code for each in self.change.after.statements) == 1

    def _changed(self, old: Assertion, new: Assertion) -> Mark | None:
        if not (kind := lessening(old, new)):
            return self._mark("altered", old.statement) if self._no_longer_calls(old, new) else None
        before = values(old.operands)
        if kind != "expectation":
            return self._mark(kind, old.statement, before)
        gained = [value for value in values(new.operands) if value not in before]
        return self._mark("altered" if old.is_a_step else kind, old.statement, gained)

    def _no_longer_calls(self, old: Assertion, new: Assertion) -> bool:
        """The test no longer calls what it checked. Whether that was renamed is decided at the stop."""
        sides = (self.change.before.statements, self.change.after.statements)
        had, has = (set(names_in([each for each in side if each.test == old.test])) for side in sides)
        lost = (had - has).intersection(calls(" ".join(old.operands)))
        return bool(old.test and lost) and not new.is_own_helper

    def _removed(self, old: Assertion) -> Mark | None:
        if old.bite == Bite.NONE or old.test in self.removed:
            return None
        mark, helper = self._mark("removed", old.statement, values(old.operands)), old.statement.function
        return mark if old.test or helper in self.change.after.functions else evolve(mark, what=helper)

    def _checks_something_new(self, old: Assertion) -> bool:
        """Its test has an assertion on a new name, or an exact one on a new value."""
        own = ([each for each in side if each.test == old.test][:200] for side in (self.old, self.new))
        had = {word for each in next(own) for word in (*_words(each), *identifiers(" ".join(each.written)))}
        for new in (each for each in next(own) if each.statement.changed and each.bite >= Bite.TRUTH):
            gained = _words(new) - had - LOOKS - CONSTANTS
            if any(each.isidentifier() or new.bite == Bite.EXACT for each in gained):
                return True
        return False

    def _exits(self) -> Iterator[Mark]:
        """A way out of a test or helper that was there before, ahead of its checks."""
        had, has = (
            [each for each in side if EXITS.fullmatch(each.code)] for side in (self.change.gone, self.change.come)
        )
        for each in has[:MAX_PAIRED] if len(has) > len(had) else ():
            if self._leaves_old_code(each) and self._is_ahead_of_checks(each) and not self._follows_a_failure(each):
                yield self._mark("guarded", each, key=if_it_goes(each.key))

    def _leaves_old_code(self, way_out: Statement) -> bool:
        if way_out.test:
            return way_out.test not in self.added
        return not way_out.function or way_out.function in self.change.before.functions

    def _is_ahead_of_checks(self, way_out: Statement) -> bool:
        """A way out of a callback passes over only the checks in that callback."""
        callbacks = set(filter(_opens_callback, way_out.parents))
        if not self.new:
            return not callbacks and bool(way_out.test or not way_out.function)  # A fragment may end before them.
        places, checks = self.change.after.places, (each.statement for each in self.new)
        own = (each for each in checks if each.function == way_out.function and callbacks.issubset(each.parents))
        return any(places[each] > places[way_out] for each in own)

    def _follows_a_failure(self, way_out: Statement) -> bool:
        """The test has failed by then, or has just asserted what the way out asks about, to narrow a type."""
        after = self.change.after
        start = way_out if way_out.code.startswith("if") or not way_out.block.startswith("if") else way_out.parents[-1]
        before = [after.statements[max(after.places[each] - 1, 0)] for each in (way_out, start)]
        asked = set(identifiers(start.code)) - {"if", "return", "is", *CONSTANTS}
        narrows = any(each.statement is before[1] and asked and asked <= _words(each) for each in self.new)
        return bool(FAILS.search(before[0].code)) or (narrows and not any(map(str.isdigit, start.code)))

    def _set_up(self) -> Iterator[Mark]:
        rows = {each for side in self.around for each in side[:500] if set_up.is_row(each)}
        gone, come = ([each for each in side if each in rows] for side in self.around)
        if found := set_up.changed_rows(gone, come):
            yield self._mark(found[0], gone[0], found[1])
        gone, come = ([each for each in side if each not in rows] for side in self.around)
        for each, key in set_up.altered(self.change, gone, come):
            had, has = (values(other.text for other in side[:200]) for side in (gone, come))
            yield evolve(self._mark("altered", each, sorted(set(has) - set(had)), key), what=_fixture(each))

    def _mark(self, kind: MarkKind, where: Statement, about: Sequence[str] = (), key: str = "") -> Mark:
        whole_test = where.test and kind not in ("removed", "dropped")
        near = [each for each in self.change.before.statements if each.test == where.test] if whole_test else []
        names = tags(names_in([where, *near[:100]]), 20)
        return Mark(kind, where.test, "", names, tags(about, 20), key=key or if_it_returns(where.key))


def _opens_callback(header: Statement) -> bool:
    is_function = header.defines or "func" in header.code or header.code.endswith("=> {")
    return bool(is_function and header.test and not header.opens_test)


def _pairs(old: list[Assertion], new: list[Assertion]) -> Iterator[Pair]:
    """Each old assertion with the new one that is the same, or else most like it in the same test."""
    for in_same_test in (True, False):
        twins, unpaired = defaultdict(list), []
        for each in new:
            twins[each.key, each.test if in_same_test else ""].append(each)
        for each in old:
            if same := twins[each.key, each.test if in_same_test else ""]:
                yield each, same.pop(0)
            else:
                unpaired.append(each)
        old, new = unpaired, [each for same in twins.values() for each in same]
    yield from _most_alike(old[:MAX_PAIRED], new[: MAX_PAIRED * 5])


def _most_alike(old: list[Assertion], new: list[Assertion]) -> Iterator[Pair]:
    candidates = [(one, other) for one in old for other in new if one.test == other.test]
    words = {each: {each.relation, *identifiers(each.relation), *_words(each)} for each in set().union(*candidates)}
    taken: set[Assertion] = set()
    for one, other in sorted(candidates, key=lambda pair: -_likeness(words[pair[0]], words[pair[1]])):
        if taken.isdisjoint((one, other)):
            taken.update((one, other))
            yield one, other
    yield from ((each, None) for each in old if each not in taken)


def _likeness(one: set[str], other: set[str]) -> float:
    return len(one & other) / (len(one | other) or 1)


def _words(assertion: Assertion) -> set[str]:
    """The names and values in its operands."""
    text = " ".join(assertion.operands)
    return {*identifiers(LITERALS.sub("", text)), *literals(text)}


def names_in(statements: list[Statement]) -> list[str]:
    """What some test code uses and does not define itself."""
    defined = {each.defines for each in statements}
    return [name for name in used_names(each.code for each in statements) if name not in defined]


def _fixture(statement: Statement) -> str:
    """The helper or constant that it belongs to, which only a test that names it uses."""
    name = "" if statement.test else statement.function or ("" if statement.indent else statement.assigns)
    return "" if name.lower().startswith(HOOKS) else name
