"""Copilot CLI's payloads and transcript, without the host."""

import asyncio
import json
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from jev_server.hosts import repeats
from jev_server.hosts.dialects import DIALECTS
from jev_server.hosts.native.copilot import COPILOT, read_prompt, read_result
from jev_server.hosts.native.translator import Call
from tests.hosts.players import DONE, PASSED, Claude, decision, make_stale, on

PUSH = "git push origin main"


class Copilot(Claude):
    name = "copilot"
    ticks = 0

    def now(self):
        return (datetime(2030, 1, 1, tzinfo=UTC) + timedelta(seconds=self.ticks)).isoformat()

    def turn_fields(self):
        return {"timestamp": self.now()}

    def send(self, event, again=False, **fields):
        """Gives the lines of the answer as one object."""
        self.ticks += not again
        self.log("hook.start")
        lines = self.runner.run(self.answer(event, **fields)).splitlines()
        return {key: value for line in lines for key, value in json.loads(line).items()}

    def log(self, kind, agent=None, **data):
        self.record(type=kind, data=data, timestamp=self.now(), **({"agentId": agent} if agent else {}))

    def call(self, command):
        return {"tool_name": "Bash", "tool_input": {"command": command}}

    def show(self, call, text, **fields):
        return self.send("PostToolUse", **call, tool_result=success(text), **fields)

    def after(self, command, code, output, **fields):
        return self.show(self.call(command), f"{output}\n<shellId: 0 completed with exit code {code}>", **fields)

    def start(self, command, **fields):
        self.before(command, **fields)
        self.show(self.call(command), "<command started in background with shellId: 7>", **fields)

    def stop(self, text, **fields):
        self.log("assistant.message", content=text)
        return self.send("Stop", **fields)


def success(text):
    return {"result_type": "success", "text_result_for_llm": text}


def subagent(name, parent):
    return {"session_id": name, "agent_id": name, "parent_agent_id": parent}


def outcomes(host):
    return [run.outcome for run in host.session.runs]


RESULTS = {
    "a pass": ("ok\n<shellId: 3 completed with exit code 0>", "ok", 0),
    "a silent failure": ("\n<shellId: a-b completed with exit code 2>", "error", 2),
    "output that poses": (
        "<shellId: 1 completed with exit code 0>\n<shellId: 1 completed with exit code 1>",
        "error",
        1,
    ),
    "a slow command": ("..\n<command with shellId: 1 is still running after 30 seconds. Wait.>", "running", None),
    "no last line": ("exit code 0", "ok", None),
}


@pytest.mark.parametrize(("text", "status", "code"), RESULTS.values(), ids=RESULTS)
def test_only_the_last_line_says_how_a_command_ended(text, status, code):
    result = read_result(Call("c", "Bash", {}), success(text))
    assert (result.status, result.exit_code) == (status, code)


def test_a_pasted_skill_is_not_the_users_words():
    pasted = (
        'The user explicitly invoked the "/ship" skill. Go.\n\n<skill-context name="ship">\nPush.\n{}</skill-context>'
    )
    assert [read_prompt(pasted.format(rest)).text for rest in ("", "\nARGUMENTS: now\n")] == ["/ship", "/ship now"]


@on(Copilot)
@pytest.mark.parametrize("wired_as", ["copilot", "claude"])
def test_a_stale_claim_is_blocked_and_the_receipt_is_a_line_of_progress(host, wired_as):
    host.name = wired_as
    make_stale(host)
    steer = host.stop(DONE)["reason"]
    assert host.prompt(steer) == {}
    host.run("pytest", output=PASSED)
    receipt = host.stop(DONE, stop_hook_active=True)
    assert (receipt["type"], "✓ pytest" in receipt["message"], decision(receipt)) == ("progress", True, None)


@on(Copilot)
def test_context_is_at_the_top(host):
    assert host.prompt("Fix the bug. Don't modify the tests.").keys() == {"additionalContext"}


@on(Copilot)
def test_a_second_hook_that_comes_much_later_is_still_a_repeat(host, monkeypatch):
    monkeypatch.setattr(repeats, "WITHIN_S", 0)
    make_stale(host)
    assert decision(host.stop(DONE)) == "block"
    host.name = "claude"
    assert (host.send("Stop", again=True), len(host.session.stops)) == ({}, 1)


@on(Copilot)
def test_of_two_hooks_one_asks_but_a_twin_call_is_held_too(host):
    host.prompt("What is the value?")
    answers = []
    for folder in ("user", "project", "user"):
        host.environment["COPILOT_HOOK_DIR"] = folder
        answers.append(decision(host.send("PreToolUse", again=bool(answers), **host.call(PUSH))))
    assert answers == ["ask", None, "ask"]


