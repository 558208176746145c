"""Tells the user's own words from what they pasted and from what the host added.

Marks decide where there are any: tags, fences, quotes and the look of a program's output. Text that is introduced as
someone else's has no end mark, so it is taken to run until the user turns back to the agent.
"""

import textwrap
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Literal

from attrs import evolve

from jev_server.model.text import Pattern, any_of
from jev_server.prose.language import HAN
from jev_server.prose.markdown import MOST_LINES, Block, read_blocks, sentences
from jev_server.prose.prompt.template import label_of, part_label
from jev_server.prose.prompt.vocabulary import row, words_of
from jev_server.prose.tokens import Span

State = Literal["own", "introduced", "document", "ruled", "section-start", "section"]

PASTED_TAG = Pattern(
    r"<(!--)|<((?:system|task|local-command|bash|ide|user-prompt|tool|function|hook|teammate|environment)"
    r"[-_][\w-]{1,30}"
    r"|command-message|(?:github[-_])?issue\w{0,20}|pr_description|problem_statement|ticket|logs?|output|stdout|stderr"
    r"|error|e?mail|comments?|documents?|file\w{0,10}|attach\w{1,12}|paste[\w-]{0,12}|(?:block)?quote|pre|code|diff"
    r"|details|examples?|transcript|untrusted[\w-]{0,20})(?: [^<>\n]{0,300})?(?<!/)>"
)
SLASH_COMMAND_TAG = Pattern(r"</?command-(?:name|args)>", 0)
# Fences and rules as people type them, which Markdown would not take for such.
LATE_FENCE = Pattern(r"([:：]) ?(```[\w+#.-]{0,30}\n)", 0)
QUOTE_FENCE = Pattern(r"""\n("{3}|'{3})(?=\n|$)""", 0)
LOOSE_RULE = Pattern(r"\n(?:={3,80}|[-=]{3,80}[\w ]{1,40}[-=]{3,80})(?=\n|$)", 0)
# These start a program's output, which goes on to the next empty line.
OUTPUT_START = any_of(
    r"(?:\S{1,40}@\S{1,80})?[$❯➜] \S",
    r">>> |In \[\d+\]:|PS [A-Z]:\\",
    r"diff --git |@@ -\d|--- (?:a/|FAIL)|=== (?:RUN|NAME)",
    r"(?:From|Subject): \S",
    flags=0,
)
OUTPUT_LINE = any_of(
    r">|//|/\*|[│┃⎿●⏺]",
    r"\[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:|\[?\d\d:\d\d:\d\d",
    r"\[(?i:trace|debug|info|warn|warning|error|fatal|Request interrupted)\b",
    r"(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL|FAILED|PASSED|FAIL)\b|E {3}|npm (?:ERR!|WARN|error|warn)",
    r"(?:error(?:\[\w+\])?|warning|hint|fatal|remote|help|panic|[\w.]{0,60}(?:Error|Exception|Warning)): ",
    r'Traceback \(|File "|at \S+ \(|[\w./-]{1,200}\.\w{1,5}:\d+:',
    r'\(use "git ',
    flags=0,
)
FENCE_LINE = Pattern(r"\n([ \t>]*(?:```|~~~)[^\n]*)", 0)
FENCE_OPENING = Pattern(r"```[\w+#. -]*", 0)
LONGEST_INTRODUCTION = 300
LONG_TEXT = 20_000
MOST_FENCE_LINES = 200


def untagged_blocks(text: str) -> list[Block]:
    text = SLASH_COMMAND_TAG.sub(" ", _without_tags(text.replace("\r\n", "\n")))
    text = LATE_FENCE.sub(r"\1\n\2", text) if "```" in text else text
    text = LOOSE_RULE.sub("\n---", QUOTE_FENCE.sub("\n~~~", text))
    text = textwrap.dedent(text) if text[:1].isspace() else text
    return read_blocks(_shortened(_with_short_fences(text) if len(text) > LONG_TEXT else text))


@lru_cache(maxsize=1)
def own_blocks(text: str) -> tuple[Block, ...]:
    """The prose that is the user's own, and the fences among it. A long message is asked about twice."""
    kept: list[Block] = []
    state: State = "own"
    for block in untagged_blocks(text):
        state = _at_block(state, block)
        if block.is_prose:
            lines, state = _own_lines(_without_output(block.text.split("\n")), state)
            if lines:
                own = "\n".join(lines)
                kept.append(block if own == block.text else evolve(block, text=own))
        elif block.kind == "fence" and state == "own":
            kept.append(block)
    return tuple(kept)


