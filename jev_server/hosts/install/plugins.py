"""The hosts that load a JavaScript plugin. Each gets a small loader that names the plugin and the server by path."""

import json
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from jev_server.hosts.install.dsh_patch import with_plugin, without_plugin
from jev_server.hosts.install.installer import Change, Installer, Project
from jev_server.model.codec import InvalidInput

MARK = "// Written by `jev-server install`, and removed by `jev-server uninstall`."
LOADER = """\
{mark}
const PLUGIN = {plugin};
const SERVER = {server};

export default async (host) => {{
  const plugin = await import(PLUGIN).catch((error) => {{
    console.error(`jev-server: the agent goes on unchecked (${{error.message}}). Install it again.`);
  }});
  return plugin ? plugin.start(host, SERVER{library}) : {idle};
}};
"""
# With -E and -P, no module in the agent's workspace can stand in for one of the server's.
SERVER = (sys.executable, "-EPm", "jev_server")
DSH_PROJECT_PATCH = ".dsh/jev-server.patch.yml"


def _home(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def _opencode_loader(project: Project) -> Path:
    folder = project / ".opencode" if project else _home("XDG_CONFIG_HOME", "~/.config") / "opencode"
    return folder / "plugins/jev-server.js"


def _pi_loader(project: Project) -> Path:
    return (project / ".pi" if project else _home("PI_CODING_AGENT_DIR", "~/.pi/agent")) / "extensions/jev-server.js"


def _dsh_patch(project: Project) -> Path:
    return project / DSH_PROJECT_PATCH if project else _home("DSH_HOME", "~/.dsh") / "cordis.patch.yml"


def _dsh_loader(project: Project) -> Path:
    return _dsh_patch(project).with_name("jev-server.mjs")


def _plugin(host: str) -> Path:
    """A wheel carries the plugins beside this file. A checkout has them in editors/."""
    here = Path(__file__).resolve()
    shipped = here.with_name("node")
    return (shipped if shipped.is_dir() else here.parents[3] / "editors/node") / f"plugins/{host}.js"


def _is_ours(path: Path) -> bool:
    return path.is_file() and MARK.encode() in path.read_bytes()


def _write_loader(host: str, locate: Callable[[Project], Path], project: Project) -> list[Change]:
    path = locate(project)
    if path.exists() and not _is_ours(path):
        raise InvalidInput(f"{path} was not written by `jev-server install`; move it away first")
    plugin, server = json.dumps(_plugin(host).as_uri()), json.dumps(SERVER)
    # OpenCode expects a table of hooks, and dsh refuses one.
    idle = "{}" if host == "opencode" else "undefined"
    # Only a file that pi itself loads can import pi's library, through which its model is lent.
    library = ', () => import("@mariozechner/pi-ai")' if host == "pi" else ""
    return [Change(path, LOADER.format(mark=MARK, plugin=plugin, server=server, idle=idle, library=library))]


def _remove_loader(locate: Callable[[Project], Path], project: Project) -> list[Change]:
    return [Change(locate(project), None)] if _is_ours(locate(project)) else []


def _install_dsh(project: Project) -> list[Change]:
    patch, loader = _dsh_patch(project), _dsh_loader(project)
    return [*_write_loader("dsh", _dsh_loader, project), Change(patch, with_plugin(patch, f"./{loader.name}"))]


def _uninstall_dsh(project: Project) -> list[Change]:
    patch = _dsh_patch(project)
    return [Change(patch, without_plugin(patch)), *_remove_loader(_dsh_loader, project)]


INSTALLERS = {
    "dsh": Installer(
        "DeepSeek Harness",
        "dsh",
        _install_dsh,
        _uninstall_dsh,
        next_step=f"Restart dsh. It loads a project's plugin only when started with `--patch {DSH_PROJECT_PATCH}`.",
    ),
    "opencode": Installer(
        "OpenCode",
        "opencode",
        partial(_write_loader, "opencode", _opencode_loader),
        partial(_remove_loader, _opencode_loader),
        next_step="Restart OpenCode.",
    ),
    "pi": Installer(
        "pi",
        "pi",
        partial(_write_loader, "pi", _pi_loader),
        partial(_remove_loader, _pi_loader),
        next_step="Restart pi, or type /reload in it.",
    ),
}
