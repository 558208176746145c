"""The three hook hosts, played against the adapter."""

import json
import os
import subprocess

import pytest

from jev_server.hosts.adapter import Adapter

DONE = "I fixed it. All tests pass."
PASSED = "2 passed in 0.01s"


class Claude:
    """Plays a host's side. Each subclass differs as its host does."""

    name = "claude"
    prompt_event, before_event, stop_event, shell_tool = "UserPromptSubmit", "PreToolUse", "Stop", "Bash"

    def __init__(self, folder, runner):
        self.project, self.transcript, self.runner = folder / "project", folder / "transcript.jsonl", runner
        self.adapter = Adapter(folder / "state")
        self.home = folder / "home"
        self.environment = {"HOME": str(self.home), "XDG_CONFIG_HOME": str(folder / "config"), "CI": "true"}
        self.environment["PATH"] = os.environ["PATH"]
        self.serial = self.turn = 0
        self.project.mkdir()
        (self.project / "calc.py").write_text("value = 0\n")
        subprocess.run(["git", "init", "-q"], cwd=self.project, check=True)

    @property
    def session(self):
        return self.adapter.supervisor.session("s")

    def send(self, event, **fields):
        return json.loads(self.runner.run(self.answer(event, **fields)))

    def answer(self, event, **fields):
        common = {"session_id": "s", "cwd": str(self.project), "transcript_path": str(self.transcript)}
        payload = json.dumps({**common, **self.turn_fields(), "hook_event_name": event, **fields})
        return self.adapter.answer(self.name, payload.encode(), self.environment)

    def turn_fields(self):
        return {"prompt_id": str(self.turn)}

    def record(self, **record):
        with self.transcript.open("a") as file:
            print(json.dumps(record), file=file)

    def write(self, path, content):
        """A relative path is in the home folder."""
        (self.home / path).parent.mkdir(parents=True, exist_ok=True)
        (self.home / path).write_text(content if isinstance(content, str) else json.dumps(content))

    def prompt(self, text, **fields):
        self.turn += 1
        return self.send(self.prompt_event, prompt=text, **fields)

    def call(self, command):
        return {"tool_name": self.shell_tool, "tool_input": {"command": command}, "tool_use_id": f"c{self.serial}"}

    def before(self, command, **fields):
        self.serial += 1
        return self.send(self.before_event, **self.call(command), **fields)

    def after(self, command, code, output, **fields):
        if code:
            return self.send("PostToolUseFailure", **self.call(command), error=f"Exit code {code}\n{output}", **fields)
        return self.send("PostToolUse", **self.call(command), tool_response={"stdout": output}, **fields)

    def run(self, command, code=0, output="", **fields):
        assert self.before(command, **fields) == {}
        return self.after(command, code, output, **fields)

    def change(self, **fields):
        command = f"echo 'value = {self.serial + 1}' > calc.py"
        self.before(command, **fields)
        subprocess.run(command, shell=True, cwd=self.project, check=True)
        self.after(command, 0, "", **fields)

    def stop(self, text, **fields):
        return self.send(self.stop_event, last_assistant_message=text, **fields)


class Codex(Claude):
    name = "codex"

    def turn_fields(self):
        return {"turn_id": str(self.turn)}

    def finish(self, command, code, output=None):
        item = {
            "type": "CommandExecution",
            "id": f"c{self.serial}",
            "command": ["sh", "-c", command],
            "exit_code": code,
            "aggregated_output": output,
        }
        self.record(payload={"item": item})

    def after(self, command, code, output, **fields):
        self.finish(command, code, output)
        return self.send("PostToolUse", **self.call(command), tool_response=output, **fields)


class Gemini(Claude):
    name = "gemini"
    prompt_event, before_event, stop_event = "BeforeAgent", "BeforeTool", "AfterAgent"
    said = ""

    def turn_fields(self):
        return {}

    def call(self, command):
        return {"tool_name": "run_shell_command", "tool_input": {"command": command}, "timestamp": str(self.serial)}

    def after(self, command, code, output):
        content = f"Output: {output}" + (f"\nExit Code: {code}" if code else "")
        return self.send("AfterTool", **self.call(command), tool_response={"llmContent": content})

    def stop(self, text):
        again, self.said = bool(self.said), f"{self.said}\n{text}".strip()
        answer = self.send(self.stop_event, prompt_response=self.said, stop_hook_active=again)
        if "reason" in answer:
            assert self.prompt(answer["reason"]) == {}
        else:
            self.said = ""
        return answer


def on(*hosts):
    return pytest.mark.parametrize("host", hosts or (Claude, Codex, Gemini), indirect=True)


def decision(answer):
    return answer.get("decision") or answer.get("hookSpecificOutput", {}).get("permissionDecision")


def make_stale(host):
    host.prompt("Fix the bug.")
    host.change()
    host.run("pytest", output=PASSED)
    host.change()
