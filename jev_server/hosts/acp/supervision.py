"""Tells the supervisor of one session, and gives its replies. Whatever goes wrong here, the reply is "carry on".

Our hooks see more than the proxy does, so it stands back where they work. That is known by what happens, not by what is
installed: they keep a record under the agent's own session id, which has moved by the time the model acts. Where they
are expected, the proxy's own record is not opened until then.
"""

import asyncio
import logging
import os
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from attrs import evolve

from jev_server.hosts.acp import HOOKS_SEE_NO_TOOLS
from jev_server.hosts.acp.agents import Agent, shown
from jev_server.hosts.acp.calls import Report, file_tools
from jev_server.hosts.acp.prompts import read_prompt
from jev_server.hosts.adapter import NO_TOOLS, Adapter
from jev_server.hosts.answers import strongest_objection
from jev_server.hosts.dialects import DIALECTS
from jev_server.hosts.install.files import effective
from jev_server.hosts.install.table import INSTALLERS
from jev_server.hosts.native.plans import read_plan
from jev_server.hosts.native.translator import Call, Json, Result, Translator, Vocabulary, objects, text_at, todos
from jev_server.hosts.payloads.common import Hook, instructions
from jev_server.hosts.reading import read_tail
from jev_server.model import wire
from jev_server.model.codec import InvalidInput
from jev_server.model.replies import Empty, GateReply, Reply, StopReply, TurnReply
from jev_server.model.session import Session, StopRecord
from jev_server.model.settings import Settings
from jev_server.store.places import last_seen
from jev_server.store.projects import in_project
from jev_server.supervisor import Client

log = logging.getLogger(__name__)

T = TypeVar("T")

PREFIX = "acp-"
EVENT_S = 20
"""How long traffic waits for an event."""
STOP_S = 600
"""A stop, which a judge may take long over, holds up nothing but itself."""
RECENT_S = 7 * 86_400
HARMLESS_KINDS = {"read": "read", "search": "search", "fetch": "fetch", "think": "plan", "switch_mode": "plan"}
# `calls` has read the tools already, so a call only carries them.
VOCABULARY = Vocabulary({"": lambda data: data["tools"]}, {}, lambda call, result: result, read_prompt)


