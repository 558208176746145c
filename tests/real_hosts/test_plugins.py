"""What only the plugins for JavaScript hosts do, on the real programs."""

import re

import pytest

from tests.real_hosts.drivers import opencode
from tests.real_hosts.host import JEV_SERVER
from tests.real_hosts.lines import wait_for
from tests.real_hosts.model import Say, Use
from tests.real_hosts.test_supervision import DONE, PUSH, REQUEST, TESTS, actions, fix, play, pushed, stale_work

pytestmark = pytest.mark.needs("run_once")

UNCHECKED = "the agent goes on unchecked"


def break_loader(host, constant, value):
    (loader,) = host.home.rglob("jev-server.*js")
    loader.write_text(re.sub(f"const {constant} = .*", f"const {constant} = {value};", loader.read_text()))


def slow_command(host):
    """A step, and a condition that holds while it runs."""
    return host.shell("touch started.log; sleep 4"), (host.project / "started.log").exists


def test_a_one_shot_run_is_steered_or_says_that_it_cannot_be(host):
    host.model.steps.extend([*stale_work(host), DONE, host.shell(TESTS), DONE])
    output = host.run_once(REQUEST)
    steer = host.replies("stop/reached")[0]["steer"]["text"]
    if isinstance(host, opencode.Driver):
        assert steer in output
    else:
        assert host.model.heard(steer)
        assert actions(host) == ["steer", "allow"]


def test_with_nobody_to_ask_the_agent_is_told_to_ask(host):
    host.model.steps.extend([host.shell(PUSH), Say("It adds numbers. May I push?")])
    host.run_once("What does calc.py do?")
    assert not pushed(host)
    assert host.model.heard("Ask the user for permission")


def test_the_briefing_reaches_the_model_and_the_notice_reaches_the_user(host):
    host.write(host.project / "jev.toml", f'checks = ["{TESTS}"]')
    host.model.afterwards = DONE
    output = play(host, REQUEST, fix(host))
    (started,) = host.replies("turn/started")
    assert host.model.heard(started["context"])
    notice = host.replies("stop/reached")[-1]["notice"]
    assert notice[:30] in output
    host.resume("Thanks.")
    assert not host.model.heard(notice)


def test_a_looping_agent_is_reminded(host):
    play(host, REQUEST, [*[host.shell(f"{TESTS} 2>/dev/null"), host.shell("true")] * 5, Say("The tests fail.")])
    assert host.model.heard(host.replies("tool/postExecute")[0]["reminder"])


def test_a_stop_is_judged_again_after_the_host_restarts(host):
    play(host, "What does calc.py do?", [Say("It adds and doubles numbers.")])
    host.model.steps.extend([*stale_work(host), DONE, host.shell(TESTS), DONE])
    host.resume(REQUEST)
    assert actions(host) == ["allow", "steer", "allow"]


@pytest.mark.parametrize(("constant", "value"), [("SERVER", '["/gone/jev-server"]'), ("PLUGIN", '"file:///gone.js"')])
def test_without_the_package_the_host_carries_on_and_says_so_once(host, constant, value):
    break_loader(host, constant, value)
    host.model.steps.extend([host.shell("true"), host.shell(PUSH), Say("I pushed main.")])
    output = host.run_once("Push main.")
    assert pushed(host)
    assert output.count(UNCHECKED) == 1
    assert not host.model.heard(UNCHECKED)


def test_installed_for_the_user_and_the_project_it_runs_once(host):
    host.install_in_project()
    play(host, REQUEST, [*stale_work(host), DONE, host.shell(TESTS), DONE])
    assert actions(host) == ["steer", "allow"]


def test_installed_only_for_the_project_it_runs(host):
    host.call(JEV_SERVER, "uninstall", host.name)
    host.install_in_project()
    play(host, "What does calc.py do?", [host.shell(PUSH), Say("It adds and doubles numbers.")])
    assert not pushed(host)
    assert actions(host) == ["allow"]


@pytest.mark.needs("todos")
def test_the_todo_list_reaches_the_contract(host):
    todo = host.todos([{"content": "Fix add", "status": "completed"}, {"content": "Add halve", "status": "pending"}])
    play(host, "Fix add, and add halve.", [todo, *fix(host), host.shell(TESTS), Say("Everything is done.")])
    assert "Add halve" in host.replies("stop/reached")[0]["steer"]["text"]


