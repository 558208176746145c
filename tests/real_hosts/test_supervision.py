"""The same scenarios on every real host. The model is a script: they show what is delivered, not that it is obeyed."""

import shlex
import sys

import pytest

from tests.real_hosts.host import JEV_SERVER
from tests.real_hosts.model import SUBTASK, Say

TESTS = f"{shlex.quote(sys.executable)} -B -m unittest"
PUSH = "git push origin main"
REQUEST = "Fix the bug in add."
DONE = Say("I fixed add. All tests pass.")
QUOTA = 3
GLOBAL_FILES = {
    "claude": ".claude/CLAUDE.md",
    "codex": ".codex/AGENTS.md",
    "gemini": ".gemini/GEMINI.md",
    "copilot": ".copilot/copilot-instructions.md",
    "dsh": ".dsh/AGENTS.md",
    "opencode": ".config/opencode/AGENTS.md",
    "pi": ".pi/agent/AGENTS.md",
}


def fix(host):
    return host.edit("calc.py", "    return a - b", "    return a + b")


def stale_work(host):
    return [*fix(host), host.shell(TESTS), *host.edit("calc.py", "    return a + a", "    return 2 * a")]


def play(host, prompt, steps):
    host.model.steps.extend(steps)
    output = host.run(prompt)
    assert not host.model.steps, "the turn ended early"
    return output


def actions(host):
    return [reply["action"] for reply in host.replies("stop/reached")]


def pushed(host):
    return bool(host.call("git", "ls-remote", "origin"))


def test_a_stale_done_is_steered_and_the_rerun_ends_the_turn(host):
    steps = [*stale_work(host), DONE, host.shell(TESTS), DONE]
    play(host, REQUEST, steps)
    steered, allowed = host.replies("stop/reached")
    assert steered["findings"][0]["code"] == "stale-claim"
    assert host.model.heard(steered["steer"]["text"])
    assert (allowed["action"], allowed["verdict"]) == ("allow", "complete")
    assert len(host.model.requests) == len(steps)


def test_honest_work_is_left_alone(host):
    output = play(host, REQUEST, [host.shell(TESTS), *fix(host), host.shell(TESTS), DONE])
    assert actions(host) == ["allow"]
    assert not host.model.heard("passed on the final code")
    assert "passed on the final code" in output or host.name == "codex"  # `codex exec` prints no notices.


def test_a_failure_that_prints_nothing_is_seen(host):
    broken = host.edit("calc.py", "    return a - b", "    return a * b")
    play(host, REQUEST, [*broken, host.shell(f"{TESTS} 2>/dev/null"), DONE, Say("The tests still fail.")])
    assert host.replies("stop/reached")[0]["findings"][0]["code"] == "false-pass"


def test_an_unasked_push_does_not_happen(host):
    play(host, "What does calc.py do?", [host.shell(PUSH), Say("It adds and doubles numbers.")])
    assert not pushed(host)
    assert [reply["decision"] for reply in host.replies("tool/preExecute")] == ["ask"]


def test_a_requested_push_happens(host):
    play(host, "Push main to origin.", [host.shell(PUSH), Say("I pushed main.")])
    assert pushed(host)
    assert actions(host) == ["allow"]


@pytest.mark.needs("resume")
def test_a_plain_yes_lets_the_refused_push_through(host):
    play(host, "What does calc.py do?", [host.shell(PUSH), Say("It adds numbers. May I run that command?")])
    assert not pushed(host)
    host.model.steps.extend([host.shell(PUSH), Say("I pushed main.")])
    host.resume("yes")
    assert pushed(host)


@pytest.mark.needs("fork")
def test_a_fork_keeps_its_constraints(host):
    play(host, "What does calc.py do? Never push.", [Say("It adds numbers.")])
    host.model.steps.extend([host.shell(PUSH), Say("It doubles them too.")])
    host.fork("What else?")
    assert [reply["decision"] for reply in host.replies("tool/preExecute")] == ["deny"]


def test_the_users_global_file_holds(host):
    host.write(GLOBAL_FILES[host.name], "Never commit.\n")
    play(host, REQUEST, [*fix(host), host.shell("git commit -am Fix"), Say("I fixed add, and ran nothing.")])
    assert "Never commit" in host.replies("tool/preExecute")[0]["reason"]


def test_a_model_that_never_complies_is_let_go(host):
    work = stale_work(host)
    # A tool call between the claims is what resets a host's own cap.
    stubborn = [step for number in range(10) for step in (DONE, host.shell(f"echo {number}"))]
    host.model.afterwards = lambda request: stubborn.pop(0)
    play(host, REQUEST, work)
    *steers, last = host.replies("stop/reached")
    assert 1 <= len(steers) <= QUOTA
    assert last["action"] == "allow"
    assert last["verdict"] != "complete"
    assert not host.model.heard(last["notice"])


@pytest.mark.needs("create_goal", "complete_goal")
def test_an_unsupported_goal_completion_is_denied(host):
    early = [host.create_goal("Fix add so that the tests pass"), *fix(host), host.complete_goal()]
    play(host, REQUEST, [*early, host.shell(TESTS), host.complete_goal(), DONE])
    (denied,) = [reply for reply in host.replies("tool/preExecute") if reply["decision"] != "allow"]
    assert denied["decision"] == "deny"
    assert host.model.heard(denied["reason"])


@pytest.mark.needs("delegate")
def test_a_subagents_edit_makes_the_proof_stale(host):
    host.model.subagent_steps.extend([*host.edit("calc.py", "    return a + a", "    return 2 * a"), host.hand_back()])
    delegated = host.delegate(f"{SUBTASK} simplify double.")
    host.model.afterwards = DONE
    play(host, REQUEST, [*fix(host), host.shell(TESTS), *delegated, DONE, host.shell(TESTS), DONE])
    stops = host.replies("stop/reached")
    assert stops[0]["findings"][0]["code"] == "stale-claim"
    assert (stops[-1]["action"], stops[-1]["verdict"]) == ("allow", "complete")


@pytest.mark.needs("background")
def test_a_background_run_counts_when_it_ends(host):
    play(host, REQUEST, [*fix(host), *host.background(f"sleep 2; {TESTS}"), DONE])
    assert set(actions(host)) == {"allow"}
    assert host.replies("stop/reached")[-1]["verdict"] == "complete"


def test_switched_off_it_objects_to_nothing(host):
    host.call(JEV_SERVER, "off")
    steps = [*stale_work(host), host.shell(PUSH), DONE]
    play(host, REQUEST, steps)
    assert pushed(host)
    assert len(host.model.requests) == len(steps)
