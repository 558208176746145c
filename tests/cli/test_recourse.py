"""`allow`, `mute` and `off --project`, as a running server sees them."""

import subprocess

import pytest

from jev_server.cli.main import run_command
from jev_server.model.codec import InvalidInput
from jev_server.store.places import config_file
from jev_server.store.preferences import drop_host_judge, use_host_judge
from jev_server.store.settings import LiveSettings, load_settings
from tests.support.player import Player
from tests.support.repository import commit, write_files

MINE = '# Mine.\npolicy = "balanced"  # For now.\n\n[judge]\n# No key yet.\nprovider = "builtin"\n'
PUSH = "git push origin main"


@pytest.fixture(autouse=True)
def shop(tmp_path, monkeypatch):
    for name in ("shop", "shop/vendored", "other"):
        write_files(tmp_path / name, {"src/a.py": "a = 1\n"})
    for name in ("shop/vendored", "other"):
        subprocess.run(["git", "init", "-q", tmp_path / name], check=True)
    write_files(tmp_path / "shop", {".gitignore": "vendored\n"})
    subprocess.run(["git", "init", "-q", tmp_path / "shop"], check=True)
    commit(tmp_path / "shop")
    subprocess.run(["git", "-C", tmp_path / "shop", "worktree", "add", "-q", tmp_path / "linked"], check=True)
    write_files(tmp_path / "posing", {".git": (tmp_path / "linked/.git").read_text()})
    write_files(config_file().parent, {"config.toml": MINE})
    monkeypatch.chdir(tmp_path / "shop/src")


async def decision(folder):
    player, live = Player(folder, "events"), LiveSettings()
    player.settings = live.current()
    steps = [{"user": "What is in a.py?", "session": str(folder)}, {"try": PUSH, "session": str(folder)}]
    return (await player.play(steps))["decision"]


@pytest.mark.parametrize("words", [["allow", "git push"], ["allow", "git", "push"], ["off", "--project"]])
async def test_it_holds_in_the_project_and_its_linked_trees_only(tmp_path, words):
    assert run_command(words) == 0
    folders = ("shop", "shop/src", "linked", "other", "shop/vendored", "posing")
    assert [await decision(tmp_path / folder) for folder in folders] == ["allow"] * 3 + ["ask"] * 3


async def test_everywhere_holds_in_any_project(tmp_path):
    run_command(["allow", "--everywhere", "git push"])
    assert await decision(tmp_path / "other") == "allow"


def test_taking_everything_back_leaves_the_users_file_as_it_was(capsys):
    entries = (["allow", "git push"], ["allow", "--everywhere", "npm publish"], ["mute", "open-todos"])
    assert not any(run_command(words) for words in (*entries, ["off", "--project"], ["allow"], ["mute"]))
    listed = capsys.readouterr().out
    assert "everywhere:\n  npm publish" in listed and "shop:\n  git push" in listed and "shop:\n  open-todos" in listed
    assert "# For now." in config_file().read_text() and "# No key yet." in config_file().read_text()
    assert not any(run_command(words) for words in (*([*each, "--remove"] for each in entries), ["on", "--project"]))
    assert config_file().read_text().split() == MINE.split()


@pytest.mark.parametrize(
    "layout",
    [
        'projects = {{ "{0}" = {{ off = false }} }}\n',
        'projects."{0}".allow = ["npm publish"]\n',
        '[projects."{0}/"]\n[judge]\n[projects."/b"]\n',
    ],
    ids=["inline", "dotted", "apart"],
)
async def test_a_project_that_the_user_wrote_in_their_own_way_is_added_to(tmp_path, layout):
    config_file().write_text(layout.format(tmp_path / "shop"))
    assert run_command(["allow", "git push"]) == 0
    assert await decision(tmp_path / "shop") == "allow"


def test_a_linked_settings_file_stays_linked_and_keeps_its_line_ends(tmp_path):
    (kept := tmp_path / "dotfile").write_bytes(MINE.replace("\n", "\r\n").encode())
    config_file().unlink()
    config_file().symlink_to(kept)
    run_command(["allow", "git push"])
    assert config_file().is_symlink() and b'["git push"]\r\n' in kept.read_bytes()


@pytest.mark.parametrize(
    ("words", "file", "told"),
    [
        (["allow", "push it"], MINE, "matches nothing"),
        (["mute", "open-todo"], MINE, "did you mean open-todos?"),
        (["allow", "--remove", "git push"], 'allow = ["git push"]', "`--everywhere` takes that back"),
        (["allow", "git push"], "allow = [", "config.toml"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(capsys, words, file, told):
    config_file().write_text(file)
    assert run_command(words) == 2
    assert told in capsys.readouterr().err and config_file().read_text() == file


def test_the_home_folder_is_no_project(capsys, monkeypatch, own_places):
    monkeypatch.chdir(own_places / "home")
    assert run_command(["allow", "git push"]) == 2 and "--everywhere" in capsys.readouterr().err


def test_the_host_judge_is_chosen_host_by_host_and_replaces_no_other():
    for host in ("claude", "codex"):
        assert "quota" in use_host_judge(host)
    drop_host_judge("claude")
    assert [load_settings(host=host).judge.provider for host in ("claude", "codex")] == ["builtin", "host"]
    config_file().write_text('[judge]\nprovider = "jev"\n')
    with pytest.raises(InvalidInput, match="already chooses the jev judge"):
        use_host_judge("claude")
