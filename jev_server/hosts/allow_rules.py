"""The user's own allow rules in a host, as entries for `Settings.allow`.

A rule counts only if it names an act: `Bash(git push:*)` does, and `Bash(git:*)` does not. A file in the project counts
only while git says that it is untracked, since anything else may have come with the repository.
"""

import ast
import asyncio
import os
import shlex
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from jev_server.contract.grants import can_match
from jev_server.hosts.install.document import Document
from jev_server.hosts.layouts import path_of
from jev_server.hosts.native.translator import Json, members, objects
from jev_server.hosts.payloads.common import Hook
from jev_server.hosts.reading import read_tail
from jev_server.model.codec import InvalidInput
from jev_server.model.text import Pattern
from jev_server.workspace import git

CLAUDE_RULE = Pattern(r"(?:Bash|PowerShell)\(([^*]+?)(?:[: ]?\*)?\)", flags=0)
GEMINI_RULE = Pattern(r"(?:run_shell_command|ShellTool)\((.+)\)", flags=0)
MOST_FILES = 256


class RuleFiles(NamedTuple):
    folder: str
    """From the host's own folder, or with `local` from the project's."""
    ending: str
    """Of the files' names. One that does not start with a dot is a whole name."""
    read: Callable[[str], Iterable[str]]
    local: bool = False


class AllowRules:
    """Reads a file again only when it changes."""

    def __init__(self) -> None:
        self.known: dict[str, tuple[object, tuple[str, ...]]] = {}

    async def of(self, hook: Hook, rows: Iterable[RuleFiles]) -> tuple[str, ...]:
        entries: tuple[str, ...] = ()
        written = hook.session.files if hook.session else {}
        for row in rows:
            for path, stamp in _files(hook, row):
                if self.known.get(path, (None,))[0] != stamp:
                    if len(self.known) >= MOST_FILES:
                        self.known.clear()
                    self.known[path] = stamp, await asyncio.to_thread(_entries, path, row, hook.environment)
                if not (path in written and written[path].touched):  # The agent cannot give itself consent.
                    entries += self.known[path][1]
        return entries


def _files(hook: Hook, row: RuleFiles) -> Iterator[tuple[str, object]]:
    folder = path_of(hook.project if row.local else hook.layout.folder(hook.environment), row.folder).as_posix()
    try:
        names = sorted(os.listdir(folder)) if row.ending.startswith(".") else [row.ending]
        for path in (f"{folder}/{name}" for name in names if name.endswith(row.ending)):
            status = os.stat(path)
            yield path, (status.st_ino, status.st_size, status.st_ctime_ns)
    except (OSError, ValueError):
        return


def _entries(path: str, row: RuleFiles, environment: Mapping[str, str]) -> tuple[str, ...]:
    try:
        commands = [command.strip() for command in row.read(read_tail(path) or "")]
    except (InvalidInput, SyntaxError, ValueError, RecursionError):
        return ()  # The host reports what is wrong in its own files.
    entries = tuple(command for command in commands if len(command.split()) > 1 and can_match(command))
    return () if entries and row.local and not _is_untracked(Path(path).resolve(), environment) else entries


def _is_untracked(path: Path, environment: Mapping[str, str]) -> bool:
    try:
        return bool(git.Git(environment).run(str(path.parent), "ls-files", "--others", "--", path.name))
    except git.GitFailed:
        return False


def _claude_settings(text: str) -> Iterator[str]:
    return _matching(CLAUDE_RULE, members(_settings(text).get("permissions")).get("allow"))


def _gemini_settings(text: str) -> Iterator[str]:
    return _matching(GEMINI_RULE, members(_settings(text).get("tools")).get("allowed"))


def _gemini_policy(text: str) -> Iterator[str]:
    """A rule with a further condition is left to the host."""
    for rule in objects(tomllib.loads(text).get("rule")):
        if rule.get("decision") == "allow" and not rule.keys() & {"argsPattern", "commandRegex"}:
            prefix = rule.get("commandPrefix")
            yield from _strings(prefix if isinstance(prefix, list) else [prefix])


def _codex_rules(text: str) -> Iterator[str]:
    """`prefix_rule(pattern=["git", "push"], decision="allow")` is Starlark, which Python's parser reads."""
    for statement in ast.parse(text).body:
        match statement:
            case ast.Expr(ast.Call(ast.Name("prefix_rule"), _, keywords)):
                given = {each.arg: each.value for each in keywords}
                match given.get("pattern"), given.get("decision", ast.Constant("allow")):
                    case ast.List(items), ast.Constant("allow"):
                        words = _strings([getattr(item, "value", None) for item in items])
                        if len(words) == len(items):
                            yield shlex.join(words)


def _settings(text: str) -> Json:
    return members(Document(text, "").value)


def _matching(pattern: Pattern, rules: Any) -> Iterator[str]:
    return (match[1] for rule in _strings(rules) if (match := pattern.fullmatch(rule)))


def _strings(value: Any) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


CLAUDE = (
    RuleFiles("", "settings.json", _claude_settings),
    RuleFiles(".claude", "settings.local.json", _claude_settings, local=True),
)
CODEX = (RuleFiles("rules", ".rules", _codex_rules),)
GEMINI = (RuleFiles("", "settings.json", _gemini_settings), RuleFiles("policies", ".toml", _gemini_policy))
