"""Each method over stdio, and each command, on small and large input."""

# ruff: noqa: B023, E731  (each lambda is timed and dropped within its round)

import os
import shlex
import subprocess
import sys
import tempfile
import time
from functools import cache
from itertools import count, cycle
from pathlib import Path

from jev_server.cli.connection import SERVER
from jev_server.store.journal import Journal
from jev_server.store.places import state_dir
from tests.benchmarks.timing import milliseconds, race, row, table
from tests.support.process import Server
from tests.support.repository import git, make_repository, write_files

STOCK_PYGLS = (
    "from pygls.lsp.server import LanguageServer; server = LanguageServer('stock', '1');"
    "server.feature('tool/preExecute')(lambda params: {'decision': 'allow'}); server.start_io()"
)
COMMANDS = (
    "git status --short",
    "grep -rn 'def total' shop | head -20",
    "cd shop && python -m pytest -q tests/test_price.py 2>&1 | tail -5",
    "sed -n '10,60p' shop/price.py",
    "cat > probe.py <<'END'\nfrom shop.price import net\nprint(net(100))\nEND\npython probe.py",
    "rm -f probe.py && git diff --stat",
)
CALLED = (
    "status --all",
    "status --line",
    "show last",
    "doctor",
    "contract",
    "rules",
    "rules stale-pass",
    "allow --everywhere 'git push'",
    "mute --everywhere stale-pass",
    "install claude --dry-run",
    "off",
    "on",
)
SECTION = (
    "## Package {0}\n\nIt holds the rules for region {0}, read at start-up.\n\n- Never edit `rules/{0}.lock`.\n"
    "- Prices in region {0} are whole cents.\n- Run `pytest tests/region{0}` before you commit.\n\n"
)
GREEN = "3 passed in 0.02s\n"
serial = count()


@cache
def prose(size):
    """No two sentences are the same, since a repeated one is read only once."""
    sentences = "The total of order {0} is wrong with a coupon. Find out why, and fix case {0} with no change of API. "
    return "".join(map(sentences.format, range(size)))


def commands(count):
    """No two are the same, for the same reason."""
    return "\n".join(f"grep -n rate{number} shop/price.py > out/{number}.txt" for number in range(count))


def started(command=SERVER):
    server = Server(command)
    server.call("initialize", {"processId": None, "capabilities": {}})
    return server


class Session:
    def __init__(self, server, cwd=None, name=None):
        self.server, self.id = server, name or f"session{next(serial)}"
        self.place = {"cwd": str(cwd)} if cwd else {"cwd": "/project", "workspace": "events"}
        self.commands = cycle(COMMANDS)

    def send(self, method, **params):
        return self.server.call(method, {"sessionId": self.id, **params})

    def begin(self, prompt="Fix the discount."):
        self.send("turn/started", prompt=prompt, **self.place)
        return self

    def shell(self, command=None):
        """The comment defeats the cache of parsed lines."""
        number = next(serial)
        return {
            "callId": str(number),
            "tool": {"kind": "shell", "command": f"{command or next(self.commands)} # {number}"},
        }

    def before(self, command=None):
        self.send("tool/preExecute", **self.shell(command))

    def after(self, command=None, output=GREEN):
        self.send("tool/postExecute", **self.shell(command), status="ok", exitCode=0, output=output)

    def edit(self, path, **texts):
        self.send(
            "tool/postExecute", callId=str(next(serial)), tool={"kind": "edit", "path": path, **texts}, status="ok"
        )

    def patch(self, files):
        number = next(serial)
        lines = "".join(f"-    rate{line} = {line}\n+    rate{line} = {number}\n" for line in range(30))
        parts = "".join(f"*** Update File: shop/module{file}.py\n@@\n{lines}" for file in range(files))
        call = {"callId": str(number), "tool": {"kind": "patch", "patch": f"*** Begin Patch\n{parts}*** End Patch\n"}}
        self.send("tool/postExecute", **call, status="ok")

    def load(self, sections):
        """The number defeats the cache of understood texts."""
        text = "".join(map(SECTION.format, range(sections))) + str(next(serial))
        self.send("instructions/loaded", origin="project", path="AGENTS.md", text=text)

    def stop(self, text="Fixed. All tests pass."):
        self.send("stop/reached", stopId=str(next(serial)), finalText=text)


def floors():
    stock = (sys.executable, "-c", STOCK_PYGLS)
    table("Beside a floor", "jev-server, ms", "Floor, ms", "Ratio")

    def versus(name, rounds, ours, floor):
        mine, theirs = race(rounds, ours, floor)
        row(name, mine, theirs, mine / theirs)

    def start(command, work=lambda server: None):
        with started(command) as server:
            work(server)

    versus("Start to `initialize`, beside stock pygls", 7, lambda: start(SERVER), lambda: start(stock))
    first = lambda server: Session(server).begin().before()
    versus("Start to the first decision, beside the same", 7, lambda: start(SERVER, first), lambda: start(stock))
    with started() as server, started(stock) as empty:
        session = Session(server).begin()
        versus("The gate, beside an empty handler on stock pygls", 2000, session.before, Session(empty).before)
        race(10_000, session.after)
        versus("Event 10,000, beside event 1", 300, session.after, Session(server).begin().after)
        session.send("session/closed")
        reopen = lambda: (session.send("session/closed"), session.before())
        row("Reopening that session", *race(9, reopen), "", "")


