"""A headless Claude Code run that ends unproven says so through the one hook whose failure is shown."""

import pytest

from tests.hosts.players import DONE, PASSED, Claude

pytestmark = pytest.mark.parametrize("host", [Claude], indirect=True)


def test_it_is_said_until_a_run_proves_the_work(host):
    assert host.send("SessionEnd", reason="other") == {}
    host.prompt("Fix the value.")
    host.change()
    host.stop(DONE)
    host.stop(DONE, stop_hook_active=True)
    assert "ends unproven. ! calc.py changed, not run" in host.send("SessionEnd", reason="other")["failure"]
    host.prompt("Run the tests.")
    host.run("pytest", 0, PASSED)
    host.stop(DONE)
    assert host.send("SessionEnd", reason="other") == {}


def test_a_person_has_had_the_receipt_already(host):
    del host.environment["CI"]
    host.prompt("Fix the value.")
    host.change()
    assert "not run" in host.stop("Changed it.")["systemMessage"]
    assert host.send("SessionEnd", reason="other") == {}
