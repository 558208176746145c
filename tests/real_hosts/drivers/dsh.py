import json
import re
import uuid
from contextlib import contextmanager
from pathlib import Path

from tests.real_hosts.host import HOSTS, JEV_SERVER, Host
from tests.real_hosts.lines import talking_to, wait_for
from tests.real_hosts.model import Say, Use

PROGRAM = HOSTS / "dshpy/lib/python3*/site-packages/deepseek_harness_runtime/runtime/*-linux-x64"
ONLINE_ROWS = ("session-telemetry-otel", "session-log-deepseek", "plugin-package-inventory-deepseek", "tool-web")


def idle(dsh):
    return [message["params"]["status"] for message in dsh.where(method="session.status")][-1:] == ["idle"]


class Driver(Host):
    name = "dsh"
    consents = False
    """Whether approvals are on, and the user gives them."""

    def configure(self):
        self.program = next(HOSTS.glob(str(PROGRAM.relative_to(HOSTS))))
        self.options = ()
        # `install` has to merge with this file.
        self.write(".dsh/cordis.patch.yml", "".join(f"- id: {row}\n  disabled: true\n" for row in ONLINE_ROWS))
        self.environment |= {
            "DSH_HOME": str(self.home / ".dsh"),
            "DSH_TELEMETRY_DISABLED": "1",
            "DSH_PERMISSION_MODE": "danger-full-access",
            "DEEPSEEK_BASE_URL": self.model.url,
            "DEEPSEEK_API_KEY": "dummy",
            "PKG_NATIVE_CACHE_PATH": "/tmp",  # Or it unpacks 80 MB into every home.
        }

    def install_in_project(self):
        self.call(JEV_SERVER, "install", self.name, "--project")
        self.options = ("--patch", ".dsh/jev-server.patch.yml")

    def shell(self, command, **options):
        return Use("bash", {"command": command, "description": "Run it", **options})

    def edit(self, path, old, new):
        return [
            Use("read", {"file_path": path}),
            Use("edit", {"file_path": path, "old_string": old, "new_string": new}),
        ]

    def todos(self, items):
        return Use("todo_write", {"todos": items})

    def create_goal(self, objective):
        return Use("create_goal", {"objective": objective, "max_goal_rounds": 10})

    def complete_goal(self):
        def step(request):
            goal = re.search(r"goal-[0-9a-f-]{36}", request)[0]
            return Use("update_goal", {"goal_id": goal, "revision": 1, "action": "complete"})

        return step

    def delegate(self, task):
        """The subagent runs in the background, so the agent waits for its edit."""
        wait = self.shell("until grep -q '2 \\* a' calc.py; do sleep 0.2; done; sleep 3")
        return [Use("subagent", {"description": "Simplify", "prompt": task}), wait]

    def hand_back(self):
        return Say("Done.")

    def background(self, command):
        """dsh wakes the agent when the job ends."""
        return [self.shell(command, run_in_background=True), Say("The tests are running in the background.")]

    @contextmanager
    def prompted(self, prompt, resumed=False):
        """The SDK profile stays up between turns, as goal rounds need."""
        user = {"id": "user", "name": "./user.mjs", "config": {"consents": self.consents}}
        self.write("user.mjs", Path(__file__).with_name("dsh_user.mjs").read_text())
        self.write("user.yml", [{"insert": [user]}])
        options = ("--profile", "sdk", "--patch", self.home / "user.yml", *self.options)
        with talking_to(self, self.program, *options) as dsh:

            def ask(method, **params):
                dsh.send(jsonrpc="2.0", id=(number := uuid.uuid4().hex), method=method, params=params)
                (reply,) = wait_for(lambda: dsh.where(id=number))
                assert "error" not in reply, reply

            def say(text):
                ask("session/prompt", sessionId=self.session_id, contentBlocks=[{"type": "text", "text": text}])

            ask("initialize", cwd=str(self.project), provider="deepseek-official", model="deepseek-v4-flash")
            if resumed:
                ask("session/resume", sessionId=self.session_id)
            else:
                self.session_id = f"session-{uuid.uuid4().hex}"
            say(prompt)
            yield dsh
            wait_for(lambda: idle(dsh))
            self.model.wait_until_quiet()
            wait_for(lambda: idle(dsh))
            dsh.send(jsonrpc="2.0", id="last", method="shutdown")
        self.events = [
            message["params"]["event"] for message in dsh.received if message.get("method") == "session.event"
        ]

    def run(self, prompt):
        with self.prompted(prompt) as dsh:
            pass
        return json.dumps(dsh.received)

    def run_once(self, prompt):
        return self.call(self.program, "--profile", "headless", *self.options, prompt)

    def resume(self, prompt):
        with self.prompted(prompt, resumed=True) as dsh:
            pass
        return json.dumps(dsh.received)

    def order(self, prompt, when, *order):
        with self.prompted(prompt) as dsh:
            wait_for(lambda: when(dsh))
            self.write("draft.json", order)
            (self.home / "draft.json").rename(self.home / "order.json")

    def interrupt(self, prompt, when):
        self.order(prompt, lambda dsh: when(), "interrupt")

    def amend(self, prompt, when, text):
        self.order(prompt, lambda dsh: when(), "amend", text)

    def type_command(self, prompt, command):
        """After the prompt's turn."""
        self.order(prompt, idle, "command", command)

    def goal_phases(self):
        return [event["data"]["goal"]["phase"] for event in self.events if event["type"] == "goal/change"]
