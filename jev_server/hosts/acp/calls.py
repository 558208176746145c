"""A tool call as the protocol reports it, piece by piece, and the tools that it stands for.

The protocol fixes a call's kind, its diffs and its locations. `rawInput` is the agent's own, but agents name its
members in only a few ways, so one list of names serves them all.
"""

import shlex
from collections.abc import Iterator

from attrs import Factory, define

from jev_server.hosts.native.translator import Json, members, objects, text_at
from jev_server.hosts.reading import MOST_BYTES
from jev_server.model import wire
from jev_server.model.text import Pattern

FENCED = Pattern(r"(?s)\A```\w*\n(.*)\n```\s*\Z")
QUOTED_COMMAND = Pattern(r"(?s)\A(?:\w+:? )?`([^`]+)`\Z")
SENTENCE = Pattern(r"[A-Z][a-z]*(?:[ :.]|\Z)", flags=0)
PATH = ("file_path", "filePath", "absolute_path", "path")


@define
class Terminal:
    """A command that the editor runs or shows for the agent."""

    command: str | None = None
    cwd: str | None = None
    output: str | None = None
    cut: bool = False
    exit_code: int | None = None
    reported: bool = False
    """A call has shown it, or was under way when it started."""

    def take(self, result: Json) -> None:
        """The editor's answer to `terminal/output` or `terminal/wait_for_exit`."""
        if "output" in result:
            self.output, self.cut = text_at(result, "output"), result.get("truncated") is True
        if type(code := (members(result.get("exitStatus")) or result).get("exitCode")) is int:
            self.exit_code = code


@define
class Report:
    """All that the agent has said of one call. An update names only what has changed."""

    id: str
    kind: str = "other"
    title: str = ""
    name: str = ""
    """The agent's own name for the tool, where it gives one."""
    status: str = "pending"
    input: Json = Factory(dict)
    output: object = None
    meta: Json = Factory(dict)
    content: list[Json] = Factory(list)
    preface: str = ""
    """The text that came with the call before it ran. It is no output."""
    diffs: list[Json] = Factory(list)
    locations: list[Json] = Factory(list)
    terminal: Terminal | None = None

    def take(self, update: Json, terminals: dict[str, Terminal]) -> None:
        self.kind, self.title = text_at(update, "kind") or self.kind, text_at(update, "title") or self.title
        self.status, self.output = text_at(update, "status") or self.status, update.get("rawOutput", self.output)
        raw, meta = update.get("rawInput"), members(update.get("_meta"))
        self.input = {**self.input, **(members(raw) or ({"input": raw} if isinstance(raw, str) else {}))}
        self.meta = {**self.meta, **{key: _merged(self.meta.get(key), value) for key, value in meta.items()}}
        holders = (self.meta, *map(members, self.meta.values()))
        self.name = text_at(update, "name") or next(filter(None, (text_at(h, "toolName") for h in holders)), self.name)
        self.locations = objects(update.get("locations")) or self.locations
        self._take_content(update)
        self._follow_terminal(meta, terminals)

    def _take_content(self, update: Json) -> None:
        if isinstance(update.get("content"), list):
            self.content = objects(update["content"])
            self.diffs = [each for each in self.content if each.get("type") == "diff"] or self.diffs
        if self.has_ended and "content" not in update and self.text == self.preface:
            self.content = [each for each in self.content if each.get("type") != "content"]
        elif not self.has_ended and update.get("sessionUpdate") != "tool_call_update":
            self.preface = self.preface or self.text

    @property
    def has_ended(self) -> bool:
        return self.status in ("completed", "failed")

    @property
    def text(self) -> str:
        """What the editor is given to show, without the fence that some agents put round it."""
        texts = (text_at(members(each.get("content")), "text") for each in self.content)
        return "\n".join(FENCED.sub(r"\1", text) for text in texts if text)

    def _follow_terminal(self, meta: Json, terminals: dict[str, Terminal]) -> None:
        for each in self.content:
            self.terminal = terminals.get(text_at(each, "terminalId") or "", self.terminal)
        if self.terminal:
            self.terminal.reported = True
        # Zed's extension for a terminal that the agent runs itself.
        if data := text_at(members(meta.get("terminal_output")), "data"):
            self.terminal = self.terminal or Terminal()
            output = (self.terminal.output or "") + data
            self.terminal.output, self.terminal.cut = output[-MOST_BYTES:], len(output) > MOST_BYTES
        if "terminal_exit" in meta:
            self.terminal = self.terminal or Terminal()
            self.terminal.take({"exitCode": members(meta["terminal_exit"]).get("exit_code")})


