"""Claude Code's hook events."""

import json
import time
from itertools import pairwise, takewhile
from pathlib import Path

from jev_server.hosts.native import claude
from jev_server.hosts.native.translator import Call, Json, Result, members, objects, plain_text, text_at
from jev_server.hosts.payloads import common
from jev_server.hosts.payloads.common import Events, Hook
from jev_server.hosts.reading import modified, read_tail
from jev_server.model import wire
from jev_server.model.text import digest

ATTENDED = "CLAUDE_CODE_SESSION_ATTENDED"
MOST_PARENTS = 20
"""How many of a project's latest transcripts are searched for the one that was forked."""
FORK_SLACK_S = 5


def attended(hook: Hook) -> bool | None:
    if (text_at(hook.payload, "prompt") or "").startswith(claude.GOAL):
        return False
    if ATTENDED in hook.environment:
        return hook.environment[ATTENDED] == "1"
    return claude.ENTRY_POINTS.get(hook.environment.get("CLAUDE_CODE_ENTRYPOINT", ""))


def session_start(hook: Hook) -> Events:
    """Only this event says how old a fork's parent is, so the session is opened here."""
    if hook.payload.get("source") == "fork" and not hook.session:
        yield wire.TurnStarted(hook.translator.session_id, hook.cwd, "", "system")


def parent(hook: Hook) -> str | None:
    """`/branch` names it in the copied transcript. `--fork-session` copies later, and tells when it last answered."""
    copied = next(hook.transcript('"forkedFrom"'), {})
    if named := text_at(members(copied.get("forkedFrom")), "sessionId"):
        return named
    age, own = hook.payload.get("seconds_since_last_response"), text_at(hook.payload, "transcript_path")
    if hook.payload.get("source") != "fork" or not isinstance(age, int | float) or not own:
        return None
    answered = time.time() - age
    others = sorted(Path(own).parent.glob("*.jsonl"), key=modified)
    later = [path for path in others if modified(path) > answered - FORK_SLACK_S][:MOST_PARENTS]
    gap, name = min(((abs(_last_answer(hook, path) - answered), path.stem) for path in later), default=(0, None))
    return name if gap < FORK_SLACK_S else None


def prompt(hook: Hook) -> Events:
    """A wake-up that the agent scheduled comes back looking as if it were typed."""
    saved = members((read_tail(hook.project / ".claude/scheduled_tasks.json") or "").strip())
    from_earlier_sessions = [_wake_up(text_at(task, "prompt") or "") for task in objects(saved.get("tasks"))]
    known = (*hook.translator.recall("wake-ups"), *from_earlier_sessions)
    scheduled = _wake_up(text_at(hook.payload, "prompt") or "") in known
    return common.prompt(hook, scheduled or hook.payload.get("source") not in (None, "user", "sdk"))


def before(hook: Hook) -> Events:
    yield from _unprompted_turn(hook)
    if (call := common.call_of(hook.payload)).name in claude.SCHEDULERS:
        _note_wake_up(hook, call.input)
    yield from common.before(hook)


def failure(hook: Hook) -> Events:
    return common.ended(hook, common.call_of(hook.payload), claude.read_failure(text_at(hook.payload, "error") or ""))


def batch(hook: Hook) -> Events:
    """A call that was refused has no event of its own, and is still open when its batch ends."""
    for entry in objects(hook.payload.get("tool_calls")):
        told = plain_text(entry.get("tool_response"))
        yield from common.refused(hook, common.call_of(entry), Result("denied", output=told))


def unreported(hook: Hook, overdue: bool) -> Result | None:
    """A call that ran and failed has a hook that the host waits for, so an error here is a refusal."""
    call_id, path = common.call_of(hook.payload).id, text_at(hook.payload, "transcript_path") or ""
    if agent := text_at(hook.payload, "agent_id"):
        path = f"{path.removesuffix('.jsonl')}/subagents/agent-{agent}.jsonl"
    for record in hook.transcript(json.dumps(call_id), path):
        for part in objects(members(record.get("message")).get("content")):
            if part.get("tool_use_id") == call_id and part.get("is_error"):
                return Result("denied", output=plain_text(part.get("content")))
    # A session may be run without a transcript. There, silence for so long says the same.
    return Result("denied") if overdue and not modified(path) else None


def stop(hook: Hook) -> Events:
    yield from _unprompted_turn(hook)
    for cron in objects(hook.payload.get("session_crons")):
        _note_wake_up(hook, cron)
    yield from common.stop(hook)


def users_runs(hook: Hook) -> Events:
    """What the user ran with `!` since the agent's last call: a record of the command, then one of its output."""
    said = ((record, members(record.get("message")).get("content")) for record in hook.transcript('"role"'))
    since = takewhile(lambda pair: not any(part.get("type") == "tool_use" for part in objects(pair[1])), said)
    typed = [(record, plain_text(content)) for record, content in since if record.get("type") == "user"]
    for (first, command), (second, output) in pairwise(reversed(typed)):
        if (line := claude.users_command(command)) and (result := claude.users_result(output)):
            call = Call(text_at(first, "uuid") or "", "Bash", {"command": line}, text_at(first, "cwd"))
            yield from common.run_by_user(hook, call, result, second)


def _unprompted_turn(hook: Hook) -> Events:
    """The agent answers a `!` command in a turn that no prompt event starts."""
    notes, turn = hook.translator.notes, text_at(hook.payload, "prompt_id")
    if hook.session and turn and turn != notes.get("turn") and "working" not in notes and not hook.by_subagent:
        notes.update(turn=turn, working="")
        yield wire.TurnStarted(hook.translator.session_id, hook.session.cwd, "", "system")


def _note_wake_up(hook: Hook, scheduled: Json) -> None:
    if text := text_at(scheduled, "prompt"):
        hook.translator.remember("wake-ups", _wake_up(text), True)


def _wake_up(text: str) -> str:
    """By its start, since the host may shorten a long one in its list."""
    return digest(text.strip()[:200])


def _last_answer(hook: Hook, transcript: Path) -> float:
    records = hook.transcript('"assistant"', str(transcript))
    return common.time_of(next((record for record in records if record.get("type") == "assistant"), {}))
