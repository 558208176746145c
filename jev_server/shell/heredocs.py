"""Lifts heredocs out of a script before it is parsed.

tree-sitter-bash misreads much of what may follow `<<EOF` on its line (`; ls`, `2>&1 | tail`, a second heredoc), and
ends a body at a line that merely starts with the delimiter. It reads a redirect from a numbered file well.
"""

from typing import NamedTuple

from jev_server.model.text import Pattern

MARK = "\ue000"
"""With a number, names a lifted body."""

OPENING = r"""<<(?P<strip>-?)[ \t]*(?P<name>(?:'[^'\n]*'|"[^"\n]*"|[^\s;&|<>()'"`])+)"""
IDLE = (
    r"""[^\\'"$#<()\n]++|\\.|\$'(?:[^'\\]|\\.)*+'|'[^']*+'|"(?:[^"\\$]++|\\.|\$(?!\())*+"|(?<![^\s;&|(])#[^\n]*"""
    r"|<<<|<(?!<)|#|\$(?!\(\()"
)
"""Code that neither opens nor closes anything."""
TOKEN = rf"(?P<token>{OPENING}|\$?\(\(|.)"
IN_CODE = Pattern(rf"(?s)(?:{IDLE}|\n)*+{TOKEN}", 0)
BEFORE_A_BODY = Pattern(rf"(?s)(?:{IDLE})*+{TOKEN}", 0)
IN_STRING = Pattern(r'(?s)(?:[^"\\$]++|\\.|\$(?!\())*+(?P<token>\$\(\(?|")', 0)
TABS = Pattern(r"(?m)^\t+", 0)
QUOTING = Pattern(r"""['"\\]""")


class Heredoc(NamedTuple):
    body: str
    literal: bool


def lift_heredocs(script: str, heredocs: list[Heredoc]) -> str:
    """Appends each body to `heredocs`, and leaves `<` and its mark in the script."""
    kept: list[str] = []
    opened = [""]
    waiting: list[tuple[str, bool]] = []
    copied = position = 0
    while match := (IN_STRING if opened[-1] == '"' else BEFORE_A_BODY if waiting else IN_CODE).compiled.match(
        script, position
    ):
        token, position = match["token"], match.end()
        if token == opened[-1] == '"' or (token == ")" and len(opened) > 1):
            opened.pop()
        elif token in ('"', "(", "$("):
            opened.append(token)
        elif token in ("((", "$(("):
            opened += ["(", "(("]
        elif token.startswith("<<") and opened[-1] != "((":
            kept.append(f"{script[copied : match.start('token')]}<{MARK}{len(heredocs) + len(waiting)}")
            waiting.append((match["name"], bool(match["strip"])))
            copied = position
        elif token == "\n" and waiting:
            kept.append(script[copied:position])
            for name, strip in waiting:
                body, position = _body(script, position, QUOTING.sub("", name), strip)
                heredocs.append(Heredoc(TABS.sub("", body) if strip else body, bool(QUOTING.search(name))))
            waiting.clear()
            copied = position
    heredocs += [Heredoc("", True)] * len(waiting)
    return "".join(kept) + script[copied:]


def _body(script: str, position: int, delimiter: str, strip: bool) -> tuple[str, int]:
    """The body, and where the script goes on."""
    start = position
    while position < len(script) and (found := script.find(delimiter, position)) >= 0:
        position = script.rfind("\n", position, found) + 1 or position
        end = script.find("\n", found) + 1 or len(script)
        line = script[position:end].lstrip("\t") if strip else script[position:end]
        if line.rstrip("\r\n") == delimiter:
            return script[start:position], end
        if line.startswith(delimiter + ")"):  # Bash lets a substitution close on the delimiter's line.
            return script[start:position], found + len(delimiter)
        position = end
    return script[start:], len(script)
