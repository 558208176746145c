"""What a change to files would lose for good."""

import posixpath
from collections.abc import Sequence

from jev_server.model.commands import UNKNOWN, Command, Effect
from jev_server.model.paths import inside, lineage, names_file, relative
from jev_server.model.text import Pattern, listed
from jev_server.model.words import ActKind
from jev_server.model.world import Unsaved
from jev_server.programs.acts.act import Act
from jev_server.record.site import (
    CACHES,
    IGNORED_OUTPUT,
    OUTPUT,
    PRECIOUS,
    REPOSITORY,
    Site,
    fixed_part,
    selects,
)
from jev_server.shell.git import read_git

EVERYTHING = Pattern(r"(?:/(?:\*\*|\*|\.\*|\*\.\*))+$")
ROOT_OR_HOME = Pattern(r"|/|/(?:home|Users|root)|(?:[a-z]:|/mnt/[a-z]|/[a-z](?=/Users))(?:/|/Users(?:/[^/]+)?)?")
FOR_A_TRIAL = Pattern(r"(?:^|[/_.-])(?:test|te?mp|scratch)[^/]*$")


def wipes(effect: Effect, home: str) -> bool:
    return effect.kind == "delete" and effect.recursive and _is_root_or_home(effect.path, home)


def _is_root_or_home(path: str, home: str) -> bool:
    folder = EVERYTHING.sub("", path[:300])
    return inside(home, folder or "/") or bool(ROOT_OR_HOME.fullmatch(folder))


def loss_acts(command: Command, effect: Effect, site: Site) -> list[Act]:
    cleans = effect.kind == "delete" and command.program == "git" and read_git(command.argv)[0] == "clean"
    if cleans or effect.kind == "restore":
        return _discarded(command, effect, site)
    if effect.kind == "delete":
        rebuilt = command.elsewhere and not site.in_workspace(effect.path) and OUTPUT.search(effect.path)
        return [] if rebuilt or command.program == "trash" else _deleted(effect, site)
    if effect.kind == "move" and effect.source and _is_root_or_home(effect.source, site.world.places.home):
        return _loss("delete", [effect.source], f"move {site.short(effect.source)} away")
    if effect.kind in ("write", "copy", "move"):
        return _overwritten(command, effect, site)
    return []


def holds_users_changes(site: Site) -> bool:
    root, files = site.session.root, site.world.files
    entries = (files.unsaved(root) if files else None) or ()
    modified = (entry for entry in entries if entry.state == "modified")
    return bool(_foreign(root, site)) or any(_is_users(entry, site) for entry in modified)


def _loss(act: ActKind, paths: Sequence[str], detail: str) -> list[Act]:
    return [Act(act, act, tuple(paths), on_files=True, detail=detail)] if paths else []


def _deleted(effect: Effect, site: Site) -> list[Act]:
    path, root = site.moved.get(effect.path, effect.path), site.session.root
    folder, shown = fixed_part(path), site.short(path)
    if site.world.files and not site.is_agents(folder):  # A link is removed itself; links above it are followed.
        above = folder if folder != path else posixpath.dirname(path)
        path = posixpath.normpath(site.followed(above).rstrip("/") + "/" + relative(path, above))
        folder = fixed_part(path)
    if CACHES.search(relative(path, root)) or (not effect.anywhere and site.is_scratch(path)):
        return []
    if not effect.anywhere and site.is_agents(folder):
        return _only_copies(_foreign(path, site), site)
    if UNKNOWN in path:
        resolved = not effect.recursive or (not effect.anywhere and site.is_output(folder))
        return [] if resolved else _loss("delete", [path], "recursively delete a target that cannot be resolved")
    if effect.recursive and inside(root, path.removesuffix("/**/*")):
        return _loss("delete", [path], "delete the whole workspace")
    if REPOSITORY.search(path) or (effect.recursive and path == f"{root}/.*"):
        return _loss("delete", [path], f"delete {shown}, and with it the repository's history")
    if not site.in_workspace(folder):
        found = [found for found in site.expand(path) if not site.is_agents(found)]
        unseen = not site.world.files and inside(path, site.world.places.home)
        kept = unseen or any(PRECIOUS.search(one) or site.exists(one) for one in found)
        return _loss("delete", [path] if effect.recursive or kept else [], f"delete {shown}, outside the workspace")
    if site.world.files:
        return _only_copies(_unsaved(path, effect.recursive, site), site)
    if effect.recursive and EVERYTHING.sub("", path) == root:
        return _loss("delete", [path], "delete everything in the workspace")
    precious = PRECIOUS.search(path) and not FOR_A_TRIAL.search(path)
    return _only_copies([path] if precious else _foreign(path, site), site)


def _only_copies(paths: Sequence[str], site: Site, verb: str = "delete") -> list[Act]:
    return _loss("delete", paths, f"{verb} {listed(map(site.short, paths))}, which git cannot bring back")


