"""What a hook's payload means, as wire events. `dialects` says which reader takes which of a host's events."""

import json
from collections.abc import Callable, Iterator

from attrs import evolve, frozen

from jev_server.hosts.native import claude, codex
from jev_server.hosts.native.translator import Call, Json, Result, Translator, members, objects, plain_text, text_at
from jev_server.model import wire
from jev_server.model.paths import resolve
from jev_server.model.replies import SIGNATURE
from jev_server.model.session import Session
from jev_server.model.text import digest

Events = Iterator[wire.Event]


@frozen
class Hook:
    payload: Json
    translator: Translator
    session: Session | None

    @property
    def cwd(self) -> str:
        return resolve("/", text_at(self.payload, "cwd") or "/")

    @property
    def by_subagent(self) -> bool:
        return bool(self.payload.get("agent_id"))

    def awaits(self, call_id: str) -> bool:
        """The supervisor has seen this call begin, and has heard nothing of it since."""
        opened = self.session.open_calls.get(digest(call_id)) if self.session else None
        return opened is not None and not opened.running

    def transcript(self, needle: str) -> Iterator[Json]:
        """The records near its end that hold this text, newest first."""
        text = self.translator.read_file(text_at(self.payload, "transcript_path") or "") or ""
        start = len(text)
        while (found := text.rfind(needle, 0, start)) >= 0:
            start, end = text.rfind("\n", 0, found) + 1, text.find("\n", found)
            yield members(text[start : end if end >= 0 else None])


Reader = Callable[[Hook], Events]


def nothing(hook: Hook) -> Events:
    return iter(())


def prompt(hook: Hook) -> Events:
    translator, text = hook.translator, text_at(hook.payload, "prompt")
    # A subagent's prompt is the agent's own words, and grants nothing.
    if text is None or hook.by_subagent or translator.vocabulary.read_prompt(text).text.startswith(SIGNATURE):
        return
    notes, turn = translator.notes, text_at(hook.payload, "turn_id", "prompt_id") or ""
    started, *ended = translator.prompt(text, hook.cwd)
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
    call = _call(hook.payload)
    # The shell may have left the turn's folder, and by the time of the result it may have moved again.
    if hook.session and hook.cwd != hook.session.cwd:
        hook.translator.remember("folders", call.id, hook.cwd)
        call = evolve(call, cwd=hook.cwd)
    yield from hook.translator.before(call)


def after(hook: Hook) -> Events:
    call = _call(hook.payload)
    return _after(hook, call, hook.translator.vocabulary.read_result(call, hook.payload.get("tool_response")))


def stop(hook: Hook) -> Events:
    return _stop(hook, text_at(hook.payload, "last_assistant_message") or "")


def claude_failure(hook: Hook) -> Events:
    return _after(hook, _call(hook.payload), claude.read_failure(text_at(hook.payload, "error") or ""))


def claude_batch(hook: Hook) -> Events:
    """A call that was refused has no event of its own, and is still open when its batch ends."""
    for entry in objects(hook.payload.get("tool_calls")):
        call = _call(entry)
        if hook.awaits(call.id):
            yield from _after(hook, call, Result("denied", output=plain_text(entry.get("tool_response"))))


def codex_before(hook: Hook) -> Events:
    yield from _codex_turn(hook)
    yield from before(hook)


def codex_after(hook: Hook) -> Events:
    """The payload is the same for every exit code. The transcript has the code."""
    call = _call(hook.payload)
    executions = _codex_executions(hook, call.id) if call.name == "Bash" else ()
    result = next((result for executed, result in executions if executed.id == call.id), None)
    return _after(hook, call, result) if result else after(hook)


def codex_stop(hook: Hook) -> Events:
    yield from _codex_turn(hook)
    # A command that was declined, or that ended with nobody polling it, has had no event.
    if hook.session and hook.session.open_calls:
        for call, result in reversed(list(_codex_executions(hook, "CommandExecution"))):
            if hook.awaits(call.id):
                yield from _after(hook, call, result)
    yield from stop(hook)


def gemini_stop(hook: Hook) -> Events:
    """`prompt_response` joins all that was said in the turn. The transcript shows where the last message starts."""
    said, notes = (text_at(hook.payload, "prompt_response") or "").rstrip(), hook.translator.notes
    messages = (record for record in hook.transcript('"gemini"') if record.get("type") == "gemini")
    last = plain_text(next(messages, {}).get("content")).strip()
    earlier = int(notes.get("said", 0)) if hook.payload.get("stop_hook_active") else 0
    notes["said"] = str(len(said))
    return _stop(hook, last if last and said.endswith(last) else said[earlier:].strip())


def _codex_turn(hook: Hook) -> Events:
    """A goal's rounds start with no prompt, and a goal that the user sets or pauses shows only in the transcript."""
    translator, notes, turn = hook.translator, hook.translator.notes, text_at(hook.payload, "turn_id")
    new_turn = turn != notes.get("turn")
    if hook.by_subagent or not turn or (not new_turn and hook.payload.get("tool_name") not in (None, "update_goal")):
        return
    goal, updates = members(_codex_record(hook, "thread_goal_updated").get("goal")), []
    # The agent's own changes to the goal leave no such record, so an old one must not undo them.
    if goal and notes.get("goal record") != (record := digest(json.dumps(goal))):
        notes["goal record"] = record
        updates = list(codex.goal_updated(translator, goal))
    active = notes.get("goal", "").endswith(" active")
    # A command's payload has the command's folder.
    cwd = hook.session.cwd if hook.session else text_at(_codex_record(hook, "turn_context"), "cwd") or hook.cwd
    if updates and active:
        yield wire.TurnStarted(translator.session_id, cwd, text_at(goal, "objective") or "")
    yield from updates
    if new_turn and (hook.session or active):
        notes.update(turn=turn, working="")
        yield wire.TurnStarted(translator.session_id, cwd, "", "goal" if active else "system")


def _codex_record(hook: Hook, kind: str) -> Json:
    records = ((record, members(record.get("payload"))) for record in hook.transcript(json.dumps(kind)))
    return next((inner for record, inner in records if kind in (record.get("type"), inner.get("type"))), {})


def _codex_executions(hook: Hook, mention: str) -> Iterator[tuple[Call, Result]]:
    items = (members(members(record.get("payload")).get("item")) for record in hook.transcript(json.dumps(mention)))
    return (codex.read_execution(item) for item in items if item.get("type") == "CommandExecution")


def _call(payload: Json) -> Call:
    """Gemini CLI gives no id, so there a call is known by its content."""
    name, arguments = text_at(payload, "tool_name") or "", members(payload.get("tool_input"))
    return Call(text_at(payload, "tool_use_id") or digest(name, json.dumps(arguments, sort_keys=True)), name, arguments)


def _after(hook: Hook, call: Call, result: Result) -> Events:
    folder = hook.translator.forget("folders", call.id)
    for event in hook.translator.after(evolve(call, cwd=call.cwd or folder), result):
        # A subagent's edits and runs are the session's. Its todos and plans are its own.
        if isinstance(event, wire.PostExecute) or not hook.by_subagent:
            yield event


def _stop(hook: Hook, final_text: str) -> Events:
    hook.translator.notes.pop("working", None)
    yield evolve(_stop_reached(hook, final_text), will_resume=bool(hook.payload.get("background_tasks")))


def _stop_reached(hook: Hook, final_text: str) -> wire.StopReached:
    """Hosts give a stop no id. The session's clock has moved since the last one."""
    stop_id = f"stop-{hook.session.clock if hook.session else 0}"
    return wire.StopReached(hook.translator.session_id, stop_id, final_text)
