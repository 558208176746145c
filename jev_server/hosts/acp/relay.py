"""Runs the agent, and moves lines between it and the editor until one of them is gone.

Each pipe has a thread, so a side that does not read holds up only what is sent to it, as it would with no proxy.
Lines are handled on the event loop, one at a time in each direction. This file knows nothing of what they say.
"""

import asyncio
import io
import logging
import os
import queue
import shutil
import signal
import subprocess
import threading
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from typing import IO, Protocol

from jev_server.hosts.acp import BEHIND_PROXY
from jev_server.model.codec import InvalidInput

log = logging.getLogger(__name__)

Send = Callable[[bytes], None]

LEAVE_S = 3
"""How long the agent gets to exit, once its input has ended, and again after a signal."""
DRAIN_S = 10
"""How long the editor gets to read the agent's last lines."""
QUIET_S = 1
SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGINT", "SIGHUP") if hasattr(signal, name)]


class Handler(Protocol):
    """Sends on each line that it is given, or what takes its place."""

    async def from_editor(self, line: bytes) -> None: ...

    async def from_agent(self, line: bytes) -> None: ...

    def close(self) -> None:
        """One side is gone, so nothing may be held back any longer."""


class Unsupervised:
    def __init__(self, to_editor: Send, to_agent: Send) -> None:
        self.to_editor, self.to_agent = to_editor, to_agent

    async def from_editor(self, line: bytes) -> None:
        self.to_agent(line)

    async def from_agent(self, line: bytes) -> None:
        self.to_editor(line)

    def close(self) -> None:
        pass


class Outlet:
    """Writes whole lines in the order given. Sending never waits."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self.pipe, self.lines = pipe, queue.Queue[bytes | None]()
        self.closed = _in_thread(self._write)
        """Done when the pipe is closed or broken."""

    def send(self, line: bytes | None) -> None:
        """None closes the pipe, after all that was sent before."""
        if not self.closed.done():
            self.lines.put(line)

    def _write(self) -> None:
        with suppress(OSError), self.pipe:
            while (line := self.lines.get()) is not None:
                self.pipe.write(line)
                if self.lines.empty():
                    self.pipe.flush()
                self.lines.task_done()


class Inlet:
    """Reads more only when all that it has read is written on."""

    def __init__(self, pipe: IO[bytes], handle: Callable[[bytes], Coroutine[None, None, None]], onward: Outlet) -> None:
        self.pipe, self.handle, self.onward = pipe, handle, onward
        self.loop = asyncio.get_running_loop()
        self.begun = self.done = 0
        self.ended = _in_thread(self._read)

    async def drained(self) -> None:
        """The pipe may never end, since a process that the agent left behind can hold it open."""
        seen = -1
        while not (self.ended.done() or self.onward.closed.done() or seen == self.begun == self.done):
            seen = self.begun
            await asyncio.wait([self.ended], timeout=QUIET_S)

    def _read(self) -> None:
        """Lines that arrive together go to the loop together, which is most of the cost."""
        unfinished: list[bytes] = []
        with suppress(OSError):
            while data := os.read(self.pipe.fileno(), 65_536):
                whole, end, rest = data.rpartition(b"\n")
                if end:
                    self._pass_on(b"".join([*unfinished, whole, end]))
                    unfinished.clear()
                unfinished.append(rest)
        self._pass_on(b"".join(unfinished))

    def _pass_on(self, lines: bytes) -> None:
        self.begun += 1
        asyncio.run_coroutine_threadsafe(self._handle_all(lines), self.loop).result()
        self.onward.lines.join()
        self.done += 1

    async def _handle_all(self, lines: bytes) -> None:
        for line in io.BytesIO(lines):
            await self.handle(line)


def start(command: Sequence[str]) -> subprocess.Popen[bytes]:
    """Its standard error is ours, which editors show in their logs."""
    if not (program := shutil.which(command[0])):
        raise InvalidInput(f"the agent {command[0]!r} was not found, or cannot be run. Give its full path")
    environment = {**os.environ, BEHIND_PROXY: "1"}
    return subprocess.Popen([program, *command[1:]], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)


async def relay(agent: subprocess.Popen[bytes], make_handler: Callable[[Send, Send], Handler]) -> int:
    """Gives the agent's exit code. Some threads may still be reading then, so the process must end at once."""
    assert agent.stdin and agent.stdout
    loop = asyncio.get_running_loop()
    signalled: asyncio.Future[None] = loop.create_future()

    def pass_on(number: int, frame: object) -> None:
        agent.send_signal(number)
        loop.call_soon_threadsafe(_settle, signalled)

    for number in SIGNALS:
        signal.signal(number, pass_on)
    to_editor, to_agent = Outlet(os.fdopen(1, "wb")), Outlet(agent.stdin)
    try:
        handler = make_handler(to_editor.send, to_agent.send)
    except Exception:
        log.exception("The supervisor did not start")
        os.write(2, b"jev-server: this agent is not supervised. `jev-server doctor` shows more.\n")
        handler = Unsupervised(to_editor.send, to_agent.send)
    editor_lines = Inlet(os.fdopen(0, "rb"), handler.from_editor, to_agent)
    agent_lines = Inlet(agent.stdout, handler.from_agent, to_editor)
    exited = _in_thread(agent.wait)
    ends = (exited, signalled, editor_lines.ended, agent_lines.ended, to_editor.closed, to_agent.closed)
    await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
    handler.close()
    to_agent.send(None)
    for end in (agent.terminate, agent.kill):
        if not (await asyncio.wait([exited], timeout=LEAVE_S))[0]:
            end()
    await exited
    with suppress(TimeoutError):
        async with asyncio.timeout(DRAIN_S):
            await agent_lines.drained()
            to_editor.send(None)
            await to_editor.closed
    return agent.returncode if agent.returncode >= 0 else 128 - agent.returncode


def _in_thread(work: Callable[[], object]) -> asyncio.Future[None]:
    """Not the loop's own executor, which waits for its threads when it ends."""
    loop = asyncio.get_running_loop()
    done: asyncio.Future[None] = loop.create_future()

    def run() -> None:
        try:
            work()
        finally:
            loop.call_soon_threadsafe(_settle, done)

    threading.Thread(target=run, daemon=True).start()
    return done


def _settle(future: asyncio.Future[None]) -> None:
    if not future.done():
        future.set_result(None)