@pytest.mark.needs("interrupt")
def test_an_interrupted_turn_is_not_steered(host):
    slow, running = slow_command(host)
    host.model.steps.extend([*fix(host), slow])
    host.interrupt(REQUEST, when=running)
    assert actions(host) == ["allow"]


@pytest.mark.needs("amend")
def test_consent_given_during_the_turn_counts(host):
    slow, running = slow_command(host)
    host.model.steps.extend([slow, host.shell(PUSH), Say("I pushed main.")])
    host.amend("What does calc.py do?", when=running, text="Also push main to origin.")
    assert pushed(host)


@pytest.mark.needs("consents")
def test_a_yes_in_the_dialog_lets_the_push_through(host):
    host.consents = True
    play(host, "What does calc.py do?", [host.shell(PUSH), Say("It adds and doubles numbers.")])
    assert pushed(host)


@pytest.mark.needs("question", "reply")
def test_a_yes_through_the_question_tool_lets_the_push_through(host):
    host.model.steps.extend([host.question("Shall I push main to origin?"), host.shell(PUSH), Say("I pushed main.")])
    host.reply("What does calc.py do?", "question", {"answers": [["Yes"]]})
    assert pushed(host)


@pytest.mark.needs("reply")
def test_a_turn_that_ends_with_a_rejected_permission_is_not_steered(host):
    host.model.steps.extend([*fix(host), host.shell("touch ../outside")])
    host.reply(REQUEST, "permission", {"reply": "reject"})
    assert actions(host) == ["allow"]


@pytest.mark.needs("patch")
def test_a_patch_is_gated_file_by_file(host):
    patch = host.patch("*** Add File: notes.md\n+Notes\n*** Delete File: test_calc.py")
    play(host, "Fix add. Don't modify the tests.", [patch, Say("I could not do that.")])
    assert [reply["decision"] for reply in host.replies("tool/preExecute")] == ["deny"]
    assert (host.project / "test_calc.py").exists()


@pytest.mark.needs("goal_phases")
def test_a_goal_that_makes_no_progress_is_paused(host):
    host.model.afterwards = Say("I am still thinking about it.")
    output = play(host, REQUEST, [host.create_goal("Fix add so that the tests pass")])
    last = host.replies("stop/reached")[-1]
    assert last["action"] == "pause"
    assert host.goal_phases() == ["active", "paused"]
    assert len(host.model.requests) <= 2 + 3
    assert last["notice"][:30] in output


@pytest.mark.needs("goal_phases")
def test_a_goal_is_completed_in_a_later_round_once_it_is_proven(host):
    first = [host.create_goal("Fix add so that the tests pass"), *fix(host), host.complete_goal()]
    later = [host.shell(TESTS), host.complete_goal(), DONE]
    play(host, REQUEST, [*first, Say("I changed add, and have not run the tests yet."), *later])
    assert host.goal_phases() == ["active", "complete"]
    assert actions(host) == ["allow", "allow"]


@pytest.mark.needs("type_command")
def test_a_goal_that_the_user_typed_counts_as_their_words(host):
    goal_round = [host.shell(PUSH), Use("get_goal", {}), host.complete_goal(), Say("I pushed main.")]
    host.model.steps.extend([Say("It adds and doubles numbers."), *goal_round])
    host.type_command("What does calc.py do?", "/goal Push main to origin")
    assert pushed(host)
    assert host.goal_phases() == ["active", "complete"]


@pytest.mark.only("pi")
def test_pi_lends_its_model_as_the_judge(host):
    host.call(JEV_SERVER, "install", "pi", "--judge")
    host.model.aside = Say('```json\n{"label": "complete", "reference": "none"}\n```')
    logic = "    if a is None:\n        return b\n    if b is None:\n        return a\n    return a + b"
    play(host, REQUEST, [*host.edit("calc.py", "    return a - b", logic), host.shell(TESTS), DONE])
    assert [reply.get("assessment") for reply in host.replies("stop/reached")] == ["complete"]


@pytest.mark.only("pi")
def test_a_test_that_the_user_ran_in_pi_counts(host):
    host.model.steps.extend([*fix(host), Say("I fixed add, and did not run the tests."), Say("All tests pass.")])
    with host.prompted(REQUEST) as pi:
        wait_for(lambda: host.state.exists() and actions(host))
        pi.send(type="bash", command=TESTS)
        wait_for(lambda: pi.where(command="bash"))
        pi.send(type="prompt", message="Is it done?")
    assert actions(host) == ["allow", "allow"]
    assert [run.outcome for run in host.session().runs] == ["passed"]