class Supervision:
    def __init__(self, adapter: Adapter, agent: Agent, own_id: str, cwd: str, tell: Callable[[str], None]) -> None:
        self.adapter, self.agent, self.own_id, self.cwd, self.tell = adapter, agent, own_id, cwd, tell
        self.id = PREFIX + own_id
        self.translator = Translator(VOCABULARY, self.id, read_file=read_tail)
        self.parent: str | None = None
        self.active = False
        """The proxy supervises this turn."""
        self.unopened: list[str] = []
        """The person's words, while it is not yet known who supervises."""
        self.briefing: str | None = None
        self.hooks_clock: int | None = None
        """Where the hooks' record stood when the turn began."""
        self.hooks_stop: str | None = None
        self.commands_hidden = False
        """The agent ran something in this turn, and did not say what."""
        self.told: set[str] = set()

    async def begin(self, words: str) -> None:
        self.active, self.commands_hidden, self.unopened = True, False, [words]
        await self._attempt(self._begin, EVENT_S)

    async def amend(self, words: str) -> None:
        if self.unopened:
            self.unopened.append(words)
        else:
            await self._send(lambda: [wire.TurnAmended(self.id, words), *self._instructions(words)])

    async def model_acts(self) -> None:
        if self.unopened:
            await self._send(lambda: ())

    def tools(self, report: Report) -> list[wire.Tool]:
        found: list[wire.Tool] = [*(self.agent.commands(report) if report.kind == "execute" else file_tools(report))]
        name = HARMLESS_KINDS.get(report.kind) or report.name or report.title[:100] or report.kind
        return found or [wire.OtherTool(name, dict(report.input))]

    async def before(self, report: Report) -> GateReply | None:
        """The strongest objection."""
        replies = await self._send(lambda: self.translator.before(_call(report, self.tools(report))))
        return strongest_objection(replies)

    async def refused(self, report: Report) -> None:
        await self._send(lambda: self.translator.after(_call(report, self.tools(report)), Result("denied")))

    async def after(self, report: Report) -> None:
        await self._send(lambda: self._ended(report))

    async def plan(self, entries: list[Json]) -> None:
        await self._send(lambda: [todos(self.translator, entries, "content")])

    async def stop(self, event: wire.StopReached, cancelled: asyncio.Event | None = None) -> StopReply | None:
        replies = await self._send(lambda: [event], cancelled)
        return next((each for each in replies if isinstance(each, StopReply)), None)

    async def withdraw(self, reply: StopReply | None) -> None:
        """A steer that was not sent is not spent."""
        if reply and (steer := reply.steer):
            await self._send(lambda: [wire.SteerAcknowledged(self.id, steer.operation_id, "stale")])

    def show_receipt(self, reply: StopReply) -> None:
        if reply.receipt and self.commands_hidden:
            self._tell_once(NO_TOOLS)
        elif reply.receipt:
            self.tell(reply.receipt)

    def show_hooks_receipt(self) -> None:
        """At the end of a turn that the hooks supervised."""
        stop = self._hooks_stop()
        if self.agent.hides_hook_notices and stop and stop[0] != self.hooks_stop and not self._is_off():
            self.hooks_stop = stop[0]
            self.show_receipt(stop[1].reply)

    def fail(self, why: str) -> None:
        """With a gap in the record, any later objection in the turn might be wrong."""
        self.active = False
        self._tell_once(f"jev-server is not supervising this turn: {why}.")

    async def _begin(self) -> None:
        first, self.hooks_clock = self.hooks_clock is None, self._hooks_clock()
        self.hooks_stop = stop[0] if (stop := self._hooks_stop()) else None
        if not (self.hooks_clock or (first and _may_have_hooks(self.agent.host, self.cwd))):
            await self._open()

    async def _open(self) -> None:
        (words, *later), self.unopened = self.unopened, []
        (started,) = self.translator.prompt(words, self.cwd)
        assert isinstance(started, wire.TurnStarted)
        reply = await self._handle(evolve(started, attended=True, forked_from=self.parent and PREFIX + self.parent))
        self.briefing = (isinstance(reply, TurnReply) and reply.context) or self.briefing
        for event in (*self._instructions(words), *(wire.TurnAmended(self.id, each) for each in later)):
            await self._handle(event)

    async def _send(
        self, events: Callable[[], Iterable[wire.Event]], cancelled: asyncio.Event | None = None
    ) -> list[Reply]:
        async def send() -> list[Reply]:
            if self._hooks_clock() > (self.hooks_clock or 0):
                self.active, self.briefing = False, None
                return []
            if self.unopened:
                await self._open()
            return [await self._handle(event, cancelled) for event in events()]

        return (self.active and await self._attempt(send, STOP_S if cancelled else EVENT_S)) or []

    async def _attempt(self, work: Callable[[], Awaitable[T]], seconds: float) -> T | None:
        try:
            return await asyncio.wait_for(work(), seconds)
        except InvalidInput as error:
            self._tell_once(f"This event was not supervised: {error}")
        except TimeoutError:
            self.fail(f"an event took over {seconds} seconds")
        except Exception as error:
            log.exception("An event behind the proxy failed")
            self.fail(f"an internal error, {type(error).__name__}")
        return None

    async def _handle(self, event: wire.Event, cancelled: asyncio.Event | None = None) -> Reply:
        host, current = self.agent.host, self._settings()
        if self.commands_hidden:
            current = evolve(current, signals=evolve(wire.HOOK_SIGNALS, tools=False))
        if isinstance(event, wire.PreExecute) and host in DIALECTS and (hook := self._as_hook()):
            allowed = await self.adapter.allow_rules.of(hook, DIALECTS[host].rule_files)
            current = evolve(current, allow=current.allow + allowed)
        reply = await self.adapter.supervisor.handle(event, Client(current), cancelled)
        if self._is_off():
            return Empty()
        if (notice := getattr(reply, "notice", None)) and not (cancelled and cancelled.is_set()):
            self.tell(notice)
        return reply

    def _ended(self, report: Report) -> Iterable[wire.Event]:
        tools = self.tools(report)
        if isinstance(tools[0], wire.ShellTool):
            for index, tool in enumerate(tools):
                result = self.agent.result(report, index)
                result = result if result.status == "running" else evolve(result, task=None)
                for event in self.translator.after(_call(report, [tool], index), result):
                    assert isinstance(event, wire.PostExecute)
                    yield evolve(event, exit_hidden=result.exit_code is None)
            return
        polled = self.agent.result(report, 0)
        if polled.task and (ended := self.translator.ended(polled.task, polled)):
            yield from ended
            return
        self.commands_hidden |= report.kind == "execute" and not polled.task
        yield from self.translator.after(_call(report, tools), shown(report))
        if report.status != "completed":
            return
        if report.kind == "switch_mode" and (plan := text_at(report.input, "plan")):
            yield wire.PlanApproved(self.id, read_plan(plan))
        if "todo" in f"{report.name} {report.title}".lower() and isinstance(report.input.get("todos"), list):
            yield todos(self.translator, objects(report.input["todos"]), "content")  # OpenCode sends no plan.

    def _instructions(self, words: str) -> Iterable[wire.Event]:
        return instructions(hook, words) if (hook := self._as_hook()) else ()

    def _as_hook(self) -> Hook | None:
        """What the readers of a host's own folders take."""
        session, layout = self.adapter.supervisor.session(self.id), self.agent.layout
        return Hook({"cwd": self.cwd}, os.environ, layout, self.translator, session) if layout else None

    def _settings(self) -> Settings:
        folders = os.environ.get("XDG_CONFIG_HOME", ""), os.environ.get("HOME", "")
        return self.adapter.settings(self.agent.host, *folders).current()

    def _is_off(self) -> bool:
        return os.access(self.adapter.supervisor.off_switch, os.F_OK) or in_project(self._settings(), self.cwd).off

    def _hooks_session(self) -> Session | None:
        return None if self.agent.host in HOOKS_SEE_NO_TOOLS else self.adapter.supervisor.session(self.own_id)

    def _hooks_clock(self) -> int:
        return session.clock if (session := self._hooks_session()) else 0

    def _hooks_stop(self) -> tuple[str, StopRecord] | None:
        return next(reversed(session.stops.items()), None) if (session := self._hooks_session()) else None

    def _tell_once(self, line: str) -> None:
        if line not in self.told:
            self.told.add(line)
            self.tell(line)


def _call(report: Report, tools: list[wire.Tool], index: int = 0) -> Call:
    return Call(f"{report.id}#{index}" if index else report.id, "", {"tools": tools})


def _may_have_hooks(host: str, cwd: str) -> bool:
    if host in HOOKS_SEE_NO_TOOLS or host not in INSTALLERS:
        return False
    with suppress(InvalidInput, OSError, ValueError):
        if any(effective(INSTALLERS[host].uninstall(project)) for project in (None, Path(cwd))):
            return True
    return time.time() - (last_seen(host) or 0) < RECENT_S
