"""The one owner of sessions. It hands each event to the core, journals the facts, asks judges, and replies."""

import asyncio
import logging
import os
import time
from collections.abc import Awaitable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import TypeVar

from attrs import evolve

from jev_server.engine.status_line import status_line
from jev_server.engine.step import check_limits, step, unsupervised
from jev_server.judges.pipeline import Client, consult
from jev_server.model import wire
from jev_server.model.codec import InvalidInput
from jev_server.model.facts.base import fold
from jev_server.model.facts.decisions import Acknowledged
from jev_server.model.facts.task import Noted
from jev_server.model.judging import Question, Ruling
from jev_server.model.methods import METHOD_NAMES
from jev_server.model.paths import resolve
from jev_server.model.replies import Empty, GateReply, Reply, StopReply, TurnReply
from jev_server.model.session import Session
from jev_server.model.step import Step
from jev_server.model.words import Constraint
from jev_server.model.world import SlowRead, World
from jev_server.store.catalog import prune_daily
from jev_server.store.environment import with_job_consent
from jev_server.store.journal import Damaged, Journal
from jev_server.store.lines import write_line
from jev_server.store.places import off_switch
from jev_server.store.projects import in_project
from jev_server.store.records import NewerFormat
from jev_server.store.surroundings import client_places, machine_places
from jev_server.workspace.files import QuickView, Workspace

__all__ = ["Client", "Supervisor"]

log = logging.getLogger(__name__)

T = TypeVar("T")

IDLE_S = 600
MAX_LIVE_SESSIONS = 128
LOCK_WAIT_S = 20
ALLOWED = GateReply("allow")


class Slot:
    """A session in memory."""

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.turn = asyncio.Lock()
        """Its waiters go first in, first out, which keeps a session's events in order."""
        self.stopping = asyncio.Lock()
        self.questions = 0
        """How many events hold `stopping` or wait for it."""
        self.users = 0
        self.used = time.monotonic()
        self.notice: str | None = None
        """Waits for a reply that has room for it."""
        self.workspace: Workspace | None = None


