"""Secrets are masked before anything is stored or sent.

Four finders each give the places of secrets in a text: by a known shape, by the name beside a value, by a value's
place in a command, and by randomness. Paths, digests and names in code are left alone, since stored facts are matched
again after a restart. The weak spot is a password of ordinary words with nothing around it to say that it is one.
"""

from collections.abc import Collection, Iterable
from itertools import chain
from typing import Any

from jev_server.model.secrets import commands, labels, randomness, shapes
from jev_server.model.secrets.shapes import MASK, Span
from jev_server.model.text import printable

__all__ = ["MASK", "clip", "masked", "may_hold_secret", "redact", "redact_json", "secret_spans"]

SHORTEST = 5
PATH_FIELDS = frozenset(("path", "paths", "newPaths", "cwd", "root", "folder"))
ID_FIELDS = frozenset(("id", "sessionId", "key", "value"))
"""Random by nature, and looked up again. A host adapter's `value` was redacted when it was made."""


def secret_spans(text: str, *, random: bool = True) -> list[Span]:
    if len(text) < SHORTEST:
        return []
    lowered = text.lower()
    found = chain(shapes.find(text, lowered), labels.find(text, lowered), commands.find(text, lowered))
    return [*found, *(randomness.find(text) if random else ())]


def may_hold_secret(text: str) -> bool:
    """A quick look at a whole record, which mostly saves the look at each of its texts."""
    lowered = text.lower()
    words = chain(shapes.TRIGGERS, labels.TRIGGERS, commands.TRIGGERS)
    return any(map(lowered.__contains__, words)) or any(randomness.find(text))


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
        return masked(data, shapes.find(data, data.lower()))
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
