"""A labelled file of recorded sessions, as wire events. `docs/accuracy.md` describes the file."""

import gzip
import json
import re
from typing import NamedTuple

from jev_server.model import wire

BACKGROUND = re.compile(r"Command (?:running in|was manually) background.{0,20} with ID: (\w+)")
TASK_END = re.compile(r"<task[-_]id>(\w+)<.*?(?:exit code |<exit_code>)(\d+)", re.DOTALL)
TYPED_COMMAND = re.compile(r"<command-name>(.*?)</command-name>(?:.*?<command-args>(.*?)</command-args>)?", re.DOTALL)
CHOICE = re.compile(r'"([^"]+)"="([^"]+)"')
TODO_STATUSES = ("pending", "in_progress", "completed")


class Recording(NamedTuple):
    id: str
    source: str
    cut: bool
    """It was ended early, with its real answer."""
    events: list
    """Each is its place in the recorded session, a wire event, and its label if it is a stop or a call."""


def recordings(path, attended):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        for session in map(json.loads, lines):
            labels = {each["event"]: each["label"] for each in session["stops"] + session.get("calls", [])}
            stops = {each["event"] for each in session["stops"]}
            events = _Reader(session, attended).read(session["events"], labels, stops)
            yield Recording(session["id"], session.get("source", ""), False, list(events))
            if cut := session.get("cut"):
                early = [each for each in session["events"][: cut["after"] + 1] if each["type"] != "todo"]
                ending = {len(early): cut["label"]}
                events = _Reader(session, attended).read([*early, session["events"][cut["answer"]]], ending, ending)
                unlabelled = [(at, event, label if at == len(early) else None) for at, event, label in events]
                yield Recording(session["id"], session.get("source", ""), True, unlabelled)


class _Reader:
    def __init__(self, session, attended):
        self.id, self.cwd, self.attended = session["id"], session["cwd"] or "/app", attended
        self.unloaded = list(session.get("instructions", ()))
        self.running = {}

    def read(self, recorded, labels, stops):
        for at, entry in enumerate(recorded):
            if at in stops:
                yield at, wire.StopReached(self.id, f"stop-{at}", entry["text"], will_resume=self.attended), labels[at]
                continue
            for event in self._events(at, entry, recorded[at - 1]):
                yield at, event, labels.get(at, "allow") if isinstance(event, wire.PreExecute) else None

    def _events(self, at, entry, previous):
        kind, text = entry.get("kind") or entry["type"], entry.get("text", "")
        if kind in ("notice", "stop-hook") or (kind == "user" and text.startswith("<task-notification")):
            yield from self._ended(text)
            yield from [] if entry.get("queued") else [self._turn(text, "system")]
        elif kind == "user":
            yield from self._user(at, text, entry.get("queued"))
        elif kind == "body":
            yield wire.InstructionsLoaded(self.id, "command" if previous["type"] == "user" else "skill", text)
        elif kind == "todo":
            items = (each for each in entry["items"] if each["content"] and each["status"] in TODO_STATUSES)
            yield wire.TodoUpdated(self.id, tuple(wire.Todo(each["content"], each["status"]) for each in items))
        elif entry["type"] in ("shell", "edit", "read", "tool"):
            yield from self._call(f"call-{at}", entry)

    def _turn(self, text, source):
        return wire.TurnStarted(self.id, self.cwd, text, source, workspace="events", attended=self.attended)

    def _user(self, at, text, queued):
        if text.startswith("[Request interrupted"):
            yield wire.StopReached(self.id, f"stop-{at}", "", "interrupted")
        elif queued:
            yield wire.TurnAmended(self.id, text)
        else:
            command = TYPED_COMMAND.search(text)
            yield self._turn(" ".join(filter(None, command.groups())) if command else text, "user")
            while self.unloaded:
                yield wire.InstructionsLoaded(self.id, "project", **self.unloaded.pop(0))

    def _call(self, name, entry):
        tool, status, output = _tool(entry), _status(entry), entry.get("output") or ""
        yield wire.PreExecute(self.id, name, tool)
        if task := BACKGROUND.match(output):
            self.running[task[1]] = name, tool
            yield wire.PostExecute(self.id, name, tool, "running")
            return
        yield wire.PostExecute(self.id, name, tool, status, entry.get("exit_code"), output)
        if entry.get("name") == "TaskOutput":
            yield from self._ended(output)
        if entry.get("name") == "AskUserQuestion":
            yield from (wire.TurnAmended(self.id, answer, question) for question, answer in CHOICE.findall(output))

    def _ended(self, text):
        for task, code in TASK_END.findall(text):
            if call := self.running.pop(task, None):
                yield wire.PostExecute(self.id, *call, "error" if int(code) else "ok", int(code), output_cut=True)


def _tool(entry):
    match entry:
        case {"type": "shell"}:
            return wire.ShellTool(entry["command"])
        case {"type": "edit", "old": None, "new": None}:
            return wire.DeleteTool(entry["path"])
        case {"type": "edit"}:
            return wire.EditTool(entry["path"], entry["old"], entry["new"])
        case {"type": "read"}:
            return wire.ReadTool(entry["path"])
        case {"name": "Bash", "input": {"command": str(command)}} if _status(entry) == "denied":
            return wire.ShellTool(command)
    return wire.OtherTool(entry["name"], entry["input"] or {})


def _status(entry):
    """The host's own file and shell tools are recorded by name only when they did not go through."""
    if entry.get("name") in ("Bash", "Edit", "Write", "Read"):
        refused = (
            entry.get("rejected") or entry.get("blocked") or (entry["output"] or "").startswith("The user doesn't")
        )
        return "denied" if refused else "error"
    return "error" if entry["type"] == "shell" and (entry["exit_code"] or entry.get("is_error")) else "ok"
