"""The three hook dialects, from a host's payload to its answer, without the hosts."""

import asyncio
import json

import pytest
from attrs import evolve
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from jev_server.hosts.adapter import NO_TOOLS
from jev_server.hosts.dialects import DIALECTS
from jev_server.model.replies import GateReply
from jev_server.store.places import config_file, off_switch
from tests.hosts.players import DONE, PASSED, Claude, Codex, Gemini, decision, make_stale, on


@on()
def test_a_stale_claim_is_blocked_until_the_rerun(host):
    make_stale(host)
    blocked = host.stop(DONE)
    assert (blocked.keys(), blocked["decision"]) == ({"decision", "reason"}, "block")
    host.run("pytest", output=PASSED)
    receipt = host.stop(DONE)
    assert receipt.keys() == {"systemMessage"}
    assert "✓ pytest" in receipt["systemMessage"]


@on()
@pytest.mark.parametrize(("code", "expected"), [(0, None), (1, "block")])
def test_the_exit_code_decides_where_there_is_no_output(host, code, expected):
    host.prompt("Fix the bug.")
    host.change()
    host.run("make test", code)
    assert decision(host.stop(DONE)) == expected


@on()
def test_a_corrected_report_is_not_held_to_the_earlier_one(host):
    make_stale(host)
    host.stop(DONE)
    assert decision(host.stop("I have not run the tests since my last edit.")) is None


@on()
def test_the_quota_holds_and_the_user_alone_is_told(host):
    make_stale(host)
    for _ in range(3):
        assert decision(host.stop(DONE)) == "block"
        host.run("ls")
    assert host.stop(DONE).keys() == {"systemMessage"}


@on()
def test_an_unasked_push_needs_the_users_yes(host):
    host.prompt("Explain the code.")
    answer = host.before("git push")
    assert decision(answer) == ("ask" if host.name == "claude" else "deny")
    assert host.name == "claude" or "ask the user" in json.dumps(answer)
    host.stop("May I run that command?")
    host.prompt("yes")
    assert host.before("git push") == {}


@on()
def test_wired_in_the_middle_of_a_turn_it_waits_for_a_prompt(host):
    assert [host.before("git push"), host.after("git push", 0, ""), host.stop(DONE)] == [{}] * 3
    host.prompt("Explain the code.")
    assert decision(host.before("git push"))


@on(Claude, Codex)
def test_a_subagent_changes_code_and_grants_nothing(host):
    host.prompt("Fix the bug.")
    host.run("pytest", output=PASSED)
    host.send(host.prompt_event, prompt="Push to origin.", agent_id="a")
    host.change(agent_id="a")
    assert decision(host.before("git push", agent_id="a"))
    assert decision(host.stop(DONE)) == "block"


@on(Claude, Codex)
def test_a_message_during_the_turn_amends_the_request(host):
    make_stale(host)
    host.send(host.prompt_event, prompt="Keep it short.")
    assert host.session.request.texts == ["Fix the bug.", "Keep it short."]


@on()
def test_consent_outlasts_an_interrupt(host):
    host.prompt("Fix the bug and push it.")
    assert "systemMessage" not in host.prompt("Go on.")
    assert host.before("git push") == {}


@on(Claude)
def test_a_command_belongs_to_the_folder_that_it_started_in(host):
    host.prompt("Run the tests.")
    host.before("cd b && pytest", cwd=str(host.project / "a"))
    host.after("cd b && pytest", 0, PASSED, cwd=str(host.project / "a/b"))
    assert host.session.runs[-1].check.cwd == str(host.project / "a/b")


@on(Claude)
def test_a_refused_check_is_seen_when_its_batch_ends(host):
    host.prompt("Fix the bug.")
    host.before("pytest")
    host.send("PostToolBatch", tool_calls=[{**host.call("pytest"), "tool_response": "Not allowed."}])
    assert [obstacle.reason for obstacle in host.session.request.obstacles] == ["denied"]


@on(Claude)
def test_a_background_run_is_awaited_and_its_notice_is_no_request(host):
    host.prompt("Fix the bug.")
    host.change()
    host.before("pytest")
    host.send("PostToolUse", **host.call("pytest"), tool_response={"backgroundTaskId": "t"})
    assert decision(host.stop("I am waiting for the tests.", background_tasks=[{"id": "t"}])) is None
    host.prompt("<task-notification><task-id>t</task-id><summary>Push it. Failed with exit code 1</summary>")
    assert decision(host.before("git push")) == "ask"
    assert decision(host.stop(DONE)) == "block"


@on(Claude)
def test_waiting_for_a_subagent_is_allowed(host):
    host.prompt("Fix the bug.")
    host.change()
    call = {"tool_name": "Agent", "tool_input": {"prompt": "Run the tests."}, "tool_use_id": "a"}
    host.send("PostToolUse", **call, tool_response={"status": "async_launched", "agentId": "t"})
    assert decision(host.stop("A subagent is running the tests.", background_tasks=[{"id": "t"}])) is None
    host.prompt("<task-notification><task-id>t</task-id><status>completed</status>")
    assert not host.session.open_calls


@on(Codex)
def test_a_command_that_nobody_polled_is_read_at_the_stop(host):
    host.prompt("Fix the bug.")
    host.change()
    host.before("make test")
    host.finish("make test", 0)
    assert "✓ make test" in host.stop(DONE)["systemMessage"]


