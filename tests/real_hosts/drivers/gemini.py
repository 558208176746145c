from tests.real_hosts.host import HOSTS, Host
from tests.real_hosts.lines import talking_to, wait_for
from tests.real_hosts.model import Use

PROGRAM = ("node", HOSTS / "gemini/node_modules/@google/gemini-cli/bundle/gemini.js")
OPTIONS = ("--model", "gemini-2.5-pro", "--approval-mode", "yolo", "--output-format", "stream-json")
SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "tools": {"useRipgrep": False},
}


class Driver(Host):
    def configure(self):
        self.write(".gemini/settings.json", SETTINGS)
        self.environment |= {
            "GOOGLE_GEMINI_BASE_URL": self.model.url,
            "GEMINI_API_KEY": "dummy",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
            "METADATA_SERVER_DETECTION": "none",
        }

    def shell(self, command):
        return Use("run_shell_command", {"command": command})

    def edit(self, path, old, new):
        change = {"file_path": str(self.project / path), "old_string": old, "new_string": new, "instruction": "Edit."}
        return [Use("replace", change)]

    def delegate(self, task):
        return [Use("invoke_agent", {"agent_name": "generalist", "prompt": task})]

    def hand_back(self):
        return Use("complete_task", {"result": {"response": "Done."}})

    def run(self, prompt):
        return self.call(*PROGRAM, *OPTIONS, "--prompt", prompt)

    def in_editor(self, prompt):
        """One turn over the Agent Client Protocol."""
        with talking_to(self, *PROGRAM, *OPTIONS[:4], "--acp") as gemini:

            def ask(method, **params):
                gemini.send(jsonrpc="2.0", id=method, method=method, params=params)
                wait_for(lambda: gemini.where(id=method))
                return gemini.where(id=method)[0]["result"]

            ask("initialize", protocolVersion=1, clientCapabilities={})
            session = ask("session/new", cwd=str(self.project), mcpServers=[])["sessionId"]
            ask("session/prompt", sessionId=session, prompt=[{"type": "text", "text": prompt}])

    def resume(self, prompt):
        return self.call(*PROGRAM, *OPTIONS, "--resume", "latest", "--prompt", prompt)
