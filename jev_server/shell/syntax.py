"""The parser, and what is left to read when it fails."""

from functools import cache
from itertools import pairwise

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from jev_server.model.text import Pattern

LONGEST_CODE = 20_000
MOST_OPERATORS = 600

QUOTED = r"""'[^']*+'|"(?:[^"\\$`]++|\\.|\$(?!\())*+\""""
STRING = Pattern(rf"(?s)\\.|{QUOTED}", 0)
KEYWORDS = r"(?:\s++|(?:if|then|elif|else|fi|while|until|do|done|esac|[{}!])(?![^\s;&|()`]))*+"
PIPE = r"(?<!\|)\|(?!\||\s*+(?:while|until|if|\{)\s)"
HEADS = ("for ", "case ", "select ")
"""What follows them is words, and no command."""


def _piece(kept_whole: str) -> Pattern:
    part = rf"""[^;&|()`\n#'"\\<>$]++|{kept_whole}|\\.|[<>]&|&>|{PIPE}|['"\\<>$]|(?<=\S)#"""
    return Pattern(rf"(?s){KEYWORDS}(?:(?<!\S)#[^\n]*|((?:{part})++)|)", 0)


def _nested(levels: int) -> str:
    """A string or a substitution, with others inside it."""
    inner = _nested(levels - 1) if levels else "(?!)"
    brackets = rf"""\((?:[^()'"\\$`]++|\\.|{inner}|\((?:[^()]|\([^()]*+\))*+\)|\$(?!\())*+\)"""
    substitution = rf"\${brackets}|`(?:[^`\\]++|\\.)*+`"
    return rf"""'[^']*+'|\$'(?:[^'\\]++|\\.)*+'|{substitution}|"(?:[^"\\$`]++|\\.|{substitution}|\$(?!\())*+\""""


PIECE = _piece(_nested(2))
SMALL_PIECE = _piece(QUOTED)
STAGE = Pattern(rf"(?s)(?:{QUOTED}|[^|])++", 0)
WORD = Pattern(rf"""(?s)(?:[^\s'"]++|{QUOTED}|['"])++""", 0)
QUOTES = Pattern(r"""(?s)'([^']*+)'|"([^"]*+)"|['"]""", 0)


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


def pieces(script: str, small: bool = False) -> list[str]:
    """The pipelines of a script, with all structure around them dropped. `small` cuts substitutions out too."""
    found = (SMALL_PIECE if small else PIECE).compiled.findall(script)
    return [f": {piece}" if piece.startswith(HEADS) else piece for piece in found if piece]


def stages(piece: str) -> list[str]:
    return STAGE.compiled.findall(piece)


def rough_words(text: str) -> list[str]:
    """Split at blanks and unquoted. Backslashes stay, as Windows needs them."""
    return ["".join(filter(None, QUOTES.split(word))) for word in WORD.compiled.findall(text)]
