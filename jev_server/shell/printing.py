"""What a command prints, where its words show it."""

import posixpath
import re
from collections.abc import Callable, Sequence

from jev_server.model.commands import UNKNOWN
from jev_server.model.paths import resolve
from jev_server.model.text import Pattern
from jev_server.shell.finds import read_find
from jev_server.shell.git import read_git
from jev_server.shell.options import sort_words
from jev_server.shell.words import unescape

FRESH_NAME = "tmp.XXXXXXXXXX"
"""What `mktemp` is taken to call its file."""

ECHO_OPTION = Pattern(r"-[neE]+", 0)
CONVERSION = Pattern(r"%%|%[-+ #\d.]{0,12}[a-zA-Z]", 0)


def listed_paths(program: str, argv: tuple[str, ...]) -> list[str] | None:
    """Globs for the paths that it prints."""
    if program == "find":
        return read_find(argv[1:]).selected
    if program == "git" and "ls-files" in argv and (arguments := read_git(argv)[1]).has("-o", "--others"):
        return [f"**/{path}" if "*" in path else path.rstrip("/") + "/**/*" for path in arguments.operands or ["."]]
    if program in ("ls", "dir", "gci", "get-childitem"):
        arguments = sort_words(
            [word.lower() if word[:1] == "-" else word for word in argv[1:]], ("-filter", "-include")
        )
        pattern = ("**/" if arguments.has("-recurse") else "") + (arguments.value("-filter", "-include") or "*")
        return [
            path if "*" in path or "-d" in argv else f"{path.rstrip('/')}/{pattern}"
            for path in arguments.operands or ["."]
        ]
    return None


def _echo(words: Sequence[str], *_: object) -> str:
    options = words[0] if words and ECHO_OPTION.fullmatch(words[0]) else ""
    text = " ".join(words[bool(options) :]) + ("" if "n" in options else "\n")
    return unescape(text) if "e" in options else text


def _cat(words: Sequence[str], stdin: str | None, _: str) -> str | None:
    return stdin if all(word == "-" for word in words) else "" if list(words) == ["/dev/null"] else None


def _mktemp(words: Sequence[str], _: str | None, cwd: str) -> str:
    arguments = sort_words(words, ("-p", "--suffix"))
    if arguments.operands and not arguments.has("-t", "-p", "--tmpdir"):
        return resolve(cwd, posixpath.join(posixpath.dirname(arguments.operands[0]), FRESH_NAME))
    return posixpath.join(arguments.value("-p", "--tmpdir") or "/tmp", FRESH_NAME)


def _dirname(words: Sequence[str], *_: object) -> str | None:
    return posixpath.dirname(words[0].rstrip("/")) or "." if len(words) == 1 and UNKNOWN not in words[0] else None


def _printf(words: Sequence[str], *_: object) -> str | None:
    if not words:
        return None
    words = words[1:] if words[0] == "--" and len(words) > 1 else words
    values = list(words[:0:-1])

    def convert(match: re.Match[str]) -> str:
        return "%" if match[0] == "%%" else values.pop() if values else ""

    template, parts = unescape(words[0]), list[str]()
    while len(parts) < 1000:
        left = len(values)
        parts.append(CONVERSION.sub(convert, template))
        if len(values) in (0, left):
            break
    return "".join(parts)


PRINTERS: dict[str, Callable[[Sequence[str], str | None, str], str | None]] = {
    **dict.fromkeys(("echo", "write-output"), _echo),
    **dict.fromkeys((":", "true"), lambda words, stdin, cwd: ""),
    **dict.fromkeys(("realpath", "readlink"), lambda words, stdin, cwd: resolve(cwd, words[-1]) if words else None),
    "cat": _cat,
    "dirname": _dirname,
    "mktemp": _mktemp,
    "printf": _printf,
    "pwd": lambda words, stdin, cwd: cwd + "\n",
    "tee": lambda words, stdin, cwd: stdin,
    "which": lambda words, stdin, cwd: f"/{UNKNOWN}/{words[0]}" if len(words) == 1 else None,
}
"""From a program's arguments, its input and its folder."""
