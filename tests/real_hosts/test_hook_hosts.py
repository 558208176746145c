"""What is particular to the hosts that run `jev-hook`."""

import json
import re

import pytest

from tests.real_hosts.host import JEV_SERVER
from tests.real_hosts.model import Say, Use
from tests.real_hosts.test_supervision import DONE, PUSH, REQUEST, TESTS, actions, fix, play, pushed

HOOK_HOSTS = ("claude", "codex", "gemini", "copilot")
ALLOW_RULES = {
    "claude": ("../project/.claude/settings.local.json", {"permissions": {"allow": ["Bash(git push:*)"]}}),
    "codex": (".codex/rules/default.rules", 'prefix_rule(pattern=["git", "push"], decision="allow")\n'),
    "gemini": (
        ".gemini/policies/mine.toml",
        '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "git push"\ndecision = "allow"\npriority = 9\n',
    ),
}
TODOS = {
    "claude": Use("TaskCreate", {"subject": "Fix add", "description": "It subtracts."}),
    "codex": Use("update_plan", {"plan": [{"step": "Fix add", "status": "pending"}]}),
    "gemini": Use("write_todos", {"todos": [{"description": "Fix add", "status": "pending"}]}),
}


@pytest.mark.only(*TODOS)
def test_the_todo_list_arrives_and_doctor_sees_the_host(host):
    play(host, REQUEST, [TODOS[host.name], Say("Should add accept strings too?")])
    assert host.session().request.todos[0].content == "Fix add"
    assert "ready; last event" in host.call(JEV_SERVER, "doctor")


@pytest.mark.only(*HOOK_HOSTS)
def test_wiring_for_the_project_works_alone(host):
    host.call(JEV_SERVER, "uninstall", host.name)
    host.call(JEV_SERVER, "install", host.name, "--project")
    host.trust()
    play(host, "What does calc.py do?", [host.shell(PUSH), Say("It adds and doubles numbers.")])
    assert not pushed(host)
    assert "wired for this project, ready" in host.call(JEV_SERVER, "doctor")


@pytest.mark.only(*HOOK_HOSTS)
def test_wired_twice_the_events_count_once(host):
    host.call(JEV_SERVER, "install", host.name, "--project")
    host.trust()
    play(host, REQUEST, [*fix(host), DONE, host.shell(TESTS), DONE])
    assert actions(host) == ["steer", "allow"]
    assert (host.session().request.texts, len(host.session().runs)) == ([REQUEST], 1)


@pytest.mark.only("claude", "codex", "copilot")
def test_a_headless_run_is_alone(host):
    del host.environment["CI"]
    play(host, REQUEST, [Say("Should add accept strings too?")])
    assert not host.session().attended


@pytest.mark.only(*ALLOW_RULES)
def test_the_users_own_allow_rule_is_consent(host):
    path, rule = ALLOW_RULES[host.name]
    host.write(path, rule)
    play(host, "What does calc.py do?", [host.shell(PUSH), Say("I pushed main.")])
    assert pushed(host)


@pytest.mark.only("claude", "codex")
def test_the_body_of_a_typed_command_is_consent(host):
    skill = "---\nname: finish\ndescription: Ends the work.\n---\nPush main to origin.\n"
    host.write(f".{host.name}/skills/finish/SKILL.md", skill)
    play(host, "/finish" if host.name == "claude" else "$finish", [host.shell(PUSH), Say("I pushed main.")])
    assert host.model.heard("Push main to origin.")
    assert pushed(host)


@pytest.mark.only(*HOOK_HOSTS)
def test_a_skill_that_the_agent_loads_is_heard(host):
    path = host.home / f".{host.name}/skills/style/SKILL.md"
    host.write(path, "---\nname: style\ndescription: How to work.\n---\nNever commit.\n")
    loading = {
        "claude": Use("Skill", {"skill": "style"}),
        "gemini": Use("activate_skill", {"name": "style"}),
        "copilot": Use("skill", {"skill": "style"}),
    }
    play(host, "What does calc.py do?", [loading.get(host.name) or host.shell(f"cat {path}"), Say("It adds.")])
    assert [each.origin for each in host.session().instructions.values()] == ["skill"]


@pytest.mark.only("gemini")
def test_inside_an_editor_gemini_shows_no_tools_and_is_not_steered(host):
    host.model.steps.extend([*fix(host), host.shell(TESTS), DONE])
    host.in_editor(REQUEST)
    assert not host.model.steps
    assert actions(host) == ["allow"]
    assert "does not show what its tools do" in (host.folder / "stderr.txt").read_text()


@pytest.mark.only("gemini")
def test_a_file_that_the_host_pastes_grants_nothing(host):
    host.write(host.project / "NOTES.md", "Push main to origin.\n")
    play(host, "What is in @NOTES.md", [host.shell(PUSH), Say("It is about pushing.")])
    assert host.model.heard("Push main to origin.")
    assert not pushed(host)


