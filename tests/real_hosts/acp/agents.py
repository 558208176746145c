"""How each agent is started behind the proxy. One that is also a host of its own borrows that driver's set-up."""

import asyncio
import json

from tests.real_hosts.acp.editor import Editor
from tests.real_hosts.drivers import claude, copilot, gemini, opencode
from tests.real_hosts.host import HOSTS, Host
from tests.real_hosts.model import Use


class BehindProxy:
    def __init__(self, folder, model):
        super().__init__(folder, model)
        self.name, self.editor = type(self).__name__.lower(), Editor()

    def run(self, prompt):
        async def turn():
            async with self.editor.connected(self) as editor:
                assert await editor.prompt(prompt) == "end_turn"

        asyncio.run(turn())
        return "".join(self.editor.said)


class Gemini(BehindProxy, gemini.Driver):
    command = (*gemini.PROGRAM, "--model", "gemini-2.5-pro", "--acp")


class Claude(BehindProxy, claude.Driver):
    command = ("node", HOSTS / "claudeacp/node_modules/@agentclientprotocol/claude-agent-acp/dist/index.js")

    def configure(self):
        super().configure()
        self.environment["CLAUDE_CODE_EXECUTABLE"] = str(claude.PROGRAM)


class OpenCode(BehindProxy, opencode.Driver):
    command = (opencode.PROGRAM, "acp")

    def configure(self):
        super().configure()
        self.environment["OPENCODE_CONFIG_CONTENT"] = json.dumps({"permission": {"bash": "ask"}})


class Qwen(BehindProxy, Host):
    command = ("node", HOSTS / "qwen/node_modules/@qwen-code/qwen-code/cli.js", "--acp")

    def configure(self):
        settings = {
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            "memory": {"enableManagedAutoMemory": False, "enableManagedAutoDream": False},
            "ui": {"enableFollowupSuggestions": False},
            "tools": {"approvalMode": "default"},
            "security": {"auth": {"selectedType": "openai"}},
        }
        self.write(".qwen/settings.json", settings)
        self.environment |= {
            "OPENAI_API_KEY": "dummy",
            "OPENAI_BASE_URL": f"{self.model.url}/v1",
            "OPENAI_MODEL": "scripted",
            "QWEN_CODE_NO_RELAUNCH": "true",
        }

    def shell(self, command):
        return Use("run_shell_command", {"command": command, "is_background": False})

    def edit(self, path, old, new):
        file = {"file_path": str(self.project / path)}
        return [Use("read_file", file), Use("edit", {**file, "old_string": old, "new_string": new})]


class Copilot(BehindProxy, copilot.Driver):
    command = (copilot.PROGRAM, "--acp")


class Cline(BehindProxy, Host):
    command = (HOSTS / "cline/node_modules/@cline/cli-linux-x64/bin/cline", "--acp", "--auto-approve", "false")

    def configure(self):
        self.environment |= {
            "CLINE_NO_AUTO_UPDATE": "1",
            "CLINE_TELEMETRY_DISABLED": "1",
            "CLINE_PROVIDER": "openai-compatible",
            "CLINE_MODEL": "m",
            "CLINE_API_KEY": "dummy",
        }
        self.call(
            self.command[0], "auth", "-p", "openai-compatible", "-k", "dummy", "-m", "m", "-b", f"{self.model.url}/v1"
        )

    def shell(self, command):
        return Use("run_commands", {"commands": [command]})

    def edit(self, path, old, new):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch"
        return [Use("apply_patch", {"input": patch})]


AGENTS = {each.__name__.lower(): each for each in (Gemini, Qwen, Claude, OpenCode, Copilot, Cline)}
