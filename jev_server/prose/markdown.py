"""Markdown as a flat list of blocks, each of which knows the heading and the lead-in that it stands under.

markdown-it-py finds the blocks. It is imported only for a text that has some. People type less strictly than
CommonMark reads, so an unmarked line after a quote or a list item is a paragraph of its own, a bold line is a heading,
and a line break ends a sentence unless the line looks wrapped.
"""

from bisect import bisect
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from operator import attrgetter
from typing import TYPE_CHECKING, Literal

from attrs import evolve, frozen

from jev_server.model.text import Pattern
from jev_server.prose.language import Phrases
from jev_server.prose.tokens import Span, Token, tokens_of

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token as Element

Kind = Literal["paragraph", "heading", "item", "row", "fence", "indented", "quote", "rule"]

MOST_LINES = 5000
LONGEST_SENTENCE = 200  # In tokens. A longer one is data, and skipping it bounds the work of every phrase.
WRAPPED_WIDTH = 60

STRUCTURE = Pattern(r"(?m)^(?: {4}|\t| *(?:[-+*#>|_]|\d+[.)]|```|~~~))")
OTHER_BULLET = Pattern(r"(?m)^( *)(?:•|(\d{1,3})、) *")
BOLD_LINE = Pattern(r"\*\*([^*\n]{1,80})\*\*[:：]?")
CHECKBOX = Pattern(r"\[([ x])\] +")
CLOSING_MARKS = (".", "!", "?")
LINE_BREAK = Pattern(r"\n", 0)
RUNS_ON = Phrases("grammar.runs-on")


@frozen
class Block:
    kind: Kind
    text: str
    """Without its marker, and with its line breaks. A row's cells are joined by colons."""
    line: int = 0
    """Where it starts, from 0."""
    heading: str = ""
    lead: str = ""
    """For an item, a row or code: the line just before it, or the item that it is nested in."""
    number: int | None = None
    """An item's number, as written."""
    depth: int = 0
    """How many lists it is in. For a heading, its level, which is 0 for a bold line."""
    checked: bool | None = None
    info: str = ""
    """A fence's language. For a row, the table's header."""

    @property
    def is_prose(self) -> bool:
        return self.kind in ("paragraph", "heading", "item", "row")


def read_blocks(text: str) -> list[Block]:
    """The blocks of the first `MOST_LINES` lines."""
    return list(_blocks(text))


@lru_cache(maxsize=1)
def _blocks(text: str) -> tuple[Block, ...]:
    """An answer is read twice at a stop: for what it says, and for what it offers."""
    lines = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n").split("\n", MOST_LINES)[:MOST_LINES]
    text = "\n".join(lines)
    if "•" in text or "、" in text:
        text = OTHER_BULLET.sub(lambda found: found[1] + (f"{found[2]}. " if found[2] else "- "), text)
    blocks = _parsed(text) if STRUCTURE.search(text) else _paragraphs(lines)
    return tuple(_in_context(blocks))


def sentences(text: str) -> list[Span]:
    """The sentences of one block's text."""
    tokens = tokens_of(text)
    ends = {end for end, token in enumerate(tokens[:-1], 1) if token.key in CLOSING_MARKS}
    ends.update(bisect(tokens, found.start(), key=attrgetter("start")) for found in LINE_BREAK.finditer(text))
    inner = (end for end in sorted(ends) if 0 < end < len(tokens) and _ends_sentence(text, *tokens[end - 1 : end + 1]))
    bounds = pairwise((0, *inner, len(tokens)))
    return [Span(text, tokens[start:end]) for start, end in bounds if 0 < end - start <= LONGEST_SENTENCE]


