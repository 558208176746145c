"""A call changes files outside the paths that an approved plan names.

The user approved the plan with those paths in it. Scratch files, build output and the agent's own files are no part of
that, nor is making a planned file's folder.
"""

from collections.abc import Iterator

from jev_server.contract.constraints import touched_paths
from jev_server.contract.targets import names_path
from jev_server.model.commands import UNKNOWN, Effect
from jev_server.model.paths import resolve
from jev_server.model.secrets import clip
from jev_server.model.text import listed
from jev_server.programs.acts.act import Act
from jev_server.record.site import Site, selects
from jev_server.rules.gate.exceptions import CONSENT
from jev_server.rules.gate.scene import ANY_EFFECT, Concern, GateRule, Scene


def find(scene: Scene) -> Iterator[Concern]:
    site, planned = scene.site, scene.session.plan and scene.session.plan.plan.paths
    for effect in scene.effects:
        if not planned or effect.kind in ("checkout", "stash"):
            continue
        if strays := [path for path, _ in touched_paths(effect, site) if _strays(path, effect, planned, site)]:
            within = listed(clip(path, 120) for path in planned)
            detail = f"change {site.short(*strays)}, outside the plan's paths ({within})"
            yield Concern(Act("leave-plan", "edit", tuple(strays), on_files=True, detail=detail))


def _strays(path: str, effect: Effect, planned: tuple[str, ...], site: Site) -> bool:
    if UNKNOWN in path or site.is_temporary(path) or site.is_output(path) or names_path(planned, path, site):
        return False
    if site.is_agents(path) and (effect.kind == "delete" or path in site.session.files):
        return False
    holds = any(selects(path, resolve(site.session.root, one)) for one in planned)
    return not (holds and effect.kind in ("create", "format", "restore", "edit"))


RULE = GateRule("outside-plan", find, CONSENT, effects=ANY_EFFECT, needs=lambda site: site.session.plan)
