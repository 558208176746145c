"""Claude Code. A result is a hook's `tool_response`, which a transcript calls `toolUseResult`; a failure is text."""

from collections.abc import Iterable
from html import unescape
from typing import Any

from jev_server.hosts.native import translator as native
from jev_server.hosts.native.plans import read_plan
from jev_server.hosts.native.translator import Call, Json, Prompt, Result, Translator, members, plain_text, text_at
from jev_server.model import wire
from jev_server.model.text import Pattern, any_of

SHELLS = ("Bash", "PowerShell")
SCHEDULERS = ("CronCreate", "ScheduleWakeup")
GOAL = "/goal "
ENTRY_POINTS = {"cli": True, **dict.fromkeys(("sdk-cli", "sdk-ts", "sdk-py", "claude-code-github-action"), False)}
"""Whether a person reads along, by how the host was started."""
EXIT_LINE = Pattern(r"(?:Error: )?Exit code (\d{1,10})\b\n?")
CUT = Pattern(r"\[\d+ (?:characters|lines) truncated\]")
REFUSAL = any_of(
    r"the user doesn't want to",
    r"user rejected",
    r"permission (?:to use|for this)\b.{0,400}\bdenied",
    r"requested permissions? to",
    r"requires? approval",
    r"PreToolUse:\w+ hook",
    r"\[jev-server\]",
)
NOTICE = any_of(
    r"(?:\[[^\]]{1,80}\][ \t]*)?<(?:task-notification|system-(?:reminder|note)|local-command-\w+|bash-\w+"
    r"|(?:teammate|agent|cross-session)-message|channel|wake|relay|tick|remote-review)[\s>]",
    r"(?:Another Claude session|A peer session|The coordinator) sent a message",
    r"Stop hook (?:feedback|says)",
    r"This session is being continued from a previous conversation",
    r"\[Request interrupted by user",
)
TASK_EXIT = Pattern(r"exit code (\d{1,10})\)?$")


def read_result(call: Call, response: Any) -> Result:
    """The response of a call that the host counts as a success."""
    data = members(response)
    if data.get("status") == "async_launched":
        return Result("running", task=text_at(data, "agentId", "taskId"))
    if call.name == "Read" and type(total := (file := members(data.get("file"))).get("totalLines")) is int:
        # A file's last line end counts as one more line.
        return Result(output="", partial=file.get("numLines") not in (total, total - 1))
    if call.name not in SHELLS:
        return Result(output=plain_text(response) if call.name.startswith("mcp__") else "", data=data)
    streams = (text_at(data, "stdout"), text_at(data, "stderr"))
    output = "\n".join(filter(None, streams))
    if task := text_at(data, "backgroundTaskId"):
        return Result("running", output=output, output_path=text_at(data, "backgroundOutputPath"), task=task)
    if data.get("interrupted"):
        return Result("error", output=output)
    if streams == (None, None):  # This is not Claude Code's result, so it implies no exit code.
        return Result(output=plain_text(response) or None)
    saved = text_at(data, "persistedOutputPath")
    # It reports grep's and diff's exit code 1 as a success, and then says what the code means.
    code = 1 if data.get("returnCodeInterpretation") else 0
    return Result("ok", code, output, bool(saved or CUT.search(output)), saved)


def read_failure(text: str) -> Result:
    if line := EXIT_LINE.match(text):
        return native.exited(int(line[1]), text[line.end() :], bool(CUT.search(text)))
    return Result("denied" if REFUSAL.search(text[:1000]) else "error", output=text)


def read_prompt(text: str) -> Prompt:
    if not NOTICE.match(text.lstrip()):
        # The host judges its own goals and never says when one ends, so the condition is an ordinary request.
        return Prompt(text.removeprefix(GOAL))
    notices = text.split("<task-notification>")[1:]
    return Prompt(text, "system", tuple((_tag(notice, "task-id"), _task_result(notice)) for notice in notices))


