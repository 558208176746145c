"""Answers one hook event: payload, wire events, the supervisor's replies, the host's answer."""

import asyncio
import json
import logging
import os
import time
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import TypeVar
from weakref import WeakValueDictionary

from attrs import evolve, frozen

from jev_server.hosts.acp import BEHIND_PROXY, HOOKS_SEE_NO_TOOLS
from jev_server.hosts.allow_rules import AllowRules
from jev_server.hosts.answers import Answer, Writer, for_the_user, silent
from jev_server.hosts.dialects import DIALECTS, Dialect
from jev_server.hosts.late_results import LateResults
from jev_server.hosts.native.translator import Json, Translator, members, text_at
from jev_server.hosts.payloads import copilot
from jev_server.hosts.payloads.common import Hook, Reader, instructions, refused
from jev_server.hosts.reading import read_tail
from jev_server.hosts.repeats import Repeats
from jev_server.hosts.subagents import Subagents
from jev_server.model import wire
from jev_server.model.codec import InvalidInput
from jev_server.model.replies import CallReply, GateReply, Reply, StopReply
from jev_server.model.settings import Settings
from jev_server.store.environment import in_ci, is_a_judges_run, with_users_folders
from jev_server.store.places import mark_seen
from jev_server.store.projects import in_project
from jev_server.store.settings import LiveSettings
from jev_server.supervisor import Client, Supervisor

log = logging.getLogger(__name__)

T = TypeVar("T")

MARK_EVERY_S = 5
CATCH_UP_S, LOOK_AGAIN_S = 2, 0.025
NOTHING_TO_SAY = (GateReply("allow"), CallReply())
NO_TOOLS = (
    "jev-server: this host does not show what its tools do, so runs cannot be checked here, "
    "and a risky command may not be held."
)


class Adapter:
    def __init__(self, state: Path) -> None:
        self.supervisor = Supervisor(state)
        self.allow_rules, self.repeats, self.subagents = AllowRules(), Repeats(), Subagents()
        self.late_results = LateResults()
        self.settings = lru_cache(64)(_live_settings)
        self.marked: dict[str, float] = {}
        self.locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def answer(self, host: str, payload: bytes, environment: Mapping[str, str]) -> bytes:
        """`environment` is the hook's. Whatever goes wrong, the host carries on."""
        fields = members(payload.decode("utf-8-sig", "replace").strip())
        if host == "claude" and copilot.is_sender(fields, environment):
            host = "copilot"
        try:
            answer = await self._answer(host, payload, fields, environment)
        except InvalidInput as error:
            answer = for_the_user([f"This event was not supervised: {error}"])
        except Exception:
            log.exception("A hook of %s failed", host)
            answer = {}
        return (DIALECTS[host].printed if host in DIALECTS else json.dumps)(answer).encode()

    async def _answer(self, host: str, raw: bytes, payload: Json, environment: Mapping[str, str]) -> Answer:
        if not (dialect := DIALECTS.get(host)):
            raise InvalidInput(f"jev-hook takes one of {', '.join(DIALECTS)}")
        session_id, name = text_at(payload, "session_id"), text_at(payload, "hook_event_name")
        cwd = text_at(payload, "cwd") or "/"
        if not session_id or name not in dialect.events or is_a_judges_run(environment, cwd):
            return {}
        if host in HOOKS_SEE_NO_TOOLS and environment.get(BEHIND_PROXY):
            return {}
        if time.monotonic() > self.marked.get(host, 0):
            self.marked[host] = time.monotonic() + MARK_EVERY_S
            asyncio.get_running_loop().call_soon(mark_seen, host)  # The host need not wait for this.
        environment = with_users_folders(environment, cwd)
        settings = self.settings(host, environment.get("XDG_CONFIG_HOME", ""), environment.get("HOME", "")).current()
        delivery = Delivery(self, host, self.subagents.session_of(session_id, payload), payload, environment, settings)
        return await self.repeats.once(raw, payload, delivery.answer, environment.get(copilot.HOOK_FOLDER))


