import json
import re
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.client import HTTPException
from urllib.request import Request, urlopen

from tests.real_hosts.host import HOSTS, JEV_SERVER, Host
from tests.real_hosts.lines import wait_for
from tests.real_hosts.model import Say, Use

PROGRAM = HOSTS / "opencode/node_modules/opencode-linux-x64/bin/opencode"
RIPGREP = HOSTS / "codex/node_modules/@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/codex-path"
ONLINE = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE", "EXTERNAL_SKILLS")


class Driver(Host):
    name = "opencode"

    def configure(self):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.model.url}/v1", "apiKey": "dummy"},
            "models": {"scripted": {}, "gpt-5": {}},
        }
        settings = {"model": "scripted/scripted", "provider": {"scripted": provider}, "share": "disabled"}
        self.write(".config/opencode/opencode.json", {**settings, "lsp": False, "formatter": False})
        self.mark_installed(self.home / ".config/opencode")
        self.environment |= {f"OPENCODE_DISABLE_{feature}": "1" for feature in ONLINE}
        self.environment |= {"npm_config_offline": "true", "npm_config_registry": self.model.url}
        self.environment["PATH"] += f":{RIPGREP}"

    def mark_installed(self, folder):
        """OpenCode runs `npm install` in a settings folder unless that looks done."""
        manifest = {"dependencies": {"@opencode-ai/plugin": "*"}}
        self.write(folder / "package.json", manifest)
        self.write(folder / "package-lock.json", {"packages": {"": manifest}})
        (folder / "node_modules").mkdir()

    def install_in_project(self):
        self.call(JEV_SERVER, "install", self.name, "--project")
        self.mark_installed(self.project / ".opencode")

    def shell(self, command):
        return Use("bash", {"command": command, "description": "Run it"})

    def edit(self, path, old, new):
        file = {"filePath": str(self.project / path)}
        return [Use("read", file), Use("edit", {**file, "oldString": old, "newString": new})]

    def todos(self, items):
        return Use("todowrite", {"todos": [{**item, "priority": "high"} for item in items]})

    def patch(self, files):
        """Only GPT models are offered this tool."""
        self.environment["OPENCODE_CONFIG_CONTENT"] = json.dumps({"model": "scripted/gpt-5"})
        return Use("apply_patch", {"patchText": f"*** Begin Patch\n{files}\n*** End Patch"})

    def question(self, text):
        options = [{"label": label, "description": label} for label in ("Yes", "No")]
        return Use("question", {"questions": [{"question": text, "header": "Question", "options": options}]})

    def delegate(self, task):
        return [Use("task", {"description": "Simplify", "prompt": task, "subagent_type": "general"})]

    def hand_back(self):
        return Say("Done.")

    def request(self, path, body=None):
        data = None if body is None else json.dumps(body).encode()
        with urlopen(Request(self.url + path, data, {"Content-Type": "application/json"}), timeout=120) as reply:
            return json.loads(reply.read() or "null")

    def say(self, text):
        self.request(f"/session/{self.session_id}/prompt_async", {"parts": [{"type": "text", "text": text}]})

    @contextmanager
    def prompted(self, prompt, resumed=False):
        """The server that OpenCode's own interfaces talk to. Gives the lines of its event stream."""
        log, events = self.folder / "serve.txt", []

        def listen():
            with suppress(OSError, HTTPException), urlopen(f"{self.url}/event") as stream:
                for line in stream:
                    events.append(line.decode())

        command = [PROGRAM, "serve", "--hostname", "127.0.0.1", "--port", "0"]
        with log.open("w") as output:
            pipes = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            server = subprocess.Popen(command, cwd=self.project, env=self.environment, **pipes)
        try:
            self.url = wait_for(lambda: re.search(r"(http://\S+)\s", log.read_text()))[1]
            threading.Thread(target=listen, daemon=True).start()
            wait_for(lambda: events)
            if not resumed:
                self.session_id = self.request("/session", {})["id"]
            self.say(prompt)
            yield events
            wait_for(lambda: any('"session.idle"' in event for event in events))
            self.model.wait_until_quiet()
            wait_for(lambda: not self.request("/session/status"))
        finally:
            server.kill()
            server.wait()
            (self.folder / "events.txt").write_text("".join(events))

    def run(self, prompt):
        with self.prompted(prompt) as events:
            pass
        return "".join(events)

    def run_once(self, prompt):
        return self.call(PROGRAM, "run", prompt)

    def resume(self, prompt):
        with self.prompted(prompt, resumed=True) as events:
            pass
        return "".join(events)

    def interrupt(self, prompt, when):
        with self.prompted(prompt):
            wait_for(when)
            self.request(f"/session/{self.session_id}/abort", {})

    def amend(self, prompt, when, text):
        with self.prompted(prompt):
            wait_for(when)
            self.say(text)

    def reply(self, prompt, kind, body):
        """Plays a turn in which the user answers one question or permission prompt."""
        with self.prompted(prompt):
            (asked,) = wait_for(lambda: self.request(f"/{kind}"))
            self.request(f"/{kind}/{asked['id']}/reply", body)
