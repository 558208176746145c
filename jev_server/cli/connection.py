"""A small blocking client for a server that it spawns. `replay` and the demo talk through it."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from tempfile import TemporaryDirectory
from typing import IO, Any

from jev_server.server.framing import BadFrame, Framer, frame

# With -P, a module in the current folder cannot stand in for one of ours.
SERVER = (sys.executable, "-Pm", "jev_server")


class RequestFailed(Exception):
    """The server answered with an error."""


class Connection:
    def __init__(self, source: IO[bytes], sink: IO[bytes]) -> None:
        self.sink = sink
        self.incoming = _messages(source)
        self.ids = count(1)

    def request(self, method: str, params: object, answers: Iterable[object] = ()) -> Any:
        """What the server asks meanwhile gets `answers` in order, and then null. Notifications are dropped."""
        unused = iter(answers)
        self._send(id=next(self.ids), method=method, params=params)
        for message in self.incoming:
            if "error" in message:
                raise RequestFailed(message["error"]["message"])
            if "result" in message:
                return message["result"]
            if "id" in message:
                self._send(id=message["id"], result=next(unused, None))
        raise ConnectionError(f"the server ended before it answered {method}")

    def initialize(self, options: object = None) -> None:
        self.request("initialize", {"processId": None, "capabilities": {}, "initializationOptions": options})
        self._send(method="initialized", params={})

    def _send(self, **message: object) -> None:
        self.sink.write(frame(json.dumps({"jsonrpc": "2.0", **message}).encode()))
        self.sink.flush()


@contextmanager
def scratch_server() -> Iterator[Connection]:
    """A real server that sees none of the user's state or settings, and leaves nothing behind."""
    with TemporaryDirectory(prefix="jev-") as folder:
        places = {"JEV_STATE_DIR": os.path.join(folder, "state"), "XDG_CONFIG_HOME": os.path.join(folder, "config")}
        # Leaving the block closes the server's input, which ends it.
        with subprocess.Popen(SERVER, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | places) as server:
            assert server.stdout and server.stdin
            yield Connection(server.stdout, server.stdin)


def _messages(source: IO[bytes]) -> Iterator[Any]:
    framer = Framer()
    while data := os.read(source.fileno(), 1 << 16):
        for body in framer.feed(data):
            if isinstance(body, BadFrame):
                raise ConnectionError(f"the server sent a bad frame: {body.message}")
            yield json.loads(body)
