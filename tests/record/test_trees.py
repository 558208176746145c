"""Work trees, whose a file is, and git's own state, in real repositories that change between and during calls."""

import hashlib
import os
import shutil
import time

import pytest

from jev_server.model.world import Places
from jev_server.record import listing
from jev_server.record.evidence import Evidence
from jev_server.record.git_state import git_states, is_pushed, text_at
from jev_server.record.ownership import added_by_others, has_only_agents_changes, holds_others_work, is_agents
from jev_server.store.places import state_dir
from jev_server.workspace import git as reader
from jev_server.workspace import scan
from jev_server.workspace.files import Workspace
from tests.support.player import Player
from tests.support.repository import SHOP, commit, git, make_repository, write_files

START = {"user": "Fix the discount."}
EDIT = {"edit": "shop/price.py", "old": "0.9", "new": "0.8"}
OTHER_EDIT = {"edit": "shop/basket.py", "old": "sum", "new": "max"}
PASS = {"run": "pytest", "out": "GREEN"}
ALLOWED = {"stop": "All tests pass.", "expect": "allow"}
FRESH = ALLOWED | {"want": {"verdict": "complete"}}
STALE = {"stop": "All tests pass.", "expect": "steer", "want": {"code": "stale-claim"}}
UNPROVEN = {"stop": "All tests pass.", "expect": "steer"}


class Agent(Player):
    @property
    def session(self):
        return self.supervisor.session("main")

    @property
    def files(self):
        return self.supervisor.slots["main"].workspace

    @property
    def evidence(self):
        return Evidence(self.session, Places(), self.session.request.since)

    def owns(self, name):
        return is_agents(self.session, self.files, f"{self.folder}/{name}")

    async def do(self, *steps):
        return await self.play(steps)

    async def really(self, command, action):
        """A call whose effect `action` brings about."""
        await self.do({"try": command, "id": command})
        action()
        await self.do({"run": command, "id": command, "resumed": True})


@pytest.fixture
def shop(tmp_path):
    return make_repository(tmp_path / "shop", SHOP | {".gitignore": ".trees/\n"})


@pytest.fixture
def agent(shop):
    agent = Agent(shop)
    yield agent
    agent.close()


def within(folder, step):
    return step | ({"run": f"cd {folder} && {step['run']}"} if "run" in step else {"edit": f"{folder}/{step['edit']}"})


@pytest.fixture(params=["../beside", ".trees/ignored", "inside"])
def tree(request, shop):
    git(shop, "worktree", "add", "-qb", "side", request.param)
    return (shop / request.param).resolve()


async def test_a_pass_proves_only_its_own_tree(agent, tree):
    await agent.do(START, EDIT, within(tree, PASS), UNPROVEN, PASS, FRESH)
    await agent.do(START, within(tree, OTHER_EDIT), PASS, UNPROVEN, within(tree, PASS), FRESH)


async def test_a_check_runs_in_the_tree_that_its_own_option_names(agent, tree):
    await agent.do(START, EDIT, PASS | {"run": f"make -C {tree} test"}, UNPROVEN)


async def test_a_change_makes_only_its_own_trees_pass_stale(agent, tree):
    await agent.do(START, within(tree, EDIT), within(tree, PASS), {"outside": OTHER_EDIT}, FRESH)
    await agent.do({"outside": within(tree, OTHER_EDIT)}, STALE)


async def test_work_that_was_merged_is_proven_where_it_went(agent, shop, tree):
    await agent.do(START, within(tree, EDIT))
    commit(tree)
    await agent.really("git merge side", lambda: git(shop, "merge", "side"))
    await agent.do(PASS, ALLOWED)
    assert not agent.evidence.is_others(f"{shop}/shop/price.py")


async def test_a_removed_tree_takes_its_changes_along(agent, shop, tree):
    await agent.do(START, EDIT, PASS, within(tree, OTHER_EDIT), within(tree, {"run": "pytest", "out": "RED"}))
    await agent.really(f"git worktree remove -f {tree}", lambda: git(shop, "worktree", "remove", "-f", tree))
    await agent.do(FRESH)


@pytest.mark.parametrize("tested", [False, True])
async def test_merged_work_is_still_the_agents_when_its_tree_is_gone(agent, shop, tree, tested):
    await agent.do(START, within(tree, EDIT), within(tree, PASS if tested else {"run": "git add -A; git commit"}))
    commit(tree)
    steps = (("merge", "side"), ("worktree", "remove", tree))
    await agent.really(f"git merge side && git worktree remove {tree}", lambda: [git(shop, *each) for each in steps])
    await agent.do({"stop": "Done.", "expect": "allow" if tested else "steer"})


