"""CPU time to read a line and judge it, with nothing cached: `python -m tests.benchmarks.gate`."""

import statistics
import time

from jev_server.model.session import Session
from jev_server.model.wire import ShellTool
from jev_server.model.world import Project, World
from jev_server.shell.reader import read_line
from jev_server.supervision.gate import object_to

LINES = {
    "one command": "git status --short",
    "a list with a pipe": "cd api && uv run pytest -q tests/test_cart.py 2>&1 | tail -n 20",
    "a 100 kB heredoc": "cat > cart.py <<'EOF'\n" + "total = sum(item.price for item in items)\n" * 2400 + "EOF",
    "100 kB of commands": "touch a; " * 11_000,
}


def microseconds(line):
    session = Session("benchmark", cwd="/project", project=Project("/project"))
    read_line.cache_clear()
    began = time.thread_time_ns()
    object_to(session, ShellTool(line), World())
    return (time.thread_time_ns() - began) / 1000


if __name__ == "__main__":
    for name, line in LINES.items():
        times = [microseconds(line) for _ in range(1001 if len(line) < 1000 else 5)]
        print(f"{name}: {statistics.median(times):,.0f} µs")
