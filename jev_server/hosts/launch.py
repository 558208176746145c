"""When no resident server answers `jev-hook`: start one, replace a frozen one, or tell the user once."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from jev_server.hook import exchange
from jev_server.model.text import digest
from jev_server.store.places import make_private, state_dir

HOOK_HOSTS = ("claude", "codex", "copilot", "gemini")
RESIDENT = ("-EPm", "jev_server", "resident")
# The first attempt may reach a server that is just leaving.
ATTEMPTS = 3
FROZEN_S = 3


def resident_folder() -> Path:
    """Only its owner can enter it, which is what protects the socket."""
    folder = make_private(state_dir() / "resident")
    folder.chmod(0o700)
    return folder


def main(host: str, timed_out: bool = False) -> int:
    if host not in HOOK_HOSTS:
        print(f"usage: jev-hook {{{','.join(HOOK_HOSTS)}}} < PAYLOAD", file=sys.stderr)
        return 1
    payload = sys.stdin.buffer.read()
    try:
        answer = (
            _through_resident(host, payload, timed_out) if hasattr(socket, "AF_UNIX") else _in_process(host, payload)
        )
    except OSError as error:
        answer = _tell_once(host, payload, error)
    sys.stdout.buffer.write(answer)
    return 0


def _through_resident(host: str, payload: bytes, timed_out: bool) -> bytes:
    folder = resident_folder()
    for _ in range(ATTEMPTS):
        _ensure_resident(folder, timed_out)
        with suppress(ConnectionError, FileNotFoundError):
            if answer := exchange(str(folder), host, payload):
                return answer
    raise ConnectionError(f"the resident server hung up, see {folder / 'log'}")


def _ensure_resident(folder: Path, timed_out: bool) -> None:
    """Hooks that race wait here for the one that starts it."""
    import fcntl

    with (folder / "starting").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        os.chdir(folder)
        if _is_serving(timed_out):
            return
        with (folder / "log").open("w") as log:
            resident = subprocess.Popen(
                [sys.executable, *RESIDENT],
                env={**os.environ, "JEV_STATE_DIR": str(folder.parent)},
                # A host waits for its pipes to close, and ends the hook's process group.
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,
            )
        assert resident.stdout
        if not resident.stdout.readline():
            raise ConnectionError(f"the resident server did not start, see {folder / 'log'}")


def _is_serving(timed_out: bool) -> bool:
    """A live server hangs up on an empty event at once. One that left the hook waiting and does not is killed.

    Its sessions are on disk. Asking again keeps a second hook from killing the server that the first has started.
    """
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(FROZEN_S)
        if probe.connect_ex("socket"):
            return False
        if not timed_out:
            return True
        try:
            probe.shutdown(socket.SHUT_WR)
            probe.recv(1)
        except TimeoutError:
            # The system says who listens. A number in a file may be that of another container's process.
            option = (0, 2) if sys.platform == "darwin" else (socket.SOL_SOCKET, socket.SO_PEERCRED)
            listener = int.from_bytes(probe.getsockopt(*option, 12)[:4], sys.byteorder)
            if not listener:
                raise TimeoutError("the resident server does not answer") from None
            os.kill(listener, signal.SIGKILL)
            _wait_for_its_lock()
            return False
        except OSError:
            return False
        return True


def _wait_for_its_lock() -> None:
    import fcntl

    with open("pid", "a") as lock:
        for _ in range(FROZEN_S * 100):
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return
            time.sleep(0.01)


def _in_process(host: str, payload: bytes) -> bytes:
    import asyncio

    from jev_server.hosts.adapter import Adapter

    return asyncio.run(Adapter(state_dir()).answer(host, payload, os.environ))


def _tell_once(host: str, payload: bytes, error: OSError) -> bytes:
    """Once a session. The mark is a temporary file, since the state folder may be what is broken."""
    from jev_server.hosts.native.translator import members

    session = members(payload.decode(errors="replace").strip()).get("session_id")
    try:
        Path(tempfile.gettempdir(), f"jev-server-told-{digest(str(state_dir()), str(session))}").touch(0o600, False)
    except OSError:
        return b"{}"
    message = f"jev-server: this session is not supervised ({error}). `jev-server doctor` shows more."
    shown = {"type": "progress", "message": message} if host == "copilot" else {"systemMessage": message}
    return json.dumps(shown).encode()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], "timeout" in sys.argv[2:]))
