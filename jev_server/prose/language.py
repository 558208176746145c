"""Each language's words, as rows of phrases in `languages/LANGUAGE/TOPIC.toml`, and the matching of them.

A row has `words` (a list with spaces between), `phrases`, or both. A match that overlaps one of its `unless` phrases
does not count. `yes` holds examples in which it is found and `no` ones in which it is not, and both are run as tests.
Rows of one name in several languages are one row, since people mix languages in a sentence.

A phrase is slots with spaces between. It matches tokens, and never looks inside code or a quotation.

    pass|passes|go_green   one of these; an underscore is a space      verif*       a word that starts so
    {row}                  a row of this topic, or else of grammar     slot? slot+  at most one; any number, or none
    <code> <quote> <name> <number> <word> <any>   a token of a kind    !slot        what comes next is not this
    ..3                    up to 3 tokens, and no , ; or full stop     ~3           up to 3 tokens of any kind
    ^  $                   the start; the end, but for punctuation     slot@label   kept as `match[label]`

The longest match at the earliest place wins. There is no grammar behind this, so a wording that no row has is missed.
"""

from functools import cache, cached_property, partial
from typing import Any

from attrs import define

from jev_server.model.text import Pattern
from jev_server.prose.matching import Labels, Resolve, Row, only_marks
from jev_server.prose.tokens import Span

SAMPLE_CHARS = 1500
HAN = Pattern(r"[\u4e00-\u9fff]", 0)
LETTERS = Pattern(r"[^\W\d]+", 0)
KANA = Pattern(r"[\u3040-\u30ff]", 0)


@define
class Match:
    within: Span
    start: int
    end: int
    labels: Labels = ()

    @property
    def span(self) -> Span:
        return self.within[self.start : self.end]

    @property
    def before(self) -> Span:
        return self.within[: self.start]

    @property
    def after(self) -> Span:
        return self.within[self.end :]

    def __getitem__(self, label: str) -> Span:
        """What the labelled slot matched. It is empty if the phrase has no such slot."""
        return next((self.within[start:end] for name, start, end in self.labels if name == label), self.within[:0])


class Phrases:
    """The row `TOPIC.NAME`. Nothing is read until it is first used."""

    def __init__(self, name: str) -> None:
        self.name = name

    @cached_property
    def _row(self) -> Row:
        return _row(*self.name.split("."))

    def find(self, span: Span) -> Match | None:
        row = self._row
        for start in () if row.needs.isdisjoint(span.lookups) else row.places(span):
            if ends := row.ends(span, start):
                return Match(span, start, end := max(ends), ends[end])
        return None

    def find_all(self, span: Span) -> list[Match]:
        row, found, end = self._row, [], 0
        for start in () if row.needs.isdisjoint(span.lookups) else row.places(span):
            if start >= end and (ends := row.ends(span, start)):
                found.append(Match(span, start, end := max(ends), ends[end]))
        return found

    def at(self, span: Span, start: int = 0) -> Match | None:
        row = self._row
        ends = None if row.needs.isdisjoint(span.lookups) else row.ends(span, start)
        return Match(span, start, end := max(ends), ends[end]) if ends else None

    def whole(self, span: Span) -> Match | None:
        """A match of all of it, but for closing punctuation."""
        found = self.at(span)
        return found if found and only_marks(span, found.end) else None

    def split(self, span: Span) -> list[Span]:
        """The pieces between matches, without the empty ones."""
        edges = [0, *(edge for found in self.find_all(span) for edge in (found.start, found.end)), len(span)]
        return [span[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]


class Family:
    """Rows that are tried in turn. One look at a text's words rules out most of them at once."""

    def __init__(self, rows: dict[str, Phrases]) -> None:
        self._rows = list(rows.items())
        self._needing: dict[str, list[int]] = {}
        for index, phrases in enumerate(rows.values()):
            for key in phrases._row.needs:
                self._needing.setdefault(key, []).append(index)

    def likely(self, span: Span) -> list[tuple[str, Phrases]]:
        """Those that may be in it, with their names, in order."""
        indices = {index for key in span.lookups if key in self._needing for index in self._needing[key]}
        return [self._rows[index] for index in sorted(indices)]


def is_readable(text: str) -> bool:
    """Whether it is in English or Chinese. A text with too few words to tell counts as readable."""
    sample = "".join(text[: 20 * SAMPLE_CHARS].split("```")[::2])[:SAMPLE_CHARS]
    runs = LETTERS.compiled.findall(sample.lower())
    if "".join(runs).isascii() and sum(map(_row("grammar", "foreign").by_first.__contains__, runs)) < 2:
        return True  # As below, without making tokens of it.
    span = Span(sample)
    words = [token.key for token in span.tokens if token.kind == "word"]
    letters = "".join(words)
    han, kana = (sum(1 for _ in script.finditer(letters)) for script in (HAN, KANA))
    other_script = sum(1 for word in words if word[0] > "ɏ") - han
    english, foreign = (len(Phrases(f"grammar.{row}").find_all(span)) for row in ("common", "foreign"))
    if other_script >= 4 and (5 * kana > han or other_script > han) and other_script > 3 * english:
        return False
    accented = sum(1 for word in words if not word.isascii() and word[0] <= "ɏ")
    return han > 3 or foreign + accented < 2 or foreign + accented <= english


@cache
def tables(topic: str) -> dict[str, dict[str, dict[str, Any]]]:
    """The rows of a topic by name, for each language that has a file for it."""
    import tomllib
    from importlib.resources import files

    found = {folder.name: folder / f"{topic}.toml" for folder in (files(__package__) / "languages").iterdir()}
    return {name: tomllib.loads(file.read_text("utf-8")) for name, file in sorted(found.items()) if file.is_file()}


@cache
def _resolver(topic: str) -> Resolve:
    """One for each topic, so that its rows share their slots."""
    return partial(_row, topic)


@cache
def _row(topic: str, name: str) -> Row:
    found = [rows[name] for rows in tables(topic).values() if name in rows]
    if not found and topic == "grammar":
        raise KeyError(f"no language has a row named {name}")
    if not found:
        return _row("grammar", name)
    words = "|".join(word for row in found for word in row.get("words", "").split())
    phrases = [phrase for row in found for phrase in row.get("phrases", ())]
    unless = [phrase for row in found for phrase in row.get("unless", ())]
    resolve = _resolver(topic)
    return Row(resolve, [words, *phrases] if words else phrases, Row(resolve, unless) if unless else None)
