"""A real server process, spoken to byte by byte."""

import json
import os
import select
import subprocess
from collections import deque
from itertools import count

from jev_server.cli.connection import SERVER
from jev_server.server.framing import Framer, frame

PATIENCE_S = 60


def message(**members):
    return frame(json.dumps({"jsonrpc": "2.0", **members}).encode())


class Server:
    """Nothing reads its standard error before it has ended."""

    def __init__(self, command=SERVER, **streams):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = subprocess.Popen(command, **pipes | streams)
        self.framer, self.inbox, self.ids = Framer(), deque(), count(1000)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with self.process:
            self.process.kill()

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, method, params=None):
        self.write(message(id=(number := next(self.ids)), method=method, params=params or {}))
        return number

    def read(self):
        """The next message, or None once the server has ended."""
        while not self.inbox:
            assert select.select([self.process.stdout], [], [], PATIENCE_S)[0], "the server is silent"
            if not (data := os.read(self.process.stdout.fileno(), 1 << 16)):
                return None
            self.inbox.extend(map(json.loads, self.framer.feed(data)))
        return self.inbox.popleft()

    def call(self, method, params=None):
        number, reply = self.send(method, params), self.read()
        assert reply["id"] == number and "result" in reply, reply
        return reply["result"]

    def drain(self):
        """All that the server has to say before it answers one more request."""
        number, earlier = self.send("session/status", {"sessionId": "drain"}), []
        while (reply := self.read()).get("id") != number:
            earlier.append(reply)
        return earlier
