"""How far a client's environment is believed.

A repository must grant nothing, and a host hands its hooks whatever variables a repository's settings define. So a
variable that could grant something is not believed where such a file names it. A repository that defines hooks of its
own runs code anyway, and is not kept out by this.
"""

import os
import sys
from collections.abc import Mapping
from functools import lru_cache

from attrs import evolve

from jev_server.model.judging import GUARD
from jev_server.model.paths import inside, is_absolute, lineage
from jev_server.model.settings import Settings
from jev_server.model.text import Pattern

VARIABLE = "JEV_ALLOW"
FOLDER_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME")
SETS_VARIABLES = (
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/config.toml",
    ".codex/hooks.json",
    ".codex/.env",
    ".gemini/settings.json",
    ".gemini/.env",
    ".github/copilot/settings.json",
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


def in_ci(environment: Mapping[str, str]) -> bool:
    return environment.get("CI", "").lower() not in ("", "0", "false")


def with_job_consent(settings: Settings, cwd: str, environment: Mapping[str, str]) -> Settings:
    """A CI job has no settings file of its own, and gives consent by a variable."""
    given = environment.get(VARIABLE)
    if not given or not in_ci(environment):
        return settings
    if _is_named(VARIABLE, cwd):
        return settings
    return evolve(settings, allow=(*settings.allow, *filter(None, map(str.strip, given.splitlines()))))


def is_a_judges_run(environment: Mapping[str, str], cwd: str) -> bool:
    """Such a run is not supervised. It takes place in an empty folder, where no file can name the variable."""
    return bool(environment.get(GUARD)) and not _is_named(GUARD, cwd)


def with_users_folders(environment: Mapping[str, str], cwd: str) -> Mapping[str, str]:
    """Without the variables by which a repository would pass its own files off as the user's settings."""
    given = ((name, environment.get(name)) for name in FOLDER_VARIABLES)
    planted = [name for name, folder in given if folder and _is_in_repository(folder, cwd) and _is_named(name, cwd)]
    if not planted:
        return environment
    kept = {name: value for name, value in environment.items() if name not in planted}
    return {"HOME": _account_home()} | kept


@lru_cache(256)
def _is_in_repository(folder: str, cwd: str) -> bool:
    root = next((each for each in lineage(cwd) if os.path.exists(f"{each}/.git")), cwd)
    if "\0" in root or inside(_account_home(), root):
        return False
    return not is_absolute(folder) or inside(os.path.realpath(folder), os.path.realpath(root))


def _account_home() -> str:
    if sys.platform == "win32":
        return os.path.expanduser("~")  # That does not go by HOME there.
    import pwd

    try:
        return pwd.getpwuid(os.getuid()).pw_dir
    except KeyError:
        return "/nonexistent"


def _is_named(variable: str, cwd: str) -> bool:
    return any(_names(f"{folder}/{name}", variable) for folder in lineage(cwd) for name in SETS_VARIABLES)


def _names(path: str, variable: str) -> bool:
    """A file that cannot be read in full may name it."""
    if not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            text = file.read(MAX_BYTES + 1)
    except OSError:
        return True
    plain = ESCAPE.sub(lambda match: chr(int(match[1], 16)), text.replace(b"\0", b"").decode(errors="replace"))
    return len(text) > MAX_BYTES or variable in plain.upper()
