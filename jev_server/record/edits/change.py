"""The two sides of an edit, and the statements that only one of them has.

Of a whole file, only the part around the change is read: from the top of the function or test that it begins in, to the
end of the one that it ends in. In a very long function the top is not reached, and its name is then not known.
"""

from collections import Counter
from collections.abc import Callable, Hashable
from functools import cached_property
from itertools import compress, count, filterfalse
from operator import attrgetter, ne

from attrs import define

from jev_server.model.text import Pattern, word_set
from jev_server.record.edits.outline import Outline, Statement, declared_test, function_name, outline, syntax_of
from jev_server.record.edits.tokens import identifiers, tag

CONTEXT_LINES = 60
TEST_CONTEXT_LINES = 300
"""A mark that does not know its test is held against any that failed, so a test's top is worth a longer look."""
MAX_COMPARED = 100
MAX_GROWTH = 12
BLOCKS = Pattern(r"(?<=\n\n)(?=\S)", 0)
TWINS = (attrgetter("key", "test", "function", "block"), attrgetter("key", "test", "function"), attrgetter("key"))
"""Of two equal statements, the one that stays is the one in the same block, or else in the same function."""
PLUMBING = word_set("_ await break catch const continue else err if let nil null return try var")


@define(slots=False)
class Change:
    before: Outline
    after: Outline

    @cached_property
    def gone(self) -> list[Statement]:
        return [each for each in self.before.statements if each.changed]

    @cached_property
    def come(self) -> list[Statement]:
        return [each for each in self.after.statements if each.changed]

    @cached_property
    def patches(self) -> list[Statement]:
        """What came into functions that grew only a little. Any other has been worked on, and not patched."""
        growth = Counter(each.function for each in self.come)
        growth.subtract(each.function for each in self.gone)
        return [each for each in self.come if growth[each.function] <= MAX_GROWTH][:300]

    def only(self, wanted: Callable[[Statement], object]) -> "Change":
        sides = (self.before, self.after)
        return Change(*(Outline(side.text, list(filter(wanted, side.statements)), side.comments) for side in sides))

    def precursor(self, new: Statement) -> Statement | None:
        """The statement that this one was rewritten from: it has kept most of that one's names."""
        names = set(identifiers(new.code))
        near = (old for old in self.gone[:MAX_COMPARED] if old.function == new.function)
        named = ((old, set(identifiers(old.code)) - PLUMBING) for old in near)
        return next((old for old, had in named if had and len(had & names) * 3 >= len(had) * 2), None)

    def was_there(self, new: Statement) -> bool:
        """A statement such as `return` or `}` is in all code, and does not count."""
        return bool(self.precursor(new)) if new.changed else not PLUMBING.issuperset(identifiers(new.code))


def compare(path: str, old: str, new: str) -> Change:
    change = Change(outline(path, old), outline(path, new))
    gone, come = change.before.statements, change.after.statements
    for key in TWINS if gone and come else ():
        gone, come = _unmatched(gone, come, key), _unmatched(come, gone, key)
    for each in (*gone, *come):
        each.changed = True
    return change


def if_it_goes(text: str) -> str:
    """The key of a mark that is taken back when this goes again."""
    return tag("-" + text)


def if_it_returns(text: str) -> str:
    """The key of a mark that is taken back when this comes again."""
    return tag("+" + text)


def around_change(path: str, old: str, new: str, reach: int | None) -> tuple[str, str]:
    """The lines that differ, with their context. The top of a function is looked for `reach` lines up.

    With None the text is not source code, and the lines above are taken as they come."""
    if not old:
        return old, new
    before, after = old.split("\n"), new.split("\n")
    start = _shared(before, after)
    end = _shared(before[start:][::-1], after[start:][::-1])
    changed = [list(filter(str.strip, side[start : len(side) - end])) for side in (before, after)]
    level = max((_indent(side[0]) for side in changed if side), default=0)
    top = max(start - CONTEXT_LINES, 0)
    if reach:
        top, level = _top(path, after, start, level, reach)
        if (opening := _quotation_start(path, after, top)) < top:
            top, level = _top(path, after, opening, _indent(after[opening]), reach)
    tail = _tail(after[len(after) - end :][:CONTEXT_LINES], min([level, *map(_indent, changed[1][-CONTEXT_LINES:])]))
    return "\n".join(before[top : len(before) - end] + tail), "\n".join(after[top : len(after) - end] + tail)


def without_common_blocks(old: str, new: str) -> tuple[str, str]:
    """For changes that lie far apart: each side without the top-level blocks that the other has too."""
    before, after = BLOCKS.split(old), BLOCKS.split(new)
    common = set(before).intersection(after)
    return "".join(filterfalse(common.__contains__, before)), "".join(filterfalse(common.__contains__, after))


def _top(path: str, lines: list[str], top: int, level: int, reach: int) -> tuple[int, int]:
    """The line that opens the test or else the function around line `top`, and its indentation."""
    syntax, function = syntax_of(path), None
    for at in range(top - 1, max(top - reach, 0) - 1, -1) if level else ():
        line = lines[at].lstrip()[:300]
        if line in ("", "{") or line[0] in ")]}" or _indent(lines[at]) >= level:
            continue
        top, level = at, _indent(lines[at])
        if declared_test(line, line.replace("'", '"')):
            function = None
            break
        function = function or (function_name(line, line, syntax) and (top, level))
        if not level:
            break
    top, level = function or (top, level)
    return _first_attribute(lines, top), level


def _first_attribute(lines: list[str], top: int) -> int:
    while top and lines[top - 1].lstrip().startswith(("@", "#[", "[")):
        top -= 1
    return top


def _quotation_start(path: str, lines: list[str], top: int) -> int:
    """The line at which a comment or string opens that line `top` lies inside. Otherwise `top` itself."""
    above, here = "\n".join(lines[:top]), "".join(lines[top : top + 1]).lstrip()
    if above.count('"') % 2 or above.count("`") % 2 or here.startswith("*"):
        # The added quote ends a string that is open, or else is one by itself.
        return top - syntax_of(path).quoted.split(above + '\n"')[-2].count("\n")
    return top


def _tail(lines: list[str], level: int) -> list[str]:
    """What follows an attribute, or a header that changed, belongs to the change: up to a gap at its own level."""
    for at in range(1, len(lines)):
        if not lines[at - 1].strip() and lines[at].strip() and _indent(lines[at]) <= level:
            return lines[:at]
    return lines


def _shared(one: list[str], other: list[str]) -> int:
    return next(compress(count(), map(ne, one, other)), min(len(one), len(other)))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _unmatched(one: list[Statement], other: list[Statement], key: Callable[[Statement], Hashable]) -> list[Statement]:
    twins, alone = Counter(map(key, other)), []
    for each, found in zip(one, map(key, one), strict=True):
        if twins.get(found):
            twins[found] -= 1
        else:
            alone.append(each)
    return alone
