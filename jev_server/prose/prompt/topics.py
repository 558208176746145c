"""What a request is about, what it names, and which items it lists.

Intents only ever make the supervisor quieter or choose its words, so they are read more generously than grants.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import cast

from jev_server.model.secrets import clip, redact
from jev_server.model.text import Pattern
from jev_server.model.words import Intent
from jev_server.prose.markdown import Block
from jev_server.prose.negation import is_negated
from jev_server.prose.prompt.clauses import ASKING, Clause
from jev_server.prose.prompt.paths import as_path
from jev_server.prose.prompt.requests import Request
from jev_server.prose.prompt.sentences import Sentence
from jev_server.prose.prompt.vocabulary import family, row

MOST_ITEMS = 20
LONGEST_ITEM = 300
LONGEST_NAME = 120
HOST = Pattern(r"://(?:[^\s/@]{1,200}@)?([\w.-]{1,200})", 0)
FORGE_LINK = Pattern(r"github\.|gitlab\.|bitbucket\.|/(?:pull|pulls|merge_requests|issues|pipelines)/\d", 0)


def intents_of(said: list[Sentence], clauses: list[Clause], requests: list[Request]) -> tuple[Intent, ...]:
    found = [intent for clause in clauses for intent in _in_clause(clause)]
    found += [intent for sentence in said for intent in _in_sentence(sentence)]
    acts = {request.act for request in requests}
    if acts:
        found.append("orders-work")
    if len(said) == 1 and row("fix-it").at(said[0].span):
        found.append("fix-failures")
    finds_out = (row("finds-out").at(clause.words) for clause in clauses)
    if acts <= {"run", "test"} and (any(sentence.is_question for sentence in said) or any(finds_out)):
        found.append("only-asks")
    if "wants-a-say" in found and any(row("wants-no-say").find(sentence.span) for sentence in said):
        found = [intent for intent in found if intent != "wants-a-say"]
    return tuple(sorted(set(found)))


def _in_clause(clause: Clause) -> Iterator[Intent]:
    if clause.mood in ASKING:
        for intent, wording in family("asks-").likely(clause.words):
            if (found := wording.find(clause.words)) and not is_negated(clause.words, found.start):
                yield cast(Intent, intent)
    elif clause.mood == "ask-first":
        yield "wants-a-say"
    elif clause.mood in ("forbid", "waive") and row("the-work-itself").at(clause.words):
        yield "do-not-run"


def _in_sentence(sentence: Sentence) -> Iterator[Intent]:
    span = sentence.span
    yield from (cast(Intent, intent) for intent, wording in family("says-").likely(span) if wording.find(span))
    if any(FORGE_LINK.search(name) for name in sentence.span.of_kind("name")):
        yield "about-remote"


def named_in(sentence: Sentence) -> Iterator[str]:
    """Paths, identifiers and hosts. One that the redacted paragraph no longer holds was a secret."""
    span = sentence.span
    for token in span.tokens:
        if token.kind in ("mark", "number") or (token.kind == "word" and span.source[token.start].islower()):
            continue
        written = span.written(token)
        if host := HOST.search(written):
            yield host[1]
        elif (
            len(written) <= LONGEST_NAME
            and (token.kind in ("name", "code") or as_path(span, token))
            and written in _redacted(span.source)
        ):
            yield written.removeprefix("@").removesuffix("()").replace("\\", "/")


@lru_cache(maxsize=1)
def _redacted(text: str) -> str:
    return redact(text)


def hosts_in(text: str) -> Iterator[str]:
    return (found[1] for found in HOST.finditer(text))


def numbered_items(blocks: list[Block]) -> tuple[str, ...]:
    items = [block.text for block in blocks if block.number is not None and block.depth == 1]
    return tuple(clip(item, LONGEST_ITEM) for item in items[:MOST_ITEMS])


def first_sentences(said: list[Sentence]) -> tuple[str, ...]:
    texts = [sentence.span.text for sentence in said[:MOST_ITEMS] if sentence.block.is_prose]
    return tuple(clip(text, LONGEST_ITEM) for text in texts if len(text) > 3)
