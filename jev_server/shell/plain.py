"""Cuts a pipeline into its words where the shell has nothing to expand, which is so of most.

Walking the parser's tree word by word costs several times as much. This only cuts: what a pipe or a redirect means is
the reader's to say. A property test holds it to the parser's reading, so when in doubt, leave a form out.
"""

from collections.abc import Sequence
from typing import NamedTuple

from jev_server.model.text import Pattern
from jev_server.shell.heredocs import MARK
from jev_server.shell.syntax import rough_words
from jev_server.shell.windows import WINDOWS_COMMAND

RESERVED = (
    "case|coproc|declare|do|done|elif|else|esac|export|fi|for|function|if|in|local|readonly|select|then|time|typeset"
    "|unset|unsetenv|until|while"
)
BARE = r"[A-Za-z0-9_./:@%+,*-][A-Za-z0-9_./:@%+,*=~^-]*+"
NO_TEXT = r"\0\r\ud800-\udfff\ue000-\ue004"
IN_QUOTES = rf"""'[^'{NO_TEXT}]*+'|"(?:[^"\\$`{NO_TEXT}]++|\\[|.()sdwbnt*+?\[\]])*+\""""
WORD = rf"(?:{BARE}(?:{IN_QUOTES})?+|{IN_QUOTES})(?![<>])"
REDIRECT = rf" ([12]?)(>>?|>&(?=[12]\b)|<) ?({BARE}|{MARK}[0-9]++)(?![<>])"
STAGE = Pattern(
    rf"((?!(?:{RESERVED})(?![\w./-]))[a-z./][A-Za-z0-9_./-]*+(?: ++{WORD})*+)((?:{REDIRECT})+)?(?: ?(\|) ?|\s*\Z)", 0
)
REDIRECTS = Pattern(REDIRECT, 0)


class Stage(NamedTuple):
    text: str
    words: list[str]
    redirects: Sequence[tuple[str, str, str]]
    """Each one's descriptor, operator and target."""


def plain_stages(pipeline: str) -> list[Stage] | None:
    stages, position = [], 0
    while match := STAGE.compiled.match(pipeline, position):
        text, redirects, _, _, _, pipe = match.groups()
        if WINDOWS_COMMAND.match(text):
            return None
        stages.append(Stage(text, rough_words(text), REDIRECTS.compiled.findall(redirects) if redirects else ()))
        if not pipe:
            return stages
        position = match.end()
    return None
