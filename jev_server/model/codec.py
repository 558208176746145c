"""JSON to typed values and back. Strict: nothing is coerced, and an error names the field as it was written."""

import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, Literal, TypeVar, get_args, get_origin

import attrs

from jev_server.model.wire import Tool

if TYPE_CHECKING:
    import cattrs  # It is slow to load, and many commands convert nothing.

T = TypeVar("T")
Hook = Callable[[Any, Any], Any]

JSON_NAMES = {str: "a string", int: "an integer", bool: "true or false"}
TOOLS = {attrs.fields(tool).kind.default: tool for tool in get_args(Tool)}


class InvalidInput(ValueError):
    """The input is wrong, and the message says where."""


def from_json(data: object, kind: type[T]) -> T:
    try:
        return _converter().structure(data, kind)
    except (ExceptionGroup, InvalidInput) as error:
        from cattrs import transform_error

        problems = transform_error(error, format_exception=_describe)[:5]
        raise InvalidInput("; ".join(map(_lead_with_field, problems))) from None


def to_json(value: object) -> Any:
    """Fields that hold their default are left out, but for a tool's `kind`."""
    return _converter().unstructure(value)


def camel_case(name: str) -> str:
    return re.sub(r"_([a-z])", lambda match: match[1].upper(), name)


@cache
def _converter() -> "cattrs.Converter":
    import cattrs
    from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, override

    converter = cattrs.Converter(unstruct_collection_overrides={tuple: list})
    for scalar in JSON_NAMES:
        converter.register_structure_hook(scalar, _scalar)
    converter.register_structure_hook_func(lambda kind: _is(kind, Literal), _choice)

    def array(kind: Any) -> Hook:
        item = get_args(kind)[0]
        each = converter.get_structure_hook(list[item])  # type: ignore[valid-type]
        return lambda data, _: tuple(each(_expect(data, list, "an array"), list[item]))  # type: ignore[valid-type]

    def reader(kind: Any) -> Hook:
        names: dict[str, Any] = {field.name: override(rename=camel_case(field.name)) for field in attrs.fields(kind)}
        read = make_dict_structure_fn(kind, converter, **names)
        return lambda data, _: read(_members(data), kind)

    def writer(kind: Any) -> Callable[[Any], Any]:
        names: dict[str, Any] = {
            field.name: override(rename=camel_case(field.name), omit_if_default=field.name != "kind")
            for field in attrs.fields(kind)
        }
        return make_dict_unstructure_fn(kind, converter, **names)

    def tool(data: Any, _: Any) -> Any:
        kind = _members(data).get("kind")
        if not isinstance(kind, str) or kind not in TOOLS:
            raise InvalidInput(f"kind must be one of {', '.join(TOOLS)}")
        return converter.structure(data, TOOLS[kind])

    converter.register_structure_hook_factory(lambda kind: _is(kind, tuple), array)
    converter.register_structure_hook_factory(attrs.has, reader)
    converter.register_unstructure_hook_factory(attrs.has, writer)
    converter.register_structure_hook_func(lambda kind: kind == Tool, tool)
    return converter


def _is(kind: object, origin: object) -> bool:
    return get_origin(kind) is origin


def _members(data: Any) -> dict[str, Any]:
    """A null member is an absent one, and Lua sends its empty table as an array."""
    members = _expect({} if data == [] else data, dict, "an object")
    return {key: value for key, value in members.items() if value is not None}


def _expect(data: Any, kind: type[T], name: str) -> T:
    if type(data) is not kind:
        raise InvalidInput(f"must be {name}")
    return data


def _scalar(data: Any, kind: type) -> Any:
    return _expect(data, kind, JSON_NAMES[kind])


def _choice(data: Any, kind: Any) -> Any:
    if data not in kind.__args__:
        raise InvalidInput(f"must be one of {', '.join(kind.__args__)}")
    return data


def _describe(error: BaseException, kind: type | None) -> str:
    return "is required" if isinstance(error, KeyError) else str(error)


def _lead_with_field(problem: str) -> str:
    what, _, where = problem.rpartition(" @ $")
    return f"{camel_case(where.lstrip('.')) or 'the value'} {what}"
