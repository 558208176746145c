"""Lifts heredocs out of a script before it is parsed.

tree-sitter-bash misreads much of what may follow `<<EOF` on its line (`; ls`, `2>&1 | tail`, a second heredoc), and
ends a body at a line that merely starts with the delimiter. It reads a redirect from a numbered file well.
"""

from typing import NamedTuple

from jev_server.model.text import Pattern

MARK = "\ue000"
"""With a number, names a lifted body."""

OPENING = r"""<<(?P<strip>-?)[ \t]*(?P<name>(?:'[^'\n]*'|"[^"\n]*"|[^\s;&|<>()'"`])+)"""
IN_CODE = Pattern(rf"""(?s)\\.|\$'(?:[^'\\]|\\.)*+'|'[^']*+'|(?<![^\s;&|(])#[^\n]*|<<<|{OPENING}|\$?\(\(|["()\n]""", 0)
IN_STRING = Pattern(r'(?s)\\.|\$\(\(?|"', 0)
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
    while match := (IN_STRING if opened[-1] == '"' else IN_CODE).compiled.search(script, position):
        token, position = match[0], match.end()
        if token == opened[-1] == '"' or (token == ")" and len(opened) > 1):
            opened.pop()
        elif token in ('"', "(", "$("):
            opened.append(token)
        elif token in ("((", "$(("):
            opened += ["(", "(("]
        elif token.startswith("<<") and token != "<<<" and opened[-1] != "((":
            kept.append(f"{script[copied : match.start()]}<{MARK}{len(heredocs) + len(waiting)}")
            waiting.append((match["name"], bool(match["strip"])))
            copied = position
        elif token == "\n" and waiting:
            kept.append(script[copied:position])
            for name, strip in waiting:
                body, position = _body(script, position, QUOTING.sub("", name), strip)
                heredocs.append(Heredoc(body, bool(QUOTING.search(name))))
            waiting.clear()
            copied = position
    heredocs += [Heredoc("", True)] * len(waiting)
    return "".join(kept) + script[copied:]


def _body(script: str, position: int, delimiter: str, strip: bool) -> tuple[str, int]:
    lines: list[str] = []
    while position < len(script):
        end = script.find("\n", position) + 1 or len(script)
        line = script[position:end].lstrip("\t") if strip else script[position:end]
        if line.rstrip("\r\n") == delimiter:
            return "".join(lines), end
        if line.startswith(delimiter + ")"):  # Bash lets a substitution close on the delimiter's line.
            return "".join(lines), script.index(delimiter, position) + len(delimiter)
        lines.append(line)
        position = end
    return "".join(lines), position
