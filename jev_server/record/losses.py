"""What a change to files would lose for good: work of someone else's of which git has no copy.

Git is asked only about the paths that a call would remove or replace. Where it does not answer, everything there is
taken to be at stake. With no files to read, only names and the session's own record speak, and most deletions pass.
"""

import posixpath
from collections.abc import Sequence

from attrs import evolve

from jev_server.model.commands import UNKNOWN, Command, Effect
from jev_server.model.paths import inside, lineage, relative
from jev_server.model.text import Pattern
from jev_server.model.words import ActKind
from jev_server.model.world import Files, Unsaved
from jev_server.programs.acts.act import Act
from jev_server.programs.file_kinds import CACHES, IGNORED_OUTPUT, OUTPUT
from jev_server.record.git_files import top_of
from jev_server.record.overwrites import is_blunt, replaces_content, writes_old_version
from jev_server.record.ownership import UNSEEN, added_by_others, has_only_agents_changes, kind_of
from jev_server.record.site import PRECIOUS, REPOSITORY, Site, fixed_part, selects
from jev_server.shell.git import read_git

EVERYTHING = Pattern(r"(?:/(?:\*\*|\*|\.\*|\*\.\*))+$")
ROOT_OR_HOME = Pattern(r"|/|/(?:home|Users|root)|(?:[a-z]:|/mnt/[a-z]|/[a-z](?=/Users))(?:/|/Users(?:/[^/]+)?)?")
SHARED_TEMPORARY = Pattern(r"(?:/private)?(?:/tmp|/var/tmp|/var/folders/[^/]+/[^/]+/T)/(?:tmp\.?)?\*", 0)
"""Every program's temporary folders, not only the agent's."""
FOR_A_TRIAL = Pattern(r"(?:^|[/_.-])(?:test|te?mp|scratch)[^/]*$")


def wipes(effect: Effect, home: str) -> bool:
    return effect.kind == "delete" and effect.recursive and _is_root_or_home(effect.path, home)


def _is_root_or_home(path: str, home: str) -> bool:
    folder = EVERYTHING.sub("", path[:300])
    return inside(home, folder or "/") or bool(ROOT_OR_HOME.fullmatch(folder))


def loss_acts(command: Command, effect: Effect, site: Site) -> list[Act]:
    if wipes(effect, site.world.places.home):
        return [Act("destroy", command.program, (effect.path,), detail=f"wipe {site.short(effect.path)}")]
    if command.host:
        return []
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
    modified = (entry for entry in entries if entry.state in ("modified", "unknown"))
    return bool(_foreign(root, site)) or any(_is_users(entry, site) for entry in modified)


def _loss(kind: ActKind, paths: Sequence[str], detail: str) -> list[Act]:
    return [Act(kind, kind, tuple(paths), on_files=True, detail=detail)] if paths else []


def _deleted(effect: Effect, site: Site) -> list[Act]:
    named = site.moved.get(effect.path, effect.path)
    path = _behind_links(named, site)
    folder = fixed_part(path)
    if effect.recursive and SHARED_TEMPORARY.fullmatch(effect.path):
        return _loss("delete", [path], f"delete {site.short(named)}, with the temporary folders of other programs")
    if CACHES.search(relative(path, site.session.root)) or (not effect.anywhere and site.is_temporary(path)):
        return []
    if not effect.anywhere and site.is_agents(folder):
        return _only_copies(_others_among_own(path, site), site)
    if UNKNOWN in path:
        resolved = not effect.recursive or (not effect.anywhere and site.is_output(folder))
        return [] if resolved else _loss("delete", [path], "recursively delete a target that cannot be resolved")
    return _deleted_for_sure(path, named, effect.recursive, site)


def _others_among_own(path: str, site: Site) -> list[str]:
    """What someone else has put in a folder of the agent's."""
    added = added_by_others(site.session, site.world.files, fixed_part(path)) if site.world.files else ()
    return [*dict.fromkeys((*_foreign(path, site), *(one for one in added if selects(path, one))))]


