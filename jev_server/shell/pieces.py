"""What is left to read when the parser fails, or a script is too large for it: pipelines, stages and words, by pattern.

A string or a substitution is kept whole to three levels. A deeper one, or a stray quote, can turn the text after it
inside out.
"""

from jev_server.model.text import Pattern
from jev_server.shell.syntax import QUOTED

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


def pieces(script: str, small: bool = False) -> list[str]:
    """The pipelines of a script, with all structure around them dropped. `small` cuts substitutions out too."""
    found = (SMALL_PIECE if small else PIECE).compiled.findall(script)
    return [f": {piece}" if piece.startswith(HEADS) else piece for piece in found if piece]


def stages(piece: str) -> list[str]:
    return STAGE.compiled.findall(piece)


def rough_words(text: str) -> list[str]:
    """Split at blanks and unquoted. Backslashes stay, as Windows needs them."""
    return ["".join(filter(None, QUOTES.split(word))) for word in WORD.compiled.findall(text)]
