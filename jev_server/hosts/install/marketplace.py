"""The plugin in `editors/plugin`, which a host installs by itself. We only read whether it has."""

import os
import shutil
import tomllib
from collections.abc import Iterator
from pathlib import Path

from jev_server.hosts.dialects import DIALECTS
from jev_server.hosts.install.document import Document
from jev_server.hosts.install.table import INSTALLERS
from jev_server.hosts.native.translator import Json, members
from jev_server.hosts.reading import read_tail
from jev_server.model.codec import InvalidInput

PLUGIN = "jev@jev-server"
SETTINGS = {"claude": "settings.json", "codex": "config.toml", "copilot": "settings.json"}


def has_plugin(host: str) -> bool:
    """It is enabled for the user."""
    settings = _settings(host)
    return True in (
        members(settings.get("enabledPlugins")).get(PLUGIN),
        members(members(settings.get("plugins")).get(PLUGIN)).get("enabled"),
    )


def plugin_problems(host: str) -> Iterator[str]:
    if not (shutil.which("jev-server") or shutil.which("jev-server", path=Path.home() / ".local/bin")):
        yield f"The plugin cannot find jev-server. Put it on your PATH, or run `jev-server install {host}`."
    yield from INSTALLERS[host].problems(None)
    states = members(members(_settings(host).get("hooks")).get("state"))
    if host == "codex" and not any(key.startswith(f"{PLUGIN}:") for key in states):
        yield "The plugin's hooks are not trusted, so Codex skips them. Start Codex and trust them under /hooks."


def _settings(host: str) -> Json:
    if host not in SETTINGS:
        return {}
    path = DIALECTS[host].layout.folder(os.environ) / SETTINGS[host]
    text = read_tail(path) or ""
    try:
        return tomllib.loads(text) if path.suffix == ".toml" else members(Document(text, str(path)).value)
    except (InvalidInput, tomllib.TOMLDecodeError):
        return {}  # The host reports what is wrong in its own files.
