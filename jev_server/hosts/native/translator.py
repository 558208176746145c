"""The host-neutral half: a `Translator` applies one host's `Vocabulary` to one session."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from attrs import Factory, define, evolve, frozen

from jev_server.model import wire
from jev_server.model.codec import TOOLS, from_json, to_json
from jev_server.model.secrets import redact_json
from jev_server.model.text import Pattern

Json = Mapping[str, Any]

TODO_STATUSES = ("pending", "in_progress", "completed")
HEREDOC = Pattern(r"""(?m)((?<!<)<<-? ?['"]?([A-Za-z_]\w{0,40})['"]?.{0,500}\n)(?:.*\n)*?(?:\t*\2$|.*\Z)""", 0)
MOST_IN_FLIGHT = 32


@frozen
class Call:
    id: str
    name: str
    input: Json
    cwd: str | None = None
    """Where a command starts, if not in the turn's `cwd`."""


@frozen
class Result:
    status: wire.CallStatus = "ok"
    exit_code: int | None = None
    output: str | None = None
    output_cut: bool = False
    output_path: str | None = None
    """A file that holds the whole output."""
    task: str | None = None
    """The host's name for a call that went to the background."""
    data: Json = Factory(dict)
    """The structured response, where there is one."""
    partial: bool | None = None
    """A read showed only some of the file's lines. None: the result does not say."""


@frozen
class Prompt:
    text: str
    source: wire.Source = "user"
    ended: tuple[tuple[str, Result], ...] = ()
    """The background tasks whose end it reports."""


Signal = Callable[["Translator", Call, Result], Iterable[wire.Event]]


@frozen
class Vocabulary:
    tools: Mapping[str, Callable[[Json], Iterable[wire.Tool]]]
    """What a call does, by its name. A call that gives no tool is an `OtherTool`."""
    signals: Mapping[str, Signal]
    """The further events that a successful call stands for: todos, plans, goals and answers."""
    read_result: Callable[[Call, Any], Result]
    read_prompt: Callable[[str], Prompt]


@define
class Translator:
    vocabulary: Vocabulary
    session_id: str
    notes: dict[str, str] = Factory(dict)
    """What has to be remembered between events. The caller keeps it."""
    read_file: Callable[[str], str | None] = lambda path: None
    """The end of a file that the host wrote, where files can be read."""

    def prompt(self, text: str, cwd: str, by_host: bool = False) -> list[wire.Event]:
        prompt = self.vocabulary.read_prompt(text)
        ended = [event for task, result in prompt.ended for event in self.ended(task, result)]
        return [wire.TurnStarted(self.session_id, cwd, prompt.text, "system" if by_host else prompt.source), *ended]

    def before(self, call: Call) -> list[wire.Event]:
        return [wire.PreExecute(self.session_id, call_id, tool) for call_id, tool in self._tools(call)]

    def after(self, call: Call, result: Result) -> list[wire.Event]:
        tools = self._tools(call)
        # What such a tool's result means is in the events that follow, so it must not be read a second time.
        signals = call.name in self.vocabulary.signals and isinstance(tools[0][1], wire.OtherTool)
        shown = evolve(result, output="") if signals else result
        events: list[wire.Event] = [self._post(call_id, tool, shown) for call_id, tool in tools]
        if result.task:
            tool = tools[0][1]
            if isinstance(tool, wire.ShellTool):  # A heredoc is mostly a file's content, which is never stored.
                tool = evolve(tool, command=HEREDOC.sub(r"\1\2", tool.command))
            else:
                tool = wire.OtherTool(call.name)
            self.remember("background", result.task, [call.id, to_json(tool), result.output_path])
        # A poll that reports another call's exit code has worked, whatever that code is.
        if (result.status == "ok" or result.exit_code) and call.name in self.vocabulary.signals:
            events += self.vocabulary.signals[call.name](self, call, result)
        return events

    def by_user(self, call: Call, result: Result) -> list[wire.Event]:
        """A command that the user ran inside the host."""
        return [evolve(self._post(call_id, tool, result), by_user=True) for call_id, tool in self._tools(call)]

    def ended(self, task: str, result: Result) -> list[wire.Event]:
        """A background task has ended. One whose start was not seen gives nothing."""
        if result.status == "running" or not (started := self.forget("background", task)):
            return []
        call_id, tool, output_path = started
        tool = from_json(tool, TOOLS[tool["kind"]])
        return [self._post(call_id, tool, evolve(result, output_path=output_path))]

    def recall(self, key: str) -> dict[str, Any]:
        return dict(json.loads(self.notes.get(key, "{}")))

    def keep(self, key: str, value: Json) -> None:
        if value:
            self.notes[key] = json.dumps(redact_json(value), ensure_ascii=False)
        else:
            self.notes.pop(key, None)

    def remember(self, key: str, name: str, value: Any) -> None:
        """For what belongs to a call in flight. The call may never end, so only the latest are kept."""
        self.keep(key, dict([*self.recall(key).items(), (name, value)][-MOST_IN_FLIGHT:]))

    def forget(self, key: str, name: str) -> Any:
        remembered = self.recall(key)
        value = remembered.pop(name, None)
        self.keep(key, remembered)
        return value

    def _tools(self, call: Call) -> list[tuple[str, wire.Tool]]:
        """One native call can be several tools, as a list of edits is. Each gets an id of its own."""
        read = self.vocabulary.tools.get(call.name)
        tools = list(read(call.input) if read else ()) or [wire.OtherTool(call.name, dict(call.input))]
        return [
            (
                f"{call.id}#{index}" if index else call.id,
                evolve(tool, cwd=call.cwd) if call.cwd and isinstance(tool, wire.ShellTool) and not tool.cwd else tool,
            )
            for index, tool in enumerate(tools)
        ]

    def _post(self, call_id: str, tool: wire.Tool, result: Result) -> wire.PostExecute:
        saved = self.read_file(result.output_path) if result.output_path and result.status != "running" else None
        output = result.output if saved is None else saved
        if isinstance(tool, wire.ReadTool) and result.partial is not None:
            tool = evolve(tool, partial=result.partial)
        return wire.PostExecute(
            self.session_id, call_id, tool, result.status, result.exit_code, output, result.output_cut
        )


def text_at(data: Json, *keys: str) -> str | None:
    """The first of these members that is a string. Models and hosts both send other things."""
    for key in keys:
        if isinstance(value := data.get(key), str):
            return value
    return None


def members(value: Any) -> Json:
    """An object, which some hosts send as JSON text. Anything else has no members."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return {}
    return value if isinstance(value, dict) else {}


def objects(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def plain_text(content: Any) -> str:
    """Message content: a string, or a list of parts."""
    return content if isinstance(content, str) else "\n".join(text_at(part, "text") or "" for part in objects(content))


def exited(code: int, output: str | None, output_cut: bool = False) -> Result:
    return Result("error" if code else "ok", code, output, output_cut)


def shell(data: Json) -> Iterable[wire.Tool]:
    if command := text_at(data, "command"):
        yield wire.ShellTool(command, text_at(data, "dir_path", "directory"))


def read(data: Json) -> Iterable[wire.Tool]:
    if path := text_at(data, "file_path", "absolute_path", "path"):
        starts_later = any(data.get(key) not in (None, 0, 1) for key in ("offset", "start_line"))
        yield wire.ReadTool(path, starts_later or any(data.get(key) for key in ("limit", "end_line", "pages")))


def write(data: Json) -> Iterable[wire.Tool]:
    if path := text_at(data, "file_path"):
        yield wire.EditTool(path, None, text_at(data, "content"))


def replace(data: Json) -> Iterable[wire.Tool]:
    """An empty `old_string` creates the file."""
    if path := text_at(data, "file_path"):
        for edit in objects(data.get("edits")) or [data]:
            yield wire.EditTool(path, text_at(edit, "old_string") or None, text_at(edit, "new_string"))


def todo_list(key: str, content: str) -> Signal:
    """For a tool that writes the whole list. An item that was cancelled is no longer on it."""

    def signal(translator: Translator, call: Call, result: Result) -> Iterable[wire.Event]:
        yield todos(translator, objects(call.input.get(key)), content)

    return signal


def todos(translator: Translator, items: Iterable[Json], content: str) -> wire.TodoUpdated:
    statuses = ((item, "pending" if item.get("status") == "blocked" else item.get("status")) for item in items)
    listed = (wire.Todo(text_at(item, content) or "", status) for item, status in statuses if status in TODO_STATUSES)  # type: ignore[arg-type]
    return wire.TodoUpdated(translator.session_id, tuple(listed))
