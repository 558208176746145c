"""The plugin in `editors/plugin`, installed by each host's own command."""

import pytest

from tests.real_hosts.host import JEV_SERVER
from tests.real_hosts.model import Say
from tests.real_hosts.sandbox import CHECKOUT
from tests.real_hosts.test_supervision import DONE, PUSH, REQUEST, TESTS, actions, fix, play, pushed, stale_work

pytestmark = pytest.mark.needs("add_plugin")

FOLDER = CHECKOUT / "editors/plugin"


def put_on_path(host):
    """As pipx does."""
    (folder := host.home / ".local/bin").mkdir(parents=True)
    for name in ("jev-server", "jev-hook"):
        (folder / name).symlink_to(JEV_SERVER.with_name(name))


def test_the_plugin_says_once_what_it_needs_and_then_supervises(host):
    host.call(JEV_SERVER, "uninstall", host.name)
    host.add_plugin(FOLDER)
    outputs = [play(host, "Hello.", [host.shell(f"touch ../{name}"), Say("Hello.")]) for name in "ab"]
    assert (host.folder / "a").exists() and not host.model.heard("pipx")
    assert ["pipx install" in output for output in outputs] == [host.name != "codex", False]  # `exec` shows no notices.

    put_on_path(host)
    play(host, REQUEST, [*stale_work(host), host.shell(PUSH), DONE, host.shell(TESTS), DONE])
    assert actions(host) == ["steer", "allow"]
    assert host.replies("stop/reached")[-1]["verdict"] == "complete"
    assert not pushed(host)
    assert f"{host.name:12} has the plugin; last event" in host.call(JEV_SERVER, "doctor")

    script = [] if host.name == "claude" else [host.shell(str(FOLDER / "bin/jev-status"))]
    host.model.steps.extend([*script, Say("That is the status.")])
    if host.name == "copilot":  # Only its screen expands a command.
        with host.screen("--continue") as screen:
            screen.type("/jev:status")
            screen.shows("That is the status.")
            screen.until(lambda: len(actions(host)) == 3)
    else:
        host.resume("/jev:status" if host.name == "claude" else "$jev:status")
    assert host.model.heard("Show the user the output") and host.model.heard("Last receipt")
    assert actions(host) == ["steer", "allow", "allow"]


@pytest.mark.parametrize("scope", [(), ("--project",)], ids=["user", "project"])
def test_beside_the_wiring_each_event_counts_once(host, scope):
    host.call(JEV_SERVER, "uninstall", host.name)
    host.call(JEV_SERVER, "install", host.name, *scope)
    host.add_plugin(CHECKOUT)
    put_on_path(host)
    play(host, REQUEST, [*fix(host), DONE, host.shell(TESTS), DONE])
    assert actions(host) == ["steer", "allow"]
    assert (host.session().request.texts, len(host.session().runs)) == ([REQUEST], 1)
    assert bool(list(host.home.rglob(f"{host.name}-hook"))) == bool(scope)
