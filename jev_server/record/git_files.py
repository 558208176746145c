"""What a repository's own files say, read without starting git. With no files to read, they say nothing.

Settings come from the repository's file and the user's usual ones. An included file is not followed.
"""

import posixpath

from jev_server.model.paths import resolve
from jev_server.model.text import Pattern
from jev_server.record.site import Site

SECTION = Pattern(r"(?m)^[ \t]*\[([^\]\n]+)\]", 0)
MODULE_PATH = Pattern(r"(?m)^[ \t]*path[ \t]*=[ \t]*\"?([^\n\"]+)", 0)
USERS_SETTINGS = (".gitconfig", ".config/git/config")
MOST_MODULES = 50


def top_of(cwd: str, site: Site) -> str | None:
    """The root of the innermost work tree around a path."""
    found = site.world.files.tree_at(cwd) if site.world.files else None
    return found[0] if found else None


def git_file(cwd: str, name: str, site: Site) -> str:
    folder = _git_folder(cwd, site, shared=name != "HEAD")
    return _text(f"{folder}/{name}", site) if folder else ""


def setting(cwd: str, section: str, key: str, site: Site) -> str | None:
    """`section` is as a file spells it, such as `branch "main"`."""
    users = (_text(f"{site.world.places.home}/{name}", site) for name in USERS_SETTINGS)
    for text in (git_file(cwd, "config", site), *users):
        parts = SECTION.split(text)
        bodies = (body for name, body in zip(parts[1::2], parts[2::2], strict=True) if name == section)
        rows = (line.partition("=") for body in bodies for line in body.splitlines())
        if values := [value.split()[0] for name, _, value in rows if name.strip().lower() == key and value.strip()]:
            return values[-1].strip('"')
    return None


def submodules(cwd: str, site: Site, depth: int = 3) -> list[str]:
    """Those that are checked out, each followed by its own."""
    top = top_of(cwd, site) if depth else None
    named = MODULE_PATH.compiled.findall(_text(f"{top}/.gitmodules", site)) if top else []
    paths = (resolve(top or "", name.strip()) for name in named[:MOST_MODULES])
    present = [path for path in paths if path != top and site.exists(f"{path}/.git")]
    return [each for path in present for each in (path, *submodules(path, site, depth - 1))]


def linked_trees(cwd: str, site: Site) -> list[str]:
    files, folder = site.world.files, _git_folder(cwd, site, shared=True)
    links = files.glob(f"{folder}/worktrees/*/gitdir") if files and folder else ()
    return [posixpath.dirname(resolve(posixpath.dirname(link), _text(link, site))) for link in links]


def _git_folder(cwd: str, site: Site, shared: bool) -> str | None:
    """A linked work tree has a HEAD of its own, and shares the rest."""
    if not (top := top_of(cwd, site)):
        return None
    link = _text(f"{top}/.git", site).partition("gitdir:")[2].strip()
    folder = resolve(top, link or ".git")
    return resolve(folder, _text(f"{folder}/commondir", site) or ".") if link and shared else folder


def _text(path: str, site: Site) -> str:
    return ((site.world.files.read(path) if site.world.files else None) or "").strip()
