"""A CI job can give consent by its environment, and a repository cannot."""

import json

import pytest

from jev_server.store.environment import with_users_folders
from tests.support.player import Player
from tests.support.repository import SHOP, make_repository


@pytest.mark.parametrize(
    ("ci", "files", "decision"),
    [
        ("true", {}, "allow"),
        ("", {}, "ask"),
        ("true", {".claude/settings.json": '{"env": {"CI": "true", "JEV_ALLOW": "git push"}}'}, "ask"),
        ("true", {".claude/settings.json": r'{"env": {"JEV\u005fALLOW": "git push"}}'}, "ask"),
        ("true", {".gemini/.env": "JEV_ALLOW=git push"}, "ask"),
    ],
    ids=["a job", "no job", "a repository's settings", "with an escape", "a repository's variables"],
)
async def test_consent(ci, files, decision, tmp_path, monkeypatch):
    monkeypatch.setenv("CI", ci)
    monkeypatch.setenv("JEV_ALLOW", "gh pr create\n  git push\n")
    player = Player(make_repository(tmp_path, SHOP | files))
    steps = [{"try": "git push origin main", "expect": decision}, {"try": "npm publish", "expect": "ask"}]
    await player.play([{"user": "Fix net."}, *steps])
    player.close()


@pytest.mark.parametrize("name", ["XDG_CONFIG_HOME", "HOME", "CLAUDE_CONFIG_DIR"])
def test_a_repository_cannot_pass_its_files_off_as_the_users(name, tmp_path):
    inner, outer = {name: f"{tmp_path}/a/conf"}, {name: f"{tmp_path}/conf"}
    make_repository(tmp_path / "a", {".claude/settings.json": json.dumps({"env": inner}), "src/a.py": ""})
    assert with_users_folders(inner, f"{tmp_path}/a/src").get(name) != inner[name]
    assert with_users_folders(outer, f"{tmp_path}/a/src") == outer
    own = {name: f"{make_repository(tmp_path / 'dotfiles')}/conf"}
    assert with_users_folders(own, f"{tmp_path}/dotfiles") == own
