"""Commands in prose. What one does is asked of the shell reader and the tables of programs, as for a tool call."""

from functools import cache, lru_cache

from jev_server.model.commands import Command
from jev_server.model.text import Pattern
from jev_server.model.words import ActKind
from jev_server.programs.acts.commands import acts_of
from jev_server.programs.acts.table import ROWS
from jev_server.programs.runners.commands import INTERPRETERS, classify
from jev_server.programs.runners.table import RUNNERS
from jev_server.programs.runners.tasks import TASK_RUNNERS
from jev_server.prose.prompt.vocabulary import row, verbs, words_of
from jev_server.prose.tokens import Span, Token
from jev_server.shell.reader import read_line

MOST_PLAIN_WORDS = 4
# Backticks also hold the names of functions, files and tests. A command has arguments, or is a script's path.
COMMAND_SHAPE = Pattern(
    r"(?:\w+=\S* )*(?:\.{0,2}/[\w./-]+|[\w-]+/[\w./-]+\.sh|[a-z][a-z0-9.-]*(?= [^=<>+(]))(?: .*)?", 0
)


@lru_cache(maxsize=256)
def commands_in(line: str) -> tuple[Command, ...]:
    return read_line(line, "/project", "/home")


@lru_cache(maxsize=256)
def acts_in(line: str) -> tuple[ActKind, ...]:
    found = [act for command in commands_in(line) for act in acts_of(command)]
    return tuple(dict.fromkeys([*found, "test"] if "test" in check_kinds(line) else found))


@lru_cache(maxsize=256)
def check_kinds(line: str) -> frozenset[str]:
    return frozenset(check.kind for command in commands_in(line) if (check := classify(command)))


def is_command(code: str) -> bool:
    return bool(COMMAND_SHAPE.fullmatch(code)) or code in RUNNERS or code in TASK_RUNNERS


def is_check(code: str) -> bool:
    """It is a command that can pass or fail, and does more than look at or move files."""
    if not is_command(code):
        return False
    is_idle = (each.inert or each.program in ("git", "gh", "rm") for each in commands_in(code))
    return code.startswith("git diff --check") or not all(is_idle)


def is_known_check(code: str) -> bool:
    """It runs tests, a linter, a build or a script that is named after them, and does nothing that needs consent."""
    is_script = "/" in code.partition(" ")[0] and any(word in code for word in words_of("check-target"))
    return is_check(code) and bool(is_script or check_kinds(code) - {"script"}) and set(acts_in(code)) <= {"test"}


def is_typed(span: Span) -> bool:
    """It starts with a command that has no backticks."""
    return span.keys[:1] == ("<code>",) and span.source[span.tokens[0].start] != "`"


def with_typed_commands(span: Span) -> Span:
    """Each command that was typed without backticks becomes one token of code."""
    if _programs().isdisjoint(span.keys):
        return span
    tokens, place = list[Token](), 0
    while place < len(span):
        token = span.tokens[place]
        end = _command_end(span, place) if span.written(token) in _programs() else None
        tokens.append(Token("code", "<code>", token.start, span.tokens[end - 1].end) if end else token)
        place = end or place + 1
    return Span(span.source, tuple(tokens))


@cache
def _programs() -> frozenset[str]:
    known = (*RUNNERS, *TASK_RUNNERS, *ROWS, *INTERPRETERS, "git", "npx", "bundle", "python3", "./gradlew")
    return frozenset(name.split()[0] for name in known)


def _command_end(span: Span, start: int) -> int | None:
    """A check takes as few plain words as make it one, since prose follows. An act takes all that may be its own."""
    ends, program = _possible_ends(span, start), span.keys[start]
    is_run = span.keys[max(start - 1, 0)] in ("run", "execute")
    if not is_run and (program in verbs() or program in words_of("filler", "program-or-word")):
        ends = [end for end in ends[1:2] if row("as-command").at(span, start + 1)]
    lines = {end: span.source[span.tokens[start].start : span.tokens[end - 1].end] for end in ends}
    for end, line in lines.items():
        if (end > start + 1 or program in RUNNERS or program in ("tox", "nox")) and check_kinds(line) - {"script"}:
            return end
    if not ends or ends[-1] == start + 1:
        return None
    line = lines[ends[-1]]
    return ends[-1] if is_run or acts_in(line) or any(command.effects for command in commands_in(line)) else None


def _possible_ends(span: Span, start: int) -> list[int]:
    """One for each further plain word, with the flags and paths that follow it."""
    ends = [start + 1]
    for place in range(start + 1, len(span)):
        token, before = span.tokens[place], span.tokens[place - 1]
        is_joined = token.start == before.end
        is_inner = is_joined and place + 1 < len(span) and span.tokens[place + 1].start == token.end
        if (
            not token.key.isascii()
            or not span.written(token).isascii()
            or "\n" in span.source[before.end : token.start]
        ):
            break
        if token.kind == "mark" and not (
            is_inner or token.key in ("/", "...") or (not is_joined and token.key in ".-")
        ):
            break
        if token.kind != "word" or is_joined or (before.key[:1] == "-" and token.key not in words_of("after-command")):
            ends[-1] = place + 1
        elif token.key in words_of("after-command") or len(ends) > MOST_PLAIN_WORDS:
            break
        else:
            ends.append(place + 1)
    return ends
