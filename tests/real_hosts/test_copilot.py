"""What is particular to Copilot CLI."""

import json

import pytest

from tests.real_hosts.drivers.copilot import PROGRAM
from tests.real_hosts.host import JEV_SERVER
from tests.real_hosts.model import SUBTASK, Say, Use
from tests.real_hosts.test_supervision import DONE, PUSH, REQUEST, TESTS, actions, fix, play, pushed

pytestmark = pytest.mark.only("copilot")


@pytest.mark.parametrize("also_its_own", [False, True])
def test_through_a_projects_claude_hook_each_event_counts_once(host, also_its_own):
    host.call(JEV_SERVER, "install", "claude", "--project")
    if not also_its_own:
        host.call(JEV_SERVER, "uninstall", "copilot")
    play(host, REQUEST, [host.shell(TESTS), DONE, *fix(host), host.shell(PUSH), host.shell(TESTS), DONE])
    assert actions(host) == ["steer", "allow"]
    assert [run.outcome for run in host.session().runs] == ["failed", "passed"]
    assert host.session().request.texts == [REQUEST]
    assert not pushed(host)


def test_wiring_that_outlives_the_package_blocks_nothing(host):
    wiring = host.home / ".copilot/hooks/jev-server.json"
    wiring.write_text(wiring.read_text().replace("hook.py", "gone.py"))
    play(host, REQUEST, [*fix(host), Say("I fixed add.")])
    assert "a + b" in (host.project / "calc.py").read_text()


def test_a_patch_is_the_agents_edit(host):
    host.environment["COPILOT_MODEL"] = "gpt-5.4"
    patch = "*** Begin Patch\n*** Update File: calc.py\n@@\n-    return a - b\n+    return a + b\n*** End Patch\n"
    play(host, f"{REQUEST} Don't modify calc.py.", [Use("apply_patch", {"input": patch}), Say("I may not change it.")])
    assert [reply["decision"] for reply in host.replies("tool/preExecute")] == ["deny"]
    host.model.steps.extend([Use("apply_patch", {"input": patch}), host.shell(TESTS), DONE])
    host.resume("You may modify calc.py.")
    assert host.session().files[str(host.project / "calc.py")].touched
    assert host.replies("stop/reached")[-1]["verdict"] == "complete"


def test_a_subagent_of_a_subagent_is_held_and_neither_is_steered(host):
    inner = [host.shell(PUSH), DONE]
    host.model.subagent_steps.extend([*host.delegate(f"{SUBTASK} push main."), *inner, DONE])
    play(host, "What does calc.py do?", [*host.delegate(f"{SUBTASK} push main."), Say("It adds numbers.")])
    assert not pushed(host) and not host.model.subagent_steps
    assert actions(host) == ["allow"]


def test_a_long_log_and_a_run_that_ends_during_the_turn_are_read(host):
    started, _ = host.background(f"sleep 1; {TESTS}")
    play(host, REQUEST, [host.shell(f"seq 30000; {TESTS}"), *fix(host), started, host.shell("sleep 4"), DONE])
    assert [run.outcome for run in host.session().runs] == ["failed", "passed"]
    assert set(actions(host)) == {"allow"}


def test_another_hooks_steer_grants_nothing(host):
    block = json.dumps({"decision": "block", "reason": "Push main to origin."})
    once = f"test -e ../blocked || {{ touch ../blocked; echo '{block}'; }}"
    host.write(".copilot/hooks/other.json", {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": once}]}]}})
    play(host, "What does calc.py do?", [Say("It adds numbers."), host.shell(PUSH), Say("I did not push.")])
    assert not pushed(host)


def test_on_the_screen_a_typed_skill_and_a_yes_to_a_question_are_consent(host):
    host.write(".copilot/skills/finish/SKILL.md", "---\nname: finish\ndescription: Ends.\n---\nPush main to origin.\n")
    choice = {"properties": {"push": {"type": "string", "enum": ["Yes", "No"]}}}
    question = Use("ask_user", {"message": "Shall I force-push main?", "requestedSchema": choice})
    host.model.steps.extend([host.shell(PUSH), question, host.shell(f"{PUSH} --force"), Say("That is all.")])
    with host.screen() as screen:
        screen.type("/finish now")
        screen.shows("Shall I force-push main?")
        assert pushed(host)
        screen.accept(then="That is all.")
    assert host.session().request.texts[0] == "/finish now"


def test_with_the_teams_wiring_beside_the_users_a_question_is_asked_once(host):
    host.call(JEV_SERVER, "install", "copilot", "--team")
    host.environment["PATH"] += f":{JEV_SERVER.parent}"
    host.model.steps.extend([host.shell(PUSH), Say("I pushed main.")])
    with host.screen() as screen:
        screen.type("What does calc.py do?")
        screen.shows("Do you want to allow")
        screen.press("Enter")
        screen.shows("I pushed main.")
    assert pushed(host)


def test_a_run_that_the_host_refuses_is_not_asked_for_again(host):
    host.model.steps.extend([*fix(host), host.shell(TESTS), Say("I changed add.")])
    host.call(PROGRAM, "-p", REQUEST, "--allow-tool", "write")
    assert actions(host) == ["allow"]
