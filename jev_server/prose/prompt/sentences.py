"""The sentences of some blocks, each with what its heading or lead-in makes of it."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import filterfalse
from typing import Literal

from attrs import frozen

from jev_server.model.text import Pattern
from jev_server.prose import markdown
from jev_server.prose.markdown import Block
from jev_server.prose.prompt.commands import with_typed_commands
from jev_server.prose.prompt.rephrase import is_chinese, simplified
from jev_server.prose.prompt.selection import Selection
from jev_server.prose.prompt.template import part_label
from jev_server.prose.prompt.vocabulary import prefixed, row
from jev_server.prose.tokens import Span, Token

ListKind = Literal["plain", "ask-first", "forbidden", "checks", "pause-policy", "description"]

LIST_KINDS: tuple[ListKind, ...] = ("ask-first", "forbidden", "checks", "pause-policy", "description")
LONGEST_LEAD = 200
SHELL_COMMENT = Pattern(r"(?:^|\s)#.*", 0)


@frozen
class Frame:
    """What a heading or a lead-in makes of the text under it."""

    kind: ListKind = "plain"
    words: str = ""
    opening: str = ""
    """Words that are read in front of each item, as in "Do not modify:"."""


PLAIN = Frame()


@frozen
class Sentence:
    span: Span
    frame: Frame = PLAIN
    block: Block = Block("paragraph", "")

    @property
    def is_question(self) -> bool:
        return self.span.keys[-1:] == ("?",)


def read_sentences(blocks: list[Block], most_chars: int) -> Iterator[Sentence]:
    """Of the middle of a long text, only what may set something is read, and about `most_chars` of that."""
    frames = [PLAIN]  # Of the latest item at each depth, so that a nested list takes that of its parent.
    selection = Selection(blocks, most_chars)
    for block in filterfalse(selection.passes_over, blocks):
        frame = _frame_of(block, frames[: block.depth][-1] if block.depth > 1 else PLAIN)
        frames = [*frames[: max(block.depth, 1)], frame] if block.kind == "item" else frames
        if block.kind == "fence":
            yield from _in_fence(block, frame)
            continue
        for text in selection.passages(block, is_listed=frame.kind in LIST_KINDS[:3] or bool(frame.opening)):
            yield from _in_prose(text, block, frame)


def fenced_lines(block: Block) -> list[str]:
    lines = (SHELL_COMMENT.sub("", line).strip() for line in block.text.replace("\\\n", " ").split("\n", 50)[:50])
    return [line.removeprefix("$ ") for line in lines if 0 < len(line) <= 500]


def _in_fence(block: Block, frame: Frame) -> Iterator[Sentence]:
    """A fence is read only as a list of checks, or where the user asks for it to be run."""
    lead = markdown.sentences(block.lead[-LONGEST_LEAD:]) if block.lead.endswith((":", "：")) else []
    is_wanted = bool(lead and row("run-this").at(lead[-1]))
    for line in fenced_lines(block) if is_wanted or frame.kind == "checks" else ():
        code = Span(f"`{line}`", (Token("code", "<code>", 0, len(line) + 2),))
        yield Sentence(prefixed("run", code) if is_wanted else code, frame, block)


def _in_prose(text: str, block: Block, above: Frame) -> Iterator[Sentence]:
    for span in markdown.sentences(text):
        span = with_typed_commands(simplified(span) if is_chinese(span) else span)
        frame = above
        if ":" in span.keys[1:]:
            colon = span.keys.index(":", 1)
            label = span[:colon].text
            if (own := _named_frame(label)) != PLAIN or part_label(label):
                if own.kind == "description":  # It sets nothing, but it may tell what the user has tried.
                    yield Sentence(span[:colon], own, block)
                frame, span = own, span[colon + 1 :]
                above = own if own.kind == "pause-policy" or not span or part_label(label) else above
        if span and not (block.kind == "heading" and _named_frame(text) != PLAIN):
            yield Sentence(span, frame, block)


def _frame_of(block: Block, parent: Frame) -> Frame:
    if block.lead.rstrip("* ").endswith((":", "：")) and (frame := _lead_frame(block.lead[-LONGEST_LEAD:])) != PLAIN:
        return frame
    if parent != PLAIN or block.kind == "heading":
        return parent
    frame = _named_frame(block.heading)
    is_listed = block.kind != "paragraph" and not block.lead
    return frame if is_listed or frame.kind in ("pause-policy", "checks") else PLAIN


@lru_cache(maxsize=64)
def _lead_frame(lead: str) -> Frame:
    last = markdown.sentences(lead)[-1:]
    return _named_frame(last[0].text) if last else PLAIN


@lru_cache(maxsize=256)
def _named_frame(words: str) -> Frame:
    words = words[:LONGEST_LEAD].strip("*_:： ")
    span = Span(words)
    if opening := row("list-opening").whole(span):
        return Frame("plain", words, f"{opening['what'].text} {opening['more'].text}")
    kind = next((kind for kind in LIST_KINDS if row(f"list-{kind}").whole(span)), None)
    return Frame(kind, words) if kind else PLAIN
