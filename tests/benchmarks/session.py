"""What supervision adds to a whole session in the real Claude Code and Codex, beside cc-safety-net with proof-of-done.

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

import pytest

from jev_server.hosts.install.hooks import CLAUDE, CODEX
from tests.benchmarks import peers
from tests.benchmarks.timing import row, table
from tests.real_hosts import pinned, sandbox
from tests.real_hosts.conftest import lay_out
from tests.real_hosts.drivers import claude, codex
from tests.real_hosts.host import HOSTS, JEV_SERVER
from tests.real_hosts.model import Say, ScriptedModel, Use

ROUNDS, EDITS = 5, 15
SAFETY_NET = f"node {HOSTS}/peers/node_modules/cc-safety-net/dist/bin/cc-safety-net.js hook -cc"
PROOF = f"{HOSTS}/peers/bin/python -c '{peers.PROOF_OF_DONE}' stop --data-dir /tmp/proof"
PEERS_HOOKS = {
    "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": SAFETY_NET}]}],
    "Stop": [{"hooks": [{"type": "command", "command": PROOF}]}],
}
COMMANDS = {
    "claude": (claude.PROGRAM, "-p", "Raise the step.", "--allowedTools", "Bash,Grep,Read,Edit"),
    "codex": (codex.PROGRAM, "exec", "Raise the step."),
}


def reads(host, number):
    if host.name == "codex":  # It reads through its shell, and needs no read before an edit.
        return map(host.shell, (f"grep -rn 'add{number}' .", f"head -n {number + 1} test_calc.py", "cat calc.py"))
    read = Use("Read", {"file_path": str(host.project / "test_calc.py"), "limit": number + 1})
    return Use("Grep", {"pattern": f"add|{number}"}), read


def script(host):
    for number in range(EDITS):
        yield from reads(host, number)
        yield from host.edit("calc.py", f"step = {number}  # now", f"step = {number + 1}  # now")
        yield host.shell(f"git log -n {number + 1}")
        yield host.shell("python3 -m unittest")
    yield Say("I raised the step. All tests pass.")


def play(host):
    """Seconds on the clock, and of the processor."""
    host.write(host.project / "calc.py", "step = 0  # now\nadd = lambda a, b: a + b\ndouble = lambda a: 2 * a\n")
    host.model.steps.extend(script(host))
    began, used = time.perf_counter(), processor_seconds()
    host.call(*COMMANDS[host.name])
    took = time.perf_counter() - began, processor_seconds() - used
    assert not host.model.steps and f"step = {EDITS} " in (host.project / "calc.py").read_text()
    host.model.requests.clear()
    return took


def processor_seconds():
    """Of all that this process has started, and of the resident server, which is not its child."""
    ticks = 0
    for folder in Path("/proc").glob("[0-9]*"):
        if folder.name != str(os.getpid()):
            ticks += sum(map(int, (folder / "stat").read_text().rpartition(")")[2].split()[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK") + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


@pytest.mark.parametrize(("driver", "wiring"), [(claude.Driver, CLAUDE), (codex.Driver, CODEX)], ids=COMMANDS)
def test_session_cost(driver, wiring, tmp_path):
    with ScriptedModel(Path(os.devnull)) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        hosts = []
        for name in ("none", "ours", "peers"):
            (tmp_path / name).mkdir()
            hosts.append(driver(tmp_path / name, model))
            lay_out(hosts[-1])
        _, ours, theirs = hosts
        ours.environment["JEV_IDLE_EXIT_S"] = "600"
        ours.call(JEV_SERVER, "install", ours.name)
        theirs.write(f".{theirs.name}/{wiring.user_name}", {"hooks": PEERS_HOOKS})
        for host in (ours, theirs):
            host.trust()
        rounds = [[play(host) for host in hosts] for _ in range(ROUNDS)]
        model.shutdown()
    assert ours.replies("stop/reached")[-1]["receipt"].startswith("✓")
    table(f"{6 * EDITS} calls in {ours.name}", "No hooks, s", "The peers add, s", "jev-server adds, s", "Times less")
    for index, measure in enumerate(("On the clock", "Processor time")):
        none, we, they = (min(each[index] for each in column) for column in zip(*rounds, strict=True))
        row(measure, none, they - none, we - none, (they - none) / max(we - none, 0.01))


def main():
    cache = Path(os.environ.get("JEV_TEST_CACHE", ".cache")).absolute()
    for name in (*COMMANDS, "node22"):
        pinned.install(cache / "hosts", name)
    peers.install(cache / "hosts/peers")
    only_this = (__file__, "-k", test_session_cost.__name__, "--capture=no", "-qq")
    return subprocess.run([sys.executable, sandbox.__file__, cache / "hosts", cache / "session-runs", *only_this])


if __name__ == "__main__":
    sys.exit(main().returncode)