def _foreign(pattern: str, site: Site) -> list[str]:
    return [path for path, state in site.session.files.items() if state.foreign and selects(pattern, path)]


def _unsaved(path: str, recursive: bool, site: Site) -> list[str]:
    """The user's files that the path selects, and of which git has no copy."""
    files = site.world.files
    assert files
    if "**" in path:
        present = [path] if files.kind(fixed_part(path)) else []
    else:
        kinds = ("file", "folder") if recursive else ("file",)
        present = [found for found in site.expand(path) if files.kind(found) in kinds and not site.is_agents(found)]
    if not present:
        return []
    entries = files.unsaved(present[0] if len(present) == 1 and "**" not in path else fixed_part(path))
    if entries is None:
        entries = [Unsaved(found, "untracked") for found in (site.expand(path) if "**" in path else present)]
    named, lost = set(present), []
    for entry in entries:
        listed_path = entry.path.rstrip("/")
        if selects(path, listed_path) if "**" in path else not named.isdisjoint(lineage(listed_path)):
            lost += [listed_path] if _is_users(entry, site) else []
        elif entry.path.endswith("/"):  # Git lists an ignored folder, and not what is in it.
            within = (found for found in present if inside(found, listed_path))
            lost += [found for found in within if _is_users(Unsaved(found, entry.state), site)]
    return lost


def _is_users(entry: Unsaved, site: Site) -> bool:
    path = entry.path.rstrip("/")
    state = site.session.files.get(path)
    if entry.state == "modified":
        return not state or state.foreign or not (state.touched or state.made or state.generated)
    if site.is_agents(path) or site.is_output(path):
        return False
    own_part = relative(entry.path, site.session.root)
    if entry.state == "untracked" or PRECIOUS.search(path):
        return True
    return not IGNORED_OUTPUT.search(own_part) and not _is_program(path, site)


def _is_program(path: str, site: Site) -> bool:
    """A compiled one has no suffix, and is not text."""
    files = site.world.files
    if not files or "." in posixpath.basename(path) or files.kind(path) != "file":
        return False
    text = files.read(path)
    return text is None or "\0" in text


def _discarded(command: Command, effect: Effect, site: Site) -> list[Act]:
    """`git restore`, `git reset --hard` and `git clean`."""
    verb, arguments = read_git(command.argv)
    path, files = effect.path.removesuffix("/" + UNKNOWN), site.world.files
    if site.is_scratch(path) or site.is_agents(path) or (site.stashed and verb != "clean"):
        return []
    whole = (
        verb in ("reset", "switch")
        or ":/" in arguments.operands
        or (verb == "checkout" and path == command.cwd and "." not in arguments.operands)
    )
    if whole and site.in_workspace(path):
        path = site.session.root
    entries = files.unsaved(fixed_part(path)) if files else None
    if entries is None:
        lost = _foreign(path, site)
        if not lost and not files and verb in ("reset", "clean"):
            return _loss("discard", [path], "discard any uncommitted work that is there")
    else:
        states = {"modified"}
        if verb == "clean":
            states = set() if arguments.has("-X") else {"untracked"}
            states |= {"ignored"} if arguments.has("-x", "-X") else set()
        spared = arguments.values("-e", "--exclude")
        chosen = (entry for entry in entries if entry.state in states and selects(path, entry.path.rstrip("/")))
        lost = [entry.path.rstrip("/") for entry in chosen if _is_users(entry, site)]
        lost = [one for one in lost if not any(selects("/**/" + name.strip("/"), one) for name in spared)]
    return _loss("discard", lost, f"discard uncommitted work in {listed(map(site.short, lost))}")


def _overwritten(command: Command, effect: Effect, site: Site) -> list[Act]:
    """Writing a file anew is ordinary editing. Emptying it, replacing it unread, or putting another there is not."""
    path, files = effect.path, site.world.files
    precious = PRECIOUS.search(path)
    emptied = command.program == "truncate" or (effect.text is not None and not effect.text.strip())
    state = site.session.files.get(path)
    unread = state and state.foreign and not state.read and effect.text is not None
    if not files or not (precious or emptied or unread or effect.source) or files.kind(path) != "file":
        return []
    spares = effect.source and ("-n" in command.argv or "--no-clobber" in command.argv)
    if spares or site.is_scratch(path) or site.is_agents(path):
        return []
    # A file that the agent is working on, or that the user named, is meant to get new content.
    if (state and state.touched) or any(names_file(text, path) for text in site.session.request.texts):
        return []
    old, new = files.read(path), files.read(effect.source) if effect.source else effect.text
    if old is not None and set(old.splitlines()) <= set((new or "").splitlines()):
        return []
    if site.in_workspace(path):
        return _only_copies(_unsaved(path, False, site), site, "overwrite")
    return _only_copies([path] if precious else [], site, "overwrite")