def users_command(text: str) -> str | None:
    """The command line of a transcript's message, if the user ran one with `!`."""
    return _tag(text, "bash-input") if text.startswith("<bash-input>") else None


def users_result(text: str) -> Result | None:
    """The message that follows it. Most versions give no exit code."""
    if not text.startswith("<bash-stdout>"):
        return None
    output = unescape("\n".join(filter(None, (_tag(text, "bash-stdout"), _tag(text, "bash-stderr")))))
    code = _tag(text, "bash-exit-code")
    return native.exited(int(code[:10]), output) if code.isdecimal() else Result(output=output)


def _task_result(notice: str) -> Result:
    if code := TASK_EXIT.search(_tag(notice, "summary")):
        return native.exited(int(code[1]), None)
    statuses: dict[str, wire.CallStatus] = {"completed": "ok", "failed": "error", "killed": "error", "stopped": "error"}
    return Result(statuses.get(_tag(notice, "status"), "running"))


def _tag(text: str, name: str) -> str:
    return text.partition(f"<{name}>")[2].partition(f"</{name}>")[0].strip()


def _notebook(data: Json) -> Iterable[wire.Tool]:
    if path := text_at(data, "notebook_path"):
        yield wire.EditTool(path, "", text_at(data, "new_source"))


def _task_written(translator: Translator, call: Call, result: Result) -> Iterable[wire.Event]:
    """Tasks change one at a time, and the wire wants the whole list. A finished list is not carried on."""
    tasks = translator.recall("tasks")
    created = members(result.data.get("task")).get("id")
    if created is not None and all(task["status"] in ("completed", "deleted") for task in tasks.values()):
        tasks = {}
    key = str(call.input.get("taskId", created))
    if created is not None or key in tasks:
        changes = {field: value for field in ("subject", "status") if (value := text_at(call.input, field))}
        tasks[key] = {"status": "pending", **tasks.get(key, {}), **changes}
        translator.keep("tasks", tasks)
        yield native.todos(translator, tasks.values(), "subject")


def _task_stopped(translator: Translator, call: Call, result: Result) -> Iterable[wire.Event]:
    return translator.ended(text_at(call.input, "task_id", "shell_id") or "", Result("error"))


def _task_polled(translator: Translator, call: Call, result: Result) -> Iterable[wire.Event]:
    task = members(result.data.get("task")) or result.data
    if type(code := task.get("exitCode")) is int:
        ended = native.exited(code, text_at(task, "output", "stdout"))
        yield from translator.ended(text_at(call.input, "task_id", "bash_id") or "", ended)


def _plan_approved(translator: Translator, call: Call, result: Result) -> Iterable[wire.Event]:
    plan = text_at(result.data, "plan") or text_at(call.input, "plan")
    if plan and not result.data.get("isAgent") and not result.data.get("awaitingLeaderApproval"):
        yield wire.PlanApproved(translator.session_id, read_plan(plan))


def _answered(translator: Translator, call: Call, result: Result) -> Iterable[wire.Event]:
    # With `afkTimeoutMs` the dialog timed out, and nobody chose what it holds.
    if "afkTimeoutMs" not in result.data:
        for question, answer in members(result.data.get("answers")).items():
            yield wire.TurnAmended(translator.session_id, str(answer), question)


CLAUDE = native.Vocabulary(
    tools={
        **dict.fromkeys(SHELLS, native.shell),
        "Read": native.read,
        "Write": native.write,
        "Edit": native.replace,
        "MultiEdit": native.replace,
        "NotebookEdit": _notebook,
    },
    signals={
        "TodoWrite": native.todo_list("todos", "content"),
        "TaskCreate": _task_written,
        "TaskUpdate": _task_written,
        "TaskStop": _task_stopped,
        "KillShell": _task_stopped,
        "TaskOutput": _task_polled,
        "BashOutput": _task_polled,
        "ExitPlanMode": _plan_approved,
        "AskUserQuestion": _answered,
    },
    read_result=read_result,
    read_prompt=read_prompt,
)
