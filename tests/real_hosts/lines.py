"""A host that stays up and talks in JSON lines on its standard input and output."""

import json
import subprocess
import threading
import time
from contextlib import contextmanager


def wait_for(condition, timeout=120):
    deadline = time.monotonic() + timeout
    while not (found := condition()):
        assert time.monotonic() < deadline, "the host did not get there in time"
        time.sleep(0.05)
    return found


class Lines:
    def __init__(self, process):
        self.process, self.received = process, []

    def read(self):
        for line in self.process.stdout:
            self.received.append(json.loads(line))

    def send(self, **message):
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def where(self, **fields):
        assert self.process.poll() is None, "the host has exited; see stderr.txt"
        return [message for message in self.received if fields.items() <= message.items()]


@contextmanager
def talking_to(host, *command):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        (host.folder / "stderr.txt").open("a") as log,
        subprocess.Popen(command, cwd=host.project, env=host.environment, stderr=log, **pipes) as process,
    ):
        lines = Lines(process)
        reader = threading.Thread(target=lines.read)
        reader.start()
        try:
            yield lines
            process.stdin.close()
            process.wait(30)  # The plugin must not keep the host alive.
        finally:
            process.kill()
            reader.join()
            (host.folder / "stdout.json").write_text(json.dumps(lines.received, indent=1))
