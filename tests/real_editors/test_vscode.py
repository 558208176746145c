"""The packaged extension in code-server, seen through Chromium."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.real_editors.agent import DISCOUNT, environment
from tests.real_editors.editor import CACHE, HERE, PLUGINS, edit_after_a_pass, rerun, running

# Its own network, with loopback only, and its own process tree, which ends with it.
UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]
WITH_LOOPBACK = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
# VS Code takes its PATH from a login shell, which knows nothing of this environment.
SERVER = os.path.join(os.path.dirname(sys.executable), "jev-server")
SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "telemetry.telemetryLevel": "off",
    "window.commandCenter": False,
    "workbench.colorTheme": "Dark Modern",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "workbench.tree.indent": 12,
}
PLAN = {
    "objective": "Add a discount",
    "criteria": [{"id": "a", "text": "Take a percentage off"}, {"id": "b", "text": "Cap the discount at 50%"}],
    "checks": ["python -m unittest"],
}


@pytest.fixture
def vscode(agent, tmp_path):
    variables = environment(tmp_path) | {"NODE_PATH": str(CACHE / "vscode/driver/node_modules")}
    variables["PATH"] = f"{CACHE}/vscode/bin:{variables['PATH']}"
    variables["EXTENSIONS_GALLERY"] = "{}"  # Else it looks for updates to the extensions.
    data = tmp_path / ".local/share/code-server"
    extensions = data / "extensions"

    def start(settings):
        shutil.copytree(HERE / "vscode/agent", extensions / "test.agent-1.0.0")
        install = ["code-server", "--extensions-dir", extensions, "--install-extension", PLUGINS / "vscode/jev.vsix"]
        subprocess.run([*UNSHARE, *install], env=variables, check=True)
        for scope, values in {"User": SETTINGS, "Machine": {"jev.server.path": SERVER} | settings}.items():
            (data / scope).mkdir(exist_ok=True)
            (data / scope / "settings.json").write_text(json.dumps(values))
        driver = ["node", HERE / "vscode/driver.cjs", shutil.which("chromium"), extensions, "cart.py"]
        return running([*UNSHARE, *WITH_LOOPBACK, *driver], agent.folder, variables)

    return start


def test_an_edit_after_a_pass_is_marked_until_the_rerun(agent, vscode):
    agent.send("turn/amended", text="Don't modify the tests.")
    agent.send("plan/approved", plan=PLAN)
    for criterion in PLAN["criteria"]:
        agent.send("requirement/resolved", id=criterion["id"], status="satisfied")
    with vscode({}) as editor:
        editor.do("command", "View: Focus Problems")
        edit_after_a_pass(agent, editor)
        editor.shows(view="Cap the discount at 50%")
        if path := os.environ.get("JEV_SCREENSHOT"):
            editor.do("screenshot", os.path.abspath(path))
        rerun(agent, editor)

        text = "[Press](command:jev.restart) <b>$(bug)</b>"
        agent.send("plan/approved", plan=PLAN | {"criteria": [{"id": "c", "text": text}]})
        editor.shows(view=text)


def test_hooks_are_installed_and_a_failed_judge_offers_retry(vscode, tmp_path):
    judge = {"jev.judge.provider": "chat", "jev.judge.baseUrl": "http://127.0.0.1:8081/v1", "jev.judge.model": "any"}
    with vscode(judge) as editor:
        editor.do("command", "Play a Turn")
        editor.shows(judgeCalls=1, notices="Retry")
        editor.do("click", "Retry")
        editor.shows(judgeCalls=2, notices="Cancel")
        editor.do("click", "Cancel")
        editor.shows(notices="The stop was answered: allow")

        editor.do("command", "Jev: Install Hooks")
        editor.do("click", "Claude Code")
        editor.shows(notices="The hooks for Claude Code are installed")
        assert "Stop" in json.loads((tmp_path / ".claude/settings.json").read_text())["hooks"]


def test_a_missing_server_is_explained_and_a_repository_cannot_name_one(agent, vscode):
    (agent.folder / ".vscode").mkdir()
    (agent.folder / ".vscode/settings.json").write_text(json.dumps({"jev.server.path": SERVER}))
    with vscode({"jev.server.path": "~/nowhere/jev-server"}) as editor:
        editor.shows(state="jev: no server", notices="could not run jev-server", view="Set the Server's Path")
        (agent.folder.parent / "nowhere").symlink_to(os.path.dirname(SERVER))
        editor.do("click", "Try Again")
        editor.shows(state="jev: idle", view=agent.session_id)
        editor.do("command", "Jev: Restart Server")
        agent.edit(*DISCOUNT)
        editor.shows(state="jev: unverified", marked=[16])
