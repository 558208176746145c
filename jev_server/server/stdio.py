"""Serves one client on standard input and output."""

import asyncio
import os
import select
import signal
import stat
import sys
import threading
from contextlib import suppress

from jev_server.server.connection import Connection
from jev_server.server.framing import Framer
from jev_server.store.log import log_to_file

READ_BYTES = 1 << 16


def serve() -> int:
    if not sys.stdin or not sys.stdout:
        return 1
    # The protocol moves to private descriptors, so that no stray print or child process can touch it.
    source, sink = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    log_to_file()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # State is on disk before each reply, so any moment will do.
    code = asyncio.new_event_loop().run_until_complete(_converse(source, sink))
    os._exit(code)  # A thread may be stuck in git, and nothing is left to save.


async def _converse(source: int, sink: int) -> int:
    loop = asyncio.get_running_loop()
    ended: asyncio.Future[int] = loop.create_future()
    framer = Framer()

    def finish(code: int) -> None:
        if not ended.done():
            ended.set_result(code)

    def write(data: bytes) -> None:
        try:
            while data:
                data = data[_write_some(sink, data) :]
        except OSError:
            finish(1)

    connection = Connection(write, finish)

    def take(data: bytes) -> None:
        if not data:
            finish(0)
        for body in framer.feed(data):
            connection.receive(body)

    def read() -> bytes:
        with suppress(OSError):
            return os.read(source, READ_BYTES)
        return b""

    def pump() -> None:
        while data := read():
            loop.call_soon_threadsafe(take, data)
        loop.call_soon_threadsafe(take, b"")

    mode = os.fstat(source).st_mode
    polled = sys.platform != "win32" and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))
    if polled:
        loop.add_reader(source, lambda: take(read()))
    else:
        threading.Thread(target=pump, daemon=True).start()
    code = await ended
    if polled:
        loop.remove_reader(source)
    connection.cancel_all()
    if connection.tasks:
        await asyncio.wait(connection.tasks, timeout=10)
    return code


def _write_some(sink: int, data: bytes) -> int:
    try:
        return os.write(sink, data)
    except BlockingIOError:  # Node hands its children non-blocking sockets.
        select.select([], [sink], [])
        return 0
