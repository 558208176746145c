"""Puts a clause in the plain English that the grammar reads: idioms are spelled out, and Chinese is glossed."""

from collections.abc import Iterator
from functools import cache

from jev_server.prose.language import HAN, KANA, Match
from jev_server.prose.prompt.vocabulary import family, glossary, row_names, supplied, verbs, words_of
from jev_server.prose.tokens import Span, Token

MEANS = "means: "
LONGEST_WORD = 8  # In the glossary.


def is_chinese(span: Span) -> bool:
    letters = "".join(span.keys)
    return not letters.isascii() and bool(HAN.search(letters)) and not KANA.search(letters)


def simplified(span: Span) -> Span:
    """With traditional characters read as simplified ones."""
    forms = _simplified_forms()
    return Span(span.source, tuple(token._replace(key=forms.get(token.key, token.key)) for token in span.tokens))


def rephrased(span: Span, language: str = "en") -> Span:
    """Each row is tried once, in order, on what the rows before it have left."""
    names, rows = row_names(MEANS, language), family(MEANS, language)
    waiting = rows.likely(span)
    while waiting:
        plain, idiom = waiting.pop(0)
        if found := idiom.find(span):
            span = Span(span.source, tuple(token for word in plain.split() for token in _filled(word, found)))
            waiting = [each for each in rows.likely(span) if names.index(each[0]) > names.index(plain)]
    return span


def in_english(span: Span) -> Span:
    if is_chinese(span):
        span = Span(span.source, tuple(_glossed(rephrased(span, "zh"))))
    if "/" in "".join(span.keys):
        span = Span(span.source, tuple(each for token in span.tokens for each in _without_slashes(token)))
    return span


def _filled(word: str, found: Match) -> tuple[Token, ...]:
    match word:
        case "{before}":
            return found.before.tokens
        case "{after}":
            return found.after.tokens
        case "{what}":
            return found["what"].tokens + found["more"].tokens
    return found[word[1:-1]].tokens if word[0] == "{" else supplied(word)


def _without_slashes(token: Token) -> tuple[Token, ...]:
    """ "commit/push" is no path."""
    words = token.key.split("/")
    is_verbs = len(words) > 1 and verbs().issuperset(words) and not {"commit", "push", "deploy"}.isdisjoint(words)
    return supplied(" or ".join(words)) if is_verbs else (token,)


def _glossed(span: Span) -> Iterator[Token]:
    """The longest known word wins. A run of unknown characters is one word."""
    english, place, unknown = glossary("zh"), 0, list[Token]()
    keys = ["、" if span.written(token) == "、" else token.key for token in span.tokens]
    while place < len(keys):
        ends = range(min(place + LONGEST_WORD, len(keys)), place, -1)
        end = next((end for end in ends if "".join(keys[place:end]) in english), None)
        if end is None and HAN.match(keys[place]):
            unknown.append(span.tokens[place])
        else:
            yield from unknown[:1]
            yield from supplied(english["".join(keys[place:end])]) if end else span.tokens[place : place + 1]
            unknown = []
        place = end or place + 1
    yield from unknown[:1]


@cache
def _simplified_forms() -> dict[str, str]:
    return {pair[0]: pair[1] for pair in words_of("traditional")}
