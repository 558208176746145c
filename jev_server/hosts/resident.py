"""The resident server. A connection carries one hook event, and then its answer.

An event is four fields with NULs between them: the host, the path of `hook.py`, the hook's environment, and the
payload. Other versions' hooks send this too, so it must not change. The environment is an empty line and then
`NAME=VALUE` lines, with the character 0x1E for a value's own line ends. Version 0.1 sends only its API keys, with no
empty line. Spaces may precede the answer, to show that the server is alive.
"""

import asyncio
import fcntl
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import jev_server
from jev_server.hosts.adapter import Adapter
from jev_server.hosts.launch import resident_folder
from jev_server.model.codec import InvalidInput
from jev_server.model.text import Pattern

DEFAULT_IDLE_S = 1800
OWN_INSTALLATION = Path(jev_server.__file__)
BEAT_S = 2
LONGEST_S = 54
"""Hosts give a hook 60 seconds."""
TOO_SLOW = b'{"systemMessage": "jev-server: this event took too long, and was not supervised."}'
VERSION = Pattern(r'__version__ = "(\d+(?:\.\d+)*)')


class Resident:
    def __init__(self, folder: Path, idle_s: float) -> None:
        self.folder, self.idle_s = folder, idle_s
        self.adapter = Adapter(folder.parent)
        self.installed = _stamp()
        self.leaving = asyncio.Event()
        self.serving: set[asyncio.Task[None]] = set()
        self.timer: asyncio.TimerHandle | None = None

    async def serve(self) -> None:
        os.chdir(self.folder)  # The socket's whole path may be too long for an address.
        with Path("pid").open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InvalidInput(f"a resident server already holds {self.folder / 'pid'}") from None
            lock.truncate(0)
            print(os.getpid(), file=lock, flush=True)
            server = await asyncio.start_unix_server(self._accept, "socket", backlog=512)
            os.chmod("socket", 0o600)
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.leaving.set)
            self._restart_timer()
            print(f"Serving hooks on {self.folder / 'socket'}", flush=True)
            await self.leaving.wait()
            Path("socket").unlink(missing_ok=True)
        # The lock goes first: a hook that finds no server must be able to start the next.
        server.close()
        await asyncio.gather(*self.serving)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._answer(reader, writer))
        self.serving.add(task)
        task.add_done_callback(self.serving.discard)

    async def _answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            with suppress(ConnectionError):
                parts = (await reader.read()).split(b"\0", 3)
                if len(parts) < 4:
                    return
                host, script, lines = map(os.fsdecode, parts[:3])
                if self._outdated(Path(script).parent / "__init__.py"):
                    self.leaving.set()
                    return
                asyncio.get_running_loop().call_later(BEAT_S, _beat, writer, BEAT_S)
                answer = await self.adapter.answer(host, parts[3], _environment(lines))
                if not writer.is_closing():
                    writer.write(answer)
                    writer.write_eof()
                    writer.close()
                    await writer.wait_closed()
        finally:
            writer.close()
            self._restart_timer()

    def _outdated(self, callers_installation: Path) -> bool:
        """Its own files were replaced, or the hook belongs to a later version. An older hook is served."""
        if _stamp() != self.installed:
            return True
        return callers_installation != OWN_INSTALLATION and _version(callers_installation) > _version(OWN_INSTALLATION)

    def _restart_timer(self) -> None:
        if self.timer:
            self.timer.cancel()
        self.timer = asyncio.get_running_loop().call_later(self.idle_s, self.leaving.set)


def serve() -> None:
    asyncio.run(Resident(resident_folder(), _idle_seconds()).serve())


def _beat(writer: asyncio.StreamWriter, waited_s: float) -> None:
    if writer.is_closing():
        return
    if waited_s < LONGEST_S:
        writer.write(b" ")
        asyncio.get_running_loop().call_later(BEAT_S, _beat, writer, waited_s + BEAT_S)
    else:
        writer.write(TOO_SLOW)
        writer.close()


def _environment(lines: str) -> dict[str, str]:
    pairs = (line.replace("\x1e", "\n").partition("=") for line in lines.split("\n") if line)
    given = {name: value for name, _, value in pairs}
    if lines.startswith("\n"):
        return given
    # An old hook leaves out the rest, for which this process's own is the nearest guess.
    return {
        name: value for name, value in os.environ.items() if not name.endswith(("_API_KEY", "_ATTENDED", "_ENTRYPOINT"))
    } | given


def _idle_seconds() -> float:
    try:
        return max(0.1, float(os.environ.get("JEV_IDLE_EXIT_S") or DEFAULT_IDLE_S))
    except ValueError:
        print(f"JEV_IDLE_EXIT_S must be a number of seconds. Using {DEFAULT_IDLE_S}.", file=sys.stderr)
        return DEFAULT_IDLE_S


def _stamp() -> tuple[int, int] | None:
    try:
        status = OWN_INSTALLATION.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


def _version(installation: Path) -> tuple[int, ...]:
    try:
        match = VERSION.search(installation.read_text("utf-8"))
    except OSError:
        return ()
    return tuple(map(int, match[1].split("."))) if match else ()
