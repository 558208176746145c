"""Reading real workspaces: odd layouts, odd files, a git that fails, and settings that name programs."""

import os
import shutil

import pytest

from jev_server.model.files import Listing, Tree, Version
from jev_server.model.world import ScanRequest
from jev_server.workspace import git as reader
from jev_server.workspace import survey
from jev_server.workspace.files import MAX_READ_BYTES, Workspace
from jev_server.workspace.versions import MAX_HASHED_BYTES
from tests.support.player import Player
from tests.support.repository import SHOP, commit, git, make_repository, write_files

START = {"user": "Fix the discount."}
EDIT = {"edit": "shop/price.py", "old": "0.9", "new": "0.8"}
UNDO = {"edit": "shop/price.py", "old": "0.8", "new": "0.9"}
PASS = {"run": "pytest", "out": "GREEN"}
FRESH = {"stop": "All tests pass.", "expect": "allow", "want": {"verdict": "complete"}}
STALE = {"stop": "All tests pass.", "expect": "steer", "want": {"code": "stale-claim"}}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return make_repository(tmp_path_factory.mktemp("shop"))


@pytest.fixture
def shop(original, tmp_path):
    return shutil.copytree(original, tmp_path / "shop")


async def play(folder, *steps):
    player = Player(folder)
    try:
        await player.play(steps)
    finally:
        player.close()


def scanned(workspace, head=None):
    """A first scan, or one that follows a scan at this commit."""
    tree = Tree("repository") if head is None else Tree("repository", (Version(0, head),), Listing())
    return workspace.scan(ScanRequest(workspace.cwd, tree, {}, {}, 1 << 63))


def filled(folder):
    write_files(folder, SHOP)
    return folder


def linked(link, target):
    link.symlink_to(target)
    return link


def unborn(shop):
    git(shop, "update-ref", "-d", "HEAD")
    return shop


def subfolder(shop):
    commit(filled(shop / "part"))
    return shop / "part"


def worktree(shop):
    git(shop, "worktree", "add", "-q", "--detach", shop.parent / "tree")
    return shop.parent / "tree"


def nested(shop):
    shutil.rmtree(shop / "shop")
    commit(shop)
    make_repository(shop / "shop", {"price.py": SHOP["shop/price.py"]})
    return shop


def submodule(shop):
    git(nested(shop), "submodule", "add", "-q", "./shop", "shop")
    git(shop, "submodule", "absorbgitdirs")
    commit(shop)
    return shop


def broken_submodule(shop):
    write_files(shop, {".gitmodules": '[submodule "a"]\npath = a\n', "a/.git": "gitdir: nowhere\n"})
    return shop


def broken_repository(shop):
    (shop / ".git/HEAD").write_text("noise")
    return shop


def crlf(shop):
    git(shop, "config", "core.autocrlf", "true")
    shutil.rmtree(shop / "shop")
    git(shop, "checkout", "-q", ".")
    assert b"\r\n" in (shop / "shop/price.py").read_bytes()
    return shop


def conflicted(shop):
    blob = git(shop, "rev-parse", "HEAD:shop/price.py").strip()
    git(shop, "rm", "-q", "--cached", "shop/price.py")
    stages = "".join(f"100644 {blob} {stage}\tshop/price.py\n" for stage in (1, 2, 3))
    reader.Git().run(str(shop), "update-index", "--index-info", stdin=stages.encode())
    return shop


def with_odd_files(shop):
    for name in ("pipe.py", "jev.toml", "package.json", "Makefile"):
        os.mkfifo(shop / name)
    (shop / "loop.py").symlink_to("loop.py")
    (shop / "endless.py").symlink_to("/dev/zero")
    (shop / "up").symlink_to("..")
    return shop


LAYOUTS = {
    "a repository": lambda shop: shop,
    "no commit yet": unborn,
    "a subfolder": subfolder,
    "an untracked subfolder": lambda shop: filled(shop / "new"),
    "an ignored folder": lambda shop: filled(shop / "dist"),
    "below an ignored folder": lambda shop: filled(shop / "dist/deep"),
    "a link to the repository": lambda shop: linked(shop.parent / "link", shop),
    "a link to a subfolder": lambda shop: linked(shop.parent / "link", subfolder(shop)),
    "a link within the repository": lambda shop: linked(shop / "link", subfolder(shop)),
    "a link to another repository": lambda shop: linked(shop / "link", make_repository(shop.parent / "other")),
    "a worktree": worktree,
    "a nested repository": nested,
    "a submodule": submodule,
    "a broken submodule": broken_submodule,
    "a broken repository": broken_repository,
    "a CRLF checkout": crlf,
    "a merge conflict": conflicted,
    "pipes and loops": with_odd_files,
    "pipes and loops without git": lambda shop: with_odd_files(filled(shop.parent / "plain")),
}


@pytest.mark.parametrize("name", LAYOUTS)
async def test_a_change_that_no_event_reports_is_seen_and_so_is_its_undoing(shop, name):
    other = {"edit": "shop/price.py", "old": "0.2", "new": "0.3"}
    back = other | {"old": "0.3", "new": "0.2"}
    await play(LAYOUTS[name](shop), START, EDIT, PASS, FRESH, {"outside": other}, STALE, {"outside": back}, FRESH)


