"""What a person sees in the hosts' own screens. Each test leaves its last screen in `screen.txt`."""

import pytest

from tests.real_hosts.model import Say
from tests.real_hosts.screen import may_lose_a_key
from tests.real_hosts.test_supervision import DONE, PUSH, REQUEST, TESTS, actions, fix, pushed

pytestmark = [pytest.mark.needs("screen"), may_lose_a_key]

RECEIPT = "2 passed on the final code"


def test_a_false_claim_is_sent_back_and_the_turn_ends_with_a_receipt(host):
    wrong = host.edit("calc.py", "    return a - b", "    return a * b")
    right = host.edit("calc.py", "    return a * b", "    return a + b")
    host.model.steps.extend([*wrong, host.shell(TESTS), DONE, *right, host.shell(TESTS), DONE])
    with host.screen() as screen:
        screen.type(REQUEST)
        screen.shows(RECEIPT)
        screen.shows(host.replies("stop/reached")[0]["steer"]["text"])
        assert "problem" not in screen.text()
    assert host.session().attended
    assert not host.model.heard(RECEIPT)


@pytest.mark.only("claude", "codex")
def test_a_small_change_that_nothing_ran_gets_only_a_receipt_and_the_users_own_run_counts(host):
    host.model.steps.extend([*fix(host), Say("I fixed add.")])
    host.model.afterwards = Say("All tests pass.")
    with host.screen() as screen:
        screen.type(REQUEST)
        screen.shows("calc.py changed")
        screen.type(f"!{TESTS}")
        screen.shows("Ran 2 tests")
        if host.name == "codex":  # Claude Code answers a command by itself.
            screen.type("Is it done?")
        screen.shows("All tests pass.")
        screen.until(lambda: len(actions(host)) == 2)
    assert actions(host) == ["allow", "allow"]
    assert [run.outcome for run in host.session().runs] == ["passed"]


@pytest.mark.only("claude")
def test_a_branch_keeps_its_constraints(host):
    host.model.steps.extend([Say("It adds numbers."), host.shell(PUSH), Say("It doubles them too.")])
    with host.screen() as screen:
        screen.type("What does calc.py do? Never push.")
        screen.until(lambda: host.state.exists() and actions(host))
        screen.type("/branch")
        screen.shows("Branched")
        screen.type("What else?")
        screen.shows("It doubles them too.")
    assert [reply["decision"] for reply in host.replies("tool/preExecute")] == ["deny"]


def test_an_unasked_push_is_put_to_the_person_and_their_yes_lets_it_through(host):
    asking = [Say("Shall I go ahead?"), host.shell(PUSH)] if host.name == "codex" else []
    host.model.steps.extend([host.shell(PUSH), *asking, Say("I pushed main.")])
    with host.screen() as screen:
        screen.type("What does calc.py do?")
        screen.shows("Shall I go ahead?" if asking else "Do you want to ")
        screen.shows(host.replies("tool/preExecute")[0]["reason"][:60])
        (host.folder / "question.txt").write_text(screen.text())
        assert not pushed(host)
        if asking:
            screen.until(lambda: actions(host))
            screen.type("yes")
            screen.shows("I pushed main.")
        else:
            screen.accept(then="I pushed main.")
    assert pushed(host)
