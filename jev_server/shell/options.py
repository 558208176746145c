"""A program's words, sorted into options and operands."""

from collections.abc import Collection, Sequence
from typing import NamedTuple


class Arguments(NamedTuple):
    options: dict[str, list[str]]
    """With their values. A cluster such as `-rf` is listed whole and letter by letter."""
    operands: list[str]
    dashes: int | None
    """How many operands come before `--`."""

    def has(self, *names: str) -> bool:
        return not self.options.keys().isdisjoint(names)

    def values(self, *names: str) -> list[str]:
        return [value for name in names for value in self.options.get(name, ())]

    def value(self, *names: str) -> str | None:
        return next(reversed(self.values(*names)), None)


def sort_words(words: Sequence[str], valued: Collection[str] = (), *, leading: bool = False) -> Arguments:
    """`valued` names the options that take a value. With `leading`, options end at the first operand."""
    options: dict[str, list[str]] = {}
    operands: list[str] = []
    rest = iter(words)
    for word in rest:
        if word == "--":
            return Arguments(options, [*operands, *rest], len(operands))
        if len(word) < 2 or word[0] != "-":
            operands.append(word)
            if leading:
                operands.extend(rest)
            continue
        name, equals, value = word.partition("=")
        if word[1] == "-" or name in valued:
            values = options.setdefault(name, [])
            if equals or name in valued:
                values.append(value if equals else next(rest, ""))
            continue
        options.setdefault(name, [])
        for end, letter in enumerate(word[1:], 2):
            values = options.setdefault("-" + letter, [])
            if "-" + letter in valued:
                values.append(word[end:] or next(rest, ""))
                break
    return Arguments(options, operands, None)
