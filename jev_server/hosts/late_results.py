"""Claude Code does not wait for our hook after a call, so a result can be overtaken by the next event.

That event is held until the result is in, which keeps the record in order. Only a call that may change or grant
something holds the next call, and Claude Code never runs those side by side. A stop waits for all.

A refused call has no result. The transcript shows it, and it is passed on as the end of a batch would report it.
"""

import asyncio
import json
import os
import time
from contextlib import suppress

from attrs import Factory, frozen

from jev_server.hosts.install.document import Document
from jev_server.hosts.install.hooks import CLAUDE, reports_late
from jev_server.hosts.native.translator import Json, members, objects, text_at
from jev_server.hosts.payloads.common import Hook, call_of
from jev_server.hosts.reading import read_tail
from jev_server.model.codec import InvalidInput

PATIENCE_S, LOOK_AGAIN_S = 2, 0.025
MOST_CALLS = 256
HELD_EVENTS = ("PreToolUse", "UserPromptSubmit", "Stop")


@frozen
class Begun:
    payload: Json
    reported: asyncio.Event = Factory(asyncio.Event)

    @property
    def id(self) -> str:
        return self.payload["tool_use_id"]  # type: ignore[no-any-return]

    @property
    def transcript(self) -> str:
        main, agent = text_at(self.payload, "transcript_path") or "", text_at(self.payload, "agent_id")
        return f"{main.removesuffix('.jsonl')}/subagents/agent-{agent}.jsonl" if agent else main

    def shares(self, member: str, hook: Hook) -> bool:
        return self.payload.get(member) == hook.payload.get(member)


class LateResults:
    def __init__(self) -> None:
        self.begun: dict[tuple[str, str], Begun] = {}
        """By session and call."""

    def note(self, payload: Json) -> None:
        """After each event, so that a result counts as in only once it is on record."""
        if call := text_at(payload, "tool_use_id"):
            self._end(payload["session_id"], call)
            if payload["hook_event_name"] == "PreToolUse":
                if len(self.begun) >= MOST_CALLS:
                    self._end(*next(iter(self.begun)))
                self.begun[payload["session_id"], call] = Begun(payload)

    async def catch_up(self, hook: Hook) -> Json | None:
        """Waits for the results that come before this event. Gives an event that reports any refusals."""
        due = [each for each in self.begun.values() if each.shares("session_id", hook) and _comes_first(each, hook)]
        late, deadline, refused = due and _is_wired_late(hook), time.monotonic() + PATIENCE_S, []
        for begun in due:
            own = begun.shares("agent_id", hook)  # A subagent may work on while its parent stops.
            refusal = await _refusal(begun, hook, deadline if own else 0) if late else None
            # A call that the user interrupted looks refused too, but then its turn is over.
            if refusal is not None and begun.shares("prompt_id", hook):
                refused.append({**begun.payload, "tool_response": refusal})
            if own or refusal is not None:
                self._end(hook.payload["session_id"], begun.id)
        return {**hook.payload, "hook_event_name": "PostToolBatch", "tool_calls": refused} if refused else None

    def _end(self, session: str, call: str) -> None:
        if begun := self.begun.pop((session, call), None):
            begun.reported.set()


def _comes_first(begun: Begun, hook: Hook) -> bool:
    event, call = hook.payload["hook_event_name"], call_of(begun.payload)
    if event == "Stop":
        return True
    if event not in HELD_EVENTS or not begun.shares("agent_id", hook) or begun.shares("tool_use_id", hook):
        return False
    return hook.awaits(call.id) or call.name in hook.translator.vocabulary.signals or bool(hook.layout.skill(call))


def _is_wired_late(hook: Hook) -> bool:
    for path in (hook.layout.folder(hook.environment) / CLAUDE.user_name, hook.project / CLAUDE.project_path):
        with suppress(InvalidInput):  # The host reports what is wrong in its own files.
            if reports_late(Document(read_tail(path) or "{}", "")):
                return True
    return False


async def _refusal(begun: Begun, hook: Hook, deadline: float) -> object:
    """What the agent was told of a refused call. None: its result came, or nothing is known of it."""
    while True:
        with suppress(TimeoutError):
            await asyncio.wait_for(begun.reported.wait(), LOOK_AGAIN_S if deadline else 0)
        if begun.reported.is_set():
            return None
        # A call that ran and failed has a hook that the host waits for, and is not among these.
        for record in hook.transcript(json.dumps(begun.id), begun.transcript):
            for part in objects(members(record.get("message")).get("content")):
                if part.get("tool_use_id") == begun.id and part.get("is_error"):
                    return part.get("content") or ""
        if time.monotonic() > deadline:
            # A session may be run without a transcript. There, no result for so long says the same.
            return "" if deadline and not os.path.exists(begun.transcript) else None
