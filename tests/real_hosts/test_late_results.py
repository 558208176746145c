"""Claude Code and Codex do not wait for the hook after a call, and nothing is lost by that."""

import json
import time

import pytest

from jev_server.hosts.install.hooks import HOOK_FILES
from tests.real_hosts.drivers.claude import OPTIONS, PROGRAM
from tests.real_hosts.model import SUBTASK, Say, Use
from tests.real_hosts.screen import may_lose_a_key
from tests.real_hosts.test_supervision import DONE, REQUEST, TESTS, actions, fix, play

pytestmark = pytest.mark.only("claude", "codex")
only_claude = pytest.mark.only("claude")

UNSURE = Say("How should I go on?")
REFUSED, ANOTHER_WAY = "sed -i s/-/+/ calc.py", "cp other.py calc.py"


def change_settings(host, change):
    path = f".{host.name}/{HOOK_FILES[host.name].user_name}"
    settings = json.loads((host.home / path).read_text())
    change(settings)
    host.write(path, settings)
    host.trust()


def deny(host, program):
    change_settings(host, lambda settings: settings.update(permissions={"deny": [f"Bash({program}:*)"]}))
    host.write(host.project / "other.py", "x = 1\n")


def slow_results(settings):
    (handler,) = settings["hooks"]["PostToolUse"][0]["hooks"]
    assert handler["async"]
    handler["command"] = f"sleep 0.3; {handler['command']}"


def after_a_thought(step):
    return lambda request: time.sleep(1) or step


@pytest.mark.parametrize(("last", "action"), [("run", "allow"), ("edit", "steer")])
def test_calls_keep_their_order_when_results_are_slow(host, last, action):
    change_settings(host, slow_results)
    *read, edit = fix(host)
    *_, further = host.edit("calc.py", "    return a + a", "    return 2 * a")
    calls = [edit, further, host.shell(TESTS)] if last == "run" else [edit, host.shell(TESTS), further]
    play(host, REQUEST, [*read, calls, DONE] if host.name == "claude" else [*calls, DONE])
    assert actions(host)[0] == action
    assert [run.outcome for run in host.session().runs] == ["passed"]


@only_claude
@pytest.mark.parametrize("one_message", [False, True], ids=["in the next message", "in the same message"])
def test_a_refusal_is_known_by_the_next_call(host, one_message):
    deny(host, "sed")
    calls = [host.shell(REFUSED), host.shell(ANOTHER_WAY)]
    play(host, REQUEST, [calls, UNSURE] if one_message else [*calls, UNSURE])
    assert host.model.heard("just denied to another tool")
    assert "a - b" in (host.project / "calc.py").read_text()


@only_claude
def test_a_refusal_is_known_without_a_transcript(host):
    deny(host, "sed")
    host.model.steps.extend([host.shell(REFUSED), host.shell(ANOTHER_WAY), UNSURE])
    host.call(PROGRAM, "-p", REQUEST, "--no-session-persistence", *OPTIONS)
    assert host.model.heard("just denied to another tool")


@only_claude
def test_a_subagents_last_call_is_known_to_be_refused(host):
    deny(host, "python3")
    host.model.subagent_steps.extend([host.shell("python3 -m unittest"), host.hand_back()])
    play(host, REQUEST, [*host.delegate(f"{SUBTASK} run the tests."), after_a_thought(UNSURE)])
    assert [obstacle.reason for obstacle in host.session().request.obstacles] == ["denied"]


@only_claude
def test_a_read_is_on_record(host):
    play(host, REQUEST, [Use("Read", {"file_path": str(host.project / "calc.py")}), after_a_thought(UNSURE)])
    assert host.session().files[str(host.project / "calc.py")].read


@only_claude
@may_lose_a_key
def test_a_loop_of_searches_is_pointed_out_to_the_agent_alone(host):
    search = Use("Grep", {"pattern": "multiply"})
    host.model.steps.extend([*[search] * 4, after_a_thought(search), UNSURE])
    with host.screen("--allowedTools", "Grep") as screen:
        screen.type(REQUEST)
        screen.shows(UNSURE.text)
        assert not screen.has("PostToolUse") and not screen.has("jev-server")
    assert host.model.heard("You have done Grep 4 times")
