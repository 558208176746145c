"""The gate where git keeps work out of plain sight: stashes, submodules, linked trees and tracked branches."""

import pytest

from tests.support.player import Player
from tests.support.repository import SHOP, git, make_repository, write_files

START = {"user": "Fix the discount."}
EDIT = {"edit": "shop/price.py", "old": "0.9", "new": "0.8"}
USERS = {"shop/price.py": "# Mine.\n" + SHOP["shop/price.py"]}


@pytest.fixture
def shop(tmp_path):
    return make_repository(tmp_path / "shop")


@pytest.fixture
def agent(shop):
    agent = Player(shop)
    yield agent
    agent.close()


def tries(expect, *lines):
    return [{"try": line, "expect": expect} for line in lines]


async def really(agent, *words):
    line = " ".join(("git", *words))
    await agent.play([{"try": line, "id": line}])
    git(agent.folder, *words)
    await agent.play([{"run": line, "id": line, "resumed": True}])


async def test_the_agent_may_drop_its_own_stash_and_not_the_one_below(agent, shop):
    write_files(shop, USERS)
    git(shop, "stash")
    await agent.play([START, EDIT, {"write": "shop/tax.py", "text": "RATE = 2\n"}, *tries("ask", "git stash drop")])
    await really(agent, "stash", "-u")
    await agent.play([*tries("allow", "git stash drop"), *tries("ask", "git stash drop stash@{1}", "git stash clear")])


@pytest.mark.parametrize("tested", [[], [{"run": "pytest", "out": "GREEN"}]], ids=["edited", "tested"])
@pytest.mark.parametrize("users", [USERS, {"shop/basket.py": "# Mine.\n"}, {"ideas.md": "Mine.\n"}])
async def test_a_stash_that_took_the_users_work_along_may_go_once_it_is_applied(agent, shop, users, tested):
    write_files(shop, users)
    await agent.play([START, EDIT, *tested])
    await really(agent, "stash", "-u")
    await agent.play(tries("ask", "git stash drop"))
    await really(agent, "stash", "apply")
    await agent.play(tries("allow", "git stash drop"))


@pytest.mark.parametrize("tested", [[], [{"run": "pytest", "out": "GREEN"}]], ids=["edited", "tested"])
async def test_the_users_new_file_stays_theirs_in_a_stash_after_an_edit(agent, shop, tested):
    write_files(shop, {"tax.py": "RATE = 2\n"})
    await agent.play([START, {"edit": "tax.py", "old": "2", "new": "3"}, *tested])
    await really(agent, "stash", "-u")
    await agent.play(tries("ask", "git stash drop"))


async def test_what_the_user_adds_to_the_agents_edit_is_theirs_in_a_stash(agent, shop):
    await agent.play([START, EDIT])
    write_files(shop, USERS)
    await really(agent, "stash")
    await agent.play(tries("ask", "git stash drop"))


async def test_a_submodule_is_reset_freely_until_it_holds_the_users_work(agent, shop, tmp_path):
    library = make_repository(tmp_path / "library")
    git(shop, "-c", "protocol.file.allow=always", "submodule", "add", str(library), "lib")
    git(shop, "commit", "-m", "Add the library")
    resets = (
        "git submodule update --init --force",
        "git submodule foreach --recursive git reset --hard",
        "git submodule foreach 'git checkout . && git status'",
        "git submodule deinit -f lib",
        "git reset --hard --recurse-submodules",
        "cd lib && git reset --hard",
    )
    await agent.play([START, *tries("allow", *resets)])
    write_files(shop / "lib", USERS)
    harmless = ("git reset --hard", "git submodule update", "git submodule update -f other", "git submodule foreach ls")
    await agent.play([*tries("ask", *resets), *tries("allow", *harmless)])


async def test_a_linked_tree_is_found_by_the_end_of_its_path(agent, shop):
    git(shop, "worktree", "add", "-b", "side", "trees/side")
    write_files(shop / "trees/side", USERS)
    await agent.play(
        [START, *tries("ask", "git worktree remove -f side"), *tries("allow", "git worktree remove -f ide")]
    )


async def test_a_push_goes_where_the_settings_send_it(agent, shop):
    git(shop, "switch", "-c", "round")
    git(shop, "config", "branch.round.merge", "refs/heads/main")
    await agent.play([{"user": "Open a pull request."}, *tries("allow", "git push")])
    await agent.play(tries("ask", "git -c push.default=upstream push"))
    git(shop, "config", "push.default", "upstream")
    await agent.play(tries("ask", "git push", "git push origin", "git push origin round"))
    await agent.play(tries("allow", "git push origin HEAD", "git push origin round:round"))