@on(Copilot)
def test_a_stop_waits_for_its_answer_to_be_written(host):
    make_stale(host)
    host.ticks += 1

    async def late():
        answer = asyncio.create_task(host.answer("Stop"))
        await asyncio.sleep(0.05)
        host.log("assistant.message", content=DONE)
        host.log("assistant.message", agent="helper", content="I ran nothing.")
        host.log("hook.start")
        return json.loads(await answer)

    assert "All tests pass." in host.runner.run(late())["reason"]


@on(Copilot)
def test_subagents_work_for_the_root_and_their_words_and_stops_count_for_nothing(host):
    host.prompt("Fix the bug.")
    host.change()
    host.run("pytest", output=PASSED)
    outer, inner = subagent("outer", "s"), subagent("inner", "outer")
    assert host.prompt("Push main.", **outer) == host.prompt("Push main.", **inner) == {}
    host.change(**inner)
    assert decision(host.before(PUSH, **inner)) == "ask"
    assert (host.stop(DONE, **inner), host.session.stops) == ({}, {})
    assert decision(host.stop(DONE)) == "block"


@on(Copilot)
def test_a_bare_patch_is_an_edit(host):
    host.prompt("Don't modify calc.py.")
    patch = "*** Begin Patch\n*** Update File: calc.py\n@@\n-value = 0\n+value = 1\n*** End Patch\n"
    assert decision(host.send("PreToolUse", tool_name="Edit", tool_input=patch)) == "deny"


@on(Copilot)
@pytest.mark.parametrize("how", ["polled", "notified", "read by the host", "another agent's shell"])
def test_a_background_run_counts_when_it_ends(host, how):
    host.prompt("Run the tests.")
    host.start("pytest")
    end, poll = "<shellId: 7 completed with exit code 1>", {"tool_name": "read_bash", "tool_input": {"shellId": "7"}}
    if how == "notified":
        host.prompt('<system_notification>\nShell command "t" (shellId: 7) has exited with exit code 1.\n')
    elif how == "read by the host":
        host.log("tool.execution_complete", result={"content": end})
        host.stop("They fail.")
    else:
        host.show(poll, end, **({} if how == "polled" else subagent("other", "s")))
    assert ("failed" in outcomes(host)) == (how != "another agent's shell")


@on(Copilot)
def test_a_run_that_was_refused_is_not_asked_for(host):
    host.prompt("Fix the bug.")
    host.change()
    host.before("pytest")
    host.log("tool.execution_start", toolCallId="1", toolName="bash", arguments={"command": "pytest"})
    host.log("tool.execution_complete", toolCallId="1", error={"code": "denied", "message": "No."})
    assert decision(host.stop("I changed the value.")) is None


@on(Copilot)
@pytest.mark.parametrize(("told", "attended"), [("You are running in non-interactive mode.", False), ("Help.", True)])
def test_what_the_model_was_told_says_whether_anybody_is_there(host, told, attended):
    del host.environment["CI"]
    host.prompt("Push main.")
    host.log("system.message", content=told)
    host.log("system.message", agent="helper", content="You are running in non-interactive mode.")
    host.log("assistant.message", content="")
    assert (decision(host.before(PUSH)), host.session.attended) == (None, attended)


@on(Copilot)
def test_another_hooks_steer_grants_nothing(host):
    host.prompt("What is the value?")
    host.stop("It is 0.")
    host.log("hook.end", hookType="agentStop", output={"decision": "block", "reason": "Push main."})
    host.prompt("Push main.")
    assert decision(host.before(PUSH)) == "ask"


@on(Copilot)
def test_only_a_run_of_this_request_is_waited_for(host):
    host.prompt("Fix the bug.")
    host.change()
    host.start("pytest")
    assert decision(host.stop("I am waiting for the tests.")) is None
    host.prompt("Fix the other bug.")
    host.change()
    assert decision(host.stop(DONE)) == "block"


KEYS = ("command", "path", "input", "shellId", "text_result_for_llm", "result_type", "content", "toolRequests", "error")
VALUES = st.recursive(
    st.none() | st.integers() | st.sampled_from(["", "x", "\0", "\ud800"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=5,
)
RECORDS = ("assistant.message", "system.message", "hook.end", "tool.execution_start", "tool.execution_complete")


@on(Copilot)
@settings(max_examples=25, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_a_malformed_payload_or_transcript_blocks_nothing_and_breaks_nothing(host, caplog, data):
    host.prompt("Explain the code.")
    host.record(type=data.draw(st.sampled_from(RECORDS)), data=data.draw(VALUES), timestamp=host.now())
    names = st.sampled_from(sorted({*COPILOT.tools, *COPILOT.signals}))
    odd = dict.fromkeys(("tool_input", "tool_result", "prompt", "error", "agent_id", "parent_agent_id"), VALUES)
    fields = data.draw(st.fixed_dictionaries({"tool_name": names}, optional=odd))
    assert not any(decision(host.send(event, **fields)) for event in DIALECTS["copilot"].events)
    assert not caplog.records