class Supervisor:
    def __init__(self, state_dir: Path) -> None:
        self.state_dir = state_dir
        self.places = machine_places(state_dir)
        self.off_switch = str(off_switch(state_dir))
        self.slots: dict[str, Slot] = {}
        self.tool_writes: dict[tuple[str, int], None] = {}
        self.threads = ThreadPoolExecutor(MAX_LIVE_SESSIONS)
        """One for each session at need, so that a git that hangs holds up no other."""
        self.sweep: asyncio.TimerHandle | None = None

    async def handle(self, event: wire.Event, client: Client, cancelled: asyncio.Event | None = None) -> Reply:
        """Raises only `InvalidInput`. `cancelled` ends the wait for a judge, and nothing else."""
        check_limits(event)
        slot = self._slot(event.session_id)
        slot.users += 1
        try:
            reply = await self._decide(slot, event, client, cancelled)
        except InvalidInput:
            raise
        except Damaged:
            reply = unsupervised(event, "its stored state is damaged")
        except (OSError, NewerFormat) as error:
            reply = unsupervised(event, getattr(error, "strerror", None) or str(error))
        except Exception as error:
            log.exception("%s failed", METHOD_NAMES[type(event)])
            reply = unsupervised(event, f"an internal error, {type(error).__name__}")
        finally:
            slot.users -= 1
        if isinstance(event, wire.TurnStarted):
            prune_daily(self.state_dir)
        if isinstance(event, wire.SessionClosed):
            self._release(event.session_id)
        if slot.notice and isinstance(reply, TurnReply | StopReply):
            reply, slot.notice = evolve(reply, notice=f"{slot.notice} {reply.notice or ''}".strip()), None
        return reply

    def session(self, session_id: str) -> Session | None:
        """For reading only."""
        slot = self._slot(session_id)
        with suppress(OSError, Damaged, NewerFormat):
            if not slot.turn.locked() and slot.journal.open(create=False):
                slot.journal.catch_up()
        return slot.journal.session if slot.journal.session.clock else None

    async def note(self, session_id: str, key: str, value: str | None) -> None:
        """Keeps something for a host adapter. A session that has not begun keeps nothing."""
        slot = self._slot(session_id)
        async with slot.turn:
            with suppress(OSError, NewerFormat):
                try:
                    if await self._take(slot, create=False):
                        fold(slot.journal.session, fact := Noted(key, value))
                        slot.journal.append("note", [fact])
                finally:
                    slot.journal.unlock()

    async def _decide(self, slot: Slot, event: wire.Event, client: Client, cancelled: asyncio.Event | None) -> Reply:
        reply = await self._step(slot, event, client)
        if not isinstance(reply, Question):
            return reply
        version = slot.journal.session.task_version

        def current() -> bool:
            return slot.journal.session.task_version == version

        async def refresh() -> Question | None:
            again = await self._step(slot, event, client, dry=True)
            return again if isinstance(again, Question) else None

        # The session is free meanwhile. Only a second judgment waits, so that a stop sent twice is judged once.
        waited, held = slot.questions > 0, False
        slot.questions += 1
        try:
            held = bool(await _unless(cancelled, slot.stopping.acquire()))
            if held and waited and not isinstance(reply := await self._step(slot, event, client), Question):
                return reply
            ruling = await _unless(cancelled, consult(reply, client, refresh, current)) if held else None
            reply = await self._step(slot, event, client, ruling or Ruling("cancelled"), version)
        finally:
            slot.questions -= 1
            if held:
                slot.stopping.release()
        assert not isinstance(reply, Question)
        return reply

    async def _step(
        self,
        slot: Slot,
        event: wire.Event,
        client: Client,
        ruling: Ruling | None = None,
        version: int = 0,
        dry: bool = False,
    ) -> Reply | Question:
        journal = slot.journal
        async with slot.turn:
            try:
                opens = isinstance(event, wire.TurnStarted)
                if not await self._take(slot, opens, write=not isinstance(event, wire.StatusRequested)) and not opens:
                    return unsupervised(event, "no turn has started in this session")
                if ruling and ruling.outcome != "cancelled" and journal.session.task_version != version:
                    ruling = evolve(ruling, outcome="not-adopted")
                if dry:
                    return (await self._run(slot, deepcopy(journal.session), event, client, ruling)).reply
                try:
                    done = await self._run(slot, journal.session, event, client, ruling)
                    if done.facts and (line := status_line(done)) is not None:
                        write_line(str(self.state_dir), done.session.root, line)
                    return self._commit(slot, event, done)
                except InvalidInput:
                    raise
                except BaseException:
                    journal.forget()  # The step may have stopped half-way.
                    raise
            finally:
                journal.unlock()

    async def _take(self, slot: Slot, create: bool, write: bool = True) -> bool:
        """Locks the journal and brings the session up to date. False if there is no such session."""
        journal = slot.journal
        if not journal.open(create):
            return False
        deadline = time.monotonic() + LOCK_WAIT_S
        while write and not journal.lock():
            if time.monotonic() > deadline:
                raise OSError("another process holds this session")
            await asyncio.sleep(0.002)
        if write and journal.is_gone():
            return await self._take(slot, create)
        try:
            journal.catch_up()
        except Damaged:
            if not write:
                raise
            slot.notice = f"jev-server: this session's state was damaged, and is set aside as {journal.set_aside()}."
            return await self._take(slot, create)
        return bool(journal.session.clock)

    async def _run(
        self, slot: Slot, session: Session, event: wire.Event, client: Client, ruling: Ruling | None
    ) -> Step:
        if isinstance(event, wire.TurnStarted):
            cwd, live = resolve("/", event.cwd), event.workspace == "live"
        else:
            cwd, live = session.cwd, session.live
        settings, places = in_project(client.settings, cwd), client_places(self.places, client.environment)
        settings = with_job_consent(settings, cwd, client.environment)
        off = settings.off or os.access(self.off_switch, os.F_OK)
        now_ns, inherited = time.time_ns(), self._inherited(session, event)
        world = partial(World, settings, places, now_ns=now_ns, off=off, ruling=ruling, inherited=inherited)
        if not live:
            return step(session, event, world(files=None))
        if not slot.workspace:
            slot.workspace = Workspace(cwd, tool_writes=self.tool_writes)
        workspace, clock = slot.workspace, session.clock
        workspace.cwd, workspace.own, workspace.program.environment = cwd, places.own, client.environment
        try:
            return step(session, event, world(files=QuickView(workspace)))
        except SlowRead:
            assert session.clock == clock, "a step recorded a fact before a slow read, and cannot be run again"
        again = partial(step, session, event, world(files=workspace))
        return await asyncio.get_running_loop().run_in_executor(self.threads, again)

    def _inherited(self, session: Session, event: wire.Event) -> tuple[Constraint, ...]:
        forked_from = event.forked_from if isinstance(event, wire.TurnStarted) and not session.clock else None
        parent = self.session(forked_from) if forked_from and forked_from != session.id else None
        return parent.constraints if parent else ()

    def _commit(self, slot: Slot, event: wire.Event, done: Step) -> Reply | Question:
        reply, journal = done.reply, slot.journal
        if not done.facts:
            return reply
        steer = reply.steer if isinstance(reply, StopReply) else None
        # A stop's reply is inside its fact, and a question holds more than the journal may.
        kept = None if isinstance(reply, StopReply | Question | Empty) or reply == ALLOWED else reply
        try:
            journal.append(METHOD_NAMES[type(event)], done.facts, kept, sync=steer is not None)
        except OSError as error:
            problem = f"its state cannot be saved ({error.strerror or error})"
            if steer and steer.operation_id in journal.session.ledger:
                # A steer that is not on disk could be given again and again, so it is taken back.
                fold(journal.session, withdrawal := Acknowledged(steer.operation_id, "stale"))
                with suppress(OSError):
                    journal.append("steer/acknowledged", [withdrawal])
            if steer:
                return unsupervised(event, problem)
            slot.notice = f"jev-server: {problem}."
        return reply

    def _slot(self, session_id: str) -> Slot:
        slot = self.slots.get(session_id)
        if slot is None:
            if len(self.slots) >= MAX_LIVE_SESSIONS:
                for key in sorted(self.slots, key=lambda key: self.slots[key].used)[: 1 - MAX_LIVE_SESSIONS]:
                    self._release(key)
            slot = self.slots[session_id] = Slot(Journal(self.state_dir, session_id))
            self._schedule_sweep()
        slot.used = time.monotonic()
        return slot

    def _release(self, session_id: str) -> None:
        slot = self.slots.get(session_id)
        if slot and not slot.users and not slot.turn.locked():
            slot.journal.save_unsaved()
            if not slot.journal.unsaved:
                self.slots.pop(session_id).journal.close()

    def _schedule_sweep(self) -> None:
        with suppress(RuntimeError):  # A command that only reads has no loop, and soon ends.
            self.sweep = self.sweep or asyncio.get_running_loop().call_later(IDLE_S / 10, self._sweep)

    def _sweep(self) -> None:
        now, self.sweep = time.monotonic(), None
        for session_id in [key for key, slot in self.slots.items() if now - slot.used > IDLE_S]:
            self._release(session_id)
        if self.slots:
            self._schedule_sweep()


async def _unless(cancelled: asyncio.Event | None, waiting: Awaitable[T]) -> T | None:
    work = asyncio.ensure_future(waiting)
    watch = asyncio.ensure_future((cancelled or asyncio.Event()).wait())
    try:
        await asyncio.wait((work, watch), return_when=asyncio.FIRST_COMPLETED)
        return work.result() if work.done() else None
    finally:
        work.cancel()
        watch.cancel()
