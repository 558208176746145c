"""What a CI job sees of a headless run, and wiring that a team has committed."""

import subprocess

import pytest

from tests.real_hosts.drivers.claude import OPTIONS, PROGRAM
from tests.real_hosts.host import JEV_SERVER
from tests.real_hosts.test_supervision import DONE, REQUEST, TESTS, actions, fix, play, stale_work


def finished(host, *command):
    streams = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
    return subprocess.run(command, cwd=host.project, env=host.environment, timeout=180, **streams)


@pytest.mark.only("claude")
def test_a_stale_done_fails_the_check_and_a_rerun_passes_it(host):
    host.call("git", "switch", "-c", "work")
    assert finished(host, JEV_SERVER, "report", "--check").returncode == 2

    host.model.steps.extend(stale_work(host))
    host.model.afterwards = DONE
    run = finished(host, PROGRAM, "-p", REQUEST, *OPTIONS[:4])
    assert (run.returncode, run.stdout.strip()) == (0, DONE.text)
    assert actions(host)[0] == "steer" and "unproven" in run.stderr
    host.call("git", "commit", "-qam", "Fix add")
    check = finished(host, JEV_SERVER, "report", "--check")
    assert check.returncode == 1 and "Stale" in check.stdout

    host.model.steps.append(host.shell(TESTS))
    assert "jev-server" not in finished(host, PROGRAM, "-p", "Run the tests.", *OPTIONS[:4]).stderr
    check = finished(host, JEV_SERVER, "report", "--check", "--markdown")
    assert check.returncode == 0 and "✓ tested: `calc.py`" in check.stdout and "2 sessions" in check.stdout


@pytest.mark.only("claude", "gemini")
@pytest.mark.parametrize("installed", [True, False])
def test_the_teams_wiring_supervises_those_who_have_it_and_blocks_nobody(host, installed):
    host.call(JEV_SERVER, "uninstall", host.name)
    host.call(JEV_SERVER, "install", host.name, "--team")
    if installed:
        host.environment["PATH"] += f":{JEV_SERVER.parent}"
    assert "not found" not in play(host, REQUEST, [*fix(host), host.shell(TESTS), DONE])
    assert "a + b" in (host.project / "calc.py").read_text()
    assert actions(host) == ["allow"] * installed
