"""Cuts a sentence where a new clause can start, and reads the words of mood that each part opens with.

A comma, an "and" or an "or" parts clauses only before a verb or such words. Otherwise it joins objects.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from jev_server.prose.prompt.commands import is_typed
from jev_server.prose.prompt.rephrase import in_english, rephrased
from jev_server.prose.prompt.sentences import Sentence
from jev_server.prose.prompt.vocabulary import after, base_form, is_blank, prefixed, row, supplied
from jev_server.prose.tokens import Span

# A suggestion ("Can we ...?") lifts a constraint, but is too vague to grant anything.
Mood = Literal["permit", "request", "waive", "ask-first", "forbid", "suggest", "talk"]

OPENED_MOODS: tuple[Mood, ...] = ("permit", "request", "waive", "ask-first", "forbid", "suggest")
OPENINGS = {mood: row(f"mood-{mood}") for mood in OPENED_MOODS}
SAME_JOINERS = {
    **dict.fromkeys(("&", "+"), "and"),
    **dict.fromkeys(("and/or", "nor"), "or"),
    **dict.fromkeys(("just", "instead"), "but"),
    **dict.fromkeys(("，", ")"), ","),
    **dict.fromkeys(("-", "—"), ";"),
    "since": "because",
}


class Part(NamedTuple):
    joiner: str
    words: Span
    start: int
    end: int
    """Where the tokens to quote are in the sentence."""


def parts_of(sentence: Sentence) -> list[Part]:
    """What opens no clause is one more object of the clause before it."""
    if turned := row("before-ask").at(sentence.span):
        asking = Sentence(prefixed("ask before", turned["act"]))
        return [part._replace(start=0, end=len(sentence.span)) for part in parts_of(asking)]
    parts: list[Part] = []
    for part in _cut(sentence):
        if parts and part.joiner in (",", "and", "or", "(") and not _opens_clause(part.words):
            tokens = parts[-1].words.tokens + supplied(part.joiner.replace("(", ",")) + part.words.tokens
            parts[-1] = parts[-1]._replace(words=rephrased(Span(part.words.source, tokens)), end=part.end)
        else:
            parts.append(part)
    return parts


def _cut(sentence: Sentence) -> Iterator[Part]:
    span = sentence.span
    span = span[:-1] if span.keys[-1:] in ((".",), ("!",), ("?",)) else span
    for mark, start, end in _between("quotation-break", span, ""):
        quoted = in_english(span[start:end] if start else prefixed(sentence.frame.opening, span[:end]))
        if sentence.frame.kind == "pause-policy" and (pause := row("pause-for").find(quoted)):
            quoted = prefixed("ask before", pause.after)
        for joiner, first, last in _between("conjunction", quoted, mark):
            words = after("fillers", quoted[first:last])
            # "Mount the volume (read-only)" describes the volume.
            if not is_blank(words) and not (joiner in (":", "(", ";") and words.keys == ("read-only",)):
                yield Part(joiner, prefixed("don't", words) if joiner == "without" else rephrased(words), start, end)


def _between(name: str, span: Span, joiner: str) -> Iterator[tuple[str, int, int]]:
    """The stretches between a row's matches, each with the joiner before it."""
    start = 0
    for found in row(name).find_all(span):
        _, first, last = found.labels[0]
        if span.written(span.tokens[first]) != "、":
            yield joiner, start, found.start
            joiner, start = SAME_JOINERS.get(span.keys[first], span.keys[first]), last
    yield joiner, start, len(span)


def _opens_clause(words: Span) -> bool:
    is_verb = is_typed(words) or (base_form(words.keys[0]) is not None and not row("noun-phrase").at(words))
    return is_verb or bool(row("opens-clause").at(words) or row("throw-it-away").at(words) or opening_of(words)[0])


def opening_of(words: Span) -> tuple[Mood | None, Span]:
    for mood, opening in OPENINGS.items():
        if found := opening.at(words):
            return mood, after("fillers", found.after)
    if found := row("mood-forbid-noun").at(words):
        return "forbid", words[len(found["lead"]) :]
    return None, words