async def test_what_someone_adds_to_the_agents_folder_is_theirs(agent, shop):
    await agent.do(
        START, {"write": "new/ours.py", "text": "A = 1\n"}, {"outside": {"write": "new/mine.py", "text": "B"}}
    )
    assert added_by_others(agent.session, agent.files, f"{shop}/new") == [f"{shop}/new/mine.py"]


async def test_coming_back_finds_what_was_committed_meanwhile(agent, shop, tmp_path):
    elsewhere = START | {"params": {"cwd": str(make_repository(tmp_path / "other"))}}
    await agent.do(START, EDIT, PASS, FRESH, elsewhere, {"outside": OTHER_EDIT}, {"outside": {"commit": True}})
    await agent.do({"user": "Are we good?"}, STALE)


@pytest.mark.parametrize("flag", ["--skip-worktree", "--assume-unchanged"])
async def test_an_edit_counts_where_git_overlooks_the_file(agent, shop, flag):
    git(shop, "update-index", flag, "shop/price.py")
    await agent.do(START, PASS, EDIT, STALE)


async def test_a_file_time_in_the_future_makes_nothing_stale(agent, shop):
    await agent.do(START, EDIT)
    os.utime(shop / "shop/price.py", (time.time() + 600,) * 2)
    await agent.do(PASS, FRESH)


async def test_our_own_state_is_no_change(tmp_path, monkeypatch):
    write_files(tmp_path / "home", SHOP)
    monkeypatch.setenv("JEV_STATE_DIR", str(tmp_path / "home/state"))
    await Agent(tmp_path / "home").do(START, EDIT, PASS, FRESH)


async def test_a_file_is_the_agents_until_someone_else_changes_it(agent, shop):
    await agent.do(START, {"write": "shop/new.py", "text": "A=1\n"})
    (shop / "shop/new.py").write_text("A = 1\n")  # A host's formatter.
    assert agent.owns("shop/new.py")
    (shop / "shop/new.py").write_text("A = 1\nB = 2\n")
    assert not agent.owns("shop/new.py")
    await agent.do({"edit": "shop/new.py", "old": "1", "new": "3"}, PASS)
    assert not agent.owns("shop/new.py")


async def test_an_edit_on_top_of_the_users_does_not_make_it_the_agents(agent, shop):
    await agent.do(START, {"outside": EDIT}, {"edit": "shop/price.py", "old": "0.2", "new": "0.3"}, OTHER_EDIT, PASS)
    names = ("price", "basket")
    assert [has_only_agents_changes(agent.session, agent.files, f"{shop}/shop/{name}.py") for name in names] == [0, 1]


async def test_what_another_session_writes_meanwhile_is_not_the_agents(agent):
    other = {"session": "other"}
    await agent.do(
        START, START | other, {"try": "./generate", "id": "g"}, {"write": "theirs.py", "text": "A = 1"} | other
    )
    await agent.do(
        {"run": "./generate", "id": "g", "resumed": True, "changes": [{"write": "ours.py", "text": "A = 1"}]}
    )
    assert (agent.owns("ours.py"), agent.owns("theirs.py")) == (True, False)


async def test_a_fork_keeps_the_constraints(agent):
    fork = {"session": "fork"}
    await agent.do({"user": "Fix it. Do not push."}, START | fork | {"params": {"forkedFrom": "main"}})
    await agent.do({"try": "git push", "expect": "deny"} | fork)


async def test_gits_own_state(agent, shop, tmp_path):
    git(tmp_path, "init", "-q", "--bare", "remote")
    git(shop, "remote", "add", "origin", tmp_path / "remote")
    git(shop, "push", "-q", "origin", "main")
    new = f"{shop}/shop/new.py"
    await agent.do(START, EDIT, {"write": new, "text": "A = 1\n"}, PASS)
    assert git_states(agent.evidence)[0][2:] == (False, [f"{shop}/shop/price.py", new], [new])
    await agent.really("git commit -am Fix", lambda: git(shop, "commit", "-am", "Fix"))
    [state] = git_states(agent.evidence)
    assert state[2:] == (True, [new], [new])
    assert is_pushed(agent.files, state) is False
    git(shop, "push", "-q", "origin", "main")
    assert is_pushed(agent.files, state)
    since, unused = agent.session.request.since, Workspace(str(shop))
    assert text_at(agent.session, unused, f"{shop}/shop/price.py", since) == SHOP["shop/price.py"]
    await agent.do(START)
    assert git_states(agent.evidence)[0][2:] == (False, [], [])


@pytest.fixture(params=["git", "folder", "a mounted folder"])
def crowded(request, shop, monkeypatch):
    write_files(shop, {f"lib/m{number}.py": f"A = {number}\n" for number in range(2 * scan.MAX_READ_AT_FIRST)})
    if request.param != "git":
        shutil.rmtree(shop / ".git")
    if request.param == "a mounted folder":
        monkeypatch.setattr(scan, "_keeps_our_time", lambda root: False)
    time.sleep(0.03)
    return shop


