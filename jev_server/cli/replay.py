"""`jev-server replay`: plays recorded events through a spawned server, and shows what it answers."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from attrs import evolve, field, frozen
from rich.text import Text

from jev_server.cli.connection import Connection, RequestFailed, scratch_server
from jev_server.cli.terminal import console, one_line, print_json
from jev_server.model import wire
from jev_server.model.codec import InvalidInput, from_json, to_json
from jev_server.model.judging import Answer
from jev_server.model.methods import METHODS
from jev_server.model.secrets import redact
from jev_server.model.text import counted

# Replay has a lifecycle of its own, so a recorded one is passed over.
SKIPPED = ("initialized", "shutdown", "exit")
# The parts of a reply that are shown under its event.
DETAILS = ("reason", "reminder", "delivery", "assessment", "notice")
COLOURS = {"allow": "green", "steer": "yellow", "ask": "yellow", "deny": "red", "pause": "red"}


@frozen
class Entry:
    """One recorded event, with what the judge answered while it was handled."""

    line: int
    method: str
    event: wire.Event
    answers: list[Answer] = field(factory=list)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help='JSON Lines, each line {"method": ..., "params": ...}')
    parser.add_argument("--json", action="store_true", help="print each event's whole result as JSON")


def run(arguments: argparse.Namespace) -> int:
    played = play(arguments.file, *read_recording(arguments.file))
    if arguments.json:
        print_json([{"line": entry.line, "method": entry.method, "result": result} for entry, result in played])
    else:
        show_timeline(list(played))
    return 0


def read_recording(file: Path) -> tuple[wire.Options, list[Entry]]:
    options = wire.Options()
    entries: list[Entry] = []
    for number, line in enumerate(file.read_bytes().splitlines(), 1):
        try:
            record = _read_record(line)
            if not record or record["method"] in SKIPPED:
                continue
            name, params = record["method"], record.get("params", {})
            if name == "initialize":
                if entries or not isinstance(params, dict):
                    raise InvalidInput("initialize must come first, with an object as its params")
                options = from_json(params.get("initializationOptions") or {}, wire.Options)
            elif name == "judge/assess":
                if not entries or "result" not in record:
                    raise InvalidInput("judge/assess needs a result, and must follow the event that it was asked for")
                entries[-1].answers.append(from_json(record["result"], Answer))
            elif name in METHODS and METHODS[name].sender == "client":
                entries.append(Entry(number, name, from_json(params, METHODS[name].params)))
            else:
                raise InvalidInput(f"{one_line(name, 60)!r} is not a method that a client sends")
        except InvalidInput as error:
            raise InvalidInput(f"{file}:{number}: {error}") from None
    if not entries:
        raise InvalidInput(f"{file}: holds no events")
    return options, entries


def _read_record(line: bytes) -> dict[str, Any] | None:
    try:
        text = line.decode("utf-8-sig")
        if not text.strip():
            return None
        record = json.loads(text)
    except UnicodeDecodeError:
        raise InvalidInput("is not UTF-8 text; save the file as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"is not one JSON value on one line: {getattr(error, 'msg', error)}") from None
    if not isinstance(record, dict) or not isinstance(record.get("method"), str):
        raise InvalidInput('must be an object with a "method" and its "params"')
    return record


def play(file: Path, options: wire.Options, entries: list[Entry]) -> Iterator[tuple[Entry, Any]]:
    # A recording may come from anyone, so it chooses no endpoint.
    judge = wire.JudgeOptions("client" if any(entry.answers for entry in entries) else "builtin")
    where = f"{file}: initialize"
    try:
        with scratch_server() as server:
            server.initialize(to_json(evolve(options, judge=judge, watch=False)))
            player = Player(server)
            for entry in entries:
                where = f"{file}:{entry.line}"
                yield entry, player.send(entry)
    except RequestFailed as error:
        raise InvalidInput(f"{where}: {error}") from None


class Player:
    """Adapts recorded events to a server that has other files, and gives its steers other ids."""

    def __init__(self, server: Connection) -> None:
        self.server = server
        self.latest_steer: dict[str, str | None] = {}
        self.steer_ids: dict[tuple[str, str], str | None] = {}

    def send(self, entry: Entry) -> Any:
        event, session = entry.event, entry.event.session_id
        if isinstance(event, wire.TurnStarted):
            event = evolve(event, workspace="events")
        elif isinstance(event, wire.SteerAcknowledged):
            steer_id = self.steer_ids.setdefault((session, event.operation_id), self.latest_steer.get(session))
            if not steer_id:
                return {"notice": "passed over, since this replay gave no such steer"}
            event = evolve(event, operation_id=steer_id)
        result = self.server.request(entry.method, to_json(event), map(to_json, entry.answers))
        if isinstance(event, wire.StopReached) and "delivery" not in result:
            self.latest_steer[session] = result.get("steer", {}).get("operationId")
        return result


def show_timeline(played: list[tuple[Entry, Any]]) -> None:
    out, session = console(), None
    width = len(str(played[-1][0].line))
    for entry, result in played:
        if entry.event.session_id != session:
            session = entry.event.session_id
            out.print(Text(f"session {one_line(session)}", "bold"), soft_wrap=True)
        kind, what = _describe(entry.event)
        out.print(
            Text.assemble((f"{entry.line:>{width}}  ", "dim"), (f"{kind:<8}", "cyan"), _safe(what)), soft_wrap=True
        )
        for text, colour in _answer(result):
            out.print(Text(" " * (width + 10) + _safe(text, 700), colour), soft_wrap=True)
    acts = [result.get("action") or result.get("decision") for _, result in played]
    totals = (
        (len(played), "event"),
        (acts.count("steer"), "steer"),
        (acts.count("ask") + acts.count("deny"), "objection"),
    )
    out.print("\n" + ", ".join(counted(*total) for total in totals))


def _safe(text: str, most: int = 100) -> str:
    return one_line(redact(text), most)


def _describe(event: wire.Event) -> tuple[str, str]:
    match event:
        case wire.TurnStarted():
            return event.source, event.prompt
        case wire.TurnAmended():
            return "user", event.text
        case wire.InstructionsLoaded():
            return "loaded", event.path or f"{event.origin} instructions"
        case wire.PreExecute():
            return "before", " ".join(_describe_tool(event.tool))
        case wire.PostExecute():
            kind, what = _describe_tool(event.tool)
            ending = event.status if event.exit_code is None else f"exit {event.exit_code}"
            return kind, what if ending == "ok" else f"{_safe(what, 80)} ({ending})"
        case wire.TodoUpdated():
            return "todos", f"{sum(item.status == 'completed' for item in event.items)} of {len(event.items)} done"
        case wire.GoalUpdated():
            return "goal", f"{event.goal.phase}: {event.goal.objective}"
        case wire.PlanApproved():
            return "plan", event.plan.objective
        case wire.RequirementResolved():
            return "plan", f"{event.id} {event.status}"
        case wire.ReviewRecorded():
            return "review", f"{event.kind} {'passed' if event.passed else 'failed'}"
        case wire.StopReached():
            return "stop", event.final_text
        case wire.SteerAcknowledged():
            return "steer", event.status
        case wire.StatusRequested():
            return "session", "status"
        case wire.SessionClosed():
            return "session", "closed"


def _describe_tool(tool: wire.Tool) -> tuple[str, str]:
    match tool:
        case wire.ShellTool():
            return "run", tool.command
        case wire.OtherTool():
            return "tool", tool.name
        case wire.CompleteGoalTool() | wire.PatchTool():
            return "tool", tool.kind
    return tool.kind, tool.path


def _answer(result: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """The lines that show a reply, each with its colour."""
    if headline := result.get("action") or result.get("decision") or result.get("state"):
        notes = ", ".join(f"{key} {result[key]}" for key in ("verdict", "disposition") if key in result)
        yield f"-> {headline}" + (f" ({notes})" if notes else ""), COLOURS.get(headline, "")
    for finding in result.get("findings", ()):
        yield f"{finding['code']}: {finding['message']}", "dim"
    if "steer" in result:
        yield f"to the agent: {result['steer']['text']}", "yellow"
    yield from ((f"{key}: {result[key]}", "") for key in DETAILS if key in result)
