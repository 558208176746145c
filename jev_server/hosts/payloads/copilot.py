"""Copilot CLI's hook events. The answer, refused calls and whether anybody is there are only in its transcript."""

from collections.abc import Iterator, Mapping
from itertools import islice

from attrs import evolve

from jev_server.hosts.native import copilot
from jev_server.hosts.native.translator import Json, Result, members, objects, text_at
from jev_server.hosts.payloads import common
from jev_server.hosts.payloads.common import Events, Hook
from jev_server.model import wire

HEADLESS = "You are running in non-interactive mode"
HOOK_FOLDER = "COPILOT_HOOK_DIR"
ECHO_S = 60
"""A prompt that comes this soon after a stop may be a hook's answer to it."""
MOST_CALLS = 20
"""How many of the latest calls are searched for a refusal."""


def is_sender(payload: Json, environment: Mapping[str, str]) -> bool:
    """It also runs a project's Claude Code hooks. Each of its events has a time, and Claude Code's have none."""
    return "timestamp" in payload and ("COPILOT_CLI" in environment or "CLAUDE_CODE_ENTRYPOINT" not in environment)


def attended(hook: Hook) -> bool | None:
    """Only what it tells the model shows a headless run, and that is logged after the prompt's hook."""
    if "prompt" in hook.payload:
        return None
    told = text_at(next(_records(hook, "system.message"), {}), "content") or ""
    return False if HEADLESS in told[:300] else None


def is_behind(hook: Hook) -> bool:
    """It writes its transcript in batches, and a hook can be faster. Only events that read it wait."""
    if not hook.session or hook.by_subagent:
        return False
    now, notes = common.time_of(hook.payload), hook.translator.notes
    match hook.payload["hook_event_name"]:
        case "Stop":
            kind, since = "hook.start", now
        case "UserPromptSubmit" if now - float(notes.get("stopped", 0)) < ECHO_S:
            kind, since = "hook.start", now
        case "PreToolUse" if hook.session.attended and "prompted" in notes:
            kind, since = "assistant.message", float(notes["prompted"])
        case _:
            return False
    latest = next((each for each in _transcript(hook, f'"{kind}"') if each.get("type") == kind), None)
    return common.time_of(latest) < since if latest else "COPILOT_CLI" in hook.environment


def prompt(hook: Hook) -> Events:
    """What another program's stop hook answered comes back looking as if it were typed."""
    if not hook.by_subagent:
        hook.translator.notes["prompted"] = str(common.time_of(hook.payload))
    stops = (each for each in _records(hook, "hook.end") if each.get("hookType") == "agentStop")
    reason = text_at(members(next(stops, {}).get("output")), "reason")
    for event in common.prompt(hook, bool(reason) and reason == hook.payload.get("prompt")):
        if isinstance(event, wire.TurnStarted) and event.source == "user":
            # An earlier command may have died with the host, and nothing would ever say so.
            hook.translator.notes.pop("will resume", None)
        yield event


def before(hook: Hook) -> Events:
    yield from _headless_turn(hook)
    yield from common.before(_with_named_input(hook))


def after(hook: Hook) -> Events:
    call = common.call_of(_with_named_input(hook).payload)
    common.note_whether_results_show(hook, "tool_result")
    result = copilot.read_result(call, hook.payload.get("tool_result"))
    if agent := text_at(hook.payload, "agent_id"):  # Each subagent numbers its shells from 0.
        result = evolve(result, task=result.task and f"{agent}/{result.task}")
        if call.name in copilot.POLLS + copilot.STOPS:
            call = evolve(call, input={"shellId": f"{agent}/{call.input.get('shellId')}"})
    elif result.task:
        hook.translator.notes["will resume"] = ""
    return common.ended(hook, call, result)


def failure(hook: Hook) -> Events:
    call = common.call_of(_with_named_input(hook).payload)
    return common.ended(hook, call, Result("error", output=text_at(hook.payload, "error")))


def stop(hook: Hook) -> Events:
    if hook.by_subagent:
        return
    yield from _headless_turn(hook)
    hook.translator.notes["stopped"] = str(common.time_of(hook.payload))
    yield from _refused(hook)
    for shell in hook.translator.recall("background"):
        yield from hook.translator.ended(shell, _latest_of(hook, shell))
    for event in common.stop(hook, text_at(hook.payload, "last_assistant_message") or _answer(hook)):
        assert isinstance(event, wire.StopReached)
        yield evolve(event, will_resume="will resume" in hook.translator.notes)


def _headless_turn(hook: Hook) -> Events:
    first = hook.translator.notes.pop("prompted", None) is not None
    if first and hook.session and hook.session.attended and attended(hook) is False:
        yield wire.TurnStarted(hook.translator.session_id, hook.session.cwd, "", "system")


def _with_named_input(hook: Hook) -> Hook:
    """A patch comes as bare text."""
    given = hook.payload.get("tool_input")
    if isinstance(given, str) and not members(given):
        return evolve(hook, payload={**hook.payload, "tool_input": {"input": given}})
    return hook


def _refused(hook: Hook) -> Events:
    """A command that a hook or the user refused has had no event."""
    if not hook.session or not hook.session.open_calls:
        return
    ended: dict[object, Json] = {}
    seen = set()
    for record in islice(_transcript(hook, '"tool.execution_'), 2 * MOST_CALLS):
        data = members(record.get("data"))
        if record.get("type") == "tool.execution_complete":
            ended[text_at(data, "toolCallId")] = members(data.get("error"))
        elif data.get("toolName") in copilot.SHELLS:
            call = common.call_of({"tool_name": "Bash", "tool_input": data.get("arguments")})
            error = ended.get(text_at(data, "toolCallId"), {})
            if call.id not in seen and error.get("code") in copilot.REFUSALS and hook.awaits(call.id):
                yield from common.ended(hook, call, Result("denied", output=text_at(error, "message")))
            seen.add(call.id)


def _latest_of(hook: Hook, shell: str) -> Result:
    """When a background command ends during the turn, the host reads its result without a hook."""
    for record in _transcript(hook, f"shellId: {shell}"):
        shown = members(members(record.get("data")).get("result"))
        for text in (text_at(shown, "content"), text_at(shown, "detailedContent")):
            if "agentId" not in record and (result := copilot.read_shell(text or "")) and result.task == shell:
                return result
    return Result("running")


def _answer(hook: Hook) -> str:
    """In autopilot the agent ends by calling a tool with its summary."""
    for record in _transcript(hook, '.message"'):
        if "agentId" not in record and record.get("type") in ("assistant.message", "user.message"):
            data = members(record.get("data")) if record["type"] == "assistant.message" else {}
            ending = (each for each in objects(data.get("toolRequests")) if each.get("name") == "task_complete")
            summaries = (text_at(members(each.get("arguments")), "summary") for each in ending)
            return "\n\n".join(filter(None, (text_at(data, "content"), *summaries)))
    return ""


def _records(hook: Hook, kind: str) -> Iterator[Json]:
    """The main agent's, newest first."""
    records = _transcript(hook, f'"{kind}"')
    return (members(each.get("data")) for each in records if each.get("type") == kind and "agentId" not in each)


def _transcript(hook: Hook, needle: str) -> Iterator[Json]:
    """Only a stop names the file."""
    usual = f"{hook.layout.folder(hook.environment)}/session-state/{hook.translator.session_id}/events.jsonl"
    return hook.transcript(needle, text_at(hook.payload, "transcript_path") or usual)
