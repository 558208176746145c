"""The person's own words in a `session/prompt`. What the editor attached to them grants and forbids nothing."""

from typing import Any
from urllib.parse import unquote, urlsplit

from jev_server.hosts.native.translator import Json, Prompt, members, objects, text_at
from jev_server.model.paths import relative
from jev_server.model.replies import SIGNATURE
from jev_server.model.text import Pattern

PLAIN_PATH = Pattern(r"[\w./@+-]{1,300}")
UNNAMED = "`attachment`"


def typed(blocks: Any, cwd: str) -> str:
    """A mention stands in its sentence as a path, since "Don't edit" alone would forbid every edit."""
    words, after_text = "", False
    for block in objects(blocks):
        if block.get("type") == "text" and members(block.get("annotations")).get("audience") != ["assistant"]:
            words += "\n" * after_text + (text_at(block, "text") or "")
            after_text = True
        elif block.get("type") in ("resource", "resource_link"):
            words += " " * bool(words[-1:].strip()) + _mention(block, cwd)
            after_text = False
    return words


def read_prompt(text: str) -> Prompt:
    return Prompt(text, "system" if text.startswith(SIGNATURE) else "user")


def _mention(block: Json, cwd: str) -> str:
    """A file's name is the repository's text, so one that could be read as a sentence is left out."""
    uri = text_at(block, "uri") or text_at(members(block.get("resource")), "uri") or ""
    path = relative(unquote(urlsplit(uri).path), cwd) if uri.startswith("file:///") else ""
    return f"`{path}`" if PLAIN_PATH.fullmatch(path) else UNNAMED
