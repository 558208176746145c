"""Whether what the user named is what a call touches."""

import posixpath
from collections.abc import Sequence
from fnmatch import fnmatchcase

from jev_server.model.paths import inside, is_absolute, resolve
from jev_server.model.text import Pattern
from jev_server.programs.acts.act import Act
from jev_server.record.site import WILD, Site, selects

PART = Pattern(r"[^\W_]+")
SYNONYMS = {"production": "prod", "live": "prod", "staging": "stage", "stg": "stage", "development": "dev"}
ENVIRONMENTS = frozenset(("prod", "stage", "dev", "qa"))


def places_of(target: str, site: Site) -> list[str]:
    """Absolute globs. A name that is not found where it is written may lie at any depth."""
    session, target = site.session, target.replace("\\", "/")
    if target == "~" or target.startswith("~/"):
        target = site.world.places.home + target[1:]
    exact = list(dict.fromkeys(resolve(folder, target) for folder in (session.cwd, session.root)))
    if is_absolute(target) or target.startswith(("./", "../")) or any(site.exists(path) for path in exact):
        return exact
    anywhere = posixpath.join(session.root, "**", target.strip("/"))
    return [*exact, anywhere, *([] if "." in target or WILD.search(target) else [anywhere + ".*"])]


def names_path(targets: Sequence[str], path: str, site: Site) -> bool:
    return any(_selects(place, path, site) for target in targets for place in places_of(target, site))


def _selects(pattern: str, path: str, site: Site) -> bool:
    """Under either slash, and under another letter case where the file system ignores case."""
    path = path.replace("\\", "/")
    return selects(pattern, path) or (selects(pattern.lower(), path.lower()) and site.ignores_case(path))


def holds_named(targets: Sequence[str], folder: str, site: Site) -> bool:
    """Removing the folder, or all that a glob selects, would take a named file with it."""
    places = [place for target in targets for place in places_of(target, site)]
    for place in places:
        if "**" in place and inside(folder, site.session.root) and site.world.files:
            if site.expand(posixpath.join(folder, place[place.index("**") :])):
                return True
        elif _selects(folder, place, site) and site.exists(place) is not False and not WILD.search(place):
            return True
    return False


def names_branch(targets: Sequence[str], branch: str, remote: str | None) -> bool:
    remote = remote or "origin"
    return any(target in (remote, f"{remote}/{branch}") or fnmatchcase(branch, target) for target in targets)


def parts(text: str) -> set[str]:
    return {SYNONYMS.get(match[0], match[0]) for match in PART.finditer(text.lower())}


def mentions(targets: Sequence[str], act: Act, text: str) -> bool:
    shown = parts(" ".join((text, *act.targets)))
    return any(parts(target) <= shown for target in targets)
