"""Wiring that a team commits, and what `doctor` says of a project."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from jev_server.cli.main import run_command
from jev_server.hosts.install.hooks import TEAM_FILES

OWN_PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", OWN_PATH)
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def cli(capsys):
    def call(*words):
        run_command(list(words))
        return "".join(capsys.readouterr())

    return call


@pytest.mark.parametrize("host", TEAM_FILES)
def test_the_teams_wiring_names_no_path_and_blocks_nobody(host, cli):
    cli("install", host, "--team")
    text = (file := Path(TEAM_FILES[host].project_path)).read_text()
    (command,) = {hook["command"] for (group,) in json.loads(text)["hooks"].values() for hook in group["hooks"]}
    assert "/" not in text.replace("/dev/null", "")
    without = subprocess.run(["/bin/sh", "-c", command], input=b"{}", capture_output=True, env={"PATH": "/nowhere"})
    assert (without.returncode, without.stdout, without.stderr) == (0, b"", b"")
    assert "wired for the team" in cli("doctor")
    cli("install", host, "--project")
    cli("uninstall", host, "--project")
    assert file.read_text() == text
    cli("uninstall", host, "--team")
    assert "jev-hook" not in file.read_text()


def test_doctor_tells_a_teammate_whose_path_lacks_the_hook(cli, monkeypatch):
    cli("install", "claude", "--team")
    assert run_command(["doctor"]) == 0
    monkeypatch.setenv("PATH", "/nowhere")
    assert "jev-hook is not on your PATH" in cli("doctor")


def test_a_plugin_has_no_team_wiring(cli):
    assert "--team is for claude, codex, gemini" in cli("install", "pi", "--team")
    assert not list(Path().iterdir())


def test_doctor_shows_what_the_project_sets_and_what_to_do_next(cli):
    Path("jev.toml").write_text('policy = "strict"\nchecks = ["make test", "rm -rf data"]\nprotect = ["db/"]\n')
    shown = cli("doctor")
    assert "jev.toml: policy strict; checks `make test`; protects db/" in shown
    assert "'rm -rf data' is no plain check" in shown and "Next, run `jev-server install" in shown
    cli("install", "claude")
    assert "Next, run" not in cli("doctor")
