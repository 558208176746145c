"""The stored format: JSON lines with secrets masked."""

import json
from collections.abc import Collection
from typing import Any

from jev_server.model.codec import from_json, to_json
from jev_server.model.facts.base import Fact
from jev_server.model.facts.catalog import FACTS
from jev_server.model.secrets import may_hold_secret, redact_json

FORMAT = 2
"""Format 2 only adds facts and fields to format 1, so an older journal is read as it is."""
DAMAGE = (ValueError, LookupError, TypeError, RecursionError)
"""What reading a damaged line can raise."""


class NewerFormat(Exception):
    """A later release wrote this. It is left as it is."""


_encode = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False, check_circular=False).encode


def to_line(data: dict[str, Any], known: Collection[str] = ()) -> bytes:
    """With its secrets masked. `known` are those that nothing marks as one."""
    text = _encode(data)
    if may_hold_secret(text) or any(map(text.__contains__, known)):
        text = _encode(redact_json(data, known))
    return _line(text)


def to_unmasked_line(data: dict[str, Any]) -> bytes:
    """For data that holds only digests, numbers and words of our own."""
    return _line(_encode(data))


def _line(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass") + b"\n"


def check_format(data: dict[str, Any]) -> None:
    if data["format"] > FORMAT:
        raise NewerFormat(f"it is stored in format {data['format']}, by a newer jev-server")


def write_fact(fact: Fact) -> dict[str, Any]:
    return {"fact": type(fact).__name__, **to_json(fact)}


def read_fact(data: dict[str, Any]) -> Fact:
    return from_json(data, FACTS[data["fact"]])
