"""Entries of `allow` and `mute` that can never apply. The user would otherwise trust them in vain.

An `allow` entry is a command, so it is read as one. A program that we know nothing of gets the benefit of the doubt if
it is installed.
"""

import shutil
from collections.abc import Iterable, Iterator

from jev_server.model.commands import Command
from jev_server.model.text import Pattern
from jev_server.model.toml import quoted
from jev_server.programs.acts.commands import acts_of
from jev_server.programs.acts.table import ROWS
from jev_server.shell.reader import read_line

HOST_RULE = Pattern(r"(?:Bash|Shell|run_shell_command)\((.*?)[: ]?\*?\)|(.*?):\*")


def idle_entries(allow: Iterable[str], mute: Iterable[str]) -> Iterator[str]:
    yield from filter(None, map(allow_fault, allow))


def allow_fault(entry: str) -> str | None:
    commands = read_line(entry[:5000], "/project", "/home/user")
    if rule := HOST_RULE.fullmatch(entry.strip()):
        advice = f"write the command alone, as {quoted(rule[1] or rule[2] or 'git push')}"
    elif any(word == "*" for command in commands if not command.effects for word in command.argv):
        advice = "leave out the *, since a command covers its longer forms"
    elif not any(map(_may_be_asked_about, commands)):
        advice = 'it is no command that is ever asked about, as "git push" or "gh pr create" is'
    else:
        return None
    return f"allow {quoted(entry)} matches nothing: {advice}"


def _may_be_asked_about(command: Command) -> bool:
    if acts_of(command) or command.effects or command.text.split()[:1] != list(command.argv[:1]):
        return True
    if command.program == "git" or command.program in ROWS:
        return any(word.startswith("-") for word in command.argv) or "run" in command.argv
    return "/" in command.argv[0] or bool(shutil.which(command.argv[0]))