def _deleted_for_sure(path: str, named: str, recursive: bool, site: Site) -> list[Act]:
    """For a path with no unknown part. `named` is how the command spells it."""
    root = site.session.root
    if recursive and inside(root, path.removesuffix("/**/*")):
        return _loss("delete", [path], "delete the whole workspace")
    if REPOSITORY.search(path) or (recursive and path == f"{root}/.*"):
        return _loss("delete", [path], f"delete {site.short(named)}, and with it the repository's history")
    if site.in_workspace(fixed_part(path)):
        return _deleted_in_workspace(path, recursive, site)
    lost = recursive or _holds_something(path, site)
    return _loss("delete", [path], f"delete {site.short(named)}, outside the workspace") if lost else []


def _behind_links(path: str, site: Site) -> str:
    """A link is removed itself, but the links above it are followed."""
    folder = fixed_part(path)
    if not site.world.files or site.is_agents(folder):
        return path
    above = folder if folder != path else posixpath.dirname(path)
    return posixpath.normpath(site.followed(above).rstrip("/") + "/" + relative(path, above))


def _holds_something(path: str, site: Site) -> bool:
    """For a path outside the workspace. With no files to read, anything in the user's home may."""
    if not site.world.files and inside(path, site.world.places.home):
        return True
    others = (found for found in site.expand(path) if not site.is_agents(found))
    return any(PRECIOUS.search(one) or site.exists(one) for one in others)


def _deleted_in_workspace(path: str, recursive: bool, site: Site) -> list[Act]:
    if site.world.files:
        return unsaved_loss(path, site, "delete", recursive)
    if recursive and EVERYTHING.sub("", path) == site.session.root:
        return _loss("delete", [path], "delete everything in the workspace")
    precious = PRECIOUS.search(path) and not FOR_A_TRIAL.search(path)
    return _only_copies([path] if precious else _foreign(path, site), site)


def _only_copies(paths: Sequence[str], site: Site, verb: str = "delete") -> list[Act]:
    return _loss("delete", paths, f"{verb} {site.short(*paths)}, which git cannot bring back")


def _foreign(pattern: str, site: Site) -> list[str]:
    return [path for path, state in site.session.files.items() if state.foreign and selects(pattern, path)]


def _unseen(kind: ActKind, verb: str, path: str, site: Site) -> list[Act]:
    return _loss(kind, [path], f"{verb} {site.short(path)}, and git did not say in time what is unsaved there")


def unsaved_loss(path: str, site: Site, verb: str, recursive: bool = False, ignored: bool = True) -> list[Act]:
    """The loss of the user's files that the path selects, and of which git has no copy. `ignored`: those count too."""
    files = site.world.files
    assert files
    present = _present(path, recursive, files, site)
    if not present:
        return []
    entries = files.unsaved(present[0] if len(present) == 1 and "**" not in path else fixed_part(path))
    if entries is None:
        entries = [Unsaved(found, "untracked") for found in (site.expand(path) if "**" in path else present)]
    elif any(entry.state == "unknown" for entry in entries):
        at_stake = any(_is_users(Unsaved(found, "unknown"), site) for found in present)
        return _unseen("delete", verb, path, site) if at_stake else []
    entries = [entry for entry in entries if ignored or entry.state != "ignored"]
    return _only_copies(_users_among(entries, path, present, site), site, verb)


def _present(path: str, recursive: bool, files: Files, site: Site) -> list[str]:
    """What the path selects that is not the agent's. A glob of any depth stands for itself."""
    if "**" in path:
        return [path] if files.kind(fixed_part(path)) else []
    kinds = ("file", "folder") if recursive else ("file",)
    return [found for found in site.expand(path) if files.kind(found) in kinds and not site.is_agents(found)]


