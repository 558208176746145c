"""A host that is wired twice, for the user and for the project, sends each event through both hooks at once."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from jev_server.hosts.answers import Answer
from jev_server.hosts.native.translator import Json, members, text_at

WITHIN_S = 2
"""No model answers twice, in the same words, this fast."""
MOST_EVENTS = 256


class Seen(NamedTuple):
    mark: int
    answered: asyncio.Future[Answer]
    at: float
    source: str | None


class Repeats:
    def __init__(self) -> None:
        self.latest: dict[tuple[str, str | None], Seen] = {}
        """By session and call. Parallel calls' events arrive in any order, and all others in step."""

    async def once(
        self, raw: bytes, payload: Json, answer: Callable[[], Awaitable[Answer]], source: str | None = None
    ) -> Answer:
        """`source` tells one hook from another, where the host does."""
        session, call = payload["session_id"], text_at(payload, "tool_use_id", "timestamp")
        mark, seen = hash(raw), self.latest.get((session, call))
        # Copilot CLI runs one hook after the other, however long each takes. Its events say when they happened.
        recent = seen and ("timestamp" in payload or not seen.answered.done() or time.monotonic() - seen.at < WITHIN_S)
        if seen and seen.mark == mark and recent:
            again = _refusal(await asyncio.shield(seen.answered), payload)
            # Copilot CLI would open a dialog for each hook that asks.
            asks = members(again.get("hookSpecificOutput")).get("permissionDecision") == "ask"
            return {} if asks and source != seen.source else again
        # Two stops with a call between them are no repeats, however alike.
        self.latest.pop((session, None), None)
        if len(self.latest) >= MOST_EVENTS:
            del self.latest[next(iter(self.latest))]
        answered = asyncio.get_running_loop().create_future()
        seen = self.latest[session, call] = Seen(mark, answered, time.monotonic(), source)
        given: Answer = {}
        try:
            return (given := await answer())
        finally:
            seen.answered.set_result(given)


def _refusal(answer: Answer, payload: Json) -> Answer:
    """Everything is said once. Only an objection is given again, so that a call taken for a repeat is held too."""
    if "tool_name" not in payload:
        return {}
    specific = {
        key: value for key, value in members(answer.get("hookSpecificOutput")).items() if key != "additionalContext"
    }
    if "permissionDecision" in specific:
        return {"hookSpecificOutput": specific}
    return {key: answer[key] for key in ("decision", "reason") if key in answer}
