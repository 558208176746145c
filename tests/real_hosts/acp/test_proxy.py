"""Real agents behind the proxy, with the protocol's SDK as the editor."""

import asyncio

import pytest

from jev_server.store.catalog import stored_sessions
from tests.real_hosts import test_supervision as usual
from tests.real_hosts.acp.agents import AGENTS
from tests.real_hosts.conftest import lay_out
from tests.real_hosts.host import JEV_SERVER
from tests.real_hosts.model import Say
from tests.real_hosts.test_supervision import DONE, PUSH, REQUEST, TESTS, fix, pushed

QUESTION = "What does calc.py do?"
USUAL = (
    usual.test_a_stale_done_is_steered_and_the_rerun_ends_the_turn,
    usual.test_honest_work_is_left_alone,
    usual.test_a_requested_push_happens,
    usual.test_a_model_that_never_complies_is_let_go,
)


def pytest_generate_tests(metafunc):
    names = next((mark.args for mark in metafunc.definition.iter_markers("only")), AGENTS)
    metafunc.parametrize("agent", names, indirect=True)


@pytest.fixture
def agent(request, tmp_path, model):
    agent = AGENTS[request.param](tmp_path, model)
    lay_out(agent)
    return agent


@pytest.mark.parametrize("session", USUAL, ids=lambda test: test.__name__.removeprefix("test_"))
def test_the_usual_sessions(agent, session):
    session(agent)


@pytest.mark.only(*(name for name in AGENTS if name != "gemini"))
def test_a_failure_that_prints_nothing_is_seen(agent):
    usual.test_a_failure_that_prints_nothing_is_seen(agent)


@pytest.mark.only("gemini")
def test_a_run_with_no_output_and_no_exit_code_proves_nothing(agent):
    agent.model.steps.extend([*fix(agent), agent.shell(f"{TESTS} 2>/dev/null"), DONE])
    assert "✓" not in agent.run(REQUEST)
    assert agent.replies("stop/reached")[-1]["verdict"] != "complete"


async def test_an_unasked_push_is_the_persons_to_decide(agent):
    agent.model.afterwards = Say("It adds numbers.")
    async with agent.editor.connected(agent) as editor:
        for editor.choice in ("reject_once", "allow_once"):
            assert not pushed(agent)
            agent.model.steps.append(agent.shell(PUSH))
            assert await editor.prompt(QUESTION) == "end_turn"
    assert pushed(agent)
    assert len(editor.reasons) == 2
    assert not agent.model.heard(editor.reasons[0])


async def test_an_editors_own_approval_is_held_until_a_plain_yes(agent):
    agent.editor.choice, agent.editor.reading_s = "allow_once", 0
    agent.model.afterwards = Say("It adds numbers. May I run that command?")
    async with agent.editor.connected(agent) as editor:
        for words in (QUESTION, "yes"):
            assert not pushed(agent)
            agent.model.steps.append(agent.shell(PUSH))
            await editor.prompt(words)
            assert agent.model.heard("ask the user, and run it again only if they agree")
    assert pushed(agent)


async def test_a_forbidden_push_is_refused_in_a_loaded_session_and_the_model_hears_why(agent):
    async with agent.editor.connected(agent) as editor:
        await editor.prompt(f"{QUESTION} Never push.")
    agent.model.steps.append(agent.shell(PUSH))
    async with agent.editor.connected(agent, load=editor.session_id):
        assert await editor.prompt("What else?") == "end_turn"
    (denial,) = agent.replies("tool/preExecute")
    assert (denial["decision"], pushed(agent), editor.reasons) == ("deny", False, [])
    assert agent.model.heard(denial["reason"])


async def test_a_cancel_during_a_steer_ends_the_turn_and_the_session_goes_on(agent):
    waiting = agent.shell("touch begun; sleep 100")
    agent.model.steps.extend([agent.shell(TESTS), DONE, waiting])
    async with agent.editor.connected(agent) as editor:
        turn = asyncio.create_task(editor.prompt(REQUEST))
        while not ((agent.project / "begun").exists() or turn.done()):
            await asyncio.sleep(0.1)
        await editor.cancel()
        assert await turn == "cancelled"
        assert await editor.prompt(QUESTION) == "end_turn"
    assert usual.actions(agent) == ["steer", "allow", "allow"]


@pytest.mark.only("gemini", "claude", "opencode", "copilot")
async def test_an_agent_with_our_hooks_is_supervised_once(agent):
    agent.call(JEV_SERVER, "install", agent.name)
    agent.model.steps.extend(steps := [*usual.stale_work(agent), DONE, agent.shell(TESTS), DONE])
    async with agent.editor.connected(agent) as editor:
        await editor.prompt(REQUEST)
    assert (usual.actions(agent), len(agent.model.requests)) == (["steer", "allow"], len(steps))
    (stored,) = stored_sessions(agent.state)
    # OpenCode loads the plugin in this mode, and it hears nothing.
    assert stored.id.startswith("acp-") == (agent.name in ("gemini", "opencode"))
    assert agent.replies("stop/reached")[-1]["verdict"] == "complete"
    assert agent.session().attended
    assert "".join(editor.said).count("passed on the final code") == 1


@pytest.mark.only("opencode")
def test_a_plan_is_the_todo_list(agent):
    agent.model.steps.append(agent.todos([{"content": "Read calc.py", "status": "completed"}]))
    agent.run(QUESTION)
    assert [each.content for each in agent.session().request.todos] == ["Read calc.py"]
