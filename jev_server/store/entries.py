"""Entries of `allow` and `mute` that can never apply. The user would otherwise trust them in vain.

An `allow` entry is a command, so it is read as one. One that starts a script gets the benefit of the doubt, since what
that does depends on the project. The shell reader and the rules are slow to load, so they wait for an entry.
"""

from collections.abc import Iterable, Iterator

from jev_server.model.commands import Command
from jev_server.model.text import Pattern, word_set
from jev_server.model.toml import quoted

STARTERS = word_set("bash bun just make node npm pnpm python ruby sh yarn zsh")
HOST_RULE = Pattern(r"(?:Bash|Shell|run_shell_command)\((.*?)[: ]?\*?\)|(.*?):\*")


def idle_entries(allow: Iterable[str], mute: Iterable[str]) -> Iterator[str]:
    yield from filter(None, map(allow_fault, allow))
    yield from filter(None, map(mute_fault, mute))


def mute_fault(entry: str) -> str | None:
    from difflib import get_close_matches

    from jev_server.rules.catalog import RULES
    from jev_server.rules.gate import NEVER_MUTED

    if entry.partition("/")[0] in NEVER_MUTED:
        return f"mute {quoted(entry)} has no effect: that rule is never off"
    if entry in RULES or any(entry in map(rule.name_of, rule.exceptions) for rule in RULES.values()):
        return None
    likely = get_close_matches(entry[:100].lower(), RULES, 1)
    advice = f"did you mean {likely[0]}?" if likely else "`jev-server rules` lists them"
    return f"mute {quoted(entry)} names no rule: {advice}"


def allow_fault(entry: str) -> str | None:
    from jev_server.contract.grants import can_match
    from jev_server.shell.reader import read_line

    commands = read_line(entry[:5000], "/project", "/home/user")
    if rule := HOST_RULE.fullmatch(entry.strip()):
        advice = f"write the command alone, as {quoted(rule[1] or rule[2] or 'git push')}"
    elif any(word == "*" for command in commands if not command.effects for word in command.argv):
        advice = "leave out the *, since a command covers its longer forms"
    elif not can_match(entry[:5000]) and not any(map(_may_start_a_script, commands)):
        advice = 'it is no command that is ever asked about, as "git push" or "gh pr create" is'
    else:
        return None
    return f"allow {quoted(entry)} matches nothing: {advice}"


def _may_start_a_script(command: Command) -> bool:
    return not command.inert and ("/" in command.argv[0] or (command.program in STARTERS and len(command.argv) > 1))