def _ends_sentence(text: str, last: Token, following: Token) -> bool:
    gap = text[last.end : following.start]
    if "\n" in gap:
        is_long = last.end > WRAPPED_WIDTH and "\n" not in text[last.end - WRAPPED_WIDTH : last.end]
        wrapped = RUNS_ON.whole(Span(text, (last,))) or (is_long and text[following.start].islower())
        return last.key in ".!?" or not wrapped
    if last.key not in CLOSING_MARKS:
        return False
    # In "git add . and commit", the dot is an argument.
    return text[last.start] in "。！？" or (" " in gap and text[last.start - 1 : last.end] != " .")


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable(["inline", "html_block", "lheading", "reference"])


def _paragraphs(lines: list[str]) -> Iterator[Block]:
    start = 0
    for end, line in enumerate([*lines, ""]):
        if not line.strip():
            if start < end:
                yield Block("paragraph", "\n".join(lines[start:end]).strip(), start)
            start = end + 1


def _parsed(text: str) -> Iterator[Block]:
    lines, tokens = text.split("\n"), _parser().parse(text)
    depth = covered = 0
    header = ""
    for place, token in enumerate(tokens):
        depth += token.nesting if token.type.startswith("list_item") else 0
        if not token.map or token.map[0] < covered:
            continue
        start, end = token.map
        match token.type:
            case "blockquote_open":
                covered = end
                yield from _quote(lines[start:end], start)
            case "fence" | "code_block":
                kind: Kind = "fence" if token.type == "fence" else "indented"
                yield Block(kind, token.content.rstrip("\n"), start, depth=depth, info=token.info.strip())
            case "hr":
                yield Block("rule", "", start)
            case "heading_open":
                yield Block("heading", tokens[place + 1].content, start, depth=len(token.markup))
            case "tr_open" if tokens[place - 1].type == "thead_open":
                header = _cells(lines[start])
            case "tr_open":
                yield Block("row", _cells(lines[start]), start, depth=depth, info=header)
            case "paragraph_open" if depth:
                yield from _item(tokens[place - 1], tokens[place + 1].content, lines[start:end], start, depth)
            case "paragraph_open":
                yield Block("paragraph", tokens[place + 1].content, start)


def _cells(line: str) -> str:
    return ": ".join(cell.strip() for cell in line.strip().strip("|").split("|"))


def _quote(lines: list[str], start: int) -> Iterator[Block]:
    marked = 1 + max(place for place, line in enumerate(lines) if not place or line.lstrip().startswith(">"))
    yield Block("quote", "\n".join(line.lstrip("> ") for line in lines[:marked]), start)
    if rest := "\n".join(lines[marked:]).strip():
        yield Block("paragraph", rest, start + marked)


def _item(opening: "Element", content: str, lines: list[str], start: int, depth: int) -> Iterator[Block]:
    parts = content.split("\n")
    unmarked = (
        place for place, line in enumerate(lines) if place and not line[:1].isspace() and not line[:1].islower()
    )
    own = next(unmarked, len(parts))
    text, box = "\n".join(parts[:own]), CHECKBOX.match(content)
    number = int(opening.info) if opening.type == "list_item_open" and opening.info else None
    checked = box[1] != " " if box else None
    yield Block("item", text[box.end() :] if box else text, start, number=number, depth=depth, checked=checked)
    if parts[own:]:
        yield Block("paragraph", "\n".join(parts[own:]), start + own)


def _in_context(blocks: Iterator[Block]) -> Iterator[Block]:
    heading = ""
    leads = [""]  # The latest paragraph's last line, then the latest item at each depth.
    for block in blocks:
        if block.kind == "paragraph" and (bold := BOLD_LINE.fullmatch(block.text)):
            block = evolve(block, kind="heading", text=bold[1])
        if block.kind in ("heading", "rule"):
            heading, leads = block.text, [""]
            yield block
        elif block.kind == "paragraph":
            leads = [block.text.rpartition("\n")[2].strip()]
            yield evolve(block, heading=heading) if heading else block
        else:
            above = leads[: block.depth if block.kind == "item" else block.depth + 1]
            leads = [*above, block.text] if block.kind == "item" else leads
            yield evolve(block, heading=heading, lead=above[-1])
