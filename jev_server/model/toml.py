"""Settings files. Unlike the wire, they refuse an unknown key, since that is a typing mistake."""

import tomllib
from typing import Any, TypeVar

import attrs

from jev_server.model.codec import InvalidInput, camel_case, from_json

T = TypeVar("T")

MAX_BYTES = 1_000_000


def from_toml(content: bytes, kind: type[T], file: str) -> T:
    try:
        if len(content) > MAX_BYTES:
            raise InvalidInput("is larger than 1 MB")
        data = tomllib.loads(content.decode("utf-8-sig"))
        value = from_json(data, kind)
        _refuse_unknown(data, value, "")
        return value
    except UnicodeDecodeError:
        raise InvalidInput(f"{file}: is not UTF-8 text; save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{file}: {error}") from None


def _refuse_unknown(data: dict[str, Any], value: Any, prefix: str) -> None:
    known = {camel_case(field.name): getattr(value, field.name) for field in attrs.fields(type(value))}
    for key, member in data.items():
        if key not in known:
            raise InvalidInput(f"{prefix}{key} is not a setting; there are {', '.join(known)}")
        if isinstance(member, dict):
            _refuse_unknown(member, known[key], f"{prefix}{key}.")
