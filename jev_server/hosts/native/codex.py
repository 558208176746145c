"""Codex. Hooks call every shell tool `Bash`; transcripts have the names that the model used."""

import shlex
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote

from attrs import evolve

from jev_server.hosts.native import translator as native
from jev_server.hosts.native.translator import (
    Call,
    Json,
    Prompt,
    Result,
    Translator,
    members,
    objects,
    plain_text,
    text_at,
)
from jev_server.model import wire
from jev_server.model.text import Pattern, any_of, digest

SHELLS = ("Bash", "exec_command", "shell", "shell_command", "local_shell")
HEADER = Pattern(r"(?:Chunk ID|Exit code|Wall time): ", flags=0)
EXIT_LINE = Pattern(r"(?m)^(?:Exit code:|Process exited with code) (-?\d{1,10})$")
RUNNING_LINE = Pattern(r"(?m)^Process running with session ID (\d+)$")
# It begins with the plain word, which is found many times faster in a long output.
CUT = Pattern(
    r" truncated(?:(?<=\d (?:chars|bytes) truncated)|(?<=\d tokens truncated)|(?<=^Warning: truncated) output)", 0
)
REFUSAL = Pattern(r".{0,80}(?:rejected by user|blocked by PreToolUse hook|rejected: blocked by policy)")
PATCH_FAILURE = Pattern(r"apply_patch verification failed|patch rejected")
GOAL_ROUND = Pattern(r'<goal_context>|<codex_internal_context source="\w*goal"')
NOTICE = any_of(
    r"<(?:hook_prompt|subagent_notification|turn_aborted|codex_internal_context|environment_context)\b",
    r"<(?:user_instructions|user_shell_command|skill)>",
    r"# AGENTS\.md instructions",
)
TRIGGERS = {"exec": False, "user": True}
SOURCES = {"exec": False, "mcp": False, "cli": True}
PHASES = {"active": "active", "complete": "complete"}


def read_result(call: Call, response: Any) -> Result:
    """What the model was shown. A hook's `Bash` response is the bare output: `read_execution` has its exit code."""
    text = plain_text(response)
    if call.name == "Bash":
        return Result(output=text, output_cut=bool(CUT.search(text)))
    data = members(response)
    if type(code := members(data.get("metadata")).get("exit_code")) is int:
        return native.exited(code, text_at(data, "output"), bool(CUT.search(text)))
    if HEADER.match(text):
        header, _, output = text.partition("\nOutput:")
        output = output.removeprefix("\n")
        if line := EXIT_LINE.search(header):
            return native.exited(int(line[1]), output, bool(CUT.search(output)))
        if line := RUNNING_LINE.search(header):
            return Result("running", output=output, task=line[1])
    if REFUSAL.match(text):
        return Result("denied", output=text)
    return Result("error" if PATCH_FAILURE.match(text) else "ok", output=text, data=data)


def read_execution(item: Json) -> tuple[Call, Result]:
    """A transcript's `CommandExecution` item."""
    cwd = unquote(text_at(item, "cwd") or "").removeprefix("file://")
    cwd = cwd[1:] if cwd[2:3] == ":" else cwd
    call = Call(text_at(item, "id") or "", "Bash", {"command": item.get("command")}, cwd or None)
    result = read_result(call, item.get("aggregated_output"))
    if item.get("status") == "declined":
        return call, evolve(result, status="denied")
    if type(code := item.get("exit_code")) is int:
        return call, native.exited(code, result.output, result.output_cut)
    return call, result


def is_users(item: Json) -> bool:
    """The user ran this command themselves, with `!`."""
    return item.get("source") == "user_shell"


def attended(heading: Json, turn: Json) -> bool | None:
    """From a transcript's `session_meta` and `task_started`. `exec` can resume a session that began on a screen."""
    trigger = text_at(members(turn.get("turn_attribution")), "turn_trigger") or ""
    return TRIGGERS.get(trigger, SOURCES.get(text_at(heading, "source") or ""))


def read_prompt(text: str) -> Prompt:
    start = text.lstrip()
    if GOAL_ROUND.match(start) or NOTICE.match(start):
        return Prompt(text, "goal" if GOAL_ROUND.match(start) else "system")
    # The editor extension puts the open files and the selection before what the user typed.
    return Prompt(text.rpartition("## My request for Codex:")[2].strip())


def goal_updated(translator: Translator, goal: Json) -> Iterable[wire.Event]:
    """The host's goals have no id and no revision, so a new objective is a new goal. A limit pauses one."""
    if objective := text_at(goal, "objective"):
        phase = PHASES.get(text_at(goal, "status") or "", "paused")
        name = digest(str(goal.get("createdAt")), objective)
        if translator.notes.get("goal") != f"{name} {phase}":
            translator.notes["goal"] = f"{name} {phase}"
            yield wire.GoalUpdated(translator.session_id, wire.Goal(name, 1, phase, objective))  # type: ignore[arg-type]


def _shell(data: Json) -> Iterable[wire.Tool]:
    command = data.get("cmd") or data.get("command")
    if isinstance(command, list):
        words = [str(word) for word in command]
        command = words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else shlex.join(words)
    if isinstance(command, str):
        yield wire.ShellTool(command, text_at(data, "workdir"))


def _patch(data: Json) -> Iterable[wire.Tool]:
    if patch := text_at(data, "command", "input"):
        yield wire.PatchTool(patch)


def _goal_call(translator: Translator, call: Call, result: Result) -> Iterable[wire.Event]:
    return goal_updated(translator, members(result.data.get("goal")))


def _polled(translator: Translator, call: Call, result: Result) -> Iterable[wire.Event]:
    return translator.ended(str(call.input.get("session_id")), result) if result.exit_code is not None else ()


def _answered(translator: Translator, call: Call, result: Result) -> Iterable[wire.Event]:
    answers = members(result.data.get("answers"))
    for question in objects(call.input.get("questions")):
        chosen = members(answers.get(text_at(question, "id") or "")).get("answers")
        if chosen and isinstance(chosen, list):
            yield wire.TurnAmended(translator.session_id, "\n".join(map(str, chosen)), text_at(question, "question"))


CODEX = native.Vocabulary(
    tools={
        **dict.fromkeys(SHELLS, _shell),
        "apply_patch": _patch,
        "view_image": native.read,
        "update_goal": lambda data: [wire.CompleteGoalTool()] if data.get("status") == "complete" else [],
    },
    signals={
        "update_plan": native.todo_list("plan", "step"),
        **dict.fromkeys(("create_goal", "get_goal", "update_goal"), _goal_call),
        "write_stdin": _polled,
        "request_user_input": _answered,
    },
    read_result=read_result,
    read_prompt=read_prompt,
)
