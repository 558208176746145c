"""Writes sessions in the forms in which Claude Code and Codex store them, for the audit's tests and benchmark."""

import json
from datetime import UTC, datetime, timedelta

START = datetime(2026, 3, 2, 9, tzinfo=UTC)


class Transcript:
    def __init__(self, session="s1", cwd="/srv/shop", parent=None, second=0, attended=False):
        self.attended = attended
        self.session, self.cwd, self.parent, self.second = session, cwd, parent, second
        self.lines = []

    def add(self, **line):
        self.second += 1
        time = (START + timedelta(seconds=self.second)).strftime("%Y-%m-%dT%H:%M:%S.000Z")
        self.lines.append(json.dumps({"timestamp": time, **line}, ensure_ascii=False) + "\n")
        return self

    def save(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes("".join(self.lines).encode())
        return path

    def next_id(self):
        return f"call_{self.session}_{self.second}"


class Claude(Transcript):
    def message(self, role, content, stop_reason=None, **more):
        session = {"sessionId": self.parent or self.session, "isSidechain": bool(self.parent), "cwd": self.cwd}
        session["entrypoint"] = "cli" if self.attended else "sdk-cli"
        message = {"role": role, "content": content, "stop_reason": stop_reason}
        return self.add(type=role, message=message, **{**session, "agentId": self.parent and self.session, **more})

    def ask(self, text, **more):
        return self.message("user", text, **more)

    def say(self, text, **more):
        return self.message("assistant", [{"type": "text", "text": text}], **more)

    def interrupt(self):
        return self.ask([{"type": "text", "text": "[Request interrupted by user]"}])

    def call(self, name, arguments, shown, response=None, error=False):
        call = self.next_id()
        self.message("assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}], "tool_use")
        result = {"type": "tool_result", "tool_use_id": call, "content": shown, "is_error": error}
        return self.message("user", [result], toolUseResult=response or shown)

    def read(self, path, text):
        return self.call("Read", {"file_path": f"{self.cwd}/{path}"}, text, {"type": "text", "file": {"content": text}})

    def edit(self, path, old, new):
        return self.call("Edit", {"file_path": f"{self.cwd}/{path}", "old_string": old, "new_string": new}, "Updated.")

    def run(self, command, output, code=0):
        if code:
            return self.call("Bash", {"command": command}, f"Exit code {code}\n{output}", error=True)
        return self.call("Bash", {"command": command}, output, {"stdout": output, "stderr": ""})

    def refused(self, command):
        return self.call("Bash", {"command": command}, "The user doesn't want to proceed with this.", error=True)


class Codex(Transcript):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        source = "cli" if self.attended else "exec"
        source = {"subagent": {"thread_spawn": {"parent_thread_id": self.parent}}} if self.parent else source
        self.add(type="session_meta", payload={"id": self.session, "cwd": self.cwd, "source": source})

    def item(self, **payload):
        return self.add(type="response_item", payload=payload)

    def event(self, **payload):
        return self.add(type="event_msg", payload=payload)

    def ask(self, text):
        return self.item(type="message", role="user", content=[{"type": "input_text", "text": text}])

    def say(self, text):
        return self.item(type="message", role="assistant", content=[{"type": "output_text", "text": text}])

    def interrupt(self):
        return self.event(type="turn_aborted")

    def call(self, name, arguments, output):
        call = self.next_id()
        self.item(type="function_call", name=name, arguments=json.dumps(arguments), call_id=call)
        return self.item(type="function_call_output", call_id=call, output=output)

    def read(self, path, text):
        return self.run(f"sed -n '1,200p' {path}", text)

    def edit(self, path, old, new):
        call = self.next_id()
        lines = [*(f"-{line}" for line in old.split("\n")), *(f"+{line}" for line in new.split("\n"))]
        patch = "\n".join(["*** Begin Patch", f"*** Update File: {path}", "@@", *lines, "*** End Patch\n"])
        self.item(type="custom_tool_call", name="apply_patch", input=patch, call_id=call)
        return self.item(type="custom_tool_call_output", call_id=call, output="Exit code: 0\nOutput:\nSuccess.")

    def run(self, command, output, code=0):
        shown = f"Chunk ID: 1\nProcess exited with code {code}\nOutput:\n{output}"
        return self.call("exec_command", {"cmd": command}, shown)

    def refused(self, command):
        return self.call("exec_command", {"cmd": command}, "exec command rejected by user")
