"""One hook event, and the readers that all hosts share."""

import json
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from pathlib import Path

from attrs import evolve, frozen

from jev_server.hosts.layouts import Layout, path_of
from jev_server.hosts.native.translator import Call, Json, Result, Translator, members, text_at
from jev_server.hosts.reading import modified
from jev_server.model import wire
from jev_server.model.paths import resolve
from jev_server.model.replies import SIGNATURE
from jev_server.model.session import Session
from jev_server.model.text import digest

Events = Iterator[wire.Event]


@frozen
class Hook:
    payload: Json
    environment: Mapping[str, str]
    """That of the host, as it passed it to this hook."""
    layout: Layout
    translator: Translator
    session: Session | None

    @property
    def cwd(self) -> str:
        return resolve("/", text_at(self.payload, "cwd") or "/")

    @property
    def project(self) -> Path:
        """Where the host was started, and looks for the project's settings."""
        return path_of(self.environment.get(self.layout.project_variable) or self.cwd)

    @property
    def by_subagent(self) -> bool:
        return bool(self.payload.get("agent_id"))

    def awaits(self, call_id: str) -> bool:
        """The supervisor has seen this call begin, and has heard nothing of it since."""
        opened = self.session.open_calls.get(digest(call_id)) if self.session else None
        return opened is not None and not opened.running

    def transcript(self, needle: str, path: str | None = None) -> Iterator[Json]:
        """The records near its end that hold this text, newest first."""
        text = self.translator.read_file(path or text_at(self.payload, "transcript_path") or "") or ""
        start = len(text)
        while (found := text.rfind(needle, 0, start)) >= 0:
            start, end = text.rfind("\n", 0, found) + 1, text.find("\n", found)
            yield members(text[start : end if end >= 0 else None])


Reader = Callable[[Hook], Events]
Unreported = Callable[[Hook, bool], Result | None]
"""From the event before a call, and whether its result is overdue: how it stands if no hook is about to say so."""


def nothing(hook: Hook) -> Events:
    return iter(())


def prompt(hook: Hook, by_host: bool = False) -> Events:
    translator, text = hook.translator, text_at(hook.payload, "prompt")
    # A subagent's prompt is the agent's own words, and grants nothing.
    if text is None or hook.by_subagent or translator.vocabulary.read_prompt(text).text.startswith(SIGNATURE):
        return
    notes, turn = translator.notes, text_at(hook.payload, "turn_id", "prompt_id") or ""
    started, *ended = translator.prompt(text, hook.cwd, by_host)
    assert isinstance(started, wire.TurnStarted)
    if started.source == "user" and "working" in notes:
        if turn and turn == notes.get("turn"):
            yield wire.TurnAmended(translator.session_id, started.prompt)
            return
        # No host calls its stop hook when the user interrupts.
        yield evolve(_stop_reached(hook, ""), cause="interrupted")
    notes.update(turn=turn, working="")
    notes.pop("said", None)
    yield started
    yield from ended


def before(hook: Hook) -> Events:
    call = call_of(hook.payload)
    # The shell may have left the turn's folder, and by the time of the result it may have moved again.
    if hook.session and hook.cwd != hook.session.cwd:
        hook.translator.remember("folders", call.id, hook.cwd)
        call = evolve(call, cwd=hook.cwd)
    yield from hook.translator.before(call)


def after(hook: Hook) -> Events:
    call = call_of(hook.payload)
    note_whether_results_show(hook, "tool_response")
    return ended(hook, call, hook.translator.vocabulary.read_result(call, hook.payload.get("tool_response")))


def note_whether_results_show(hook: Hook, member: str) -> None:
    """Other programs run these hosts' hooks too, and put a result somewhere else."""
    if member in hook.payload:
        hook.translator.notes.pop("tools hidden", None)
    else:
        hook.translator.notes["tools hidden"] = ""


def ended(hook: Hook, call: Call, result: Result) -> Events:
    folder = hook.translator.forget("folders", call.id)
    for event in hook.translator.after(evolve(call, cwd=call.cwd or folder), result):
        # A subagent's edits and runs are the session's. Its todos and plans are its own.
        if isinstance(event, wire.PostExecute) or not hook.by_subagent:
            yield event
    if result.status == "ok" and (skill := hook.layout.skill_loaded(call, hook.environment, hook.project)):
        yield wire.InstructionsLoaded(hook.translator.session_id, "skill", skill.text, skill.path)


def refused(hook: Hook, call: Call, result: Result) -> Events:
    """It matters only for a call that the supervisor is waiting to hear of."""
    return ended(hook, call, result) if hook.awaits(call.id) else nothing(hook)


def stop(hook: Hook, final_text: str | None = None) -> Events:
    hook.translator.notes.pop("working", None)
    said = text_at(hook.payload, "last_assistant_message") if final_text is None else final_text
    yield evolve(_stop_reached(hook, said or ""), will_resume=bool(hook.payload.get("background_tasks")))


def instructions(hook: Hook, typed: str) -> Events:
    """The user's global file, when it is new or has changed, and the bodies of the commands in what they typed."""
    session_id, known = hook.translator.session_id, hook.session.instructions if hook.session else {}
    own = hook.layout.users_instructions(hook.environment)
    if digest(own.text) != (known[own.path].digest if own.path in known else digest("")):
        yield wire.InstructionsLoaded(session_id, "user", own.text, own.path)
    for command in hook.layout.commands_typed(typed, hook.environment, hook.project):
        yield wire.InstructionsLoaded(session_id, "command", command.text, command.path)


def run_by_user(hook: Hook, call: Call, result: Result, record: Json) -> Events:
    """No hook fires for it, so it is learnt of later. It says nothing about code that has changed meanwhile."""
    notes, ran = hook.translator.notes, time_of(record)
    if hook.session and ran > float(notes.get("user ran", 0)):
        notes["user ran"] = str(ran)
        if all(modified(path) <= ran for path in hook.session.files):
            yield from hook.translator.by_user(call, result)


def time_of(record: Json) -> float:
    try:
        return datetime.fromisoformat(text_at(record, "timestamp") or "").timestamp()
    except (ValueError, OverflowError):
        return 0


def call_of(payload: Json) -> Call:
    """Gemini CLI and Copilot CLI give no id, so there a call is known by its content."""
    name, arguments = text_at(payload, "tool_name") or "", members(payload.get("tool_input"))
    return Call(text_at(payload, "tool_use_id") or digest(name, json.dumps(arguments, sort_keys=True)), name, arguments)


def _stop_reached(hook: Hook, final_text: str) -> wire.StopReached:
    """Hosts give a stop no id. The session's clock has moved since the last one."""
    stop_id = f"stop-{hook.session.clock if hook.session else 0}"
    return wire.StopReached(hook.translator.session_id, stop_id, final_text)
