"""Why a host would skip hooks that are in its settings. Trust is the user's to give, so `install` never writes it."""

import hashlib
import json
import re
import tomllib

from jev_server.hosts.install.files import read_text
from jev_server.hosts.install.hooks import CLAUDE, CODEX, GEMINI, our_handlers, value_at
from jev_server.hosts.install.installer import Project
from jev_server.hosts.native.translator import Json, members
from jev_server.model.codec import InvalidInput


def claude_problems(project: Project) -> list[str]:
    scopes = dict.fromkeys((None, project))
    disabled = [scope for scope in scopes if CLAUDE.read(scope).value.get("disableAllHooks") is True]
    off = [f"Hooks are off. Remove disableAllHooks from {CLAUDE.path(scope)}." for scope in disabled]
    return CLAUDE.unreadable(project) + off


def gemini_problems(project: Project) -> list[str]:
    scopes = dict.fromkeys((None, project))
    disabled = [
        scope for scope in scopes if members(GEMINI.read(scope).value.get("hooksConfig")).get("enabled") is False
    ]
    off = [f"Hooks are off. Set hooksConfig.enabled to true in {GEMINI.path(scope)}." for scope in disabled]
    return GEMINI.unreadable(project) + off


def codex_problems(project: Project) -> list[str]:
    if unreadable := CODEX.unreadable(project):
        return unreadable
    path = CODEX.user_folder() / "config.toml"
    try:
        config, document = tomllib.loads((read_text(path) or "").removeprefix("\ufeff")), CODEX.read(project)
    except (tomllib.TOMLDecodeError, InvalidInput) as error:
        return [f"Whether the hooks are trusted cannot be read from {path} ({error}). Mend the file."]
    if members(config.get("features")).get("hooks") is False:
        return [f"Hooks are off. Remove hooks = false from the features in {path}."]
    states = members(members(config.get("hooks")).get("state"))
    for keys in our_handlers(document):
        event = re.sub(r"(?<=.)(?=[A-Z])", "_", keys[1]).lower()
        state = members(states.get(f"{CODEX.path(project)}:{event}:{keys[2]}:{keys[4]}"))
        if state.get("trusted_hash") != _codex_hash(event, value_at(document, keys)) or state.get("enabled") is False:
            return ["The hooks are not trusted, so Codex skips them. Start Codex and trust them under /hooks."]
    return []


def _codex_hash(event: str, handler: Json) -> str:
    identity = {"event_name": event, "hooks": [{"async": False, **handler}]}
    canonical = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(canonical.encode()).hexdigest()}"
