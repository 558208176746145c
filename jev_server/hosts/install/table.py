"""Every host that can be wired, one row each."""

from jev_server.hosts.install import plugins, trust
from jev_server.hosts.install.hooks import CLAUDE, CODEX, GEMINI
from jev_server.hosts.install.installer import Installer

RESTART = "It holds from the next session."

INSTALLERS = {
    "claude": Installer("Claude Code", "claude", CLAUDE.install, CLAUDE.uninstall, RESTART, trust.claude_problems),
    "codex": Installer("Codex", "codex", CODEX.install, CODEX.uninstall, RESTART, trust.codex_problems),
    "gemini": Installer("Gemini CLI", "gemini", GEMINI.install, GEMINI.uninstall, RESTART, trust.gemini_problems),
    **plugins.INSTALLERS,
}
