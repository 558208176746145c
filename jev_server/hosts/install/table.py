"""Every host that can be wired, one row each."""

from jev_server.hosts.install import hooks, plugins, trust
from jev_server.hosts.install.installer import Installer

INSTALLERS = {
    "claude": Installer(
        "Claude Code",
        "claude",
        hooks.CLAUDE.install,
        hooks.CLAUDE.uninstall,
        "It holds from the next session.",
        trust.claude_problems,
    ),
    "codex": Installer(
        "Codex",
        "codex",
        hooks.CODEX.install,
        hooks.CODEX.uninstall,
        "Now start Codex and trust the hooks under /hooks: until then it skips them.",
        trust.codex_problems,
    ),
    "gemini": Installer(
        "Gemini CLI",
        "gemini",
        hooks.GEMINI.install,
        hooks.GEMINI.uninstall,
        "It holds from the next session.",
        trust.gemini_problems,
    ),
    **plugins.INSTALLERS,
}
