import asyncio
import json

import pytest

from jev_server.hosts import late_results
from tests.hosts.players import DONE, PASSED, Claude, Codex, decision, on

LATE = {"hooks": {"PostToolUse": [{"hooks": [{"type": "command", "command": "jev-hook claude", "async": True}]}]}}


@pytest.fixture(autouse=True)
def wired_late(host, monkeypatch):
    """With so much patience, an event that is held without need shows as one that has not been answered."""
    monkeypatch.setattr(late_results, "PATIENCE_S", 600)
    host.write(".claude/settings.json", LATE)
    host.write(".codex/hooks.json", LATE)
    host.record(type="user")
    host.prompt("Fix the bug.")


def overtake(host, early, result):
    """Sends an event and only then the result that came before it. Gives the answer, and whether it was held."""

    async def both():
        overtaking = asyncio.create_task(early)
        done, _ = await asyncio.wait([overtaking], timeout=0.2)
        await result
        return json.loads(await overtaking), not done

    return host.runner.run(both())


def result_of(host, command, output=""):
    if host.name == "codex":
        host.finish(command, 0, output)
    return host.answer("PostToolUse", **host.call(command), tool_response={"stdout": output})


def next_call(host, **fields):
    return host.answer("PreToolUse", **host.call("pytest -x") | {"tool_use_id": "next"}, **fields)


def unheld(host, event):
    return json.loads(host.runner.run(asyncio.wait_for(event, 60)))


def refuse(host):
    part = {"type": "tool_result", "tool_use_id": f"c{host.serial}", "is_error": True, "content": "Not allowed."}
    host.record(type="user", message={"content": [part]})


def obstacles(host):
    return [obstacle.reason for obstacle in host.session.request.obstacles]


@on(Claude, Codex)
def test_a_stop_is_judged_on_the_run_that_it_overtook(host):
    host.change()
    host.before("pytest")
    stop = host.answer("Stop", last_assistant_message=DONE)
    answer, held = overtake(host, stop, result_of(host, "pytest", PASSED))
    assert held and "2 passed on the final code" in answer["systemMessage"]


@on(Claude, Codex)
def test_a_call_waits_for_the_change_before_it(host):
    host.before("touch new.py")
    assert overtake(host, next_call(host), result_of(host, "touch new.py")) == ({}, True)


@on(Claude, Codex)
def test_a_call_does_not_wait_for_one_that_only_reads(host):
    host.before("git log")
    assert unheld(host, next_call(host)) == {}


@on(Claude, Codex)
def test_one_agent_does_not_wait_for_another(host):
    host.before("pytest")
    assert unheld(host, next_call(host, agent_id="helper")) == {}


@on(Claude, Codex)
def test_a_stop_does_not_wait_for_a_subagent_at_work(host):
    host.before("pytest", agent_id="helper")
    assert unheld(host, host.answer("Stop", last_assistant_message="I have started a helper.")) == {}
    assert obstacles(host) == []


@on(Claude)
@pytest.mark.parametrize("settings", ["{}", "[1]", "{"])
def test_nothing_is_held_where_the_host_awaits_results(host, settings):
    host.write(".claude/settings.json", settings)
    host.before("pytest")
    assert unheld(host, next_call(host)) == {}


@on(Claude)
def test_a_refusal_is_read_from_the_transcript(host):
    host.before("pytest")
    refuse(host)
    unheld(host, next_call(host))
    assert obstacles(host) == ["denied"]


@on(Claude)
def test_an_interrupted_call_is_no_refusal(host):
    host.before("sed -i s/0/1/ calc.py")
    refuse(host)
    host.prompt("Go on.")
    assert not host.session.consent.refused


@on(Claude)
@pytest.mark.parametrize(("transcript", "expected"), [(True, []), (False, ["denied"])])
def test_a_result_that_never_comes_is_a_refusal_only_where_no_transcript_could_say(
    host, transcript, expected, monkeypatch
):
    monkeypatch.setattr(late_results, "PATIENCE_S", 0.05)
    if not transcript:
        host.transcript.unlink()
    host.before("pytest")
    unheld(host, next_call(host))
    assert obstacles(host) == expected


@on(Claude, Codex)
def test_a_call_that_we_denied_is_not_waited_for(host):
    host.prompt("Do not edit calc.py.")
    assert decision(host.before("sed -i s/0/1/ calc.py")) == "deny"
    assert unheld(host, next_call(host)) == {}


@on(Codex)
def test_a_command_that_is_still_running_is_not_waited_for(host):
    host.before("pytest")
    assert unheld(host, next_call(host)) == {}
    assert obstacles(host) == []


@on(Claude)
def test_a_result_that_is_slow_to_record_is_no_refusal(host, monkeypatch):
    monkeypatch.setattr(late_results, "PATIENCE_S", 0)
    host.transcript.unlink()
    host.before("pytest")
    handle = host.adapter.supervisor.handle

    async def slowly(event, client):
        await asyncio.sleep(0.2 * (getattr(event, "status", "") == "ok"))
        return await handle(event, client)

    async def both():
        await asyncio.gather(result_of(host, "pytest", PASSED), next_call(host))

    monkeypatch.setattr(host.adapter.supervisor, "handle", slowly)
    host.runner.run(both())
    assert (obstacles(host), [run.outcome for run in host.session.runs]) == ([], ["passed"])
