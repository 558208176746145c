"""Matches phrases against tokens. `language.py` describes how a phrase is written.

Each slot takes the set of places reached so far to the next set, so the work is bounded by slots times tokens.
"""

from collections.abc import Callable
from functools import cache, cached_property

from jev_server.model.text import word_set
from jev_server.prose.tokens import STEM, Span, stem_of

STOPS = word_set(", ， ; . ! ? —")

Labels = tuple[tuple[str, int, int], ...]
Resolve = Callable[[str], "Row"]


def only_marks(span: Span, start: int) -> bool:
    return all(token.kind == "mark" for token in span.tokens[start:])


class _Slot:
    def __init__(self, resolve: Resolve, source: str) -> None:
        body, _, self.label = source.partition("@") if source[0] != "@" else (source, "", "")
        self.refuses = len(body) > 1 and body[0] == "!"
        self.repeat = body[-1] if len(body) > 1 and body[-1] in "?+" and body[-2] != "|" else ""
        self.body = body = body[self.refuses : len(body) - len(self.repeat)]
        self.gap = int(body.lstrip(".~")) if body[0] in ".~" and body.lstrip(".~").isdigit() else 0
        self.kinds: set[str] = set()
        self.stems: tuple[str, ...] = ()
        self.rows: list[Row] = []
        self.words: dict[str, list[tuple[str, ...]]] = {}
        for choice in () if self.gap or body in ("^", "$") else body.split("|"):
            if choice[0] == "{":
                self.rows.append(resolve(choice[1:-1]))
            elif choice[0] == "<" and choice[-1] == ">":
                self.kinds.add(choice[1:-1])
            elif len(choice) > 1 and choice[-1] == "*":
                self.stems += (choice[:-1],)
            else:
                keys = (choice,) if choice.isascii() and choice.isalpha() and choice != "cannot" else _keys(choice)
                self.words.setdefault(keys[0], []).append(keys)

    def ends(self, span: Span, start: int) -> list[int]:
        """Every place where it can end, the one to prefer first."""
        if self.gap:
            last = min(start + self.gap, len(span.keys))
            stops = (place for place in range(start, last) if self.body[0] == "." and span.keys[place] in STOPS)
            return list(range(start, next(stops, last) + 1))
        if self.body in ("^", "$"):
            ends = [start] if (only_marks(span, start) if self.body == "$" else start == 0) else []
        else:
            ends = self._once(span, start)
        if self.refuses:
            return [] if ends else [start]
        if self.repeat == "+":
            for end in ends:  # It grows as it is walked.
                ends += [further for further in self._once(span, end) if further not in ends]
            ends.reverse()
        return [*ends, start] if self.repeat else ends

    def _once(self, span: Span, start: int) -> list[int]:
        if start >= len(span.keys):
            return []
        key = span.keys[start]
        ends = []
        for keys in self.words.get(key, ()):
            if span.keys[start : start + len(keys)] == keys:
                ends.append(start + len(keys))
        if key.startswith(self.stems) or span.tokens[start].kind in self.kinds or "any" in self.kinds:
            ends.append(start + 1)
        for row in self.rows:
            for end, _ in row.ends(span, start):
                ends.append(end)
        return ends

    @cached_property
    def firsts(self) -> set[str]:
        """The keys that it can start with. The empty key stands for any."""
        loose = (
            self.gap
            or any(len(stem) < STEM for stem in self.stems)
            or self.body == "$"
            or self.kinds - {"code", "quote", "number"}
        )
        own = {""} if loose else {*self.words, *(f"<{kind}>" for kind in self.kinds), *map(stem_of, self.stems)}
        own |= {"0"} if "number" in self.kinds else set()
        return own.union(*(row.by_first for row in self.rows))

    @cached_property
    def frequency(self) -> tuple[bool, int]:
        """Short words are the frequent ones, so the slot with the fewest of them rules out the most text."""
        return "" in self.firsts, sum([key.isascii() and (len(key) < 4 or key[0] == "<") for key in self.firsts])


_slot = cache(_Slot)


@cache
def _keys(choice: str) -> tuple[str, ...]:
    return Span(choice.replace("_'", "'").replace("_", " ")).keys


class _Phrase:
    def __init__(self, resolve: Resolve, source: str) -> None:
        self.slots = [_slot(resolve, each) for each in source.split()]
        filled = [slot for slot in self.slots if not slot.refuses and slot.body not in ("^", "$")]
        required = [place for place, slot in enumerate(filled) if not slot.repeat and not slot.gap]
        self.firsts = set[str]().union(*(slot.firsts for slot in filled[: required[0] + 1 if required else None]))
        rarest = min((filled[place] for place in required), key=lambda slot: slot.frequency, default=None)
        self.needs = rarest.firsts if rarest else self.firsts


class Row:
    """Phrases, looked up by their first token, so that most places in a text cost one look-up."""

    def __init__(self, resolve: Resolve, phrases: list[str], unless: "Row | None" = None) -> None:
        self.unless = unless
        self.by_first: dict[str, list[_Phrase]] = {}
        self.needs: set[str] = set()
        for phrase in (_Phrase(resolve, source) for source in phrases):
            self.needs |= phrase.needs
            for key in {""} if "" in phrase.firsts else phrase.firsts:
                self.by_first.setdefault(key, []).append(phrase)
        self.anywhere = self.by_first.get("", [])
        self.by_stem = {key[:-1]: found for key, found in self.by_first.items() if key.endswith("*")}

    def places(self, span: Span) -> list[int]:
        """Where a match may start."""
        if self.needs.isdisjoint(span.lookups):
            return []
        firsts, stems, anywhere = self.by_first, self.by_stem, self.anywhere
        return [place for place, key in enumerate(span.keys) if anywhere or key in firsts or key[:STEM] in stems]

    def ends(self, span: Span, start: int) -> list[tuple[int, Labels]]:
        if start >= len(span.keys):
            return []
        key, firsts = span.keys[start], self.by_first
        if key not in firsts and not self.anywhere and key[:STEM] not in self.by_stem:
            return []
        found = []
        for phrase in (*firsts.get(key, ()), *self.by_stem.get(key[:STEM], ()), *self.anywhere):
            if not phrase.needs.isdisjoint(span.lookups):
                found += _walk(phrase.slots, span, start)
        if found and (unless := self.unless):
            barred = [(place, end) for place in unless.places(span) for end, _ in unless.ends(span, place)]
            return [each for each in found if not any(first < each[0] and start < last for first, last in barred)]
        return found


def _walk(slots: list[_Slot], span: Span, start: int) -> list[tuple[int, Labels]]:
    """All ways through at once, with one kept for each place, so that no phrase can backtrack for long."""
    reached: dict[int, Labels] = {start: ()}
    for slot in slots:
        following: dict[int, Labels] = {}
        for place, labels in reached.items():
            for end in slot.ends(span, place):
                following.setdefault(end, (*labels, (slot.label, place, end)) if slot.label else labels)
        if not following:
            return []
        reached = following
    return [each for each in reached.items() if each[0] > start]
