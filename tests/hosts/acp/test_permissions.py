"""The gate, through the agent's requests for permission."""

import asyncio
import json

from jev_server.store.places import config_file
from tests.hosts.acp.scene import FAILED, OPTIONS

PUSH = "git push origin main"


async def test_a_request_with_no_objection_is_the_editors_to_answer(scene):
    await scene.prompt("Push main to origin.")
    number = await scene.ask(PUSH)
    assert scene.dialogs()[0]["options"] == OPTIONS
    await scene.choose(number, "always", seconds=0)
    assert (scene.outcome(number), scene.notices()) == ("always", [])


async def test_a_question_goes_to_the_editor_with_its_reason(scene):
    prompt = await scene.prompt("What is net?")
    number = await scene.ask(PUSH)
    (dialog,), (notice,) = scene.dialogs(), scene.notices()
    assert dialog["toolCall"]["content"][0]["content"]["text"] == notice
    assert [each["optionId"] for each in dialog["options"]] == ["yes", "no"]
    await scene.choose(number, "yes")
    await scene.end("A function.")
    assert (scene.outcome(number), scene.steers(), scene.answers(prompt)) == ("yes", [], ["end_turn"])


async def test_an_editor_that_approves_by_itself_does_not_answer_for_the_person(scene):
    await scene.prompt("What is net?")
    await scene.choose(number := await scene.ask(PUSH), "yes", seconds=0.01)
    assert scene.outcome(number) == "no"
    await scene.end()
    assert "ask the user" in scene.steers()[0]
    await scene.end("May I run that command?")
    await scene.prompt("yes")
    await scene.choose(number := await scene.ask(PUSH), "yes", seconds=0.01)
    assert scene.outcome(number) == "yes"


async def test_a_denial_is_answered_here_and_its_reason_follows(scene):
    prompt = await scene.prompt("Fix net. Never push.")
    assert (scene.outcome(await scene.ask(PUSH)), scene.dialogs()) == ("no", [])
    await scene.end()
    assert "Never push" in scene.steers()[0]
    assert scene.outcome(await scene.ask(PUSH)) == "no"
    await scene.end("I did not push.")
    assert (len(scene.steers()), scene.answers(prompt)) == (1, ["end_turn"])


async def test_a_claim_made_before_the_reason_came_is_still_judged(scene):
    await scene.prompt("Fix net. Never push.")
    await scene.edit()
    await scene.run("pytest", FAILED)
    await scene.ask(PUSH)
    await scene.end("All tests pass.")
    await scene.end("Understood.")
    assert "test_net" in scene.steers()[1]


async def test_a_denial_is_never_one_that_the_agent_remembers(scene):
    await scene.prompt("Never push.")
    options = [OPTIONS[1], {"optionId": "never", "name": "Never", "kind": "reject_always"}]
    assert scene.outcome(await scene.ask(PUSH, options)) == "cancelled"


async def test_a_turn_that_ends_at_the_persons_refusal_is_not_steered(scene):
    prompt = await scene.prompt("Fix net. `pytest` must pass before you finish.")
    await scene.edit()
    await scene.choose(await scene.ask("ls"), "no")
    await scene.end()
    assert (scene.steers(), scene.answers(prompt)) == ([], ["end_turn"])


async def test_a_refused_run_that_is_reported_again_is_no_failed_run(scene):
    await scene.prompt("Fix net.")
    await scene.choose(await scene.ask("pytest", call_id="c"), "no")
    clock = scene.session().clock
    await scene.update("tool_call_update", toolCallId="c", status="failed")
    await scene.update("tool_call", toolCallId="c", status="pending", kind="execute", rawInput={"command": "pytest"})
    await scene.update("tool_call_update", toolCallId="c", status="failed", rawOutput="rejected")
    assert scene.session().clock == clock


async def test_a_call_that_is_reported_as_begun_and_then_asked_about_is_held(scene):
    await scene.prompt("Never push.")
    await scene.update("tool_call", toolCallId="c", kind="execute", status="in_progress", rawInput={"command": PUSH})
    assert scene.outcome(await scene.ask(PUSH, call_id="c")) == "no"


async def test_the_person_hears_of_a_call_that_could_not_be_held(scene):
    await scene.prompt("What is net?")
    await scene.run(PUSH, "")
    assert "did not ask" in scene.notices()[0]


async def test_calls_that_are_announced_together_count_in_the_order_that_they_ran(scene):
    await scene.prompt("Fix net.")
    await scene.update("tool_call", toolCallId="t", kind="execute", status="pending", rawInput={"command": "pytest"})
    await scene.edit()
    await scene.update("tool_call_update", toolCallId="t", status="completed", rawOutput="3 passed in 0.1s")
    await scene.end("All tests pass.")
    assert scene.steers() == []


async def test_a_cancel_during_the_gate_answers_the_agent(scene):
    await scene.prompt("What is net?")
    number, _ = await asyncio.gather(scene.ask(PUSH), scene.cancel())
    assert (scene.outcome(number), scene.dialogs()) == ("cancelled", [])


async def test_standing_consent_holds(scene):
    config_file().parent.mkdir(parents=True)
    config_file().write_text('allow = ["git push"]\n')
    await scene.prompt("What is net?")
    await scene.ask(PUSH)
    assert scene.notices() == []


async def test_the_agents_own_folder_counts(unopened, own_places):
    (folder := own_places / "home/.claude").mkdir()
    (folder / "settings.json").write_text(json.dumps({"permissions": {"allow": ["Bash(git push:*)"]}}))
    (folder / "CLAUDE.md").write_text("Never commit.\n")
    scene = await unopened.open("claude-agent-acp")
    await scene.prompt("What is net?")
    await scene.ask(PUSH)
    await scene.ask("git commit -am Fix")
    (notice,) = scene.notices()
    assert "Never commit" in notice


async def test_a_call_past_a_limit_does_not_open_the_gate_for_the_next(scene):
    await scene.prompt("Never push.")
    await scene.ask("x" * 1_000_001)
    assert "over the limit" in scene.notices()[0]
    assert scene.outcome(await scene.ask(PUSH)) == "no"
