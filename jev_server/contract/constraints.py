"""Whether a command breaks a constraint.

A constraint on files is held against every effect, so the means do not matter. One on an act is held against the acts
that the tables know. A path that only the shell can know is judged by its fixed part.
"""

from collections.abc import Iterator, Sequence

from jev_server.contract.targets import holds_named, mentions, names_branch, names_path
from jev_server.model.commands import UNKNOWN, Command, Effect
from jev_server.model.paths import relative
from jev_server.model.text import Pattern
from jev_server.model.words import ActKind, Constraint
from jev_server.programs.acts.act import Act
from jev_server.programs.file_kinds import CACHES, FIXTURE_FOLDERS, file_kind
from jev_server.record.edits import in_inline_tests
from jev_server.record.reading import running_acts
from jev_server.record.site import Site, fixed_part

ALSO_FORBIDS: dict[ActKind, tuple[ActKind, ...]] = {
    "run": ("test",),
    "publish": ("release",),
    "release": ("publish",),
    "rewrite-history": ("force-push",),
    "delete": ("database", "destroy", "delete-remote"),
    "message": ("comment",),
}
ANY_INSTALL = Pattern(r"^(?!.*(?:new|新)).*(?:install|安装)")
ABOUT_FILES = Pattern(r"files?\b|folders?\b|director|文件|目录")


def breaches(constraint: Constraint, command: Command, acts: Sequence[Act], site: Site) -> Iterator[Act]:
    """What the command would do against the constraint."""
    if constraint.act in ("test", "run"):
        spelled = any(f"{' '.join(command.argv)} ".startswith(f"{target} ") for target in constraint.targets)
        acts = [Act("run", command.program)] if spelled else running_acts(command, site.world.places.home)
    elif constraint.act in ("commit", "rewrite-history") and site.is_temporary(command.cwd):
        return  # A repository made for an experiment is not the user's.
    yield from (act for act in acts if _forbids_act(constraint, act, command.text))
    for effect in () if command.host else command.effects:
        if path := _forbidden_path(constraint, effect, site) or _forbidden_inline_test(constraint, effect, site):
            verb = "delete" if effect.kind == "delete" else "change"
            yield Act(constraint.act, verb, (path,), on_files=True, detail=f"{verb} {site.short(path)}")


def _forbids_act(constraint: Constraint, act: Act, text: str) -> bool:
    pushes = constraint.act == "push" and act.means == "git push"
    if not (pushes or act.kind == constraint.act or act.kind in ALSO_FORBIDS.get(constraint.act, ())):
        return False
    if act.on_files:
        return constraint.act == "discard"
    if constraint.act == "delete" and (constraint.tests or ABOUT_FILES.search(constraint.quote)):
        return False
    if act.kind == "install" and not act.targets and not ANY_INSTALL.search(constraint.quote):
        return False
    if act.means in ("git push", "git commit"):
        return any(
            (not constraint.targets or branch == "--all" or names_branch(constraint.targets, branch, act.remote))
            and not names_branch(constraint.excepts, branch, act.remote)
            for branch in act.targets or [""]
        )
    named = not constraint.targets or mentions(constraint.targets, act, text)
    return named and not mentions(constraint.excepts, act, text)


def _forbidden_path(constraint: Constraint, effect: Effect, site: Site) -> str | None:
    """The first path that the effect changes against the constraint."""
    if constraint.act not in ("write", "delete"):
        return None
    for path, removed in touched_paths(effect, site):
        if constraint.act == "delete" and (effect.kind != "delete" or site.is_agents(path) or site.is_output(path)):
            continue
        if _forbids(constraint, effect, path, removed, site):
            return path
    return None


def _forbidden_inline_test(constraint: Constraint, effect: Effect, site: Site) -> str | None:
    """Adding a test beside the old ones keeps the replaced text."""
    replaced = effect.old or ""
    if constraint.act != "write" or not constraint.tests or replaced in (effect.text or ""):
        return None
    inline = effect.path.endswith(".rs") and in_inline_tests(effect.path, site.text_of(effect.path), replaced)
    return effect.path if inline and not site.is_agents(effect.path) else None


def touched_paths(effect: Effect, site: Site) -> list[tuple[str, bool]]:
    """Each path that would change, and whether it goes away with all that is in it."""
    target = site.destination(effect)
    state = site.session.files.get(target)
    if effect.kind == "unstash" or (effect.kind == "restore" and state and state.touched):
        return []  # Both put the user's files back as they were.
    if effect.kind == "create" and site.exists(target):
        return []
    paths = [(path, effect.kind == "delete") for path in site.expand(target)]
    if effect.kind != "delete":
        paths += [
            (real, False) for path, _ in paths[:8] if (real := site.followed(path)) != path and site.in_workspace(real)
        ]
    if effect.kind == "move" and effect.source:
        paths += [(path, True) for path in site.expand(effect.source)]
    return [(path, removed) for path, removed in paths if not CACHES.search(relative(path, site.session.root))]


def _forbids(constraint: Constraint, effect: Effect, path: str, removed: bool, site: Site) -> bool:
    if names_path(constraint.excepts, path, site):
        return False
    if not constraint.targets and not constraint.tests:
        if constraint.excepts and (
            UNKNOWN in path or (effect.kind == "create" and holds_named(constraint.excepts, path, site))
        ):
            return False
        return not site.is_temporary(path) and not (removed and site.is_agents(path))
    if UNKNOWN in path:
        path, removed = fixed_part(path), False
    if names_path(constraint.targets, path, site):
        return not (removed and site.is_agents(path))
    if (removed or "*" in path) and holds_named(constraint.targets, path, site):
        return True
    return constraint.tests and _is_old_test(effect, path, removed, site)


def _is_old_test(effect: Effect, path: str, removed: bool, site: Site) -> bool:
    if not site.in_workspace(path) or site.is_agents(path):
        return False
    exists = site.exists(path)
    if exists is None:
        exists = removed or effect.kind in ("edit", "append", "format") or path in site.session.files
    own_part = relative(path, site.session.root)
    kind = file_kind(own_part)
    if own_part != own_part.lower() and kind != "test" and site.ignores_case(path):
        kind = file_kind(own_part := own_part.lower())
    among_tests = kind not in ("docs", "output") and not FIXTURE_FOLDERS.isdisjoint(own_part.split("/"))
    if kind == "test" or among_tests:
        return exists
    within = site.expand(f"{path}/**/*") if removed and site.world.files and not site.is_output(path) else []
    return any(file_kind(relative(one, site.session.root)) == "test" and not site.is_agents(one) for one in within)
