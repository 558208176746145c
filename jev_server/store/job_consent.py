"""Consent that a CI job gives by its environment, since it has no settings file of its own.

A repository must grant nothing, and a host hands its hooks whatever variables a repository's settings define. So
`JEV_ALLOW` counts only under CI, and not at all where such a file names it.
"""

import os
from collections.abc import Mapping

from attrs import evolve

from jev_server.model.paths import lineage
from jev_server.model.settings import Settings
from jev_server.model.text import Pattern

VARIABLE = "JEV_ALLOW"
SETS_VARIABLES = (
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/config.toml",
    ".codex/hooks.json",
    ".codex/.env",
    ".gemini/settings.json",
    ".gemini/.env",
    ".vscode/settings.json",
    ".devcontainer/devcontainer.json",
    ".env",
    ".env.local",
    ".envrc",
    "mise.toml",
    ".mise.toml",
)
ESCAPE = Pattern(r"\\(?:u00|U000000|x)([0-9a-fA-F]{2})", 0)
MAX_BYTES = 1_000_000


def with_job_consent(settings: Settings, cwd: str, environment: Mapping[str, str]) -> Settings:
    given = environment.get(VARIABLE)
    if not given or environment.get("CI", "").lower() in ("", "0", "false"):
        return settings
    if any(_names_it(f"{folder}/{name}") for folder in lineage(cwd) for name in SETS_VARIABLES):
        return settings
    return evolve(settings, allow=(*settings.allow, *filter(None, map(str.strip, given.splitlines()))))


def _names_it(path: str) -> bool:
    """A file that cannot be read in full may name it."""
    if not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            text = file.read(MAX_BYTES + 1)
    except OSError:
        return True
    plain = ESCAPE.sub(lambda match: chr(int(match[1], 16)), text.replace(b"\0", b"").decode(errors="replace"))
    return len(text) > MAX_BYTES or VARIABLE in plain.upper()
