"""What a line's own `echo` commands tell of the command before them, and what they only seem to tell."""

import re
from collections.abc import Sequence
from itertools import takewhile

from jev_server.model.commands import UNKNOWN, Command, pipe_end
from jev_server.model.text import Pattern

LAST_CODE = Pattern(r"\$\?|\$\{\?\}")
# Bash counts a pipe's commands from 0, and zsh from 1.
FIRST_CODE = Pattern(r"\$\{PIPESTATUS\[0\]\}|\$\{?PIPESTATUS\}?(?![\w\[])|\$\{?pipestatus\[1\]\}?", 0)
READ_CHARS = 20_000


def echoed_exit(commands: Sequence[Command], index: int, output: str) -> int | None:
    """From `echo $?`, from `echo ${PIPESTATUS[0]}` after a pipe, or from `&& echo good || echo bad`."""
    after = pipe_end(commands, index) + 1
    piped = commands[index].piped
    echoes = list(takewhile(lambda other: other.program == "echo", commands[after:]))
    if echoes and (printed := _code_pattern(echoes[0], FIRST_CODE if piped else LAST_CODE)):
        codes = printed.findall(output[-READ_CHARS:])
        # Echoes that print alike come in the order of their commands.
        alike = [at for at, other in enumerate(commands) if other.argv == echoes[0].argv]
        if len(codes) == len(alike):
            return int(codes[alike.index(after)])
    for echo in () if piped else takewhile(lambda other: other.runs_if in ("success", "failure"), echoes):
        if _said(echo) and _said(echo) in output:
            return int(echo.runs_if == "failure")
    return None


def without_echoes(commands: Sequence[Command], output: str) -> str:
    """The end of the output. An agent's own `echo "All tests passed"` is no runner's word."""
    said = {_said(command) for command in commands if command.program == "echo"}
    return "\n".join(line for line in output[-READ_CHARS:].split("\n") if line.strip() not in said)


def sections(commands: Sequence[Command], output: str) -> list[tuple[range, str]]:
    """The output cut at the headings that the line echoes, each part with the commands that printed it."""
    headings = [(at, _said(each)) for at, each in enumerate(commands) if _is_heading(each)]
    lines = output.split("\n") if headings else []
    stripped = [line.strip() for line in lines]
    found: list[tuple[range, str]] = []
    first = top = 0
    for at, said in headings:
        # A tool may print a `---` of its own, and then nothing tells which is the heading.
        if stripped.count(said) == sum(said == other for _, other in headings) and said in stripped[top:]:
            line = stripped.index(said, top)
            found.append((range(first, at), "\n".join(lines[top:line])))
            first, top = at + 1, line + 1
    return [*found, (range(first, len(commands)), "\n".join(lines[top:]) if found else output)]


def _is_heading(command: Command) -> bool:
    return command.program == "echo" and not (command.piped or command.redirected) and bool(_said(command))


def _said(echo: Command) -> str:
    return " ".join(word for word in echo.argv[1:] if word not in ("-e", "-n")).replace("\\n", "").strip()


def _code_pattern(echo: Command, variable: Pattern) -> re.Pattern[str] | None:
    """The line that it prints, where the code is its first or its last unknown part."""
    found, parts = variable.search(echo.text), _said(echo).split(UNKNOWN)
    if not found or len(parts) < 2:
        return None
    is_first, is_last = "$" not in echo.text[: found.start()], "$" not in echo.text[found.end() :]
    if not (is_first or is_last or len(parts) == 2):
        return None
    at = 0 if is_first else len(parts) - 2
    start = "" if parts[at] or at else "^"
    end = r"\r?$" if at == len(parts) - 2 else ""
    return re.compile(rf"{start}{re.escape(parts[at])}(\d{{1,3}}){re.escape(parts[at + 1])}{end}", re.MULTILINE)
