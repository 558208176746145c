"""Claude Code starts no hook before a read, and does not wait for the one after a batch. Nothing is lost by that."""

import json

import pytest

from tests.real_hosts.model import Say, Use
from tests.real_hosts.test_supervision import REQUEST, play

pytestmark = pytest.mark.only("claude")

UNSURE = Say("How should I go on?")


def test_a_refusal_is_known_by_the_next_call(host):
    settings = json.loads((host.home / ".claude/settings.json").read_text())
    host.write(".claude/settings.json", settings | {"permissions": {"deny": ["Bash(sed:*)"]}})
    host.write(host.project / "other.py", "x = 1\n")
    play(host, REQUEST, [host.shell("sed -i s/-/+/ calc.py"), host.shell("cp other.py calc.py"), UNSURE])
    assert host.model.heard("just denied to another tool")
    assert "a - b" in (host.project / "calc.py").read_text()


def test_a_read_is_on_record(host):
    play(host, REQUEST, [Use("Read", {"file_path": str(host.project / "calc.py")}), UNSURE])
    assert host.session().files[str(host.project / "calc.py")].read


def test_a_loop_of_searches_is_pointed_out(host):
    host.model.steps.extend([*[Use("Grep", {"pattern": "multiply"})] * 4, UNSURE])
    host.attend(REQUEST, "--allowedTools", "Grep")
    assert host.model.heard("You have done Grep 4 times")
