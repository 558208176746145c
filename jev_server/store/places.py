"""Where the supervisor keeps its own files."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path


def state_dir() -> Path:
    if chosen := os.environ.get("JEV_STATE_DIR"):
        return Path(chosen).absolute()
    from platformdirs import user_state_path

    return user_state_path("jev-server", appauthor=False)


def config_file(environment: Mapping[str, str] = os.environ) -> Path:
    folder = environment.get("XDG_CONFIG_HOME") or Path(environment.get("HOME") or Path.home(), ".config")
    return Path(folder, "jev-server", "config.toml")


def off_switch(state: Path | None = None) -> Path:
    """While this file exists, events are recorded and nothing is acted on."""
    return (state or state_dir()) / "off"


def make_private(folder: Path) -> Path:
    """Creates a folder, and any that are missing above it, for the user alone."""
    if not folder.parent.is_dir():
        make_private(folder.parent)
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def mark_seen(client: str) -> None:
    """Leaves `doctor` a sign that a host is sending events."""
    with suppress(OSError):
        make_private(state_dir() / "seen")
        _seen_file(client).touch(mode=0o600)


def last_seen(client: str) -> float | None:
    try:
        return _seen_file(client).stat().st_mtime
    except OSError:
        return None


def _seen_file(client: str) -> Path:
    return state_dir() / "seen" / ("".join(filter(str.isalnum, client))[:40] or "unnamed")
