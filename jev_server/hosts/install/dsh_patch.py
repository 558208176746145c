"""Our entry in a dsh patch file: a YAML list that may hold comments and `!!js` code, so it is edited as text."""

import json
from pathlib import Path
from typing import Any

import yaml

from jev_server.model.codec import InvalidInput

ROW_ID = "jev-server"


def with_plugin(path: Path, module: str) -> str:
    text = _read(path)
    entries = _entries(path, text)
    if any(map(_is_ours, entries.value if entries else ())):
        return text
    entry = json.dumps({"insert": [{"id": ROW_ID, "name": module}]})
    newline = "\r\n" if "\r\n" in text else "\n"
    if not entries:
        return f"{text}{newline if text and not text.endswith(newline) else ''}- {entry}{newline}"
    # It goes first, so that a later entry of the user's can disable it by its id.
    at = entries.start_mark.index
    if entries.flow_style:
        return f"{text[: at + 1]}{entry}{',' if entries.value else ''}{text[at + 1 :]}"
    return f"{text[:at]}- {entry}{newline}{' ' * entries.start_mark.column}{text[at:]}"


def without_plugin(path: Path) -> str | None:
    """None if nothing else is left: dsh refuses a patch file with no list in it."""
    text = _read(path)
    entries = _entries(path, text)
    ours = next(filter(_is_ours, entries.value if entries else ()), None)
    if not ours:
        return text if path.exists() else None
    before, after = text[: ours.start_mark.index], text[ours.end_mark.index :]
    if entries.flow_style:
        return before + (after.lstrip()[1:] if after.lstrip().startswith(",") else after)
    before = before[: before.rindex("-")]
    if len(entries.value) > 1:
        return before + after.lstrip()
    return f"{before}[]{after}" if (before + after).strip() else None


def _read(path: Path) -> str:
    try:
        return path.read_bytes().decode() if path.exists() else ""
    except UnicodeDecodeError:
        raise InvalidInput(f"{path} is not UTF-8 text") from None


def _entries(path: Path, text: str) -> Any:
    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except yaml.YAMLError as error:
        raise InvalidInput(f"{path} is not YAML: {' '.join(str(error).split())}") from None
    if root is not None and not isinstance(root, yaml.SequenceNode):
        raise InvalidInput(f"{path} must hold a list of patch entries")
    return root


def _is_ours(entry: yaml.Node) -> bool:
    rows = _member(entry, "insert")
    return isinstance(rows, list) and [_member(row, "id") for row in rows] == [ROW_ID]


def _member(node: yaml.Node, name: str) -> Any:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return next((value.value for key, value in pairs if key.value == name), None)
