"""A host that does not wait for our hook after a call can send its next event before that call's result.

The event is then held until the result is in, which keeps the record in order. Only a call that may change or grant
something holds the next call. Some calls never get a result, such as refused ones, and the host's dialect tells which.
"""

import asyncio
import time
from contextlib import suppress

from attrs import Factory, define, evolve

from jev_server.hosts.answers import Answer
from jev_server.hosts.install.document import Document
from jev_server.hosts.install.hooks import HOOK_FILES, reports_late
from jev_server.hosts.native.translator import Call, Json, Result, text_at
from jev_server.hosts.payloads.common import Hook, Unreported, call_of
from jev_server.hosts.reading import read_tail
from jev_server.model.codec import InvalidInput

PATIENCE_S, LOOK_AGAIN_S = 2, 0.025
MOST_CALLS = 256
HELD_EVENTS = ("PreToolUse", "UserPromptSubmit", "Stop")


@define
class Begun:
    payload: Json
    denied: bool
    """By our own answer."""
    arrived: bool = False
    recorded: asyncio.Event = Factory(asyncio.Event)

    def shares(self, hook: Hook, *members: str) -> bool:
        return all(self.payload.get(member) == hook.payload.get(member) for member in members)


class LateResults:
    def __init__(self) -> None:
        self.begun: dict[tuple[str, str], Begun] = {}
        """By session and call."""

    def note(self, payload: Json, answer: Answer) -> None:
        """After each event, so that a result counts as in only once it is on record."""
        if call := text_at(payload, "tool_use_id"):
            self._end((payload["session_id"], call))
            if payload["hook_event_name"] == "PreToolUse":
                if len(self.begun) >= MOST_CALLS:
                    self._end(next(iter(self.begun)))
                denied = answer.get("hookSpecificOutput", {}).get("permissionDecision") == "deny"
                self.begun[payload["session_id"], call] = Begun(payload, denied)

    async def catch_up(self, host: str, hook: Hook, unreported: Unreported) -> list[tuple[Call, Result]]:
        """Waits for the results that come before this event, and gives the calls that were refused instead."""
        if ended := self.begun.get((hook.payload["session_id"], text_at(hook.payload, "tool_use_id") or "")):
            ended.arrived = True
        due = {key: begun for key, begun in self.begun.items() if _comes_first(begun, hook)}
        late, deadline, refused = due and _is_wired_late(host, hook), time.monotonic() + PATIENCE_S, []
        for key, begun in due.items():
            own = begun.shares(hook, "agent_id")  # A subagent may work on while its parent stops.
            result = await _outcome(begun, hook, unreported, deadline if own else None) if late else None
            # A call that the user interrupted looks refused too, but then its turn is over.
            if result and result.status == "denied" and begun.shares(hook, "prompt_id", "turn_id"):
                refused.append((call_of(begun.payload), result))
            if own or result:
                self._end(key)
        return refused

    def _end(self, key: tuple[str, str]) -> None:
        if begun := self.begun.pop(key, None):
            begun.recorded.set()


def _comes_first(begun: Begun, hook: Hook) -> bool:
    event, vocabulary = hook.payload["hook_event_name"], hook.translator.vocabulary
    if event not in HELD_EVENTS or not begun.shares(hook, "session_id") or begun.shares(hook, "tool_use_id"):
        return False
    call = call_of(begun.payload)
    matters = hook.awaits(call.id) or call.name in vocabulary.signals or bool(hook.layout.skill(call))
    if event == "Stop":
        return matters or call.name in vocabulary.tools
    return matters and begun.shares(hook, "agent_id")


def _is_wired_late(host: str, hook: Hook) -> bool:
    file = HOOK_FILES[host]
    for path in (hook.layout.folder(hook.environment) / file.user_name, hook.project / file.project_path):
        with suppress(InvalidInput):  # The host reports what is wrong in its own files.
            if reports_late(Document(read_tail(path) or "{}", "")):
                return True
    return False


async def _outcome(begun: Begun, hook: Hook, unreported: Unreported, deadline: float | None) -> Result | None:
    """None: the result has come, or nothing is known. Without a deadline it does not wait."""
    if begun.denied:
        return Result("denied")
    while not (begun.arrived or begun.recorded.is_set()):
        overdue = deadline is not None and time.monotonic() > deadline
        if (result := unreported(evolve(hook, payload=begun.payload), overdue)) or overdue or deadline is None:
            return result
        with suppress(TimeoutError):
            await asyncio.wait_for(begun.recorded.wait(), LOOK_AGAIN_S)
    await begun.recorded.wait()  # In a large repository that can take longer than the deadline.
    return None
