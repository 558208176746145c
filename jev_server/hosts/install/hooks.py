"""The hosts that run `jev-hook`. All three keep `hooks: {EVENT: [{hooks: [HANDLER]}]}` in a JSON file."""

import os
import socket
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

from attrs import Factory, evolve, frozen

from jev_server import hook
from jev_server.hosts.dialects import DIALECTS
from jev_server.hosts.install.document import Document
from jev_server.hosts.install.files import read_text
from jev_server.hosts.install.installer import Change, Project
from jev_server.hosts.native.translator import members
from jev_server.model.codec import InvalidInput
from jev_server.model.text import Pattern, printable

PROGRAM = r"""(?:jev_server[/\\]hook\.py|\bjev-hook(?:\.exe)?)['"]?"""
RUNS_US = Pattern(rf"{PROGRAM} +\w+(?:$|\s*[;|&<>)'\"]|\s+\d>)")
# One word, which may be quoted in parts, with nothing in it that a shell would run or assign.
WORD = r"""(?:[^\s'";|&<>()`=]|'[^']*'|"[^"`(]*")"""
ONLY_US = Pattern(
    rf"""\s*(?:{WORD}+ -I -S )?"""
    rf"""(?={WORD}+ +\w+(?: \|\| exit 1| ; exit 0)?\s*$).*{PROGRAM} +\w+(?: [|;].*)?\s*"""
)
PLAIN = Pattern(r"[\w/:.+-]*")
TIMEOUT_S = 60
ALWAYS_SUCCEED = " ; exit 0"
LAST_WORD = "SessionEnd"
"""This hook can block nothing, and its failure is all that a plain `claude -p` shows of any hook."""
RESULTS, REFUSALS = "PostToolUse", "PostToolBatch"
LATE = (RESULTS,) if hasattr(socket, "AF_UNIX") else ()
"""Only a resident server can put late results in order. The team's wiring goes without, as it must run anywhere."""
ALL_BUT_READS = "^(?!(Read|Glob|Grep)$).*"
"""Before such a call there is nothing to decide or to note. Its result still arrives."""

HandlerKeys = tuple[str, str, int, str, int]


@frozen
class HookFile:
    host: str
    user_name: str
    project_path: str
    timeout: int = TIMEOUT_S
    reads_mark: bool = False
    """The host reads a file that starts with a byte order mark."""
    reads_comments: bool = False
    for_team: bool = False
    """It writes a command with no path in it, to be committed."""
    matchers: Mapping[str, str] = Factory(dict)
    """By event, the tools that it is wanted for. The default is all."""
    unawaited: tuple[str, ...] = ()
    """The events whose hooks the host need not wait for."""

    def user_folder(self) -> Path:
        return DIALECTS[self.host].layout.folder(os.environ)

    def path(self, project: Project) -> Path:
        return project / self.project_path if project else self.user_folder() / self.user_name

    def read(self, project: Project) -> Document:
        text = read_text(self.path(project)) or ""
        document = Document(text if text.strip("\ufeff \t\r\n") else "{}\n", str(self.path(project)))
        _expect(document, "the top level", document.value, dict)
        _expect(document, "hooks", document.value.get("hooks", {}), dict)
        return document

    def unreadable(self, project: Project) -> list[str]:
        """What `install` keeps as it found it, and the host itself cannot read."""
        document = self.read(project)
        text = (
            document.text.replace("\ufeff", " ", 1) if (marked := document.text.startswith("\ufeff")) else document.text
        )
        faults = {
            "a byte order mark. Save it as UTF-8 without one": marked and not self.reads_mark,
            "comments. Remove them": text != document.plain and not self.reads_comments,
        }
        return [f"The host does not read {document.name}, because it has {fault}." for fault in faults if faults[fault]]

    def edited(self, project: Project) -> list[str]:
        document = self.read(project)
        events = dict.fromkeys(keys[1] for keys in our_handlers(document) if not _is_only_ours(document, keys))
        return [f"hooks.{printable(event)} in {document.name}" for event in events]

    def install(self, project: Project) -> list[Change]:
        document = self.read(project)
        if "hooks" not in document.value:
            document.append((), {}, "hooks")
        for event in DIALECTS[self.host].events:
            if event == LAST_WORD and self.for_team:
                continue  # It would complain to everyone who has no jev-hook.
            if event == REFUSALS and reports_late(document):
                _remove(document, [keys for keys in self._written(document, project) if keys[1] == event])
            else:
                self._wire(document, event, project)
        return [Change(self.path(project), document.text)]

    def uninstall(self, project: Project) -> list[Change]:
        document = self.read(project)
        _remove(document, handlers := self._written(document, project))
        return [Change(self.path(project), document.text)] if handlers else []

    def _wire(self, document: Document, event: str, project: Project) -> None:
        command = self._command(event)
        if event not in document.value["hooks"]:
            document.append(("hooks",), [], event)
        _expect(document, f"hooks.{event}", document.value["hooks"][event], list)
        present = [keys for keys in our_handlers(document) if keys[1] == event]
        # In place, because Codex trusts a hook by its position.
        for keys in present:
            if _is_only_ours(document, keys) and not self._is_the_teams(document, keys, project):
                document.replace((*keys, "command"), command)
                self._lighten(document, keys)
        if not present:
            handler = {"type": "command", "command": command, "timeout": self.timeout}
            document.append(("hooks", event), {"hooks": [handler]})
            self._lighten(document, ("hooks", event, len(document.value["hooks"][event]) - 1, "hooks", 0))

    def _written(self, document: Document, project: Project) -> list[HandlerKeys]:
        """The handlers that this kind of `install` writes."""
        ours = (keys for keys in our_handlers(document) if _is_only_ours(document, keys))
        return [keys for keys in ours if self._is_the_teams(document, keys, project) == self.for_team]

    def _command(self, event: str) -> str:
        if event == LAST_WORD:
            return python_command(self.host)
        return team_command(self.host) if self.for_team else hook_command(self.host)

    def _lighten(self, document: Document, keys: HandlerKeys) -> None:
        """What the user has set stays, and so does the reach of a group that holds a hook of theirs."""
        group = value_at(document, keys[:3])
        if keys[1] in self.matchers and "matcher" not in group and len(group["hooks"]) == 1:
            document.append(keys[:3], self.matchers[keys[1]], "matcher")
        if keys[1] in self.unawaited and "async" not in value_at(document, keys) and not group.get("matcher"):
            document.append(keys, True, "async")

    def _is_the_teams(self, document: Document, keys: HandlerKeys, project: Project) -> bool:
        return bool(project) and value_at(document, keys)["command"] == team_command(self.host)


