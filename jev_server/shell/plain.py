"""Cuts a pipeline into its words where the shell has nothing to expand, which is so of most.

Walking the parser's tree word by word costs several times as much. This only cuts: what a pipe or a redirect means is
the reader's to say. A property test holds it to the parser's reading, so when in doubt, leave a form out.
"""

from collections.abc import Sequence

from jev_server.model.text import Pattern, word_set
from jev_server.shell.heredocs import MARK
from jev_server.shell.windows import WINDOWS_COMMAND

RESERVED = word_set(
    "case coproc declare do done elif else esac export fi for function if in local readonly select then time typeset "
    "unset unsetenv until while"
)
BARE = r"[A-Za-z0-9_./:@%+,*-][A-Za-z0-9_./:@%+,*=~^-]*+"
NO_TEXT = r"\0\r\ud800-\udfff\ue000-\ue004"
IN_QUOTES = rf"""'[^'{NO_TEXT}]*+'|"(?:[^"\\$`{NO_TEXT}]++|\\[^"\\$`\n{NO_TEXT}])*+\""""
WORD = rf"(?:{BARE}(?:{IN_QUOTES})?+|{IN_QUOTES})(?![<>])"
REDIRECT = rf" ([12]?)(>>?|>&(?=[12]\b)|<) ?({BARE}|{MARK}[0-9]++)(?![<>])"
PROGRAM = r"[a-z./][A-Za-z0-9_./-]*+"
STAGE = Pattern(rf"({PROGRAM}(?: ++{WORD})*+)((?:{REDIRECT})+)?(?: ?(\|) ?|\s*\Z)", 0)
REDIRECTS = Pattern(REDIRECT, 0)
WORD_PARTS = Pattern(r"""(?=[^ ])([^ '"]*+)(?:'([^']*+)'|"([^"]*+)")?""", 0)


Stage = tuple[str, list[str], Sequence[tuple[str, str, str]]]
"""A command's text, its words, and the descriptor, operator and target of each of its redirects."""


def plain_stages(pipeline: str) -> list[Stage] | None:
    stages: list[Stage] = []
    position = 0
    while match := STAGE.compiled.match(pipeline, position):
        text, redirects, _, _, _, pipe = match.groups()
        words = [*map("".join, WORD_PARTS.compiled.findall(text))] if '"' in text or "'" in text else text.split()
        if words[0] in RESERVED or WINDOWS_COMMAND.match(text):
            return None
        stages.append((text, words, REDIRECTS.compiled.findall(redirects) if redirects else ()))
        if not pipe:
            return stages
        position = match.end()
    return None
