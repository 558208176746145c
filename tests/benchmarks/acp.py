"""What the proxy adds to a chunk of an answer, on its way from the agent to the editor, in a supervised turn."""

import json
import os
import subprocess
import sys
import tempfile
import time

from tests.benchmarks.timing import race, row, table

ROUNDS = 2000
BURST = 20_000
# It opens a session, never ends its turn, and sends as many chunks as a line of digits asks for.
AGENT = """
import json, sys
update = {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "Some words. "}}
chunk = json.dumps({"jsonrpc": "2.0", "method": "session/update", "params": {"sessionId": "s", "update": update}})
for line in sys.stdin:
    if line[0].isdigit():
        print("\\n".join([chunk] * int(line)), flush=True)
    elif "session/new" in line:
        print(json.dumps({"jsonrpc": "2.0", "id": 1, "result": {"sessionId": "s"}}), flush=True)
"""


class Editor:
    def __init__(self, folder, *proxy):
        command, environment = [*proxy, sys.executable, "-c", AGENT], {**os.environ, "JEV_STATE_DIR": f"{folder}/state"}
        began = time.perf_counter()
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        self.exchange(json.dumps({"id": 1, "method": "session/new", "params": {"cwd": folder}}), 1)
        self.start_ms = (time.perf_counter() - began) * 1000
        self.exchange(json.dumps({"id": 2, "method": "session/prompt", "params": {"sessionId": "s", "prompt": []}}), 0)

    def exchange(self, line, replies):
        self.process.stdin.write(line.encode() + b"\n")
        self.process.stdin.flush()
        for _ in range(replies):
            assert self.process.stdout.readline()

    def chunks(self, count):
        return lambda: self.exchange(str(count), count)


def main():
    with tempfile.TemporaryDirectory() as folder:
        both = Editor(folder), Editor(folder, sys.executable, "-m", "jev_server", "acp", "--")
        table("Milliseconds", "Without the proxy", "With it")
        row("From the start to a session", *(each.start_ms for each in both))
        row("A line to the agent, and a chunk back", *race(ROUNDS, *(each.chunks(1) for each in both)))
        row(f"{BURST:,} chunks at once", *race(3, *(each.chunks(BURST) for each in both)))
        for each in both:
            each.process.communicate()


if __name__ == "__main__":
    main()
