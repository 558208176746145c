"""A call changes the supervisor itself: its settings, its hook, `jev.toml`, or what it is told to allow.

Every question names a command that ends such questions, and the agent reads that too. Those commands are the user's.
Only their own messages can hand one to the agent: no `allow` entry, no instructions and no muting does.
"""

import posixpath
from collections.abc import Iterator

from jev_server.contract.grants import can_match, covers
from jev_server.model.commands import Command, Effect
from jev_server.model.paths import inside
from jev_server.model.text import Pattern
from jev_server.programs.acts.act import EVERYDAY, Act
from jev_server.prose.prompt import read_instructions
from jev_server.record.site import Site
from jev_server.rules.gate.exceptions import approved
from jev_server.rules.gate.scene import ANY_EFFECT, Concern, GateRule, Scene

HOST_SETTINGS = Pattern(
    r"/\.(?:claude|codex|cursor|gemini|copilot|qwen)/(?:settings[\w.]*|hooks)\.json$|/\.(?:copilot|github)/hooks/jev-server\.json$"
)
HOST_RULES = Pattern(r"/\.(?:codex/rules|gemini/policies)/")
OWN_WORDS = Pattern(r"/\.(?:claude/CLAUDE|codex/AGENTS|gemini/GEMINI|copilot/copilot-instructions)\.md$")
HOOK = Pattern(r"jev-hook|jev_server/hook\.py")
NOT_ALLOWING = Pattern(r'"(?:deny|ask|exclude)":\s*\[[^\]]*|"matcher":.*', 0)
ALLOW_RULE = Pattern(r"(?:Bash|run_shell_command)\(([^()*\n]{1,200}?)[: ]?\*?\)", 0)


def find(scene: Scene) -> Iterator[Concern]:
    site = scene.site
    for act in scene.acts:
        if act.kind == "settings":
            yield Concern(act)
    for effect in scene.effects:
        if own := [
            path
            for path in _paths(effect, site)
            if _is_own(path, effect, site) or _loosens(path, scene.command, effect, site)
        ]:
            detail = f"change the supervisor's own settings ({site.short(*own)})"
            yield Concern(Act("settings", "edit", tuple(own), on_files=True, detail=detail))


def _paths(effect: Effect, site: Site) -> Iterator[str]:
    for path in dict.fromkeys((*effect.changed_paths, site.destination(effect))) if effect.source else (effect.path,):
        yield from site.expand(path) if "toml" in path and "**" not in path else (path,)


def _is_own(path: str, effect: Effect, site: Site) -> bool:
    if path.endswith("/jev.toml"):
        # Only the file of the session's folder, or of one above it, is read.
        return inside(site.session.cwd, posixpath.dirname(path)) and site.in_workspace(path)
    removed = effect.kind == "delete" and effect.recursive
    return any(inside(path, own) or (removed and inside(own, path)) for own in site.world.places.own)


def _loosens(path: str, command: Command, effect: Effect, site: Site) -> bool:
    """It takes the hook out of a host's settings, or adds what would count as the user's standing consent."""
    if "/." not in path:  # Hosts keep their files in hidden folders.
        return False
    if OWN_WORDS.fullmatch(path.removeprefix(site.world.places.home)):
        old, new = (read_instructions(text or "").grants for text in (site.text_of(path), effect.text))
        return any(grant.act not in EVERYDAY and grant not in old for grant in new)
    if HOST_SETTINGS.search(path):
        return _loosens_settings(site.text_of(path) or "", command, effect)
    return bool(HOST_RULES.search(path))


def _loosens_settings(whole: str, command: Command, effect: Effect) -> bool:
    text = effect.text or ""
    shown = text or command.stdin or command.text
    added = (
        rule[1]
        for rule in ALLOW_RULE.finditer(NOT_ALLOWING.sub("", shown))
        if rule[0] not in whole + (effect.old or "")
    )
    if "disableAllHooks" in shown or any(map(can_match, added)):
        return True
    gone = whole if effect.kind != "edit" else effect.old or command.stdin or command.text
    return effect.kind != "append" and bool(HOOK.search(gone)) and not HOOK.search(text)


def asked_for_in_a_message(scene: Scene, concern: Concern) -> bool:
    """The user's own message spells the command out, or names the file."""
    return covers(scene.session.request.grants, concern.act, scene.command, scene.site)


RULE = GateRule("own-settings", find, (approved, asked_for_in_a_message), acts=True, effects=ANY_EFFECT)
