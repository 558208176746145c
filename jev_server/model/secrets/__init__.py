"""Secrets are masked before anything is stored or sent.

Each finder gives the places of secrets in a text: by a known shape, by the name beside a value, by a value's place in
a sentence, a table or a command, and by randomness. Paths, digests and names in code are left alone, since stored facts
are matched again after a restart. The weak spot is a password of ordinary words that nothing around it calls one.
"""

from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any

from jev_server.model.secrets import arguments, commands, labels, randomness, sentences, shapes, tables
from jev_server.model.secrets.search import Span, lower_ascii
from jev_server.model.secrets.shapes import MASK
from jev_server.model.text import printable

__all__ = ["MASK", "clip", "masked", "may_hold_secret", "redact", "redact_json", "secret_spans"]

SHORTEST = 5
LONGEST_REMEMBERED = 400
FINDERS = (shapes, labels, sentences, tables, commands, arguments)
TRIGGERS = tuple(dict.fromkeys(word for finder in (labels, *FINDERS) for word in finder.TRIGGERS))  # Likely ones first.
PATH_FIELDS = frozenset(("path", "paths", "newPaths", "cwd", "root", "folder"))
ID_FIELDS = frozenset(("id", "sessionId", "key", "value"))
"""Random by nature, and looked up again. A host adapter's `value` was redacted when it was made."""


def secret_spans(text: str, *, random: bool = True) -> list[Span]:
    if len(text) < SHORTEST:
        return []
    return [*(_remembered if len(text) <= LONGEST_REMEMBERED else _search)(text, random)]


def _search(text: str, random: bool) -> list[Span]:
    lowered = lower_ascii(text)
    found = [span for finder in FINDERS for span in finder.find(text, lowered)] if _has_trigger(text) else []
    return [*found, *(randomness.find(text) if random else ())]


_remembered = lru_cache(maxsize=1024)(_search)
"""A command and its words are looked at several times on their way to the journal."""


def _has_trigger(text: str) -> bool:
    return any(map(text.lower().__contains__, TRIGGERS))


def may_hold_secret(text: str) -> bool:
    """A quick look at a whole record, which mostly saves the look at each of its texts."""
    return _has_trigger(text) or any(randomness.find(text))


def redact(text: str) -> str:
    return masked(text, secret_spans(text))


def masked(text: str, spans: Iterable[Span]) -> str:
    """Text is often redacted twice, and the second time changes nothing."""
    pieces: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if text[start - 1 : start] == "\\":  # The rest of an escape, in text that holds JSON.
            start += 5 if text[start] == "u" else 1
        if start >= end or MASK[1:-1] in text[start:end]:
            continue
        if start > done or not pieces:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join(pieces) + text[done:]


def redact_json(data: Any, known: Collection[str] = (), field: str = "") -> Any:
    """`known` are secrets that the user gave, which the agent may use where nothing marks them."""
    if isinstance(data, str) and field in PATH_FIELDS:
        return masked(data, shapes.find(data, lower_ascii(data)))
    if isinstance(data, str):
        return masked(data, [*secret_spans(data, random=field not in ID_FIELDS), *shapes.find_known(data, known)])
    if isinstance(data, dict):
        return {key: redact_json(value, known, key) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [redact_json(item, known, field) for item in data]
    return data


def clip(text: str, most: int) -> str:
    """One line of at most `most` characters. It is redacted first: half a secret matches no pattern."""
    line = printable(redact(text[: most * 2 + 200]))
    return line if len(line) <= most and len(text) <= most * 2 + 200 else line[: most - 1] + "…"
