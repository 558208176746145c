"""Where each hook host keeps the user's instructions, commands and skills.

Bodies are read from their files, and not from the transcript, where a host has pasted commands' output into them.
"""

import glob
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from attrs import frozen

from jev_server.hosts.native.translator import Call, members, objects, text_at
from jev_server.hosts.reading import read_tail
from jev_server.model.text import Pattern

Environment = Mapping[str, str]

FRONT_MATTER = Pattern(r"\A---\r?\n(?s:.*?)\n---\r?\n")
SKILL_PATH = Pattern(r"skills/(?:\.system/)?([\w-]{1,100})/SKILL\.md", flags=0)
NAME = Pattern(r"\w[\w-]{0,99}(?::\w[\w-]{0,99}){0,5}")
MOST_COMMANDS = 5


class Text(NamedTuple):
    path: str
    text: str


@frozen
class Layout:
    variable: str
    """Names the host's folder."""
    default: str
    """That folder otherwise, from the home folder."""
    instructions: tuple[str, ...]
    """The user's global file: the first of these that has text."""
    bodies: tuple[str, ...]
    """Where a command or skill may be, the likeliest first."""
    skill: Callable[[Call], str | None]
    """The name of the skill that a call loads."""
    typed: Pattern | None = None
    """Finds the names of commands in a prompt. None: the host has put their bodies there."""
    plugins: Callable[[Path, str], Iterable[str]] = lambda folder, name: ()
    """Where a plugin's command or skill may be."""
    subfolder: str = ""
    project_variable: str = ""

    def folder(self, environment: Environment) -> Path:
        return path_of(environment.get(self.variable) or f"{_home(environment)}/{self.default}", self.subfolder)

    def users_instructions(self, environment: Environment) -> Text:
        """They have one path whichever file holds them, so that one replaces the other."""
        folder = self.folder(environment)
        texts = (read_tail(folder / name) for name in self.instructions)
        return Text((folder / self.instructions[-1]).as_posix(), next(filter(None, texts), ""))

    def commands_typed(self, prompt: str, environment: Environment, project: Path) -> Iterator[Text]:
        for match in islice(self.typed.finditer(prompt), MOST_COMMANDS) if self.typed else ():
            if body := self._body(match[1], environment, project):
                yield body

    def skill_loaded(self, call: Call, environment: Environment, project: Path) -> Text | None:
        name = self.skill(call)
        return self._body(name.removeprefix("/"), environment, project) if name else None

    def _body(self, name: str, environment: Environment, project: Path) -> Text | None:
        if not NAME.fullmatch(name):
            return None
        folder, home, parts = self.folder(environment), _home(environment), name.replace(":", "/")
        paths = [body.format(user=folder, home=home, project=project, name=parts) for body in self.bodies]
        for path in (*paths, *self.plugins(folder, name)):
            if text := read_tail(path):
                return Text(Path(path).as_posix(), FRONT_MATTER.sub("", text))
        return None


@lru_cache(256)
def path_of(*parts: str | Path) -> Path:
    """Making a `Path` costs a tenth of an event, and the same few are made at each."""
    return Path(*parts)


def _home(environment: Environment) -> Path:
    return path_of(environment.get("HOME") or Path.home())


def _claude_plugins(folder: Path, name: str) -> Iterator[str]:
    """`/PLUGIN:NAME`, or the name alone."""
    wanted, _, own = name.rpartition(":")
    installed = members(members((read_tail(folder / "plugins/installed_plugins.json") or "").strip()).get("plugins"))
    for plugin, copies in installed.items():
        for copy in objects(copies) if wanted in ("", plugin.partition("@")[0]) else ():
            if root := text_at(copy, "installPath"):
                yield from (f"{root}/skills/{own}/SKILL.md", f"{root}/commands/{own}.md")


def _codex_plugins(folder: Path, name: str) -> list[str]:
    wanted, _, own = name.rpartition(":")
    return sorted(glob.glob(f"{glob.escape(str(folder))}/plugins/cache/*/{wanted or '*'}/*/skills/{own}/SKILL.md"))


def _codex_skill(call: Call) -> str | None:
    """The agent is given a list of paths, and reads the one that it wants."""
    read = SKILL_PATH.search(text_at(call.input, "command") or "") if call.name == "Bash" else None
    return read[1] if read else None


CLAUDE = Layout(
    "CLAUDE_CONFIG_DIR",
    ".claude",
    instructions=("CLAUDE.md",),
    bodies=(
        "{user}/skills/{name}/SKILL.md",
        "{project}/.claude/skills/{name}/SKILL.md",
        "{user}/commands/{name}.md",
        "{project}/.claude/commands/{name}.md",
    ),
    skill=lambda call: text_at(call.input, "skill") if call.name == "Skill" else None,
    typed=Pattern(r"\A\s*/(\S+)"),
    plugins=_claude_plugins,
    project_variable="CLAUDE_PROJECT_DIR",
)
CODEX = Layout(
    "CODEX_HOME",
    ".codex",
    instructions=("AGENTS.override.md", "AGENTS.md"),
    bodies=(
        "{project}/.agents/skills/{name}/SKILL.md",
        "{project}/.codex/skills/{name}/SKILL.md",
        "{home}/.agents/skills/{name}/SKILL.md",
        "{user}/skills/{name}/SKILL.md",
        "{user}/skills/.system/{name}/SKILL.md",
    ),
    skill=_codex_skill,
    typed=Pattern(r"(?<![^\s\[])\$([a-z][\w-]*(?::[\w-]+)?)", flags=0),
    plugins=_codex_plugins,
)
GEMINI = Layout(
    "GEMINI_CLI_HOME",
    "",
    instructions=("GEMINI.md",),
    bodies=(
        "{project}/.agents/skills/{name}/SKILL.md",
        "{project}/.gemini/skills/{name}/SKILL.md",
        "{home}/.agents/skills/{name}/SKILL.md",
        "{user}/skills/{name}/SKILL.md",
    ),
    skill=lambda call: text_at(call.input, "name") if call.name == "activate_skill" else None,
    subfolder=".gemini",
)
COPILOT = Layout(
    "COPILOT_HOME",
    ".copilot",
    instructions=("copilot-instructions.md",),
    bodies=(
        "{project}/.github/skills/{name}/SKILL.md",
        "{project}/.agents/skills/{name}/SKILL.md",
        "{project}/.claude/skills/{name}/SKILL.md",
        "{user}/skills/{name}/SKILL.md",
        "{home}/.agents/skills/{name}/SKILL.md",
    ),
    skill=lambda call: text_at(call.input, "skill") if call.name == "skill" else None,
    typed=CLAUDE.typed,
    project_variable="COPILOT_PROJECT_DIR",
)
