from tests.real_hosts.host import HOSTS, Host
from tests.real_hosts.model import Say, Use
from tests.real_hosts.screen import Screen

PROGRAM = HOSTS / "copilot/node_modules/@github/copilot-linux-x64/copilot"
OPTIONS = ("--allow-all-tools", "--allow-all-paths")


class Driver(Host):
    def configure(self):
        self.write(".copilot/config.json", {"trustedFolders": [str(self.project)]})
        self.environment |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "scripted",
            "XDG_CACHE_HOME": "/runs/cache",  # It unpacks itself there, which is slow.
        }

    def shell(self, command):
        return Use("bash", {"command": command, "description": "Run"})

    def edit(self, path, old, new):
        return [Use("edit", {"path": str(self.project / path), "old_str": old, "new_str": new})]

    def delegate(self, task):
        return [Use("task", {"name": "help", "description": "Help", "prompt": task, "agent_type": "general-purpose"})]

    def hand_back(self):
        return Say("Done.")

    def background(self, command):
        return [Use("bash", {"command": command, "description": "Run", "mode": "async"}), Say("I am waiting.")]

    def run(self, prompt):
        return self.call(PROGRAM, "-p", prompt, *OPTIONS)

    def resume(self, prompt):
        return self.call(PROGRAM, "-p", prompt, "--continue", *OPTIONS)

    def add_plugin(self, marketplace):
        self.call(PROGRAM, "plugin", "marketplace", "add", marketplace)
        self.call(PROGRAM, "plugin", "install", "jev@jev-server")

    def screen(self, *options):
        screen = Screen(self, PROGRAM, *OPTIONS, *options)
        screen.shows("/ commands")
        return screen
