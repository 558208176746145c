import json
import subprocess

from tests.real_hosts.host import HOSTS, Host
from tests.real_hosts.model import Say, Use
from tests.real_hosts.screen import Screen

PROGRAM = HOSTS / "claude/node_modules/@anthropic-ai/claude-code-linux-x64/claude"
OPTIONS = ("--permission-mode", "acceptEdits", "--allowedTools", "Bash", "--output-format", "stream-json", "--verbose")


class Driver(Host):
    def configure(self):
        self.environment |= {
            "ANTHROPIC_BASE_URL": self.model.url,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
        }

    def shell(self, command):
        return Use("Bash", {"command": command})

    def edit(self, path, old, new):
        file = {"file_path": str(self.project / path)}
        return [Use("Read", file), Use("Edit", {**file, "old_string": old, "new_string": new})]

    def delegate(self, task):
        agent = {"description": "Help", "prompt": task, "subagent_type": "general-purpose", "run_in_background": False}
        return [Use("Agent", agent)]

    def hand_back(self):
        return Say("Done.")

    def background(self, command):
        return [Use("Bash", {"command": command, "run_in_background": True}), Say("I am waiting for the tests.")]

    def run(self, prompt):
        return self.call(PROGRAM, "-p", prompt, *OPTIONS)

    def attend(self, prompt, *options, additions=(), during=None):
        """A turn with a user who approves every dialog, adds `additions` to its input, and may write meanwhile.

        Returns the dialogs.
        """
        attended = ("--input-format", "stream-json", "--permission-prompt-tool", "stdio")
        command = ["timeout", "90", PROGRAM, "-p", *OPTIONS, *attended, *options]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        dialogs = []
        with subprocess.Popen(command, cwd=self.project, env=self.environment, **pipes) as claude:

            def send(**message):
                print(json.dumps(message), file=claude.stdin, flush=True)

            send(type="user", message={"role": "user", "content": prompt})
            for message in map(json.loads, claude.stdout):
                if message["type"] == "assistant" and during:
                    send(type="user", message={"role": "user", "content": during})
                    during = None
                elif message["type"] == "control_request":
                    dialogs.append(message["request"])
                    choice = {"behavior": "allow", "updatedInput": message["request"]["input"] | dict(additions)}
                    response = {"subtype": "success", "request_id": message["request_id"], "response": choice}
                    send(type="control_response", response=response)
                elif message["type"] == "result":
                    claude.stdin.close()
        return dialogs

    def resume(self, prompt):
        return self.call(PROGRAM, "-p", prompt, "--continue", *OPTIONS)

    def fork(self, prompt):
        return self.call(PROGRAM, "-p", prompt, "--continue", "--fork-session", *OPTIONS)

    def add_plugin(self, marketplace):
        self.call(PROGRAM, "plugin", "install", "jev", "--marketplace", marketplace)

    def screen(self, *options):
        projects = {str(self.project): {"hasTrustDialogAccepted": True}}
        approved = {"approved": ["dummy"]}
        self.write(
            ".claude.json", {"hasCompletedOnboarding": True, "customApiKeyResponses": approved, "projects": projects}
        )
        screen = Screen(self, PROGRAM, *OPTIONS[:4], *options)
        screen.shows("accept edits on")
        return screen
