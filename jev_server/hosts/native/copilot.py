"""Copilot CLI. Hooks get Claude Code's names for tools, with Copilot's own members.

A result is `{result_type, text_result_for_llm}`. A command that fails is a "success" too: only its last line says how
it ended.
"""

from collections.abc import Iterable
from typing import Any

from attrs import evolve

from jev_server.hosts.native import translator as native
from jev_server.hosts.native.translator import Call, Json, Prompt, Result, Translator, members, text_at
from jev_server.model import wire
from jev_server.model.text import Pattern, any_of

SHELLS = ("Bash", "bash", "powershell")
POLLS = ("read_bash", "read_powershell")
STOPS = ("stop_bash", "stop_powershell")
# Only the end is read, which keeps output from posing as this line.
TRAILER = Pattern(r"<[^<>\n]{0,100}shellId: ([^\s<>]{1,100})([^<>\n]{0,500})>\s*\Z", 0)
EXIT_CODE = Pattern(r"exit code (-?\d{1,10})\b|completed successfully", 0)
SAVED = Pattern(r"Output too large to read at once \([^)\n]{1,30}\)\. Saved to: (.*copilot-tool-output-.*)\n", 0)
SHELL_ENDED = Pattern(r"(?m)^(?:Shell command|Detached shell) .{0,500}?\(shellId: (\S{1,100})\) (has [\w -]+)\.$", 0)
NOTICE = any_of(r"<system_(?:notification|reminder)>", r"You have not yet marked the task as complete")
SKILL = Pattern(r'The user explicitly invoked the "(/[^"\s]{1,200})" skill\.', 0)
ANSWER = Pattern(r"User (?:selected|responded):\s*", 0)
REFUSALS = ("denied", "rejected")


def read_result(call: Call, response: Any) -> Result:
    data = members(response)
    text, kind = text_at(data, "text_result_for_llm"), data.get("result_type")
    if kind in REFUSALS:
        return Result("denied", output=text)
    if text and call.name in SHELLS + POLLS and (shell := read_shell(text)):
        return shell if shell.status == "running" and call.name in SHELLS else evolve(shell, task=None)
    return Result("error" if kind == "failure" else "ok", output=text)


def read_shell(text: str) -> Result | None:
    """Its `task` names the shell, also when the command has ended."""
    if not (trailer := TRAILER.search(text[-1000:])):
        return None
    output, saved = text.removesuffix(trailer[0]).removesuffix("\n"), SAVED.match(text)
    if code := EXIT_CODE.search(trailer[2]):
        ended = native.exited(int(code[1] or 0), output, bool(saved))
        return evolve(ended, output_path=saved[1] if saved else None, task=trailer[1])
    return Result("running", output=output, task=trailer[1])


def read_prompt(text: str) -> Prompt:
    if typed := SKILL.match(text):  # The skill's body has been pasted in, and is not the user's words.
        _, found, arguments = text.rpartition("\nARGUMENTS: ")
        return Prompt(f"{typed[1]} {arguments.rpartition('</skill-context>')[0] if found else ''}".strip())
    if not NOTICE.match(text.lstrip()):
        return Prompt(text)
    return Prompt(text, "system", tuple((line[1], _notified(line[2])) for line in SHELL_ENDED.finditer(text)))


def _notified(how: str) -> Result:
    """Of a detached command it says only that it "has completed"."""
    code = EXIT_CODE.search(how)
    return native.exited(int(code[1] or 0), None) if code else Result()


def _read(data: Json) -> Iterable[wire.Tool]:
    if path := text_at(data, "path"):
        yield wire.ReadTool(path, data.get("view_range") not in (None, [], [1, -1]))


def _edit(data: Json) -> Iterable[wire.Tool]:
    if data.get("command") == "view":
        yield from _read(data)
    elif path := text_at(data, "path"):
        old = None if "file_text" in data else text_at(data, "old_str") or ""
        yield wire.EditTool(path, old, text_at(data, "file_text", "new_str"))
    elif patch := text_at(data, "input", "patch"):
        yield wire.PatchTool(patch)


def _polled(translator: Translator, call: Call, result: Result) -> Iterable[wire.Event]:
    return translator.ended(str(call.input.get("shellId")), result) if result.exit_code is not None else ()


def _stopped(translator: Translator, call: Call, result: Result) -> Iterable[wire.Event]:
    return translator.ended(str(call.input.get("shellId")), Result("error"))


def _answered(translator: Translator, call: Call, result: Result) -> Iterable[wire.Event]:
    if start := ANSWER.match(text := result.output or ""):
        yield wire.TurnAmended(translator.session_id, text[start.end() :], text_at(call.input, "message", "question"))


COPILOT = native.Vocabulary(
    tools={**dict.fromkeys(SHELLS, native.shell), "Read": _read, "Write": _edit, "Edit": _edit},
    signals={**dict.fromkeys(POLLS, _polled), **dict.fromkeys(STOPS, _stopped), "AskUserQuestion": _answered},
    read_result=read_result,
    read_prompt=read_prompt,
)
