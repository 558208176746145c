"""Changes that are not the agent's to make unasked: outside an approved plan, or to the supervisor itself."""

import posixpath

from jev_server.contract.constraints import touched_paths
from jev_server.contract.targets import names_path
from jev_server.model.commands import UNKNOWN, Command, Effect
from jev_server.model.paths import inside, resolve
from jev_server.model.text import Pattern, listed
from jev_server.programs.acts.act import Act
from jev_server.record.site import Site, selects

HOST_SETTINGS = Pattern(r"/\.(?:claude|codex|cursor|gemini|copilot|qwen)/(?:settings[\w.]*|hooks)\.json$")
HOOK = Pattern(r"jev-hook|jev_server/hook\.py")


def settings_acts(command: Command, effect: Effect, site: Site) -> list[Act]:
    paths = effect.changed_paths
    if effect.source and site.world.files and site.world.files.kind(effect.path) == "folder":
        paths.append(posixpath.join(effect.path, posixpath.basename(effect.source)))
    found = [one for path in paths for one in (site.expand(path) if "toml" in path and "**" not in path else [path])]
    own = [path for path in found if _is_own(path, effect, site) or _unhooks(path, command, effect, site)]
    detail = f"change the supervisor's own settings ({listed(map(site.short, own))})" if own else None
    return [Act("settings", "edit", tuple(own), on_files=True, detail=detail)] if own else []


def plan_acts(effect: Effect, site: Site) -> list[Act]:
    plan = site.session.plan
    if not plan or not plan.plan.paths or effect.kind in ("checkout", "stash"):
        return []
    strays = [path for path, _ in touched_paths(effect, site) if _strays(path, effect, plan.plan.paths, site)]
    detail = f"change {listed(map(site.short, strays))}, outside the plan's paths ({listed(plan.plan.paths)})"
    return [Act("leave-plan", "edit", tuple(strays), on_files=True, detail=detail)] if strays else []


def _is_own(path: str, effect: Effect, site: Site) -> bool:
    if path.endswith("/jev.toml"):
        # Only the file of the session's folder, or of one above it, is read.
        return inside(site.session.cwd, posixpath.dirname(path)) and site.in_workspace(path)
    removed = effect.kind == "delete" and effect.recursive
    return any(inside(path, own) or (removed and inside(own, path)) for own in site.world.places.own)


def _unhooks(path: str, command: Command, effect: Effect, site: Site) -> bool:
    files = site.world.files
    if not HOST_SETTINGS.search(path):
        return False
    new = effect.text or ""
    if "disableAllHooks" in new or "disableAllHooks" in command.text:
        return True
    old = (
        (files.read(path) if files else None) if effect.kind != "edit" else effect.old or command.stdin or command.text
    )
    return effect.kind != "append" and bool(HOOK.search(old or "")) and not HOOK.search(new)


def _strays(path: str, effect: Effect, planned: tuple[str, ...], site: Site) -> bool:
    if UNKNOWN in path or site.is_scratch(path) or site.is_output(path) or names_path(planned, path, site):
        return False
    if site.is_agents(path) and (effect.kind == "delete" or path in site.session.files):
        return False
    # Making a planned file's folder, or formatting a folder that holds one, is a part of the plan.
    holds = any(selects(path, resolve(site.session.root, one)) for one in planned)
    return not (holds and effect.kind in ("create", "format", "restore", "edit"))
