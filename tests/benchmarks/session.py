"""What supervision adds to a whole session in the real Claude Code, beside cc-safety-net with proof-of-done.

Half of the calls only read, as in daily work. The model is a script that answers at once. The sessions run in the
sandbox of `tests/real_hosts`, which starts pytest, so the measurement has the form of a test.
"""

import os
import resource
import subprocess
import sys
import threading
import time
from pathlib import Path

from tests.benchmarks import peers
from tests.benchmarks.timing import row, table
from tests.real_hosts import pinned, sandbox
from tests.real_hosts.conftest import lay_out
from tests.real_hosts.drivers.claude import PROGRAM, Driver
from tests.real_hosts.host import HOSTS, JEV_SERVER
from tests.real_hosts.model import Say, ScriptedModel, Use

ROUNDS, EDITS = 5, 15
SAFETY_NET = f"node {HOSTS}/peers/node_modules/cc-safety-net/dist/bin/cc-safety-net.js hook -cc"
PROOF = f"{HOSTS}/peers/bin/python -c '{peers.PROOF_OF_DONE}' stop --data-dir /tmp/proof"
PEERS_HOOKS = {
    "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": SAFETY_NET}]}],
    "Stop": [{"hooks": [{"type": "command", "command": PROOF}]}],
}


def script(host):
    for number in range(EDITS):
        yield Use("Grep", {"pattern": f"add|{number}"})
        yield Use("Read", {"file_path": str(host.project / "test_calc.py"), "limit": number + 1})
        yield from host.edit("calc.py", f"step = {number}\n", f"step = {number + 1}\n")
        yield host.shell(f"git log -n {number + 1}")
        yield host.shell("python3 -m unittest")
    yield Say("I raised the step. All tests pass.")


def play(host):
    """Seconds on the clock, and of the processor."""
    host.write(host.project / "calc.py", "step = 0\nadd = lambda a, b: a + b\ndouble = lambda a: 2 * a\n")
    host.model.steps.extend(script(host))
    began, used = time.perf_counter(), processor_seconds()
    host.call(PROGRAM, "-p", "Raise the step.", "--allowedTools", "Bash,Grep,Read,Edit")
    took = time.perf_counter() - began, processor_seconds() - used
    assert not host.model.steps and f"step = {EDITS}\n" in (host.project / "calc.py").read_text()
    host.model.requests.clear()
    return took


def processor_seconds():
    """Of all that this process has started, and of the resident server, which is not its child."""
    ticks = 0
    for folder in Path("/proc").glob("[0-9]*"):
        if folder.name != str(os.getpid()):
            ticks += sum(map(int, (folder / "stat").read_text().rpartition(")")[2].split()[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK") + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def test_session_cost(tmp_path):
    with ScriptedModel(Path(os.devnull)) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        hosts = []
        for name in ("none", "ours", "peers"):
            (tmp_path / name).mkdir()
            hosts.append(Driver(tmp_path / name, model))
            lay_out(hosts[-1])
        hosts[1].environment["JEV_IDLE_EXIT_S"] = "600"
        hosts[1].call(JEV_SERVER, "install", "claude")
        hosts[2].write(".claude/settings.json", {"hooks": PEERS_HOOKS})
        rounds = [[play(host) for host in hosts] for _ in range(ROUNDS)]
        model.shutdown()
    assert hosts[1].replies("stop/reached")[-1]["receipt"].startswith("✓")
    table(f"A session of {6 * EDITS} calls", "No hooks, s", "The peers add, s", "jev-server adds, s", "Times less")
    for index, measure in enumerate(("On the clock", "Processor time")):
        none, ours, theirs = (min(each[index] for each in column) for column in zip(*rounds, strict=True))
        row(measure, none, theirs - none, ours - none, (theirs - none) / max(ours - none, 0.01))


def main():
    cache = Path(os.environ.get("JEV_TEST_CACHE", ".cache")).absolute()
    for name in ("claude", "node22"):
        pinned.install(cache / "hosts", name)
    peers.install(cache / "hosts/peers")
    only_this = (__file__, "-k", test_session_cost.__name__, "--capture=no", "-qq")
    return subprocess.run([sys.executable, sandbox.__file__, cache / "hosts", cache / "session-runs", *only_this])


if __name__ == "__main__":
    sys.exit(main().returncode)