def _merged(old: object, new: object) -> object:
    return old | new if isinstance(old, dict) and isinstance(new, dict) else new


def command_line(value: object) -> str | None:
    """Text, or a list of words."""
    if isinstance(value, list) and all(isinstance(word, str) for word in value):
        return shlex.join(value) or None
    return value if isinstance(value, str) and value else None


def started_by(params: Json) -> Terminal:
    """From `terminal/create`. With no arguments, editors hand the command to a shell."""
    words = (text_at(params, "command"), command_line(params.get("args")))
    return Terminal(" ".join(filter(None, words)) or None, text_at(params, "cwd"))


def commands(report: Report) -> list[wire.ShellTool]:
    """None, if the agent only describes what it runs."""
    data, terminal = report.input, report.terminal or Terminal()
    given = data.get("command") or data.get("cmd")
    listed = [given] if given else data["commands"] if isinstance(data.get("commands"), list) else []
    lines = [command_line(each) or started_by(members(each)).command for each in listed]
    cwd = text_at(data, "workdir", "cwd", "directory", "dir_path") or terminal.cwd
    return [wire.ShellTool(line, cwd) for line in lines or [terminal.command or _titled(report)] if line]


def _titled(report: Report) -> str | None:
    if quoted := QUOTED_COMMAND.match(report.title):
        return quoted[1]
    return None if SENTENCE.match(report.title) or report.title in ("bash", "shell", report.name) else report.title


def file_tools(report: Report) -> Iterator[wire.Tool]:
    named = text_at(report.input, *PATH)
    paths = [named] if named else [path for each in report.locations if (path := text_at(each, "path"))]
    patch = text_at(report.input, "patchText", "patch", "input") or ""
    if patch.lstrip().startswith("*** Begin Patch"):  # Of whatever kind: Cline calls it `other`.
        yield wire.PatchTool(patch)
    elif report.kind == "delete":
        yield from map(wire.DeleteTool, paths)
    elif report.kind == "read":
        yield from (wire.ReadTool(path, _is_partial(report.input)) for path in paths)
    elif report.kind == "edit" or report.diffs:
        yield from list(_edits(report, named)) or (wire.EditTool(path, "", None) for path in paths)


def _is_partial(data: Json) -> bool:
    """Agents count lines from 0 or from 1, and -1 stands for the last."""
    starts_later = any(data.get(key) not in (None, 0, 1) for key in ("offset", "line", "start_line"))
    ends_sooner = any(data.get(key) not in (None, 0, -1) for key in ("limit", "end_line"))
    return starts_later or ends_sooner or data.get("view_range") not in (None, [], [0, -1], [1, -1])


def _edits(report: Report, path: str | None) -> Iterator[wire.Tool]:
    """The input tells a whole file that is written from a change to it, which a diff does not."""
    data = report.input
    if path and (new := text_at(data, "new_string", "newString", "new_str", "new_text")) is not None:
        yield wire.EditTool(path, text_at(data, "old_string", "oldString", "old_str", "old_text") or None, new)
    elif path and (whole := text_at(data, "content", "file_text")) is not None:
        yield wire.EditTool(path, None, whole)
    else:
        for diff in report.diffs:
            if changed := text_at(diff, "path"):
                yield wire.EditTool(changed, text_at(diff, "oldText") or None, text_at(diff, "newText"))
