"""Every host that can be wired, one row each."""

import shutil
from collections.abc import Callable, Sequence

from attrs import evolve

from jev_server.hosts.install import copilot, plugins, trust
from jev_server.hosts.install.hooks import CLAUDE, CODEX, GEMINI, TEAM_FILES, HookFile
from jev_server.hosts.install.installer import Installer, Project


def _hooked(title: str, file: HookFile, problems: Callable[[Project], Sequence[str]]) -> Installer:
    next_step = "It holds from the next session."
    return Installer(title, file.host, file.install, file.uninstall, next_step, problems, file.edited)


def _for_team(own: Installer, file: HookFile) -> Installer:
    def problems(project: Project) -> list[str]:
        missing = (
            [] if shutil.which("jev-hook") else ["jev-hook is not on your PATH, so the team's hooks do nothing here."]
        )
        return list(dict.fromkeys((*file.unreadable(project), *own.problems(project), *missing)))

    next_step = (
        f"Commit {file.project_path}. Whoever has jev-hook on their PATH is supervised, and nobody else is held up."
    )
    return Installer(own.title, own.program, file.install, file.uninstall, next_step, problems, file.edited)


INSTALLERS = {
    "claude": _hooked("Claude Code", CLAUDE, trust.claude_problems),
    "codex": _hooked("Codex", CODEX, trust.codex_problems),
    "gemini": _hooked("Gemini CLI", GEMINI, trust.gemini_problems),
    "copilot": _hooked("Copilot CLI", copilot.COPILOT, copilot.problems),
    **plugins.INSTALLERS,
}
TEAM_INSTALLERS = {
    name: _for_team(INSTALLERS[name], file)
    for name, file in (TEAM_FILES | {"copilot": evolve(copilot.COPILOT, for_team=True)}).items()
}