def team_command(host: str) -> str:
    """Where there is no such program it succeeds in silence. To PowerShell the braces hold an unset variable's name."""
    return f"jev-hook {host} 2>${{nowhere-/dev/null}}{ALWAYS_SUCCEED}"


def hook_command(host: str) -> str:
    """One line for both sh and PowerShell, whose version 5 has no `||`.

    It always succeeds. Python exits with 2 if the script is gone, and a host would then refuse every prompt and tool.
    """
    return python_command(host) + ALWAYS_SUCCEED


def python_command(host: str) -> str:
    return f"{_word(sys.executable)} -I -S {_word(hook.__file__)} {host}"


def _word(path: str) -> str:
    """PowerShell takes a command that starts with a quote for a string, so the quoting starts further on."""
    text = Path(path).as_posix()
    if PLAIN.fullmatch(text):
        return text
    root, slash, rest = text.partition("/")
    return root + slash + "'" + rest.replace("'", """'"'"'""") + "'"


def _is_only_ours(document: Document, keys: HandlerKeys) -> bool:
    """Anything more is the user's own, and stays as they wrote it."""
    command = str(value_at(document, keys)["command"])
    return bool(ONLY_US.fullmatch(command)) or command in map(team_command, DIALECTS)


def _remove(document: Document, handlers: list[HandlerKeys]) -> None:
    for keys in reversed(handlers):
        # The handler goes, then its group, its event and `hooks`, each if that leaves it empty.
        for depth in (5, 3, 2, 1):
            document.remove(keys[:depth])
            if value_at(document, keys[: depth - 1]):
                break


def reports_late(document: Document) -> bool:
    """The host does not wait for our hook after a call. `hosts.late_results` keeps the order."""
    return any(keys[1] == RESULTS and value_at(document, keys).get("async") is True for keys in our_handlers(document))


def our_handlers(document: Document) -> Iterator[HandlerKeys]:
    for event, groups in members(members(document.value).get("hooks")).items():
        for group_index, group in _numbered_objects(groups):
            for index, handler in _numbered_objects(group.get("hooks")):
                if RUNS_US.search(str(handler.get("command"))):
                    yield "hooks", event, group_index, "hooks", index


def value_at(document: Document, keys: Iterable[str | int]) -> Any:
    return reduce(getitem, keys, document.value)


def _numbered_objects(value: Any) -> list[tuple[int, dict[str, Any]]]:
    items = value if isinstance(value, list) else []
    return [(index, item) for index, item in enumerate(items) if isinstance(item, dict)]


def _expect(document: Document, where: str, value: Any, kind: type) -> None:
    if not isinstance(value, kind):
        raise InvalidInput(f"{document.name}: {where} must be {'an object' if kind is dict else 'an array'}")


# The command names this machine's paths, so in a project it goes in Claude Code's file that is not shared.
CLAUDE = HookFile(
    "claude",
    "settings.json",
    ".claude/settings.local.json",
    reads_mark=True,
    matchers={"PreToolUse": ALL_BUT_READS},
    unawaited=(*LATE, REFUSALS),
)
CODEX = HookFile("codex", "hooks.json", ".codex/hooks.json", unawaited=LATE)
GEMINI = HookFile(
    "gemini",
    "settings.json",
    ".gemini/settings.json",
    timeout=TIMEOUT_S * 1000,
    reads_comments=True,
)
HOOK_FILES = {file.host: file for file in (CLAUDE, CODEX, GEMINI)}
TEAM_FILES = {
    "claude": evolve(CLAUDE, project_path=".claude/settings.json", for_team=True, unawaited=(REFUSALS,)),
    "codex": evolve(CODEX, for_team=True, unawaited=()),
    "gemini": evolve(GEMINI, for_team=True),
}
