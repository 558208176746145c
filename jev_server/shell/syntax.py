"""The parser, with its limits and its known slips."""

from functools import cache
from itertools import pairwise

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from jev_server.model.text import Pattern

LONGEST_CODE = 20_000
MOST_OPERATORS = 600

QUOTED = r"""'[^']*+'|"(?:[^"\\$`]++|\\.|\$(?!\())*+\""""
STRING = Pattern(rf"(?s)\\.|{QUOTED}", 0)


@cache
def _parser() -> Parser:
    """Threads can share it, since a parse holds the interpreter's lock."""
    return Parser(Language(tree_sitter_bash.language()))


def parse(script: str) -> Node | None:
    """None if it is too large or has an error. The parser's recovery can turn commands into text, and the reverse."""
    if len(script) > MOST_OPERATORS and _too_large(STRING.sub("", script)):
        return None
    parser, text = _parser(), script.encode("utf-8", "replace") + b"\n"
    root = parser.parse(text).root_node
    if "\n" in script and (script.count("|") > 1 or "\n\\" in script) and (ends := _swallowed_line_ends(root, text)):
        text = b";".join(text[start:end] for start, end in pairwise([0, *sorted(ends), len(text)]))
        root = parser.parse(text).root_node
    return None if root.has_error else root


def _too_large(code: str) -> bool:
    """The parser's time and memory grow with the square of a pipeline's length, and of a run of errors."""
    return len(code) > LONGEST_CODE or sum(map(code.count, "|<(`{[")) > MOST_OPERATORS


def _swallowed_line_ends(root: Node, text: bytes) -> set[int]:
    """After a long pipeline, or before a backslash, the parser may take the next lines for more arguments."""
    ends, waiting = set(), [root]
    while waiting:
        node = waiting.pop()
        children = node.children
        waiting += [child for child in children if text.find(b"\n", *child.byte_range) >= 0]
        if node.type in ("command", "redirected_statement", "file_redirect"):
            for before, after in pairwise(child for child in children if child.type != "comment"):
                gap = text[before.end_byte : after.start_byte + 1]
                if b"\n" in gap.replace(b"\\\n", b""):
                    ends.add(before.end_byte)
    return ends


def source(node: Node) -> str:
    return (node.text or b"").decode("utf-8", "replace")
