import json
from contextlib import contextmanager

from tests.real_hosts.host import HOSTS, JEV_SERVER, Host
from tests.real_hosts.lines import talking_to, wait_for
from tests.real_hosts.model import Use

CLI = HOSTS / "pi/node_modules/@mariozechner/pi-coding-agent/dist/cli.js"
PROGRAM = ("node", CLI, "--provider", "scripted", "--model", "scripted")


class Driver(Host):
    name = "pi"
    consents = False
    """The user's answer in the extension's dialog."""

    def configure(self):
        provider = {"baseUrl": f"{self.model.url}/v1", "api": "openai-completions", "apiKey": "dummy"}
        self.write(".pi/agent/models.json", {"providers": {"scripted": {**provider, "models": [{"id": "scripted"}]}}})
        self.environment |= {"PI_OFFLINE": "1", "PI_TELEMETRY": "0", "PI_SKIP_VERSION_CHECK": "1"}

    def install_in_project(self):
        self.call(JEV_SERVER, "install", self.name, "--project")

    def shell(self, command):
        return Use("bash", {"command": command})

    def edit(self, path, old, new):
        return [Use("edit", {"path": path, "edits": [{"oldText": old, "newText": new}]})]

    @contextmanager
    def prompted(self, prompt, *options):
        with talking_to(self, *PROGRAM, "--mode", "rpc", *options) as pi:
            pi.send(type="prompt", message=prompt)
            yield pi
            answered = set()

            def at_rest():
                for dialog in {request["id"] for request in pi.where(method="confirm")} - answered:
                    pi.send(type="extension_ui_response", id=dialog, confirmed=self.consents)
                    answered.add(dialog)
                return pi.where(type="agent_end")

            wait_for(at_rest)
            self.model.wait_until_quiet()

    def run(self, prompt):
        with self.prompted(prompt) as pi:
            pass
        return json.dumps(pi.received)

    def run_once(self, prompt):
        return self.call(*PROGRAM, "--print", prompt)

    def resume(self, prompt):
        return self.call(*PROGRAM, "--continue", "--print", prompt)

    def interrupt(self, prompt, when):
        with self.prompted(prompt) as pi:
            wait_for(when)
            pi.send(type="abort")

    def amend(self, prompt, when, text):
        with self.prompted(prompt) as pi:
            wait_for(when)
            pi.send(type="steer", message=text)
