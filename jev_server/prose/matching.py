"""Matches phrases against tokens. `language.py` describes how a phrase is written.

Each slot takes the set of places reached so far to the next set, so the work is bounded by slots times tokens. Most of
the time goes into finding that a row is not there, so a row is first held against the set of a sentence's words.
"""

from collections.abc import Callable, Sequence
from functools import cache
from operator import attrgetter

from jev_server.model.text import word_set
from jev_server.prose.tokens import STEM, Span, tokens_of

STOPS = word_set(", ， ; . ! ? —")
FREQUENT = word_set(
    "the a an to of in on for and or is are be it that this with not no i you as all , . : <code> <number>"
)
KEYS_OF_KINDS = {"code": ("<code>",), "quote": ("<quote>",), "number": ("<number>", "0")}
ANCHORS = ("^", "$")

Labels = tuple[tuple[str, int, int], ...]
Resolve = Callable[[str], "Row"]


def only_marks(span: Span, start: int) -> bool:
    tokens = span.tokens
    while start < len(tokens) and tokens[start].kind == "mark":
        start += 1
    return start >= len(tokens)


class _Slot:
    def __init__(self, resolve: Resolve, source: str) -> None:
        body, _, self.label = source.partition("@") if source[0] != "@" else (source, "", "")
        self.refuses = len(body) > 1 and body[0] == "!"
        self.repeat = body[-1] if len(body) > 1 and body[-1] in "?+" and body[-2] != "|" else ""
        self.body = body = body[self.refuses : len(body) - len(self.repeat)]
        self.gap = int(body.lstrip(".~")) if body[0] in ".~" and body.lstrip(".~").isdigit() else 0
        self.is_anchor = body in ANCHORS
        self.is_required = not (self.refuses or self.repeat or self.gap or self.is_anchor)
        self.kinds: set[str] = set()
        self.stems: tuple[str, ...] = ()
        self.rows: list[Row] = []
        self.words: dict[str, list[tuple[str, ...]]] = {}
        for choice in () if self.gap or self.is_anchor else body.split("|"):
            self._add(resolve, choice)
        self.all_stems = _shortened(self.stems)
        for row in self.rows:
            self.all_stems |= row.stems
        self.firsts = self._firsts()
        """The keys and stems that it can start with. The empty key stands for any."""
        self.frequency = len(self.firsts & FREQUENT) * 100 + len(self.firsts)
        """The slot with the fewest everyday words rules out the most text."""

    def _add(self, resolve: Resolve, choice: str) -> None:
        if choice[0] == "{":
            self.rows.append(resolve(choice[1:-1]))
        elif choice[0] == "<" and choice[-1] == ">":
            self.kinds.add(choice[1:-1])
        elif len(choice) > 1 and choice[-1] == "*":
            self.stems += (choice[:-1],)
        else:
            keys = _keys(choice)
            self.words.setdefault(keys[0], []).append(keys)

    def _firsts(self) -> set[str]:
        is_loose = self.gap or self.is_anchor or not self.kinds <= KEYS_OF_KINDS.keys()
        if is_loose or min(map(len, self.stems), default=STEM) < STEM:
            return {""}
        firsts = _shortened(self.stems).union(self.words, *map(KEYS_OF_KINDS.__getitem__, self.kinds))
        for row in self.rows:
            firsts.update(row.by_first)
        return firsts

    def ends(self, span: Span, start: int) -> list[int]:
        """Every place where it can end, the one to prefer first."""
        if self.gap:
            return self._over_gap(span, start)
        if self.is_anchor:
            ends = [start] if (only_marks(span, start) if self.body == "$" else start == 0) else []
        else:
            ends = self.once(span, start)
        if self.refuses:
            return [] if ends else [start]
        if self.repeat == "+":
            for end in ends:  # It grows as it is walked.
                ends += [further for further in self.once(span, end) if further not in ends]
            ends.reverse()
        return [*ends, start] if self.repeat else ends

    def _over_gap(self, span: Span, start: int) -> list[int]:
        end, last = start, min(start + self.gap, len(span.keys))
        while end < last and (self.body[0] == "~" or span.keys[end] not in STOPS):
            end += 1
        return list(range(start, end + 1))

    def once(self, span: Span, start: int) -> list[int]:
        keys = span.keys
        ends: list[int] = []
        if start >= len(keys):
            return ends
        key = keys[start]
        for words in self.words.get(key, ()):
            if len(words) == 1 or keys[start : start + len(words)] == words:
                ends.append(start + len(words))
        kinds = self.kinds
        if (self.stems and key.startswith(self.stems)) or (
            kinds and ("any" in kinds or span.tokens[start].kind in kinds)
        ):
            ends.append(start + 1)
        for row in self.rows:
            if key in row.by_first or row.anywhere or key[:STEM] in row.by_first:
                ends += row.ends(span, start)
        return ends