@frozen
class Delivery:
    """One payload on its way through the supervisor."""

    adapter: Adapter
    host: str
    session_id: str
    payload: Json
    environment: Mapping[str, str]
    settings: Settings

    @property
    def dialect(self) -> Dialect:
        return DIALECTS[self.host]

    async def answer(self) -> Answer:
        if self.dialect.is_behind:
            await self._wait_while(self.dialect.is_behind)
        read, write = self.dialect.events[self.payload["hook_event_name"]]
        if not (unreported := self.dialect.unreported):
            return await self._deliver(read, write)
        for call, result in await self.adapter.late_results.catch_up(self.host, self._hook(), unreported):
            await self._deliver(partial(refused, call=call, result=result), silent)
        answer: Answer = {}
        try:
            return (answer := await self._deliver(read, write))
        finally:
            self.adapter.late_results.note(self.payload, answer)

    async def _deliver(self, read: Reader, write: Writer) -> Answer:
        hook, events = await self._with_notes(lambda hook: [self._placed(hook, event) for event in read(hook)])
        if events and not hook.session and not isinstance(events[0], wire.TurnStarted):
            return {}  # Wired in the middle of a turn. Supervision starts with the next prompt.
        client, replies = await self._client(hook, events), []
        for event in events:
            replies.append(await self.adapter.supervisor.handle(event, client))
            if not hook.session and event is events[0]:
                await self._keep({}, hook.translator.notes)
            if isinstance(event, wire.TurnStarted | wire.TurnAmended):
                _, further = await self._with_notes(partial(self._beside_prompt, event))
                replies += [await self.adapter.supervisor.handle(each, client) for each in further]
        if len(replies) == 1 and replies[0] in NOTHING_TO_SAY and "context" not in hook.translator.notes:
            return {}
        cwd = hook.session.cwd if hook.session else hook.cwd
        if os.access(self.adapter.supervisor.off_switch, os.F_OK) or in_project(self.settings, cwd).off:
            return {}
        _, answer = await self._with_notes(lambda hook: write(hook, replies) | for_the_user(self._lines(hook, replies)))
        return answer

    async def _wait_while(self, is_behind: Callable[[Hook], bool]) -> None:
        deadline = time.monotonic() + CATCH_UP_S
        while (await self._with_notes(is_behind))[1] and time.monotonic() < deadline:
            await asyncio.sleep(LOOK_AGAIN_S)

    async def _with_notes(self, work: Callable[[Hook], T]) -> tuple[Hook, T]:
        """Calls run in parallel, and each must see the notes of the last."""
        async with self.adapter.locks.setdefault(self.session_id, asyncio.Lock()):
            hook = self._hook()
            result = work(hook)
            if hook.session and hook.translator.notes != hook.session.notes:
                await self._keep(dict(hook.session.notes), hook.translator.notes)
        return hook, result

    def _hook(self) -> Hook:
        session = self.adapter.supervisor.session(self.session_id)
        notes = dict(session.notes) if session else {}
        translator = Translator(self.dialect.vocabulary, self.session_id, notes, read_tail)
        return Hook(self.payload, self.environment, self.dialect.layout, translator, session)

    async def _keep(self, old: Mapping[str, str], new: Mapping[str, str]) -> None:
        for key in sorted(old.keys() | new.keys()):
            if old.get(key) != new.get(key):
                await self.adapter.supervisor.note(self.session_id, key, new.get(key))

    def _placed(self, hook: Hook, event: wire.Event) -> wire.Event:
        if not isinstance(event, wire.TurnStarted):
            return event
        attended = bool(self.environment.get(BEHIND_PROXY)) or self.dialect.attended(hook)
        if attended is None:
            attended = not in_ci(self.environment)
        return evolve(event, attended=attended, forked_from=None if hook.session else self.dialect.parent(hook))

    async def _client(self, hook: Hook, events: list[wire.Event]) -> Client:
        settings = self.settings
        if "tools hidden" in hook.translator.notes:
            settings = evolve(settings, signals=evolve(wire.HOOK_SIGNALS, tools=False))
        gated = any(isinstance(event, wire.PreExecute) for event in events)
        if gated and (allowed := await self.adapter.allow_rules.of(hook, self.dialect.rule_files)):
            settings = evolve(settings, allow=settings.allow + allowed)
        return Client(settings, environment=self.environment)

    def _beside_prompt(self, event: wire.TurnStarted | wire.TurnAmended, hook: Hook) -> list[wire.Event]:
        if isinstance(event, wire.TurnAmended):
            return list(instructions(hook, event.text))
        return [*instructions(hook, event.prompt if event.source == "user" else ""), *self.dialect.users_runs(hook)]

    def _lines(self, hook: Hook, replies: list[Reply]) -> Iterator[str | None]:
        notes = hook.translator.notes
        for reply in replies:
            yield getattr(reply, "notice", None)
            if isinstance(reply, StopReply) and "tools hidden" in notes:
                if hook.session and hook.session.files and "told of tools" not in notes:
                    notes["told of tools"] = ""
                    yield NO_TOOLS
            elif isinstance(reply, StopReply) and reply.action != "steer":
                yield reply.receipt


def _live_settings(host: str, config_home: str, home: str) -> LiveSettings:
    return LiveSettings(wire.Options(signals=wire.HOOK_SIGNALS), {"XDG_CONFIG_HOME": config_home, "HOME": home}, host)
