"""Every case in `scenarios/`. `support/player.py` describes their format."""

import shutil
import tomllib
from pathlib import Path

import pytest

from jev_server.store.places import config_file
from tests.support.player import Player
from tests.support.repository import SHOP, commit, make_repository, write_files

CASES = [
    pytest.param(case, workspace, id=f"{path.stem}: {case['name']} ({workspace})")
    for path in sorted(Path(__file__).with_name("scenarios").rglob("*.toml"))
    for file in [tomllib.loads(path.read_text(encoding="utf-8"))]
    for case in file["case"]
    for workspace in case.get("workspaces", file.get("workspaces", ["git"]))
]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    return make_repository(tmp_path_factory.mktemp("shop"))


@pytest.mark.parametrize(("case", "workspace"), CASES)
async def test_scenario(case, workspace, shop, tmp_path):
    folder = tmp_path / "project"
    if workspace == "git":
        shutil.copytree(shop, folder)
    write_files(folder, (SHOP if workspace != "git" else {}) | case.get("files", {}))
    if workspace == "git" and "files" in case:
        commit(folder)
    write_files(folder, case.get("dirty", {}))
    write_files(config_file().parent, {"config.toml": case["config"]} if "config" in case else {})
    player = Player(folder, workspace, case.get("options"), case.get("attended", False))
    await player.play(case["steps"])
    player.close()