_slot = cache(_Slot)


def _shortened(stems: tuple[str, ...]) -> set[str]:
    return {stem[:STEM] for stem in stems}


@cache
def _keys(choice: str) -> tuple[str, ...]:
    """Thousands of these are read at the first prompt, and most are too plain to need the tokenizer."""
    if choice.isascii() and choice.replace("_", "").isalpha() and "cannot" not in choice:
        return tuple(choice.split("_"))
    if choice.isalpha() and min(choice) > "ɏ":
        return tuple(choice)
    return tuple([token.key for token in tokens_of(choice.replace("_'", "'").replace("_", " "))])


class _Phrase:
    def __init__(self, resolve: Resolve, source: str) -> None:
        self.slots = [_slot(resolve, each) for each in source.split()]
        self.opens = self.slots[0].body == "^" and not self.slots[0].refuses
        self.firsts: set[str] = set()
        for slot in self.slots:
            if not slot.refuses and slot.body != "^":
                self.firsts |= slot.firsts
            if slot.is_required:
                break
        telling = [slot for slot in self.slots if slot.is_required and "" not in slot.firsts]
        self.needs = [slot.firsts for slot in sorted(telling, key=attrgetter("frequency"))] or [self.firsts]
        """A text that holds it has a word of each of these sets. The rarest comes first."""

    def walk(self, span: Span, start: int) -> dict[int, Labels]:
        """All ways through at once, with one kept for each place, so that no phrase can backtrack for long."""
        reached: dict[int, Labels] = {start: ()}
        for slot in self.slots:
            following: dict[int, Labels] = {}
            for place, labels in reached.items():
                for end in slot.once(span, place) if slot.is_required else slot.ends(span, place):
                    if end not in following:
                        following[end] = (*labels, (slot.label, place, end)) if slot.label else labels
            if not following:
                return following
            reached = following
        reached.pop(start, None)
        return reached


class Row:
    """Phrases, looked up by their first token, so that most places in a text cost one look-up."""

    def __init__(self, resolve: Resolve, phrases: list[str], unless: "Row | None" = None) -> None:
        self.unless = unless
        self.phrases = [_Phrase(resolve, source) for source in phrases]
        self.by_first: dict[str, list[_Phrase]] = {}
        for phrase in self.phrases:
            for key in {""} if "" in phrase.firsts else phrase.firsts:
                self.by_first.setdefault(key, []).append(phrase)
        self.anywhere = self.by_first.get("", [])
        self.needs: set[str] = set().union(*(phrase.needs[0] for phrase in self.phrases))
        self.stems: set[str] = set().union(*(slot.all_stems for phrase in self.phrases for slot in phrase.slots))

    def places(self, span: Span) -> Sequence[int]:
        """Where a match may start."""
        lookups, keys, stems = span.lookups, span.keys, self.stems
        firsts: set[str] = set()
        opens = False
        for phrase in self.phrases:
            if not lookups.isdisjoint(phrase.needs[0]) and not any(map(lookups.isdisjoint, phrase.needs)):
                if phrase.opens:
                    opens = True
                else:
                    firsts |= phrase.firsts & lookups
        if "" in firsts:
            return range(len(keys))
        if not firsts:
            return range(opens)
        if stems.isdisjoint(firsts):
            return [place for place, key in enumerate(keys) if key in firsts or (opens and not place)]
        return [place for place, key in enumerate(keys) if key in firsts or key[:STEM] in firsts or not place]

    def ends(self, span: Span, start: int) -> dict[int, Labels]:
        """Where each match from here ends."""
        found: dict[int, Labels] = {}
        if start >= len(span.keys):
            return found
        key = span.keys[start]
        phrases = self.by_first.get(key, [])
        if len(key) > STEM and key[:STEM] in self.stems:
            phrases = phrases + self.by_first.get(key[:STEM], [])
        for phrase in phrases + self.anywhere if self.anywhere else phrases:
            if not any(map(span.lookups.isdisjoint, phrase.needs)) and (reached := phrase.walk(span, start)):
                found = {**found, **reached, **found} if found else reached
        unless = self.unless
        return unless._sparing(found, span, start) if found and unless else found

    def _sparing(self, found: dict[int, Labels], span: Span, start: int) -> dict[int, Labels]:
        """Those of another row's matches that overlap none of its own."""
        for place in () if self.needs.isdisjoint(span.lookups) else self.places(span):
            if max(self.ends(span, place), default=0) > start:
                return {end: labels for end, labels in found.items() if end <= place}
        return found
