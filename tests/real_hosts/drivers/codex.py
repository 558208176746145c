import json
import re
import subprocess
from contextlib import contextmanager

from tests.real_hosts.host import HOSTS, Host
from tests.real_hosts.model import Say, Use
from tests.real_hosts.screen import Screen

PROGRAM = HOSTS / "codex/node_modules/@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex"
CONFIG = """\
model = "gpt-5.5"
model_provider = "scripted"
sandbox_mode = "danger-full-access"
approval_policy = "never"
web_search = "disabled"
check_for_update_on_startup = false
notice.model_migrations = {{ "gpt-5.5" = "gpt-6-sol" }}
analytics.enabled = false
tools.update_plan.enabled = true
projects."{project}".trust_level = "trusted"
features = {{ plugins = false, apps = false, daemon_auto_start = false, api_key_model_discovery = false }}
model_providers.scripted = {{ name = "scripted", base_url = "{url}/v1", wire_api = "responses", env_key = "MODEL_KEY" }}
"""


class Driver(Host):
    def configure(self):
        self.environment["MODEL_KEY"] = "dummy"
        self.settings = CONFIG.format(url=self.model.url, project=self.project)
        self.write(".codex/config.toml", self.settings)

    def trust(self):
        """Stores what Codex's `/hooks` screen stores."""
        with self.app_server() as (ask, _):
            hooks = ask("hooks/list", cwds=[str(self.project)])["data"][0]["hooks"]
        trusted = ""
        for hook in hooks:
            own, _, plugins = hook["currentHash"].partition("/")
            trusted += f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{own}"\n'
            trusted += f'trusted_content_hash = "{plugins}"\n' if plugins else ""
        self.write(".codex/config.toml", self.settings + trusted)

    @contextmanager
    def app_server(self):
        """Codex as its own interfaces run it: a function that makes a request, and the stream of messages."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        command = ["timeout", "90", PROGRAM, "app-server"]
        with subprocess.Popen(command, cwd=self.project, env=self.environment, **pipes) as server:
            messages = map(json.loads, server.stdout)

            def ask(method, **params):
                print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
                return next(message for message in messages if message.get("id") == method)["result"]

            try:
                ask("initialize", clientInfo={"name": "test", "version": "0"})
                yield ask, messages
            finally:
                server.terminate()

    def shell(self, command):
        return Use("exec_command", {"cmd": command})

    def edit(self, path, old, new):
        return [Use("apply_patch", f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch\n")]

    def create_goal(self, objective):
        return Use("create_goal", {"objective": objective}, "goals")

    def complete_goal(self):
        return Use("update_goal", {"status": "complete"}, "goals")

    def delegate(self, task):
        def wait(request):
            agent = re.search(r'agent_id\\":\\"([\w-]+)', request)[1]
            return Use("wait_agent", {"targets": [agent]}, "multi_agent_v1")

        return [Use("spawn_agent", {"message": task}, "multi_agent_v1"), wait]

    def hand_back(self):
        return Say("Done.")

    def background(self, command):
        def poll(request):
            process = int(re.search(r"session ID (\d+)", request)[1])
            return Use("write_stdin", {"session_id": process, "chars": "", "yield_time_ms": 30000})

        return [Use("exec_command", {"cmd": command, "yield_time_ms": 250}), poll]

    def run(self, prompt):
        return self.call(PROGRAM, "exec", "--json", prompt)

    def resume(self, prompt):
        return self.call(PROGRAM, "exec", "--json", "resume", "--last", prompt)

    def fork(self, prompt):
        return self.call(PROGRAM, "exec", "--json", "fork", self.session().id, prompt)

    def add_plugin(self, marketplace):
        self.write(".codex/config.toml", self.settings.replace("plugins = false", "plugins = true"))
        self.call(PROGRAM, "plugin", "marketplace", "add", marketplace)
        self.call(PROGRAM, "plugin", "add", "jev@jev-server")
        self.settings = (self.home / ".codex/config.toml").read_text()
        self.trust()

    def screen(self):
        screen = Screen(self, PROGRAM, "--no-alt-screen")
        screen.shows("GPT-5.5 default")
        return screen
