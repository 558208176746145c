"""Inline code and quoted strings are sealed, so that no phrase or punctuation in them is read as the user's own.

Sealing moves each character to a private-use plane. The delimiters and the length stay, and it can be undone.
"""

from jev_server.model.text import Pattern, any_of

PLANE = 0xF0000
SEALED = "[\U000f0000-\U000fffff]"
CODE = f"`{SEALED}+`"
LITERAL = f"[`\"'“‘「『]{SEALED}+[`\"'”’」』]"

SEALED_RUN = Pattern(f"{SEALED}+", 0)
DELIMITED = any_of(
    r"`[^`\n]{1,500}`",
    r'(?<![A-Za-z0-9])"(?:[^"\n]|\n(?!\n)){1,2000}"',
    r"“[^“”]{1,2000}”",
    r"「[^「」]{1,2000}」",
    r"『[^『』]{1,2000}』",
    r"(?<![A-Za-z0-9])['‘](?=\S)(?:[^'‘’\n]|(?<=[A-Za-z])['’](?=[a-z])){1,300}['’](?![A-Za-z0-9])",
    flags=0,
)


def seal(text: str) -> str:
    plain = SEALED_RUN.sub(" ", text)  # Icon fonts use that plane too.
    return DELIMITED.sub(lambda match: match[0][0] + _shift(match[0][1:-1]) + match[0][-1], plain)


def unseal(text: str) -> str:
    return SEALED_RUN.sub(lambda match: "".join(chr(ord(letter) - PLANE) for letter in match[0]), text)


def content(word: str) -> str:
    """A word or literal as written, without its delimiters."""
    return unseal(word.strip("`\"'“”‘’「」『』")).strip()


def _shift(text: str) -> str:
    return "".join(chr(PLANE + ord(letter)) if letter <= "\uffff" else letter for letter in text)