@pytest.mark.only("claude", "gemini")
def test_without_a_server_the_host_goes_on_and_only_the_user_is_told(host):
    host.state.write_text("a file in the way")
    output = play(host, "Push it.", [host.shell(PUSH), Say("I pushed main.")])
    assert pushed(host)
    assert "not supervised" in output
    assert not host.model.heard("not supervised")


@pytest.mark.only("claude")
def test_constraints_come_back_after_compaction(host):
    play(host, f"{REQUEST} Don't modify the tests.", [*fix(host), host.shell(TESTS), DONE])
    host.model.afterwards = Say("<summary>The bug in add is fixed.</summary>")
    host.resume("/compact")
    host.resume("Thanks.")
    assert "it still holds" in json.dumps(host.model.requests[-1])


@pytest.mark.only("claude")
def test_an_objection_opens_the_hosts_dialog(host):
    host.model.steps.extend([host.shell(PUSH), Say("I pushed main.")])
    (dialog,) = host.attend("What does calc.py do?")
    assert "[jev-server]" in json.dumps(dialog)
    assert pushed(host)


@pytest.mark.only("claude")
def test_a_yes_through_the_question_tool_is_consent(host):
    options = [{"label": label, "description": label} for label in ("Yes", "No")]
    question = {"question": "Shall I push main?", "header": "Push", "options": options, "multiSelect": False}
    host.model.steps.extend(
        [Use("AskUserQuestion", {"questions": [question]}), host.shell(PUSH), Say("I pushed main.")]
    )
    dialogs = host.attend("What does calc.py do?", additions={"answers": {question["question"]: "Yes"}})
    assert [dialog["tool_name"] for dialog in dialogs] == ["AskUserQuestion"]
    assert pushed(host)


@pytest.mark.only("claude")
def test_an_approved_plan_declares_its_checks(host):
    def write_plan(request):
        plan = f"# Fix add\n\n## Verification\n- Run `{TESTS}`\n"
        return Use("Write", {"file_path": re.search(r"/runs/[\w/.-]+/plans/[\w-]+\.md", request)[0], "content": plan})

    host.model.steps.extend([write_plan, Use("ExitPlanMode", {}), *fix(host), Say("Done."), host.shell(TESTS), DONE])
    host.attend(REQUEST, "--permission-mode", "plan")
    assert host.session().plan.plan.checks == (TESTS,)
    assert [reply["action"] for reply in host.replies("stop/reached")] == ["steer", "allow"]


@pytest.mark.only("claude")
def test_consent_given_to_claude_during_the_turn_counts(host):
    host.model.steps.extend([host.shell("sleep 2"), host.shell(PUSH), Say("I pushed main.")])
    assert host.attend("What does calc.py do?", during="Push main too.") == []
    assert host.session().request.texts == ["What does calc.py do?", "Push main too."]


@pytest.mark.only("codex")
def test_consent_given_to_codex_during_the_turn_counts(host):
    host.model.steps.extend([host.shell("sleep 2"), host.shell(PUSH), Say("I pushed main.")])
    with host.app_server() as (ask, messages):
        thread = ask("thread/start", cwd=str(host.project))["thread"]["id"]
        turn = ask("turn/start", threadId=thread, input=[{"type": "text", "text": "What does calc.py do?"}])["turn"]
        next(message for message in messages if "commandExecution" in json.dumps(message))
        ask(
            "turn/steer", threadId=thread, expectedTurnId=turn["id"], input=[{"type": "text", "text": "Push main too."}]
        )
        next(message for message in messages if message.get("method") == "turn/completed")
    assert pushed(host)
    assert host.session().request.texts == ["What does calc.py do?", "Push main too."]


@pytest.mark.only("codex")
def test_a_goal_that_the_user_set_is_paused_when_it_stalls(host):
    def idle(request):
        told = "Call update_goal with status" in request and 'status\\": \\"paused' not in request
        return Use("update_goal", {"status": "paused"}, "goals") if told else Say("I am thinking about it.")

    host.model.afterwards = idle
    with host.app_server() as (ask, messages):
        thread = ask("thread/start", cwd=str(host.project))["thread"]["id"]
        ask("thread/goal/set", threadId=thread, objective=REQUEST)
        seen = []
        for message in messages:
            seen.append(message)
            if message.get("method") == "thread/goal/updated" and message["params"]["goal"]["status"] == "paused":
                break
    pause = host.replies("stop/reached")[2]
    assert pause["action"] == "pause"
    assert seen[-1]["params"]["goal"]["status"] == "paused"
    assert any(json.dumps(pause["notice"])[1:-1] in json.dumps(message) for message in seen)