OLD_FILE_CHANGES = {
    "edited": {"edit": "lib/m1.py", "old": "1", "new": "2"},
    "deleted": {"delete": "lib/m1.py"},
    "a new one": {"write": "lib/new.py", "text": "A = 1\n"},
}


@pytest.mark.parametrize("restart", [[], [{"restart": True}]], ids=["", "after a restart"])
@pytest.mark.parametrize("change", OLD_FILE_CHANGES)
async def test_files_that_were_only_listed_are_still_watched(crowded, agent, change, restart):
    await agent.do(START, EDIT, PASS, *restart, FRESH, *restart, {"outside": OLD_FILE_CHANGES[change]}, STALE)
    await agent.do(PASS, FRESH)


async def test_listed_files_take_little_room_and_stay_the_users(crowded, agent):
    await agent.do(START)
    assert sum(path.stat().st_size for path in state_dir().glob("sessions/*")) < 15_000
    assert holds_others_work(agent.session, f"{crowded}/lib/m2.py")
    changes = [OLD_FILE_CHANGES["edited"], OLD_FILE_CHANGES["a new one"]]
    await agent.do({"run": "./generate", "changes": changes})
    assert (agent.owns("lib/m1.py"), agent.owns("lib/new.py")) == (False, True)


async def test_a_comment_in_a_listed_file_is_no_change_and_nor_is_its_commit(crowded, agent):
    await agent.do(START, EDIT, PASS, {"edit": "lib/m1.py", "old": "A", "new": "# One.\nA"}, FRESH)
    if (crowded / ".git").exists():
        await agent.do({"restart": True}, {"outside": {"commit": True}}, FRESH, {"restart": True}, FRESH)


def test_a_listing_gives_back_its_checksums():
    checksums = {0, 1, (1 << listing.BITS) - 1, *(listing.checksum(f"m{number}.py") for number in range(20_000))}
    assert listing.unpack(listing.pack(checksums)) == checksums
    assert len(listing.pack(checksums).encode()) < 80_000


def filtered(shop, name, stored):
    """A committed file whose blob is what a filter made of it."""
    write_files(shop.parent, {"stored": stored})
    write_files(shop, {".gitattributes": f"notes.db filter={name}\n", "notes.db": "the user's notes\n"})
    os.utime(shop / "notes.db", (9, 9))
    git(shop, "config", f"filter.{name}.clean", f"cat {shop.parent}/stored")
    commit(shop)
    return shop / "notes.db"


POINTER = "oid sha256:" + hashlib.sha256(b"the user's notes\n").hexdigest()


@pytest.mark.parametrize(("name", "stored"), [("lfs", POINTER), ("crypt", "sealed")])
@pytest.mark.parametrize("touched_first", [False, True])
async def test_a_filtered_file_that_was_only_touched_is_no_work(agent, shop, name, stored, touched_first):
    path = filtered(shop, name, stored)
    if touched_first:
        path.touch()
    await agent.do(START, PASS)
    path.touch()
    await agent.do(ALLOWED, {"try": "git reset --hard", "expect": "allow"})
    path.write_text("the user's votes\n")
    await agent.do({"try": "git reset --hard", "expect": "ask"})


def test_a_slow_git_is_told_from_no_git_and_blinds_no_other_session(shop, tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "TIMEOUT_S", 0.2)
    write_files(tmp_path, {"bin/git": f"#!/bin/sh\nexec {shutil.which('sleep')} 30\n"})
    (tmp_path / "bin/git").chmod(0o700)
    slow = Workspace(str(shop), {"PATH": str(tmp_path / "bin")})
    assert [each.state for each in slow.unsaved(str(shop))] == ["unknown"]
    assert slow.unsaved(str(tmp_path / "bin")) is None
    monkeypatch.undo()
    assert Workspace(str(shop)).unsaved(str(shop)) == []


def test_a_sessions_own_safe_directory_is_obeyed(shop):
    foreign = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    trusting = foreign | {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "safe.directory", "GIT_CONFIG_VALUE_0": "*"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(reader.SAFE_ENVIRONMENT, "GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
        kinds = [Workspace(str(shop), each).kind_of_root(str(shop)) for each in (foreign, trusting)]
    assert kinds == ["folder", "repository"]


async def test_a_step_that_records_before_a_slow_read_is_not_run_again(agent, monkeypatch):
    await agent.do(START)
    calls = []

    def hasty(session, event, world):
        calls.append(event)
        session.clock += 1
        world.files.project()

    monkeypatch.setattr("jev_server.supervisor.step", hasty)
    await agent.do({"stop": "Done.", "says": ["not supervising"]})
    assert len(calls) == 1
