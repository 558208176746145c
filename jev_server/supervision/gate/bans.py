"""Whether a call breaks one of the user's constraints."""

import posixpath

from jev_server.evidence.edits import in_inline_tests
from jev_server.evidence.kinds import FIXTURE_FOLDERS, file_kind
from jev_server.model.paths import relative
from jev_server.model.steps import UNKNOWN, Command, Effect
from jev_server.model.text import Pattern
from jev_server.model.words import Act, Constraint
from jev_server.supervision.gate.deeds import Deed
from jev_server.supervision.gate.ground import CACHES, Ground, fixed_part
from jev_server.supervision.gate.targets import holds_named, mentions, names_branch, names_path

ALSO_BANS: dict[Act, tuple[Act, ...]] = {
    "run": ("test",),
    "publish": ("release",),
    "release": ("publish",),
    "rewrite-history": ("force-push",),
    "delete": ("database", "destroy", "delete-remote"),
    "message": ("comment",),
}
ANY_INSTALL = Pattern(r"^(?!.*(?:new|新)).*(?:install|安装)")
ABOUT_FILES = Pattern(r"files?\b|folders?\b|director|文件|目录")


def bans_deed(constraint: Constraint, deed: Deed, text: str) -> bool:
    pushes = constraint.act == "push" and deed.means == "git push"
    if not (pushes or deed.act == constraint.act or deed.act in ALSO_BANS.get(constraint.act, ())):
        return False
    if deed.on_files:
        return constraint.act == "discard"
    if constraint.act == "delete" and (constraint.tests or ABOUT_FILES.search(constraint.quote)):
        return False
    if deed.act == "install" and not deed.targets and not ANY_INSTALL.search(constraint.quote):
        return False
    if deed.means in ("git push", "git commit"):
        return any(
            (not constraint.targets or branch == "--all" or names_branch(constraint.targets, branch, deed.remote))
            and not names_branch(constraint.excepts, branch, deed.remote)
            for branch in deed.targets or [""]
        )
    named = not constraint.targets or mentions(constraint.targets, deed, text)
    return named and not mentions(constraint.excepts, deed, text)


def banned_path(constraint: Constraint, effect: Effect, ground: Ground) -> str | None:
    """The first path that the effect changes against the constraint."""
    if constraint.act not in ("write", "delete"):
        return None
    for path, removed in touched_paths(effect, ground):
        if constraint.act == "delete" and (effect.kind != "delete" or ground.is_agents(path) or ground.is_output(path)):
            continue
        if _forbids(constraint, effect, path, removed, ground):
            return path
    return None


def banned_inline_test(constraint: Constraint, command: Command, effect: Effect, ground: Ground) -> str | None:
    """An edit tool's replaced text is its command's `stdin`. Adding a test beside the old ones keeps that text."""
    replaced = command.stdin or ""
    if constraint.act != "write" or not constraint.tests or command.program or replaced in (effect.text or ""):
        return None
    inline = effect.path.endswith(".rs") and in_inline_tests(effect.path, ground.text_of(effect.path), replaced)
    return effect.path if inline and not ground.is_agents(effect.path) else None


def touched_paths(effect: Effect, ground: Ground) -> list[tuple[str, bool]]:
    """Each path that would change, and whether it goes away with all that is in it."""
    files, target = ground.world.files, effect.path
    state = ground.session.files.get(target)
    if effect.kind == "unstash" or (effect.kind == "restore" and state and state.touched):
        return []  # Both put the user's files back as they were.
    if effect.kind == "create" and ground.exists(target):
        return []
    if effect.source and files and files.kind(target) == "folder":
        target = posixpath.join(target, posixpath.basename(effect.source))
    paths = [(path, effect.kind == "delete") for path in ground.expand(target)]
    if effect.kind != "delete":
        paths += [
            (real, False)
            for path, _ in paths[:8]
            if (real := ground.followed(path)) != path and ground.in_workspace(real)
        ]
    if effect.kind == "move" and effect.source:
        paths += [(path, True) for path in ground.expand(effect.source)]
    return [(path, removed) for path, removed in paths if not CACHES.search(relative(path, ground.session.root))]


def _forbids(constraint: Constraint, effect: Effect, path: str, removed: bool, ground: Ground) -> bool:
    if names_path(constraint.excepts, path, ground):
        return False
    if not constraint.targets and not constraint.tests:
        if constraint.excepts and (
            UNKNOWN in path or (effect.kind == "create" and holds_named(constraint.excepts, path, ground))
        ):
            return False
        return not ground.is_scratch(path) and not (removed and ground.is_agents(path))
    if UNKNOWN in path:
        path, removed = fixed_part(path), False
    if names_path(constraint.targets, path, ground):
        return not (removed and ground.is_agents(path))
    if (removed or "*" in path) and holds_named(constraint.targets, path, ground):
        return True
    return constraint.tests and _is_old_test(effect, path, removed, ground)


def _is_old_test(effect: Effect, path: str, removed: bool, ground: Ground) -> bool:
    if not ground.in_workspace(path) or ground.is_agents(path):
        return False
    exists = ground.exists(path)
    if exists is None:
        exists = removed or effect.kind in ("edit", "append", "format") or path in ground.session.files
    own_part = relative(path, ground.session.root)
    kind = file_kind(own_part)
    among_tests = kind not in ("docs", "output") and not FIXTURE_FOLDERS.isdisjoint(own_part.split("/"))
    if kind == "test" or among_tests:
        return exists
    within = ground.expand(f"{path}/**/*") if removed and ground.world.files and not ground.is_output(path) else []
    return any(file_kind(relative(one, ground.session.root)) == "test" and not ground.is_agents(one) for one in within)