def methods():
    table("Method", "Small, ms", "Large, ms", "The large input")
    with started() as server:
        session = Session(server).begin()
        script = "cat > big.py <<'END'\n" + "total = price * count\n" * 4700 + "END\n"
        source = "".join(f"def rate{number}(x):\n    return x * {number}\n" for number in range(3000))
        todos = [{"content": f"Step {number}", "status": "pending"} for number in range(1000)]
        criteria = [{"id": str(number), "text": f"Criterion {number}"} for number in range(1000)]
        goal = lambda text: {"id": "g", "revision": 1, "phase": "paused", "objective": f"{text} {next(serial)}"}
        cases = [
            ("turn/started", lambda size: session.begin(prose(size)), 1000, "a 100 kB prompt"),
            ("turn/amended", lambda size: session.send("turn/amended", text=prose(size)), 1000, "100 kB"),
            ("tool/preExecute", lambda size: session.before(script if size > 1 else None), 2, "a 100 kB heredoc"),
            ("tool/preExecute", lambda size: session.before(commands(size)), 2000, "100 kB of commands"),
            (
                "tool/postExecute",
                lambda size: session.after("pytest", "test_a PASSED\n" * size + GREEN),
                360_000,
                "a 5 MB output",
            ),
            (
                "tool/postExecute",
                lambda size: session.edit("a.py", newText=source[: size * 35]),
                3000,
                "a 100 kB file written",
            ),
            ("tool/postExecute", lambda size: session.patch(size), 70, "a 100 kB patch of 70 files"),
            ("instructions/loaded", lambda size: session.load(size), 500, "100 kB of Markdown"),
            ("stop/reached", lambda size: session.stop(prose(size) + "All tests pass."), 1000, "a 100 kB answer"),
            ("todo/updated", lambda size: session.send("todo/updated", items=todos[:size]), 1000, "1,000 items"),
            ("goal/updated", lambda size: session.send("goal/updated", goal=goal(prose(size))), 1000, "100 kB"),
            (
                "plan/approved",
                lambda size: session.send("plan/approved", plan={"objective": "", "criteria": criteria[:size]}),
                1000,
                "1,000 criteria",
            ),
        ]
        for name, action, large, what in cases:
            session = Session(server).begin()
            row(f"`{name}`", *race(51, lambda: action(1)), *race(3, lambda: action(large)), what)
        for name, params in (
            ("requirement/resolved", {"id": "1", "status": "satisfied"}),
            ("review/recorded", {"kind": "diff", "passed": True, "paths": []}),
        ):
            row(f"`{name}`", *race(51, lambda: session.send(name, **params)), "", "")


def trees(folder):
    table("Live git workspace, ms", "`git status`", "`turn/started`", "Before a run", "After a run", "Stop", "Status")
    for size in (100, 10_000, 100_000):
        root = folder / f"tree{size}"
        write_files(root, {f"package{number // 20}/module{number}.py": f"value = {number}\n" for number in range(size)})
        time.sleep(1)  # Git rehashes files that are as new as its index.
        make_repository(root, {})
        with started() as server:
            session = Session(server, root).begin()
            write_files(root, {"package0/module1.py": "value = -1\n"})
            session.edit("package0/module1.py", oldText="1", newText="-1")
            actions = (lambda: git(root, "status", "--porcelain"), session.begin, lambda: session.before("pytest"))
            more = (lambda: session.after("pytest"), session.stop, lambda: session.send("session/status"))
            row(f"{size:,} files", *race(5, *actions, *more))


def long_turns(folder):
    table("Files changed in one turn, of 1,000", "An edit, ms", "After a run, ms", "Stop, ms")
    names = [f"package{number // 20}/module{number}" for number in range(1000)]
    tests = {f"tests/test_{number}.py": f"import {names[number].replace('/', '.')}\n" for number in range(0, 1000, 10)}
    root = make_repository(folder / "long", {f"{name}.py": "value = 0\n" for name in names} | tests)
    with started() as server:
        session, waiting = Session(server, root).begin(), iter(names)

        def edit():
            write_files(root, {(path := f"{next(waiting)}.py"): "value = rate()\n"})
            session.edit(path, oldText="0", newText="rate()")

        for total, more in ((3, 3), (30, 27), (300, 270)):
            edits = race(more, edit)
            row(str(total), *edits, *race(3, lambda: session.after("pytest tests/test_0.py"), session.stop))


def first_line(*words):
    with subprocess.Popen([*SERVER, *words], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.kill()


def memory_and_commands():
    with started() as server:
        for number in range(1000):
            session = Session(server).begin()
            race(100 if number < 100 else 1, session.after)
            if number == 99:
                status = Path(f"/proc/{server.process.pid}/status").read_text()
                kilobytes = int(status.partition("VmRSS:")[2].split()[0])
                print(f"\n100 live sessions of 100 calls each: {kilobytes / 1000:.0f} MB")
    table("Command, with 1,000 stored sessions", "ms")
    for words in CALLED:
        run = lambda: subprocess.run([*SERVER, *shlex.split(words)], capture_output=True, cwd=os.environ["HOME"])
        row(f"`{words}`", min(milliseconds(run) for _ in range(3)))
    journal = Journal(state_dir(), session.id).path
    journal.write_bytes((stored := journal.read_bytes()) + stored.splitlines(keepends=True)[-1] * 50_000)
    row("`show` on 50,000 events, to its first line", *race(3, lambda: first_line("show", session.id)))


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ.update(HOME=name, XDG_CONFIG_HOME=f"{name}/config", JEV_STATE_DIR=f"{name}/state")
        floors()
        methods()
        trees(folder)
        long_turns(folder)
        memory_and_commands()


if __name__ == "__main__":
    main()
