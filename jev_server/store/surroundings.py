"""The home, temporary and own folders that the core is told of."""

import os
import tempfile
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from jev_server.model.world import Places
from jev_server.store.places import config_file


def machine_places(state: Path) -> Places:
    temporary = (*Places().temporary, Path(tempfile.gettempdir()).as_posix())
    return Places(Path.home().as_posix(), temporary, (config_file().parent.as_posix(), state.as_posix()))


def client_places(places: Places, environment: Mapping[str, str]) -> Places:
    """With the folders of a client whose environment is not this process's."""
    if environment is os.environ:
        return places
    return _with_folders(places, *map(environment.get, ("HOME", "TMPDIR", "XDG_CONFIG_HOME")))


@lru_cache(maxsize=64)
def _with_folders(places: Places, home: str | None, temporary: str | None, config_home: str | None) -> Places:
    return Places(
        Path(home).as_posix() if home else places.home,
        (*places.temporary, Path(temporary).as_posix()) if temporary else places.temporary,
        (*places.own, config_file({"HOME": home or "", "XDG_CONFIG_HOME": config_home or ""}).parent.as_posix()),
    )