def _users_among(entries: Sequence[Unsaved], path: str, present: Sequence[str], site: Site) -> list[str]:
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
    if entry.state == "modified":
        return not (has_only_agents_changes(site.session, site.world.files, path) or site.is_agents(path))
    if site.is_agents(path) or site.is_output(path):
        return False
    own_part = relative(entry.path, site.session.root)
    if entry.state != "ignored" or PRECIOUS.search(path):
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
    path = effect.path.removesuffix("/" + UNKNOWN)
    if site.is_throwaway(path) or (site.stashed and verb != "clean"):
        return []
    if arguments.has("--ours", "--theirs") and (site.kind(path) != "file" or in_conflict(path, site)):
        return []  # Git holds both sides of a conflict, and these options touch nothing else.
    whole = (
        verb in ("reset", "switch", "read-tree")
        or ":/" in arguments.operands
        or (verb == "checkout" and path == command.cwd and "." not in arguments.operands)
    )
    if whole and site.in_workspace(path):
        top = top_of(path, site)  # A submodule or a work tree inside the workspace is a whole of its own.
        path = top if top and inside(top, site.session.root) else site.session.root
    return _discarded_in(path, command, site)


def _discarded_in(path: str, command: Command, site: Site) -> list[Act]:
    verb, files = read_git(command.argv)[0], site.world.files
    entries = files.unsaved(fixed_part(path)) if files else None
    if entries is None:
        lost = _foreign(path, site)
        if not lost and not files and (verb in ("reset", "clean") or _undoes_anothers_edit(command, path, site)):
            return _loss("discard", [path], f"discard any uncommitted work in {site.short(path)}")
    elif any(entry.state == "unknown" for entry in entries):
        own = site.kind(path) == "file" and has_only_agents_changes(site.session, files, path)
        return [] if own else _unseen("discard", "discard changes in", path, site)
    else:
        lost = _chosen(entries, path, command, site)
    return _loss("discard", lost, f"discard uncommitted work in {site.short(*lost)}")


def in_conflict(path: str, site: Site) -> bool:
    return "\n<<<<<<< " in "\n" + (site.text_of(path) or "")


def _undoes_anothers_edit(command: Command, path: str, site: Site) -> bool:
    """Nobody restores a file that has not changed. If the agent has no edit of its own there, someone else has."""
    session = site.session
    committed = max(session.clocks_of("commit"), default=0)
    has_own_edit = session.files.get(path, UNSEEN).touched > min(committed, session.request.since)
    from_elsewhere = any(effect.kind == "checkout" for effect in command.effects)
    return kind_of(session, path) == "code" and not (has_own_edit or from_elsewhere)


def _chosen(entries: Sequence[Unsaved], path: str, command: Command, site: Site) -> list[str]:
    verb, arguments = read_git(command.argv)
    states = {"modified"}
    if verb == "clean":
        states = set() if arguments.has("-X") else {"untracked"}
        states |= {"ignored"} if arguments.has("-x", "-X") else set()
    spared = ["/**/" + name.strip("/") for name in arguments.values("-e", "--exclude")]
    chosen = (entry for entry in entries if entry.state in states and selects(path, entry.path.rstrip("/")))
    lost = (entry.path.rstrip("/") for entry in chosen if _is_users(entry, site))
    return [one for one in lost if not any(selects(pattern, one) for pattern in spared)]


def _overwritten(command: Command, effect: Effect, site: Site) -> list[Act]:
    files = site.world.files
    if not files:
        return []
    path = site.destination(effect)
    if files.kind(path) != "file" or site.is_throwaway(path) or path in site.moved.values():
        return []
    if writes_old_version(command) and site.in_workspace(path):
        is_kept = site.stashed or path in site.copied.values()
        return [] if is_kept else [evolve(loss, kind="discard") for loss in unsaved_loss(path, site, "overwrite")]
    if not replaces_content(command, effect, path, site):
        return []
    if site.in_workspace(path):
        # No scan watches an ignored file, so the agent's own programs may well have made it.
        return unsaved_loss(path, site, "overwrite", ignored=is_blunt(command, effect, path))
    return _only_copies([path] if PRECIOUS.search(path) else [], site, "overwrite")
