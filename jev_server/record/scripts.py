"""What a script's own text shows: whether it rewrites source files, and whether it can reach the project's code."""

import re
import sys
from itertools import pairwise

from jev_server.model.checks import Check
from jev_server.model.commands import Command
from jev_server.model.files import Script
from jev_server.model.session import Session
from jev_server.model.text import Pattern, any_of
from jev_server.programs.file_kinds import file_kind
from jev_server.record.freshness import OWING

MAX_SCRIPT_CHARS = 100_000
INLINE_FLAGS = ("-c", "-e", "-r", "--eval", "-p")

LITERAL = r"""['"]([^'"\s]{1,300})['"]"""
TARGET = rf"(?:{LITERAL}|([\w.$]{{1,60}}))"
# Each row's groups hold the written path, or the name of a variable that holds it.
WRITES = any_of(
    rf"""\bopen\( ?{TARGET}, ?(?:mode ?= ?)?['"](?:[wa]|r\+)""",
    rf"\b(?:writeFile(?:Sync)?|File\.write|file_put_contents|WriteFile)\( ?{TARGET}",
    rf"Path\({TARGET}\)\.write_(?:text|bytes)\(",
    r"\b(\w{1,60})\.write_(?:text|bytes)\(",
    rf"fileinput\.\w+\({TARGET}, ?inplace",
    flags=0,
)
WRITE_WORDS = ("open(", "rite", "file_put", "fileinput")
MAY_WRITE = Pattern(r"write|open\(|subprocess|system\(|shutil|rename|unlink|remove|exec|spawn|sed |>|\b(?:cp|mv|rm) ")
LITERALS = Pattern(LITERAL, 0)
IMPORTS = Pattern(r"(?:^|;)[ \t]*+(?:from +([\w.]+) +import|import +([\w.]+(?:(?: as \w+)?, *[\w.]+)*))", re.MULTILINE)
REACHES_OUT = any_of(
    r"subprocess|os\.(?:system|popen|exec)|pty",
    r"exec\(|importlib|runpy|__import__|ctypes|compile|pickle|unittest|doctest",
    r"urllib|http|socket|sqlite3|smtplib",
    flags=0,
)


def read_script(code: str, python: bool) -> Script:
    code = code[:MAX_SCRIPT_CHARS]
    return Script(_written_sources(code), python and _standalone(code))


def script_of(session: Session, command: Command, check: Check) -> Script:
    """What is known of the script that a command runs: from when the agent wrote it, or from the line itself."""
    state = session.files.get(check.first_target)
    if state and state.touched:
        return state.script or Script()
    code = inline_code(command) if check.kind == "script" else None
    return read_script(code, command.program == "python") if code else Script()


def inline_code(command: Command) -> str | None:
    flagged = (code for flag, code in pairwise(command.argv) if flag in INLINE_FLAGS)
    takes_file = any(not word.startswith("-") for word in command.argv[1:2])
    return next(flagged, None if takes_file else command.stdin)


def may_write(code: str) -> bool:
    return bool(MAY_WRITE.search(code[:MAX_SCRIPT_CHARS]))


def _written_sources(code: str) -> tuple[str, ...]:
    if not any(word in code for word in WRITE_WORDS):
        return ()
    paths: list[str] = []
    for count, found in enumerate(WRITES.finditer(code)):
        if count == 20:
            break
        target = next(filter(None, found.groups()))
        if f"{target}'" in found[0] or f'{target}"' in found[0]:
            paths.append(target)
        else:
            paths += _values_of(target, code)
    return tuple(dict.fromkeys(path for path in paths if file_kind(path.lstrip("/")) in OWING))


def _values_of(variable: str, code: str) -> list[str]:
    """The paths that a variable is given. A parameter or a loop variable may be any path in the script."""
    lines = [line for line in code.replace(";", "\n").splitlines() if "=" in line]
    assigned = [line for line in lines if line.partition("=")[0].split()[-1:] == [variable]]
    if not assigned and "tempfile" in code:
        return []
    sources = [
        line for line in assigned if "tmp" not in line.lower() and "temp" not in line.lower().replace("templ", "")
    ]
    return [found[1] for text in (sources if assigned else [code]) for found in LITERALS.finditer(text)][:20]


def _standalone(code: str) -> bool:
    for found in IMPORTS.finditer(code):
        for module in (found[1] or found[2]).split(","):
            if module.split()[0].partition(".")[0] not in sys.stdlib_module_names:
                return False
    return not REACHES_OUT.search(code)
