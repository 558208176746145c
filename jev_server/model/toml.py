"""Settings files.

Each top-level key is read alone, so a mistake costs that key and no other. Unlike on the wire, an unknown key is a
mistake, and a choice may be typed in any letter case. A file that is not TOML is refused whole.
"""

import json
import tomllib
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any, Literal, TypeVar, get_args, get_origin

import attrs

from jev_server.model.codec import InvalidInput, camel_case, from_json
from jev_server.model.secrets import clip
from jev_server.model.text import Pattern

T = TypeVar("T")

MAX_BYTES = 1_000_000
MAX_MISTAKES = 3
POSITION = Pattern(r"at line (\d+), column (\d+)")


def read_toml(
    content: bytes, kind: type[T], file: str, check: Callable[[T], object] = lambda value: None
) -> tuple[T, str | None]:
    """The keys that are right, and one line on those that are not. `check` raises for a value that is out of range."""
    good: dict[str, Any] = {}
    mistakes: list[str] = []
    for key, member in _parse(content, file).items():
        for attempt in _attempts(member):
            try:
                data = _tidied({key: attempt}, kind, "")
                check(from_json(data, kind))
                good |= data
                break
            except InvalidInput as error:
                mistakes.append(clip(str(error), 200))
    said = "; ".join(list(dict.fromkeys(mistakes))[:MAX_MISTAKES])
    return from_json(good, kind), f"{clip(file, 200)}: {said}" if mistakes else None


def quoted(text: str) -> str:
    """A key or a value, such that it cannot pose as words of ours."""
    return json.dumps(clip(text, 80), ensure_ascii=False)


def _attempts(member: object) -> Iterator[object]:
    """A list keeps its texts when something else has got in among them."""
    yield member
    if isinstance(member, list) and (texts := [item for item in member if isinstance(item, str)]):
        yield texts


def _parse(content: bytes, file: str) -> dict[str, Any]:
    try:
        if len(content) > MAX_BYTES:
            raise InvalidInput("is larger than 1 MB")
        return tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        fault = "is not UTF-8 text; save it as UTF-8"
    except tomllib.TOMLDecodeError as error:
        fault = f"{error}{_odd_character(content.decode('utf-8-sig'), str(error))}"
    except (ValueError, RecursionError) as error:
        fault = str(error)
    raise InvalidInput(f"{clip(file, 200)}: {clip(fault, 200)}")


def _odd_character(text: str, problem: str) -> str:
    """A curly quote or a no-break space looks right in an editor, so a position alone would not explain it."""
    found = POSITION.search(problem)
    character = text.split("\n")[int(found[1]) - 1][int(found[2]) - 1 :][:1] if found else ""
    if character.isascii() and character.isprintable():
        return ""
    return f": there is a {unicodedata.name(character, repr(character)).lower()} there"


def _tidied(data: Any, kind: Any, prefix: str) -> Any:
    """With choices in lower case. Raises for an unknown key."""
    if get_origin(kind) is dict and isinstance(data, dict):
        return {key: _tidied(member, get_args(kind)[1], f"{prefix}{key}.") for key, member in data.items()}
    if type(None) in get_args(kind):
        kind = get_args(kind)[0]
    if get_origin(kind) is Literal and isinstance(data, str):
        return data.strip().lower()
    if not (attrs.has(kind) and isinstance(data, dict)):
        return data
    known = {camel_case(field.name): field.type for field in attrs.fields(kind)}
    if unknown := [key for key in data if key not in known]:
        raise InvalidInput(f"{quoted(prefix + unknown[0])} is not a setting; there are {', '.join(known)}")
    return {key: _tidied(member, known[key], f"{prefix}{key}.") for key, member in data.items()}
