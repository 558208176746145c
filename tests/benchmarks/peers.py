"""The command that `install` writes, beside other supervisors' hooks, on the same payloads and the same session.

The peers are installed under `JEV_TEST_CACHE`. They run with no network, an empty environment and a fresh home.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path

from jev_server.hook import exchange
from jev_server.hosts.install.hooks import hook_command
from tests.benchmarks.timing import race, row, table
from tests.support.repository import make_repository, write_files
from tests.transcripts import Claude

PYTHON_PEERS = ("proof-of-done==0.1.1", "azet-guard==0.2.0")
NODE_PEER = "cc-safety-net@2.4.5"
PROOF_OF_DONE = "import sys; from proof_of_done.hook import main; sys.exit(main())"
ROUNDS = 30
serial = count()


def install(folder):
    if not (folder / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin/pip", "install", "--quiet", *PYTHON_PEERS], check=True)
        subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, NODE_PEER], check=True)
        (folder / "ready").touch()


class Session:
    """One session, told to the resident server event by event and written as a transcript for the peers."""

    def __init__(self, home, commands):
        self.home, self.id = home, f"session{next(serial)}"
        self.project = make_repository(home / self.id)
        self.path = home / f"{self.id}.jsonl"
        transcript = Claude(self.id, str(self.project)).ask("Fix the discount.")
        self.hook(hook_command("claude"), "UserPromptSubmit", prompt="Fix the discount.")()
        for number in range(commands):
            command = f"pytest -q -k case{number}" if number % 10 == 0 else f"grep -rn rate{number} shop"
            output = "shop/price.py:2:    return gross * 0.9\n" * 40 + "1 passed in 0.02s\n" * (number % 10 == 0)
            transcript.run(command, output)
            self._tell("Bash", {"command": command}, {"stdout": output})
        edit = {"file_path": f"{self.project}/shop/price.py", "old_string": "0.9", "new_string": "0.8"}
        write_files(self.project, {"shop/price.py": "def net(gross):\n    return gross * 0.8\n"})
        self._tell("Edit", edit, {})
        self._tell("Bash", {"command": "pytest -q"}, {"stdout": "3 passed in 0.02s"})
        transcript.edit("shop/price.py", "0.9", "0.8").run("pytest -q", "3 passed in 0.02s").save(self.path)

    def payload(self, event, **more):
        shared = {"session_id": self.id, "cwd": str(self.project), "transcript_path": str(self.path)}
        return json.dumps({**shared, "hook_event_name": event, "tool_use_id": f"call{next(serial)}", **more}).encode()

    def hook(self, command, event, **more):
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.home), "LANG": "C.UTF-8"}
        environment |= {"JEV_STATE_DIR": str(self.home / "state"), "JEV_IDLE_EXIT_S": "20"}
        options = {"shell": True, "env": environment, "cwd": self.project, "capture_output": True}

        def run():
            done = subprocess.run(command, input=self.payload(event, **more), **options)
            assert done.returncode in (0, 2), done.stderr

        return run

    def _tell(self, tool, given, response):
        payload = self.payload("PostToolUse", tool_name=tool, tool_input=given, tool_response=response)
        assert exchange(str(self.home / "state/resident"), "claude", payload)


def compare(peers, home):
    python, ours = peers / "bin/python", hook_command("claude")
    safety_net = f"{shutil.which('node')} {peers}/node_modules/cc-safety-net/dist/bin/cc-safety-net.js hook -cc"
    table("Event", "Peer", "Peer, ms", "jev-server, ms", "Times faster")

    def versus(name, peer, command, session, event, **more):
        theirs, mine = race(ROUNDS, session.hook(command, event, **more), session.hook(ours, event, **more))
        row(name, peer, theirs, mine, theirs / mine)

    short = Session(home, 0)
    for name, command in (("allowed", "git status && pytest -q"), ("objected to", "git push --force origin main")):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        versus(f"Before a tool, {name}", "azet-guard", f"{python} -m azet_guard hook", short, "PreToolUse", **call)
        versus(f"Before a tool, {name}", "cc-safety-net", safety_net, short, "PreToolUse", **call)
    proof = f"{python} -c '{PROOF_OF_DONE}' stop --data-dir {home}/proof"
    stop = {"last_assistant_message": "Fixed the discount. All tests pass.", "stop_hook_active": False}
    versus("A stop that claims a pass", "proof-of-done", proof, short, "Stop", **stop)
    versus("The same after 3,000 commands", "proof-of-done", proof, Session(home, 3000), "Stop", **stop)


def main():
    peers = Path(os.environ.get("JEV_TEST_CACHE", ".cache"), "peers").absolute()
    install(peers)
    subprocess.run(["unshare", "--map-root-user", "--net", sys.executable, "-m", __spec__.name, peers], check=True)


if __name__ == "__main__":
    if len(sys.argv) == 1:
        main()
    else:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            compare(Path(sys.argv[1]), Path(folder))
