"""Our entry in a dsh patch file: a YAML list that may hold comments and `!!js` code, so it is edited as text."""

import json
from pathlib import Path
from typing import Any

import yaml

from jev_server.hosts.install.files import read_text
from jev_server.model.codec import InvalidInput

ROW_ID = "jev-server"


def with_plugin(path: Path, module: str) -> str:
    text = read_text(path) or ""
    entries = _entries(path, text)
    if any(map(_is_ours, entries.value if entries else ())):
        return text
    entry = json.dumps({"insert": [{"id": ROW_ID, "name": module}]})
    newline = "\r\n" if "\r\n" in text else "\n"
    if not entries:
        return f"{text}{newline if text and not text.endswith(newline) else ''}- {entry}{newline}"
    # It goes first, so that a later entry of the user's can disable it by its id.
    opener = _tokens(text, yaml.FlowSequenceStartToken, yaml.BlockEntryToken)[0]
    if entries.flow_style:
        at = opener.end_mark.index
        return f"{text[:at]}{entry}{',' if entries.value else ''}{text[at:]}"
    at = opener.start_mark.index
    return f"{text[:at]}- {entry}{newline}{' ' * opener.start_mark.column}{text[at:]}"


def without_plugin(path: Path) -> str | None:
    """None if nothing else is left."""
    text = read_text(path) or ""
    entries = _entries(path, text)
    ours = next(filter(_is_ours, entries.value if entries else ()), None)
    if not ours:
        return read_text(path)
    start, after = ours.start_mark.index, text[_end(ours) :]
    if entries.flow_style:
        return text[:start] + (after.lstrip()[1:] if after.lstrip().startswith(",") else after)
    dashes = (token.start_mark.index for token in _tokens(text, yaml.BlockEntryToken))
    before = text[: max(dash for dash in dashes if dash < start)]
    if len(entries.value) > 1:
        return before + after.lstrip()
    # dsh refuses a patch file with no list in it.
    return f"{before}[]{after}" if (before + after).strip() else None


def _tokens(text: str, *kinds: type) -> list[Any]:
    return [token for token in yaml.scan(text, yaml.SafeLoader) if isinstance(token, kinds)]


def _end(node: Any) -> int:
    """A block's own end mark lies beyond the comments that follow it."""
    if isinstance(node, yaml.ScalarNode) or node.flow_style:
        return int(node.end_mark.index)
    return _end(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])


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
