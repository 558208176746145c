"""Every host that can be wired, one row each."""

from collections.abc import Callable, Sequence

from jev_server.hosts.install import plugins, trust
from jev_server.hosts.install.hooks import CLAUDE, CODEX, GEMINI, HookFile
from jev_server.hosts.install.installer import Installer, Project


def _hooked(title: str, file: HookFile, problems: Callable[[Project], Sequence[str]]) -> Installer:
    next_step = "It holds from the next session."
    return Installer(title, file.host, file.install, file.uninstall, next_step, problems, file.edited)


INSTALLERS = {
    "claude": _hooked("Claude Code", CLAUDE, trust.claude_problems),
    "codex": _hooked("Codex", CODEX, trust.codex_problems),
    "gemini": _hooked("Gemini CLI", GEMINI, trust.gemini_problems),
    **plugins.INSTALLERS,
}
