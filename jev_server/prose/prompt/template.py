"""The five-part task template: its text, and reading it from a message."""

from functools import cache

from jev_server.model.text import Pattern
from jev_server.model.words import Template
from jev_server.prose.markdown import Block
from jev_server.prose.prompt.vocabulary import row_names, words_of

TEMPLATE_LANGUAGES = ("en", "zh")
LABEL = Pattern(
    r"(?:\d[.)、] ?)?(?:\*\*|__|【)?([^\W\d_][\w ]{0,24}?)(?: ?[(（][^()（）]{1,20}[)）])?"
    r"(?:\*\*|__)? ?(?:[:：](?:\*\*|__)?|】[:：]?|$)"
)


def blank_template(language: str) -> str:
    from importlib.resources import files

    return (files("jev_server.prose") / "languages" / language / "template.txt").read_text("utf-8")


def label_of(line: str) -> tuple[str, str]:
    """The few words that a line opens with before a colon, or that are all of it, and the rest of the line."""
    label = LABEL.match(line)
    return (label[1].lower(), line[label.end() :].strip()) if label else ("", line)


def part_label(line: str) -> tuple[str, str] | None:
    """The part that a line opens, and the rest of the line."""
    label, rest = label_of(line)
    return (_parts()[label], rest) if label in _parts() else None


def read_template(blocks: list[Block]) -> Template | None:
    """One label is no template. Nor are two without a request, which any bug report may have."""
    parts: dict[str, list[str]] = {}
    lines: list[str] = []
    for block in blocks:
        marker = "" if block.kind != "item" else f"{block.number}. " if block.number else "- "
        for line in block.text.split("\n") if block.is_prose else ():
            if (label := part_label(line)) and (block.kind == "heading" or not line.replace(" ", "").isalpha()):
                lines = parts.setdefault(label[0], [])
                lines.append(label[1])
            else:
                lines.append(marker + line)
            marker = ""
    if len(parts) < (2 if "request" in parts else 3):
        return None
    return Template(**{part: "\n".join(lines).strip() for part, lines in parts.items()})


@cache
def _parts() -> dict[str, str]:
    return {label: part for part in row_names("part-") for label in words_of(f"part-{part}")}
