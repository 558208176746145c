"""Access to the rows of `languages/*/prompt.toml`."""

from functools import cache

from jev_server.prose.language import Family, Phrases, tables
from jev_server.prose.matching import only_marks
from jev_server.prose.tokens import Span, Token


@cache
def row(name: str) -> Phrases:
    return Phrases(f"prompt.{name}")


@cache
def row_names(prefix: str, *languages: str) -> tuple[str, ...]:
    """What follows the prefix in the names of rows, in the order of the files."""
    names = (name for language in languages or ("en", "zh") for name in tables("prompt")[language])
    return tuple(dict.fromkeys(name.removeprefix(prefix) for name in names if name.startswith(prefix)))


@cache
def family(prefix: str, *languages: str) -> Family:
    return Family({name: row(prefix + name) for name in row_names(prefix, *languages)})


@cache
def words_of(*names: str) -> frozenset[str]:
    """The `words` of some rows, in every language, for looking up a word without matching phrases."""
    lists = (rows[name].get("words", "") for rows in tables("prompt").values() for name in names if name in rows)
    return frozenset(word.replace("_", " ") for words in lists for word in words.split())


@cache
def glossary(language: str) -> dict[str, str]:
    return {word: plain for plain, words in tables("prompt")[language]["glossary"].items() for word in words.split()}


@cache
def verbs() -> frozenset[str]:
    return words_of("edit-verb", "change-verb", "delete-verb", "doing-verb", "other-verb")


def base_form(word: str) -> str | None:
    """The verb behind "pushing" or "deployments"."""
    stems = (word[:-3], word[:-3] + "e", word[:-4]) if word.endswith("ing") else (glossary("en").get(word, word),)
    return next((stem for stem in stems if stem in verbs()), None)


@cache
def supplied(words: str) -> tuple[Token, ...]:
    """Tokens for words that the user did not write. They take up no room in the source."""
    return tuple(token._replace(start=0, end=0) for token in Span(words).tokens)


def prefixed(words: str, span: Span) -> Span:
    return Span(span.source, supplied(words) + span.tokens) if words else span


def spelling(span: Span, token: Token) -> str:
    return span.written(token) or token.key


def after(name: str, span: Span) -> Span:
    """What is left once the row has been taken off the front."""
    found = row(name).at(span)
    return found.after if found else span


def is_blank(span: Span) -> bool:
    return only_marks(span, 0)
