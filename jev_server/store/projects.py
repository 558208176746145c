"""Which project a folder belongs to, for what the user's file says of single projects.

A project is a repository with its linked work trees. Outside git it is a folder with what lies under it.
"""

import os
from pathlib import Path

from attrs import evolve

from jev_server.model.paths import inside, lineage
from jev_server.model.settings import Settings
from jev_server.store.settings import real_folder


def in_project(settings: Settings, cwd: str) -> Settings:
    """The settings of a session that works in `cwd`."""
    if not settings.projects:
        return settings
    project = project_of(cwd, settings)
    for folder, own in settings.projects:
        if folder == project:
            allow, muted = settings.allow + own.allow, settings.muted + own.mute
            settings = evolve(settings, allow=allow, muted=muted, off=settings.off or own.off)
    return settings


def project_of(cwd: str, settings: Settings) -> str:
    here = real_folder(cwd)
    for folder in lineage(here):
        if os.path.exists(f"{folder}/.git"):
            return _main_tree(Path(folder, ".git")) or folder
    return max((folder for folder, _ in settings.projects if inside(here, folder)), key=len, default=here)


def _main_tree(link: Path) -> str | None:
    """Read from git's files, since this runs at every event. The repository has to name the linked tree as well."""
    try:
        own = link.parent / _first_line(link).removeprefix("gitdir: ")
        common = (own / _first_line(own / "commondir")).resolve()
        if own.resolve().parent.parent != common or not link.samefile(own / _first_line(own / "gitdir")):
            return None
    except (OSError, ValueError):
        return None
    return (common.parent if common.name == ".git" else common).as_posix()


def _first_line(path: Path) -> str:
    if not path.is_file():
        raise FileNotFoundError(path)
    with path.open("rb") as file:
        return os.fsdecode(file.readline(5000)).strip()
