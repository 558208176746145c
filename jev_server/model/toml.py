"""Settings files. Unlike the wire, they refuse an unknown key, since that is a typing mistake."""

import tomllib
import unicodedata
from typing import Any, TypeVar

import attrs

from jev_server.model.codec import InvalidInput, camel_case, from_json
from jev_server.model.text import Pattern

T = TypeVar("T")

MAX_BYTES = 1_000_000
POSITION = Pattern(r"at line (\d+), column (\d+)")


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
    except tomllib.TOMLDecodeError as error:
        raise InvalidInput(f"{file}: {error}{_odd_character(content.decode('utf-8-sig'), str(error))}") from None
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{file}: {error}") from None


def _odd_character(text: str, problem: str) -> str:
    """A curly quote or a no-break space looks right in an editor, so a position alone would not explain it."""
    found = POSITION.search(problem)
    character = text.split("\n")[int(found[1]) - 1][int(found[2]) - 1 :][:1] if found else ""
    if character.isascii() and character.isprintable():
        return ""
    return f": there is a {unicodedata.name(character, repr(character)).lower()} there"


def _refuse_unknown(data: dict[str, Any], value: Any, prefix: str) -> None:
    known = {camel_case(field.name): getattr(value, field.name) for field in attrs.fields(type(value))}
    for key, member in data.items():
        if key not in known:
            raise InvalidInput(f"{prefix}{key} is not a setting; there are {', '.join(known)}")
        if isinstance(member, dict):
            _refuse_unknown(member, known[key], f"{prefix}{key}.")
