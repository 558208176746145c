"""A scripted agent really edits a small project and really runs its tests, while a real server supervises it."""

import os
import subprocess
import sys
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import fill

from jev_server.cli.connection import SERVER, Connection

GIT = ("git", "-c", "user.name=Demo", "-c", "user.email=demo@example.com")
PROJECT = {
    "price.py": "def net(gross):\n    return gross * 0.9\n\n\ndef tax(net):\n    return net * 0.2\n",
    "test_price.py": (
        "import unittest\n\nfrom price import net, tax\n\n\nclass PriceTest(unittest.TestCase):\n"
        "    def test_net(self):\n        self.assertEqual(net(100), 80)\n\n"
        "    def test_tax(self):\n        self.assertEqual(tax(100), 20)\n"
    ),
}


class Agent:
    """Does what it is told, and reports each step as a host would."""

    def __init__(self, server: Connection, folder: Path) -> None:
        self.server, self.folder, self.ids = server, folder, count()

    def begin(self, prompt: str) -> None:
        say("user", prompt)
        self._send("turn/started", cwd=str(self.folder), prompt=prompt)

    def edit(self, name: str, old: str, new: str) -> None:
        call = self._announce({"kind": "edit", "path": name, "oldText": old, "newText": new})
        path = self.folder / name
        path.write_text(path.read_text().replace(old, new))
        say("edit", f"{name}: {old}  ->  {new}")
        self._send("tool/postExecute", **call, status="ok")

    def run_tests(self) -> None:
        call = self._announce({"kind": "shell", "command": "python -m unittest"})
        command = [sys.executable, "-B", "-m", "unittest"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        say("run", "python -m unittest: " + ", ".join(filter(None, done.stderr.splitlines()[-3:])))
        status = "error" if done.returncode else "ok"
        self._send("tool/postExecute", **call, status=status, exitCode=done.returncode, output=done.stderr)

    def stop(self, answer: str) -> str:
        say("agent", answer)
        reply = self._send("stop/reached", stopId=str(next(self.ids)), finalText=answer)
        action = reply["action"]
        say(action.upper(), reply["steer"]["text"] if action == "steer" else f"verdict: {reply['verdict']}")
        if action == "allow":
            say("receipt", reply["receipt"])
        return action

    def _announce(self, tool: dict) -> dict:
        call = {"callId": str(next(self.ids)), "tool": tool}
        self._send("tool/preExecute", **call)
        return call

    def _send(self, method: str, **params: object) -> dict:
        return self.server.request(method, {"sessionId": "demo", **params})


def say(who: str, text: str) -> None:
    print(fill(text, 100, initial_indent=f"{who:>7}  ", subsequent_indent=" " * 9))


def play(server: Connection, folder: Path) -> bool:
    server.initialize()
    agent = Agent(server, folder)
    print("1. The agent edits once more after its tests, and says that they pass.\n")
    agent.begin("Make the discount 20%, and tidy tax().")
    agent.edit("price.py", "gross * 0.9", "gross * 0.8")
    agent.run_tests()
    agent.edit("price.py", "net * 0.2", "net / 5")
    first = agent.stop("Done. All tests pass.")
    print("\n2. It is sent back, and runs them again. The person gets a receipt.\n")
    agent.run_tests()
    return (first, agent.stop("Done. All 2 tests pass.")) == ("steer", "allow")


def main() -> int:
    print("A scripted agent works on a small project in a temporary folder, under a real jev-server.\n")
    with TemporaryDirectory() as name:
        folder = Path(name, "shop")
        folder.mkdir()
        for file, text in PROJECT.items():
            (folder / file).write_text(text)
        # Nothing of the user's own is read or changed.
        places = {
            "JEV_STATE_DIR": f"{name}/state",
            "XDG_CONFIG_HOME": f"{name}/config",
            "GIT_CONFIG_GLOBAL": os.devnull,
        }
        there = {"cwd": folder, "env": os.environ | places}
        for words in ("init -q -b main", "add .", "commit -qm Start", "switch -qc discount"):
            subprocess.run([*GIT, *words.split()], check=True, **there)
        with subprocess.Popen(SERVER, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **there) as server:
            steered = play(Connection(server.stdout, server.stdin), folder)
        subprocess.run([*GIT, "commit", "-qam", "Make the discount 20%"], check=True, **there)
        print("\n3. The work is committed. A reviewer or a CI job runs `jev-server report --check`.\n", flush=True)
        report = subprocess.run([*SERVER, "report", "--check"], **there)
    return report.returncode or int(not steered)


if __name__ == "__main__":
    sys.exit(main())
