"""`jev-hook` and the resident server, as real processes."""

import io
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from jev_server import hook
from jev_server.hosts import launch

PROMPT = {"hook_event_name": "UserPromptSubmit", "prompt": "Explain the code."}
PUSH = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "git push"}}


class Machine:
    def __init__(self, folder):
        self.folder = folder
        # Too long for a socket's address.
        self.state = folder / ("a long name " * 10) / "state"
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "TMPDIR": str(folder)}
        self.environment |= {"JEV_STATE_DIR": str(self.state), "JEV_IDLE_EXIT_S": "30"}
        self.project = folder / "project"
        self.project.mkdir()

    def payload(self, event, session="s"):
        return json.dumps({"session_id": session, "cwd": str(self.project), **event}).encode()

    def start(self, script=hook.__file__, host="claude"):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(
            [sys.executable, "-I", "-S", script, host], env=self.environment, cwd=self.project, **pipes
        )

    def send(self, event, script=hook.__file__, session="s"):
        """Reading both pipes to their end also shows that the resident server does not hold them."""
        process = self.start(script)
        answer, errors = process.communicate(self.payload(event, session), timeout=25)
        assert (process.returncode, errors) == (0, b"")
        return json.loads(answer)

    @property
    def pid(self):
        return int((self.state / "resident/pid").read_text())

    def wait_until_gone(self):
        deadline = time.monotonic() + 20
        while (self.state / "resident/socket").exists():
            assert time.monotonic() < deadline
            time.sleep(0.02)


@pytest.fixture
def machine(tmp_path):
    machine = Machine(tmp_path)
    yield machine
    with suppress(OSError):
        if (machine.state / "resident/socket").exists():
            os.kill(machine.pid, signal.SIGTERM)


def asks(answer):
    return answer["hookSpecificOutput"]["permissionDecision"] == "ask"


def test_racing_hooks_start_one_private_server(machine):
    (machine.project / "asyncio.py").write_text("raise SystemExit('the project shadows a module')")
    racers = [machine.start() for _ in range(4)]
    for number, racer in enumerate(racers):
        racer.stdin.write(machine.payload(PROMPT, f"s{number}"))
        racer.stdin.close()
    for racer in racers:
        with racer:
            assert "systemMessage" not in json.load(racer.stdout)
    assert len(list(machine.state.glob("sessions/*.jsonl"))) == 4
    # A second server would have said here that it lost.
    assert (machine.state / "resident/log").read_text() == ""
    assert [(machine.state / name).stat().st_mode & 0o077 for name in ("resident", "resident/socket")] == [0, 0]


def test_a_session_outlives_a_killed_server_and_an_idle_one_exits(machine):
    machine.send(PROMPT)
    os.kill(machine.pid, signal.SIGKILL)
    machine.environment["JEV_IDLE_EXIT_S"] = "0.5"
    assert asks(machine.send(PUSH))
    machine.wait_until_gone()


def test_a_frozen_server_is_replaced(machine):
    machine.send(PROMPT)
    frozen = machine.pid
    os.kill(frozen, signal.SIGSTOP)
    impatient = machine.folder / "hook.py"
    impatient.write_text(Path(hook.__file__).read_text().replace("settimeout(10)", "settimeout(0.1)"))
    assert asks(machine.send(PUSH, impatient))
    assert machine.pid != frozen


def test_each_session_has_its_own_hooks_settings(machine):
    config = machine.folder / "line\nbreak/jev-server/config.toml"
    config.parent.mkdir(parents=True)
    config.write_text('allow = ["git push"]\n')
    machine.environment["XDG_CONFIG_HOME"] = str(config.parents[1])
    machine.send(PROMPT, session="trusting")
    assert machine.send(PUSH, session="trusting") == {}
    del machine.environment["XDG_CONFIG_HOME"]
    machine.send(PROMPT)
    assert asks(machine.send(PUSH))


def test_an_event_in_the_first_versions_form_is_served(machine, monkeypatch):
    machine.send(PROMPT)
    monkeypatch.chdir(machine.state / "resident")
    with socket.socket(socket.AF_UNIX) as server:
        server.connect("socket")
        server.sendall(b"claude\0/old/hook.py\0SOME_API_KEY=x\0" + machine.payload(PUSH))
        server.shutdown(socket.SHUT_WR)
        assert asks(json.loads(server.recv(65536)))


def test_it_serves_an_older_hook_and_gives_way_to_a_newer(machine):
    machine.send(PROMPT)
    first = machine.pid
    other = machine.folder / "other"
    other.mkdir()
    script = shutil.copy(hook.__file__, other)
    for version, stays in (("0.0.1", True), ("999.0", False)):
        (other / "__init__.py").write_text(f'__version__ = "{version}"\n')
        assert asks(machine.send(PUSH, script))
        assert (machine.pid == first) == stays


def test_a_key_set_after_it_started_reaches_the_judge(machine):
    config = machine.folder / ".config/jev-server/config.toml"
    config.parent.mkdir(parents=True)
    config.write_text('[judge]\nprovider = "jev"\nbaseUrl = "http://127.0.0.1:1"\n')
    machine.send(PROMPT)
    # A key that no service would take is refused by name, before anything is sent.
    machine.environment["TYPESAFE_API_KEY"] = "two words"
    todos = [{"content": content, "status": "completed"} for content in ("Read it", "Explain it")]
    machine.send({"hook_event_name": "PostToolUse", "tool_name": "TodoWrite", "tool_input": {"todos": todos}})
    answer = machine.send({"hook_event_name": "Stop", "last_assistant_message": "It adds numbers."})
    assert "TYPESAFE_API_KEY holds a space" in answer["systemMessage"]


def test_when_it_cannot_start_the_host_goes_on_and_the_user_is_told_once(machine):
    machine.state.parent.write_text("a file in the way")
    assert "not supervised" in machine.send(PROMPT)["systemMessage"]
    assert machine.send(PUSH) == {}


def test_an_unknown_host_is_no_refusal(machine):
    process = machine.start(host="vim")
    assert b"usage: jev-hook" in process.communicate(b"{}")[1]
    assert process.returncode == 1


def test_without_unix_sockets_the_hook_does_the_work(machine, monkeypatch, capsysbinary):
    monkeypatch.setenv("JEV_STATE_DIR", str(machine.state))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(machine.folder))
    monkeypatch.setattr(launch, "socket", type(socket)("a socket module without AF_UNIX"))
    for event in (PROMPT, PUSH):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(machine.payload(event))))
        assert launch.main("claude") == 0
        answer = capsysbinary.readouterr().out
    assert asks(json.loads(answer))
    assert not (machine.state / "resident").exists()


@pytest.mark.parametrize("variables", [{}, {"XDG_STATE_HOME": "/x"}, {"XDG_STATE_HOME": "/x", "JEV_STATE_DIR": "/é"}])
def test_the_hook_looks_where_the_server_listens(variables):
    code = "import jev_server.hook as h, jev_server.store.places as p; print(h.resident_folder(), p.state_dir())"
    printed = subprocess.check_output([sys.executable, "-c", code], env={"HOME": "/h", **variables}, text=True)
    folder, state = printed.split()
    assert Path(folder) == Path(state, "resident")