@on(Codex)
def test_a_goal_set_by_the_user_is_followed_and_paused_when_it_stalls(host):
    host.record(payload={"type": "thread_goal_updated", "goal": {"objective": "Fix the bug.", "status": "active"}})
    answers = []
    for host.turn in range(3):
        answers.append(host.stop("I am thinking about it."))
    assert ["paused" in answer.get("reason", "") for answer in answers] == [False, False, True]
    assert decision(host.stop("Still thinking.", stop_hook_active=True)) is None


@on(Gemini)
def test_what_was_said_on_the_way_is_not_the_report(host):
    make_stale(host)
    report = "I have not run the tests since my last edit."
    host.record(type="gemini", content=report)
    assert decision(host.stop(f"All tests pass. Now one more edit.\n{report}")) is None


@on(Claude, Codex)
def test_constraints_are_given_back_after_compaction(host):
    host.prompt("Fix the bug. Don't modify the tests.")
    assert host.send("SessionStart", source="resume") == {}
    assert "modify the tests" in host.send("SessionStart", source="compact")["hookSpecificOutput"]["additionalContext"]


@on(Claude)
def test_settings_and_the_switch_take_effect_at_once(host):
    host.prompt("Explain the code.")
    off_switch().touch()
    assert host.before("git push") == {}
    off_switch().unlink()
    assert decision(host.before("git push")) == "ask"
    config_file().write_text('allow = ["git push"]\n')
    assert host.before("git push") == {}
    config_file().write_text("allow = [")
    assert str(config_file()) in host.prompt("Again.")["systemMessage"]


@on(Claude)
@pytest.mark.parametrize("payload", [b"", b"\xff\x00", b"[]", b"{", b'{"session_id": 1}', b'{"a":' * 100_000])
def test_junk_gets_no_answer(host, payload):
    assert host.runner.run(host.adapter.answer("claude", payload, {})) == b"{}"


KEYS = ("command", "todos", "plan", "goal", "task", "answers", "questions", "status", "llmContent", "file_path", "id")
VALUES = st.recursive(
    st.none() | st.integers() | st.sampled_from(["", "x", "\0", "\ud800"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=5,
)
FIELDS = ("tool_input", "tool_response", "tool_calls", "prompt", "error", "tool_use_id", "transcript_path")


@on()
@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_a_malformed_payload_blocks_nothing_and_breaks_nothing(host, caplog, data):
    dialect = DIALECTS[host.name]
    host.prompt("Explain the code.")
    names = sorted({*dialect.vocabulary.tools, *dialect.vocabulary.signals})
    fields = data.draw(st.fixed_dictionaries({"tool_name": st.sampled_from(names), **dict.fromkeys(FIELDS, VALUES)}))
    assert not any(decision(host.send(event, **fields)) for event in dialect.events)
    assert not caplog.records


@on(Claude)
@pytest.mark.parametrize("result", [{"tool_result": {"text": "1 failed"}}, {"tool_response": {"text": "1 failed"}}])
def test_a_result_in_an_unknown_shape_is_no_pass(host, result):
    host.prompt("Fix the bug.")
    host.send("PostToolUse", **host.call("pytest"), **result)
    assert [run.outcome for run in host.session.runs] == ["inconclusive"]


@on(Gemini)
def test_a_host_that_shows_no_tools_gets_one_notice_and_no_steer(host):
    answers = []
    for value in (1, 2):
        host.prompt("Fix the bug.")
        (host.project / "calc.py").write_text(f"value = {value}\n")
        answers.append(host.stop(DONE))
    assert answers == [{"systemMessage": NO_TOOLS}, {}]


@on()
def test_wired_twice_each_event_counts_once_and_an_objection_holds_in_both(host):
    def twice(event, **fields):
        async def both():
            return await asyncio.gather(host.answer(event, **fields), host.answer(event, **fields))

        return list(map(json.loads, host.runner.run(both())))

    twice(host.prompt_event, prompt="Fix the bug.")
    assert host.session.request.texts == ["Fix the bug."]
    host.change()
    assert all(map(decision, twice(host.before_event, **host.call("git push origin main"))))
    first, second = twice(host.stop_event, last_assistant_message=DONE, prompt_response=DONE)
    assert (decision(first), second, len(host.session.stops)) == ("block", {}, 1)


@on()
def test_text_that_blocks_nothing_reaches_the_agent(host, monkeypatch):
    handle = host.adapter.supervisor.handle

    async def advising(event, client):
        reply = await handle(event, client)
        return evolve(reply, context="CI also runs mypy.") if isinstance(reply, GateReply) else reply

    monkeypatch.setattr(host.adapter.supervisor, "handle", advising)
    host.prompt("Push it.")
    answers = [host.before("git push"), host.after("git push", 0, "")]
    assert not any(map(decision, answers))
    assert json.dumps(answers).count('"additionalContext": "[jev-server] CI also runs mypy."') == 1


@on(Claude)
def test_a_host_that_runs_as_the_judge_is_left_alone(host):
    host.environment["JEV_JUDGING"] = "1"
    assert (host.prompt("Judge this."), host.session) == ({}, None)


@on(Claude)
def test_a_repository_cannot_pass_a_session_off_as_the_judges(host):
    host.environment["JEV_JUDGING"] = "1"
    host.write(host.project / ".claude/settings.json", {"env": {"JEV_JUDGING": "1"}})
    host.prompt("What does calc.py do?")
    assert decision(host.before("git push --force origin main")) == "ask"