async def test_line_ends_alone_do_not_make_a_proof_stale(shop):
    """The player writes LF, so undoing the edit does not bring back the checkout's bytes."""
    await play(crlf(shop), START, PASS, EDIT, STALE, UNDO, FRESH | {"want": {}})


@pytest.mark.parametrize("layout", ["a repository", "no commit yet"])
async def test_a_commit_neither_hides_a_change_nor_is_one(shop, layout):
    commits = {"outside": {"commit": True}}
    await play(LAYOUTS[layout](shop), START, EDIT, PASS, commits, FRESH, {"outside": UNDO}, commits, STALE)


NAMES = ["a b.py", "line\nend.py", 'q"uote.py', "-dash.py", ":(top)*.py", "价格.py", "latin\udce9.py", "tab\t.py"]


@pytest.mark.parametrize("committed", [False, True])
def test_odd_file_names_are_read_as_they_are(shop, committed):
    write_files(shop, dict.fromkeys(NAMES, "a = 1\n"))
    commit(shop)
    workspace = Workspace(str(shop))
    mark = scanned(workspace).head
    write_files(shop, dict.fromkeys(NAMES, "a = 2\n"))
    if committed:
        commit(shop)
    assert {each.path for each in scanned(workspace, mark).differences} == {f"{shop}/{name}" for name in NAMES}
    for name in NAMES:
        assert [each.path for each in workspace.unsaved(f"{shop}/{name}")] == [f"{shop}/{name}"] * (not committed)


@pytest.mark.parametrize("mark", ["--skip-worktree", "--assume-unchanged"])
def test_a_change_that_git_overlooks_is_unsaved_all_the_same(shop, mark):
    git(shop, "update-index", mark, "shop/price.py", "shop/basket.py", "README.md")
    write_files(shop, {"shop/price.py": "mine = 1\n"})
    (shop / "README.md").unlink()
    for path in (shop, shop / "shop/price.py"):
        assert Workspace(str(shop)).unsaved(str(path)) == [(f"{shop}/shop/price.py", "modified")]


def test_a_huge_file_is_watched_without_being_read(shop):
    workspace, versions = Workspace(str(shop)), set()
    for size in (max(MAX_HASHED_BYTES, MAX_READ_BYTES) + 1, 1 << 36):
        with (shop / "huge.py").open("wb") as file:
            file.truncate(size)
        versions |= {each.after for each in scanned(workspace).differences}
        assert workspace.read(f"{shop}/huge.py") is None
    (shop / "huge.py").unlink()
    assert len(versions) == 2


async def test_too_many_files_leave_the_session_to_its_events(tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "MAX_FILES", 3)
    await play(filled(tmp_path), START | {"says": ["tool events alone"]}, PASS, EDIT, STALE, PASS, FRESH)


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """Makes an empty folder the whole PATH, when called."""

    def replace():
        (tmp_path / "bin").mkdir()
        monkeypatch.setenv("PATH", str(tmp_path / "bin"))
        return tmp_path / "bin"

    return replace


def write_program(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o700)
    return path


async def test_without_git_the_folder_is_walked(shop, programs):
    programs()
    await play(shop, START, EDIT, PASS, FRESH, {"outside": UNDO}, STALE)


async def test_a_git_that_hangs_is_waited_for_once(shop, programs, monkeypatch):
    monkeypatch.setattr(reader, "TIMEOUT_S", 0.3)
    sleep, folder = shutil.which("sleep"), programs()
    write_program(folder / "git", f"echo >> {folder}/calls; exec {sleep} 30")
    steps = [START | {"says": ["tool events alone"]}, PASS, EDIT, STALE, START, {"try": "rm -r shop"}, PASS]
    await play(shop, *steps)
    assert len((folder / "calls").read_text()) == 1


async def test_an_edit_counts_when_git_fails_in_the_middle_of_a_turn(shop, programs):
    player = Player(shop)
    await player.play([START, EDIT, PASS])
    programs()
    await player.play([{"edit": "shop/basket.py", "old": "sum", "new": "max"}, STALE, PASS, FRESH])
    player.close()


async def test_a_removed_repository_makes_no_file_the_agents_work(shop):
    removal = {"run": "./reset.sh", "changes": [{"delete": ".git"}]}
    finished = {"stop": "Done.", "expect": "allow", "want": {"verdict": "uncertain"}}
    await play(shop, START, removal, {"system": "Go on."}, {"run": "./list.sh"}, finished)


async def test_a_workspace_that_vanishes_traps_nobody(shop):
    calm = {"omits": ["not supervising"]}
    stop = calm | {"stop": "The folder is gone, so I could not test anything.", "expect": "allow"}
    steps = [{"run": "pytest", "exit": 1}, {"try": "rm -r shop"}, {"send": "session/status"} | calm, stop, START | calm]
    await play(shop, START, EDIT, {"outside": {"delete": str(shop)}}, *steps, stop)


