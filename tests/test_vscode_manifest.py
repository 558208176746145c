"""What the VS Code extension has to keep in step with the server, checked without VS Code."""

import json
import re
from pathlib import Path

from jev_server import __version__
from jev_server.hosts.install.table import INSTALLERS

EXTENSION = Path(__file__).parents[1] / "editors/vscode"
MANIFEST = json.loads((EXTENSION / "package.json").read_text())


def test_a_repository_can_set_nothing():
    settings = MANIFEST["contributes"]["configuration"]["properties"]
    assert {setting["scope"] for setting in settings.values()} == {"machine"}
    assert MANIFEST["capabilities"]["untrustedWorkspaces"]["supported"] is False


def test_it_has_the_servers_version_and_offers_its_hosts():
    offered = re.findall(r'label: "(.+)", description: "(.+)"', (EXTENSION / "src/hooks.ts").read_text())
    assert set(offered) == {(installer.title, name) for name, installer in INSTALLERS.items()}
    assert MANIFEST["version"] == __version__
