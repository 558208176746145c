"""Codex's hook events. Much that they leave out is in the session's transcript."""

import json
from collections.abc import Iterator
from itertools import takewhile

from jev_server.hosts.native import codex
from jev_server.hosts.native.translator import Call, Json, Result, members, text_at
from jev_server.hosts.payloads import common
from jev_server.hosts.payloads.common import Events, Hook
from jev_server.hosts.reading import modified, read_first_line
from jev_server.model import wire
from jev_server.model.text import digest


def attended(hook: Hook) -> bool | None:
    return codex.attended(_heading(hook), _record(hook, "task_started"))


def parent(hook: Hook) -> str | None:
    return text_at(_heading(hook), "forked_from_id")


def before(hook: Hook) -> Events:
    yield from _turn(hook)
    yield from common.before(hook)


def after(hook: Hook) -> Events:
    """The payload is the same for every exit code. The transcript has the code."""
    call = common.call_of(hook.payload)
    executions = _executions(hook, call.id) if call.name == "Bash" else ()
    result = next((result for executed, result in executions if executed.id == call.id), None)
    return common.ended(hook, call, result) if result else common.after(hook)


def unreported(hook: Hook, overdue: bool) -> Result | None:
    """A command or a patch is in the transcript as soon as it has been carried out. Only then does a hook follow."""
    call = common.call_of(hook.payload)
    if call.name not in (*codex.SHELLS, "apply_patch") or not modified(text_at(hook.payload, "transcript_path") or ""):
        return None
    item = next((each for each in map(_item, hook.transcript(json.dumps(call.id))) if each.get("id") == call.id), {})
    carried_out = type(item.get("exit_code")) is int or item.get("status") == "completed"
    return None if carried_out and item.get("status") != "declined" else Result("running")


def stop(hook: Hook) -> Events:
    yield from _turn(hook)
    # A command that was declined, or that ended with nobody polling it, has had no event.
    if hook.session and hook.session.open_calls:
        for call, result in reversed(list(_executions(hook, "CommandExecution"))):
            if hook.awaits(call.id):
                yield from common.ended(hook, call, result)
    yield from common.stop(hook)


def users_runs(hook: Hook) -> Events:
    """What the user ran with `!` since the agent last ran or changed anything."""
    items = ((record, _item(record)) for record in hook.transcript('"item_completed"'))
    work = (pair for pair in items if pair[1].get("type") in ("CommandExecution", "FileChange"))
    for record, item in reversed(list(takewhile(lambda pair: codex.is_users(pair[1]), work))):
        yield from common.run_by_user(hook, *codex.read_execution(item), record)


def _turn(hook: Hook) -> Events:
    """A goal's rounds start with no prompt, and a goal that the user sets or pauses shows only in the transcript."""
    translator, notes, turn = hook.translator, hook.translator.notes, text_at(hook.payload, "turn_id")
    new_turn = turn != notes.get("turn")
    if hook.by_subagent or not turn or (not new_turn and hook.payload.get("tool_name") not in (None, "update_goal")):
        return
    goal, updates = members(_record(hook, "thread_goal_updated").get("goal")), []
    # The agent's own changes to the goal leave no such record, so an old one must not undo them.
    if goal and notes.get("goal record") != (record := digest(json.dumps(goal))):
        notes["goal record"] = record
        updates = list(codex.goal_updated(translator, goal))
    active = notes.get("goal", "").endswith(" active")
    # A command's payload has the command's folder.
    cwd = hook.session.cwd if hook.session else text_at(_record(hook, "turn_context"), "cwd") or hook.cwd
    if updates and active:
        yield wire.TurnStarted(translator.session_id, cwd, text_at(goal, "objective") or "")
    yield from updates
    if new_turn and (hook.session or active):
        notes.update(turn=turn, working="")
        yield wire.TurnStarted(translator.session_id, cwd, "", "goal" if active else "system")


def _heading(hook: Hook) -> Json:
    return members(members(read_first_line(text_at(hook.payload, "transcript_path") or "")).get("payload"))


def _record(hook: Hook, kind: str) -> Json:
    records = ((record, members(record.get("payload"))) for record in hook.transcript(json.dumps(kind)))
    return next((inner for record, inner in records if kind in (record.get("type"), inner.get("type"))), {})


def _executions(hook: Hook, mention: str) -> Iterator[tuple[Call, Result]]:
    items = map(_item, hook.transcript(json.dumps(mention)))
    return (codex.read_execution(item) for item in items if item.get("type") == "CommandExecution")


def _item(record: Json) -> Json:
    return members(members(record.get("payload")).get("item"))