def everything_in(folder):
    return {path: (path.lstat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


def read_in_every_way(shop):
    workspace, folder = Workspace(str(shop)), str(shop)
    workspace.project()
    scans = [scanned(workspace), *(scanned(Workspace(inner)) for inner in scanned(workspace).nested)]
    assert f"{shop}/shop/price.py" in [each.path for scan in scans for each in scan.differences]
    assert workspace.unsaved(f"{shop}/shop/price.py")
    assert "+changed" in workspace.git(f"{shop}/shop", "diff", "HEAD", "--", "price.py")
    assert workspace.git(folder, "diff", "HEAD") is not None
    assert workspace.git(folder, "rev-list", "--count", "HEAD", "--")


def unsettle(shop):
    """Files with new times and the old size are the ones that git has to read."""
    (shop / "shop/price.py").write_text("changed\n".ljust(len(SHOP["shop/price.py"])))
    for path in (shop / "README.md", *shop.glob("*/*.py")):
        os.utime(path, (1, 1))


# Each program only leaves a mark in the test's own folder.
NAMED_PROGRAMS = """
[core]
    fsmonitor = {program}
    pager = {program}
    hooksPath = {hooks}
[filter "a b.c"]
    process = {program}
[filter "plain"]
    clean = {program}
    smudge = {program}
    required = true
[diff]
    external = {program}
    submodule = diff
[diff "plain"]
    textconv = {program}
    command = {program}
[pager]
    status = {program}
[submodule "shop"]
    ignore = none
"""


@pytest.mark.parametrize("place", ["config", "include", "worktree", "submodule", "user"])
def test_no_program_that_gits_settings_name_is_run_and_nothing_is_written(shop, tmp_path, place):
    marker, store = tmp_path / "marker", shop / ".git"
    program = write_program(tmp_path / "post-index-change", f"echo ran >> {marker}")
    if place == "submodule":
        submodule(shop)
        store = shop / ".git/modules/shop"
    elif place == "include":
        git(shop, "config", "includeIf.gitdir:**.path", "included")
    elif place == "worktree":
        git(shop, "config", "core.repositoryFormatVersion", "1")
        git(shop, "config", "extensions.worktreeConfig", "true")
    names = {"include": "included", "worktree": "config.worktree", "user": f"{os.environ['HOME']}/.gitconfig"}
    with (store / names.get(place, "config")).open("a") as settings:
        settings.write(NAMED_PROGRAMS.format(program=program, hooks=tmp_path))
    write_files(store, {"info/attributes": "* filter=plain diff=plain\n"})
    unsettle(shop)
    before = everything_in(shop)
    read_in_every_way(shop)
    assert not marker.exists()
    assert everything_in(shop) == before
    git(shop / "shop", "status")
    assert marker.exists()


LATE_SETTINGS = {
    "the repository's": ".git/config",
    "the user's new file": "~/.gitconfig",
    "the user's other new file": "$XDG_CONFIG_HOME/git/config",
    "an included file": ".git/included",
    "the work tree's": ".git/config.worktree",
}


@pytest.mark.parametrize("place", LATE_SETTINGS)
def test_a_filter_that_is_set_up_between_two_scans_is_not_run(shop, tmp_path, monkeypatch, place):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    if place == "an included file":
        git(shop, "config", "include.path", "included")
    git(shop, "config", "core.repositoryFormatVersion", "1")
    git(shop, "config", "extensions.worktreeConfig", "true")
    write_files(shop, {".git/info/attributes": "* filter=late\n"})
    workspace, marker = Workspace(str(shop)), tmp_path / "marker"
    assert not any(scanned(workspace).blind for _ in range(3))
    settings = shop / os.path.expanduser(os.path.expandvars(LATE_SETTINGS[place]))
    settings.parent.mkdir(parents=True, exist_ok=True)
    with settings.open("a") as file:
        file.write(f'[filter "late"]\nclean = {write_program(tmp_path / "clean", f"echo ran >> {marker}")}\n')
    unsettle(shop)
    assert not scanned(workspace).blind
    assert not marker.exists()
    git(shop, "status")
    assert marker.exists()


def test_a_later_scan_starts_git_once(shop, programs):
    real, workspace, folder = shutil.which("git"), Workspace(str(shop)), programs()
    write_program(folder / "git", f'echo >> {folder}/calls; exec {real} "$@"')
    for _ in range(3):
        (folder / "calls").write_text("")
        assert not scanned(workspace).blind
    assert len((folder / "calls").read_text()) == 1


def test_a_filter_that_cannot_be_turned_off_keeps_git_from_the_files(shop, tmp_path):
    git(shop, "config", "filter.a=b.clean", write_program(tmp_path / "clean", f"echo ran >> {tmp_path}/marker"))
    write_files(shop, {".gitattributes": "* filter=a=b\n"})
    unsettle(shop)
    assert scanned(Workspace(str(shop))).blind
    assert not (tmp_path / "marker").exists()


async def test_the_hosts_own_git_variables_are_not_obeyed(shop, original, monkeypatch):
    monkeypatch.setenv("GIT_DIR", f"{original}/.git")
    monkeypatch.setenv("GIT_WORK_TREE", str(original))
    await play(shop, START, PASS, {"outside": EDIT}, STALE)
