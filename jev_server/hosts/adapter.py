"""Answers one hook event: payload, wire events, the supervisor's replies, the host's answer."""

import asyncio
import json
import logging
import os
from pathlib import Path
from weakref import WeakValueDictionary

from attrs import evolve

from jev_server.hosts.dialects import DIALECTS, Answer, signed
from jev_server.hosts.native.translator import Json, Translator, members, text_at
from jev_server.hosts.payloads import Hook
from jev_server.model import wire
from jev_server.model.codec import InvalidInput
from jev_server.model.replies import Reply, TurnReply
from jev_server.model.settings import Settings
from jev_server.store.places import config_file, mark_seen
from jev_server.store.settings import load_settings
from jev_server.supervisor import Client, Supervisor

log = logging.getLogger(__name__)

SIGNALS = wire.Signals(requirements=False, reviews=())
TAIL_BYTES = 2_000_000


class Adapter:
    def __init__(self, state: Path) -> None:
        self.supervisor = Supervisor(state)
        self.client = Client(Settings(signals=SIGNALS))
        self.settings_stamp: object = "unread"
        self.settings_problem: str | None = None
        self.locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def answer(self, host: str, payload: bytes) -> bytes:
        """Whatever goes wrong, the host carries on."""
        try:
            answer = await self._answer(host, members(payload.decode("utf-8-sig", "replace").strip()))
        except InvalidInput as error:
            answer = {"systemMessage": signed(f"This event was not supervised: {error}")}
        except Exception:
            log.exception("A hook of %s failed", host)
            answer = {}
        return json.dumps(answer).encode()

    async def _answer(self, host: str, payload: Json) -> Answer:
        if not (dialect := DIALECTS.get(host)):
            raise InvalidInput(f"jev-hook takes one of {', '.join(DIALECTS)}")
        session_id, row = text_at(payload, "session_id"), dialect.events.get(text_at(payload, "hook_event_name") or "")
        if not session_id or not row:
            return {}
        read, write = row
        asyncio.get_running_loop().call_soon(mark_seen, host)  # The host need not wait for this.
        self._refresh_settings()
        # Calls run in parallel, and each must see the notes of the last.
        async with self.locks.setdefault(session_id, asyncio.Lock()):
            session = self.supervisor.session(session_id)
            notes = dict(session.notes) if session else {}
            hook = Hook(payload, Translator(dialect.vocabulary, session_id, dict(notes), read_tail), session)
            events, replies = list(read(hook)), []
            if events and not session:
                if not isinstance(events[0], wire.TurnStarted):
                    return {}  # Wired in the middle of a turn. Supervision starts with the next prompt.
                replies.append(await self.supervisor.handle(events.pop(0), self.client))
            for key in sorted(notes.keys() | hook.translator.notes.keys()):
                if notes.get(key) != hook.translator.notes.get(key):
                    await self.supervisor.note(session_id, key, hook.translator.notes.get(key))
        replies += [await self.supervisor.handle(event, self.client) for event in events]
        if os.access(self.supervisor.off_switch, os.F_OK):
            return {}
        return {**write(hook, replies), **self._notices(replies)}

    def _notices(self, replies: list[Reply]) -> Answer:
        """All three hosts show `systemMessage` to the user, and keep it from the model."""
        notices = [getattr(reply, "notice", None) for reply in replies]
        if any(isinstance(reply, TurnReply) for reply in replies):
            notices.append(self.settings_problem)
        lines = dict.fromkeys(map(signed, filter(None, notices)))
        return {"systemMessage": "\n".join(lines)} if lines else {}

    def _refresh_settings(self) -> None:
        try:
            status = config_file().stat()
            stamp: object = (status.st_ino, status.st_size, status.st_ctime_ns)
        except OSError:
            stamp = None
        if stamp != self.settings_stamp:
            self.settings_stamp, self.settings_problem = stamp, None
            try:
                self.client = Client(load_settings(wire.Options(signals=SIGNALS)))
            except InvalidInput as error:
                # The edit may have been meant to take consent back.
                self.client = Client(evolve(self.client.settings, allow=()))
                self.settings_problem = f"{error}. The file is ignored until it is mended."


def read_tail(path: str) -> str | None:
    """The end of a regular file: a transcript, a command's saved output or a plan."""
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - TAIL_BYTES))
            return file.read().decode(errors="replace")
    except OSError:
        return None