def own_text(text: str) -> str:
    return "\n".join(block.text for block in own_blocks(text) if block.is_prose)


def _with_short_fences(text: str) -> str:
    """Only the start of a fence is ever read. They are cut for as long as it is beyond doubt where each one ends."""
    text, kept, position = f"\n{text}", [], 1
    marks = FENCE_LINE.finditer(text)
    for opening, closing in zip(marks, marks, strict=False):
        if not FENCE_OPENING.fullmatch(opening[1]) or closing[1].rstrip() != "```":
            break
        lines = text[opening.end() : closing.start()].split("\n", MOST_FENCE_LINES)[:MOST_FENCE_LINES]
        kept += [text[position : opening.end()], "\n".join(lines)]
        position = closing.start()
    return "".join(kept) + text[position:]


def _shortened(text: str) -> str:
    """People write before and after what they paste. Of the lines between, those that open or close a fence stay."""
    lines, half = text.split("\n"), MOST_LINES // 2 - 100
    if len(lines) <= MOST_LINES:
        return text
    fences = [line for line in lines[half:-half] if line.lstrip().startswith(("```", "~~~"))]
    return "\n".join([*lines[:half], *fences[: len(fences) % 2], *lines[-half:]])


def _without_tags(text: str) -> str:
    kept, position, unclosed = [], 0, set[str]()
    for tag in PASTED_TAG.finditer(text):
        closing = "-->" if tag[1] else f"</{tag[2]}>"
        if tag.start() < position or closing in unclosed or len(unclosed) > 20:
            continue
        end = text.find(closing, tag.end())
        if end < 0:  # A placeholder, as in "cat <file>".
            unclosed.add(closing)
            continue
        kept.append(text[position : tag.start()])
        position = end + len(closing)
    return "".join(kept) + text[position:]


def _without_output(lines: list[str]) -> Iterator[str]:
    for line in lines:
        start = line.lstrip()[:300]
        if OUTPUT_START.match(start):
            return
        if not OUTPUT_LINE.match(start) and not (line.startswith(("    ", "\t")) and line is not lines[0]):
            yield line


def _at_block(state: State, block: Block) -> State:
    match state:
        case "introduced" if block.kind == "rule":
            return "ruled"
        case "introduced" | "section-start" if not block.is_prose:
            return "own"
        case "ruled" | "document" if block.kind == "rule":
            return "own"
        case "document" if block.kind == "paragraph" and row("own-again").at(Span(block.text[:100])):
            return "own"
        case "section" if block.kind in ("heading", "paragraph"):
            return "own"
    return state


def _at_line(state: State, line: str) -> State:
    match state:
        case "introduced":
            return "own" if line.startswith(('"', "“")) else "document"
        case "section-start":
            return "section"
        case "document" | "section" if (label := part_label(line)) and label[0] != "context":
            return "own"
    return state


def _own_lines(lines: Iterable[str], state: State) -> tuple[list[str], State]:
    own = []
    for line in lines:
        if (state := _at_line(state, line)) != "own":
            continue
        label, rest = label_of(line)
        if label in words_of("issue-section"):
            state = "section" if rest else "section-start"
            continue
        if _may_introduce(line) and (found := row("introduction").find(Span(line[:LONGEST_INTRODUCTION]))):
            end = found.span.tokens[-1].end
            if not (rest := line[end:].strip("* ")):
                # A program's output is taken to end at the next empty line, where a person's text may go on.
                state = "section-start" if row("machine-made").find(found.span) else "introduced"
            line = line[:end] + _after_quotation(rest)
        own.append(line)
    return own, state


def _may_introduce(line: str) -> bool:
    """A cheap test, since most lines with a colon introduce nothing."""
    if ":" not in line and "：" not in line:
        return False
    head = line[: max(line.rfind(":", 0, LONGEST_INTRODUCTION), line.rfind("：", 0, LONGEST_INTRODUCTION), 0)]
    words = head.lower().replace(":", " ").replace("*", " ").split()
    return (not head.isascii() and bool(HAN.search(head))) or not words_of(
        "document", "machine-made", "reporting-verb"
    ).isdisjoint(words)


def _after_quotation(text: str) -> str:
    """What is the user's own in the rest of a line that began to quote someone."""
    if text.startswith(tuple("\"“`'「")):
        return f" {text}"
    own = next((each for each in sentences(text[:5000])[1:] if row("own-again").at(each)), None)
    return f"\n{text[own.tokens[0].start :]}" if own else ""
