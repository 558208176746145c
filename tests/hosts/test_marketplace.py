"""The plugin's hook, run as the hosts run it."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from jev_server.cli.main import run_command
from jev_server.hosts.dialects import DIALECTS

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the plugin needs sh")

FOLDER = Path(__file__).parents[2] / "editors/plugin"
HOOKS = json.loads((FOLDER / "hooks/hooks.json").read_text())["hooks"]
ROOTS = {"claude": (), "codex": ("PLUGIN_ROOT",), "copilot": ("PLUGIN_ROOT", "COPILOT_PLUGIN_ROOT")}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path / "a home"))
    monkeypatch.setenv("JEV_STATE_DIR", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a home/.local/bin").mkdir(parents=True)
    return tmp_path / "a home"


def fire(host, event="UserPromptSubmit", **inherited):
    environment = {"HOME": os.environ["HOME"], "PATH": "/usr/bin:/bin:.", "CLAUDE_PLUGIN_DATA": f"{Path.cwd()}/data"}
    environment |= inherited | dict.fromkeys(("CLAUDE_PLUGIN_ROOT", *ROOTS[host]), str(FOLDER))
    command = HOOKS[event][0]["hooks"][0]["command"]
    done = subprocess.run(command, shell=True, env=environment, input="payload", capture_output=True, text=True)
    assert done.returncode == 0
    return done.stdout


def stand_in(folder, script='echo >> asked; echo "echo $2; cat"'):
    """Its hook prints the host and the payload."""
    (folder / "jev-server").write_text(f"#!/bin/sh\n{script}\n")
    (folder / "jev-server").chmod(0o755)


def test_it_subscribes_to_every_event_of_its_hosts():
    assert set(HOOKS) == {event for host in ROOTS for event in DIALECTS[host].events}


@pytest.mark.parametrize("host", ROOTS)
def test_it_tells_the_host_and_asks_the_program_once(host, home):
    stand_in(home / ".local/bin")
    outer = {"PLUGIN_ROOT": "/another", "COPILOT_PLUGIN_ROOT": "/another"}
    assert fire(host) == fire(host, "Stop", **outer) == f"{host}\npayload"
    assert Path("asked").read_text() == "\n"


@pytest.mark.parametrize("host", ROOTS)
@pytest.mark.parametrize("fault", ["missing", "too old", "only in the project"])
def test_without_the_program_it_says_once_how_to_get_it(host, fault, home):
    if fault == "too old":
        stand_in(home / ".local/bin", "exit 2")
    elif fault == "only in the project":
        stand_in(Path.cwd())
    early, first, second = fire(host, "PreToolUse"), fire(host), fire(host)
    assert "pipx install" in json.loads(first)["message" if host == "copilot" else "systemMessage"]
    assert early == second == ""


def test_a_kept_command_that_fails_blocks_nothing_and_is_asked_for_again(home):
    stand_in(home / ".local/bin", "cat line")
    Path("line").write_text("/gone/python hook.py")
    assert fire("copilot", "PreToolUse") == ""
    Path("line").write_text("cat")
    assert fire("copilot", "PreToolUse") == "payload"


@pytest.mark.parametrize("host", ROOTS)
def test_it_stands_back_while_the_user_has_wired_the_host(host, home):
    stand_in(home / ".local/bin")
    run_command(["install", host])
    assert fire(host) == ""
    run_command(["uninstall", host])
    assert fire(host) == f"{host}\npayload"


def test_the_printed_hook_is_the_wired_one(home, capsys):
    run_command(["install", "copilot", "--print-hook"])
    line, wiring = capsys.readouterr().out.strip(), home / ".copilot/hooks/jev-server.json"
    assert not wiring.exists()
    run_command(["install", "copilot"])
    assert json.loads(wiring.read_text())["hooks"]["Stop"][0]["hooks"][0]["command"] == f"{line} ; exit 0"
    run_command(["uninstall", "copilot"])
    assert not wiring.exists()


def test_doctor_sees_the_plugin_and_that_codex_does_not_trust_it(home, capsys):
    stand_in(home / ".local/bin")
    (home / ".codex").mkdir()
    (home / ".codex/config.toml").write_text('[plugins."jev@jev-server"]\nenabled = true\n')
    assert run_command(["doctor"]) == 1
    shown = capsys.readouterr().out
    assert "has the plugin" in shown and "not trusted" in shown and "Nothing is supervised" not in shown
