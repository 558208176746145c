"""Takes a tool call into the record: what can only be known before it, and what it did."""

import json
from collections.abc import Sequence

from attrs import evolve

from jev_server.contract.declared import declared_commands
from jev_server.engine.loops import find_loop, signature
from jev_server.engine.truth import REPORTED_ACTS
from jev_server.engine.turn import hear_answers
from jev_server.model.calls import Action, Obstacle, OpenCall
from jev_server.model.commands import Command
from jev_server.model.facts.runs import Obstructed
from jev_server.model.facts.task import Reviewed
from jev_server.model.facts.work import Acted, Called, CallOpened, Touched
from jev_server.model.paths import relative, resolve
from jev_server.model.replies import CallReply
from jev_server.model.secrets import clip
from jev_server.model.session import Review
from jev_server.model.step import Step
from jev_server.model.text import Pattern, any_of, digest, listed
from jev_server.model.wire import (
    DeleteTool,
    EditTool,
    OtherTool,
    PostExecute,
    PreExecute,
    ReadTool,
    ShellTool,
    Tool,
)
from jev_server.model.words import Grant
from jev_server.programs.acts.commands import acts_of
from jev_server.programs.acts.tools import tool_effects
from jev_server.record.finished_call import Line
from jev_server.record.git_acts import remote_of
from jev_server.record.indirect_runs import record_tool_run, runs_code
from jev_server.record.outcomes import went_through
from jev_server.record.ownership import UNSEEN
from jev_server.record.runs import check_of
from jev_server.record.scans import look
from jev_server.record.writes import Writer
from jev_server.shell.reader import read_line

SERVES = Pattern(r"serve|\b(?:dev|start|watch|preview|uvicorn|gunicorn|flask|nodemon|up|tail)\b")
# Tools by other names that only look things up or keep the host's own books.
HARMLESS_TOOLS = any_of(
    r"read|grep|glob|search|fetch|list|get|view|find|output",
    r"todo|plan|question|task(?:create|update)|skill|goal",
    r"^(?:ls|edit|write|bash)$",
)
READERS = frozenset(("cat", "cd", "echo", "find", "grep", "head", "ls", "nl", "rg", "sed", "tail", "wc"))
SHOWS_FILES = {"cat": True, "nl": True, "bat": True, "less": True, "head": False, "tail": False, "sed": False}
"""Whether it shows the whole of a file."""
SUMMARY_FLAGS = ("--stat", "--name-only", "--name-status", "--shortstat", "--numstat", "--check", "--quiet")


def after_tool(step: Step, event: PostExecute) -> CallReply:
    session, tool, call = step.session, event.tool, digest(event.call_id)
    opened, what = session.open_calls.get(call), describe(step, tool)
    mark = signature(_identity(tool), f"{event.status}{event.exit_code}", event.output or "")
    if session.ended.get(call) == mark:
        return CallReply()
    if event.status == "running":
        _send_to_background(step, event, opened)
        step.record(Called(call, f"started {what}"))
        return CallReply()
    result = "denied" if event.status == "denied" else "failed" if event.status == "error" or event.exit_code else ""
    acts = opaque = isinstance(tool, OtherTool) and event.status == "ok" and not HARMLESS_TOOLS.search(tool.name)
    if isinstance(tool, ShellTool):
        commands = _commands(step, tool)
        ran = _after_shell(step, event, commands, opened)
        result, acts = ran or result, not ran and any(command.program not in READERS for command in commands)
    elif isinstance(tool, OtherTool):
        _after_other_tool(step, tool, event)
    elif event.status == "ok":
        _after_file_tool(step, tool, opened)
    name, reminder = find_loop(session, mark, what) or (None, None)
    granted = opened.asked if opened and event.status != "denied" else ()
    step.record(Called(call, f"{what}: {result}" if result else what, mark, granted, name, opaque, acts))
    return CallReply(None if step.world.only_observes else reminder)


def _commands(step: Step, tool: ShellTool) -> Sequence[Command]:
    return read_line(tool.command, resolve(step.session.cwd, tool.cwd or "."), step.world.places.home)


def open_call(step: Step, event: PreExecute, asked: tuple[Grant, ...]) -> None:
    """Notes what only now can be known, if there is any such thing."""
    files, tool = step.world.files, event.tool
    paths: list[str] = []
    runs = False
    if files and isinstance(tool, EditTool):
        paths = [resolve(step.session.cwd, tool.path)]
    elif files and isinstance(tool, ShellTool):
        commands = _commands(step, tool)
        paths = [effect.path for command in commands for effect in command.effects]
        runs = bool(paths) or not all(command.inert for command in commands)
    new_paths = tuple(dict.fromkeys(new for path in paths[:100] for new in _missing(step, path)))
    call = digest(event.call_id)
    if asked or new_paths or runs or call in step.session.ended:  # Some hosts use an id again.
        step.record(CallOpened(call, OpenCall(step.session.clock, step.world.now_ns, new_paths, asked)))


def _missing(step: Step, path: str) -> list[str]:
    """The path, if it does not exist, and the folders above it that do not either."""
    missing: list[str] = []
    while step.world.files and path.count("/") > 1 and not step.world.files.kind(path) and len(missing) < 10:
        missing.append(path)
        path = path.rpartition("/")[0]
    return missing


def describe(step: Step, tool: Tool) -> str:
    if isinstance(tool, ShellTool):
        first = tool.command.lstrip().partition("\n")  # Further lines are mostly a file's content.
        return f"`{clip(first[0], 100)}{' …' * bool(first[2].strip())}`"
    if isinstance(tool, EditTool | DeleteTool | ReadTool):
        return f"{tool.kind} {clip(relative(resolve(step.session.cwd, tool.path), step.session.root), 200)}"
    return clip(tool.name, 100) if isinstance(tool, OtherTool) else tool.kind


def _send_to_background(step: Step, event: PostExecute, opened: OpenCall | None) -> None:
    if opened and opened.running:
        return
    look(step)
    awaited = serves = False
    if isinstance(event.tool, ShellTool):
        declared = declared_commands(step.session, step.world.places.home)
        commands = _commands(step, event.tool)
        checks = [(command, check) for command in commands if (check := check_of(command, declared))]
        serves = any(SERVES.search(command.text[:300]) for command, check in checks if check.kind == "script")
        awaited = bool(checks) and not serves and "--watch" not in event.tool.command
    else:
        awaited = True  # Such as a subagent.
    state = evolve(opened or OpenCall(0), clock=step.session.clock, running=True, awaited=awaited, serves=serves)
    step.record(CallOpened(digest(event.call_id), state))


def _after_shell(step: Step, event: PostExecute, commands: Sequence[Command], opened: OpenCall | None) -> str:
    session = step.session
    declared = declared_commands(session, step.world.places.home)
    runs = []
    if event.status == "denied":
        # Where the gate asked about another part of the line, that is what the user refused.
        for command in () if opened and opened.asked else commands:
            if check := check_of(command, declared):
                step.record(Obstructed(Obstacle(check, clip(command.text, 200), "denied", session.clock)))
    else:
        strict = step.world.settings.policy == "strict" or session.project.strict
        reviewed = strict and bool(event.output) and [command for command in commands if _shows_diff(command)]
        runs = Line(step, commands, event, opened, declared).record(always=bool(reviewed))
        for command in reviewed or ():
            named = (word for word in command.argv[2:] if "." in word.strip(".") or "/" in word)
            step.record(
                Reviewed(Review("diff", True, tuple(resolve(command.cwd, word) for word in named), session.clock))
            )
    for index, command in enumerate(commands):
        _note_shown_files(step, command)
        if not session.live and event.status == "ok" and (remote := remote_of(command)):
            step.record(remote)
        for act in filter(REPORTED_ACTS.__contains__, acts_of(command)):
            done, mark = went_through(commands, index, event), session.mark if act == "commit" else None
            step.record(Acted(Action(act, clip(command.text, 200), done, session.clock, mark)))
    return "; ".join(f"{run.outcome}{f' ({listed(run.failing)})' if run.failing else ''}" for run in runs[-3:])


def _shows_diff(command: Command) -> bool:
    return command.argv[:2] == ("git", "diff") and not command.redirected and not set(command.argv) & set(SUMMARY_FLAGS)


def _note_shown_files(step: Step, command: Command) -> None:
    files = step.world.files
    if files and command.program in SHOWS_FILES and not command.effects:
        paths = (resolve(command.cwd, word) for word in command.argv[1:20])
        for path in (path for path in paths if files.kind(path) == "file"):
            _note_read(step, path, partial=command.piped or not SHOWS_FILES[command.program])


def _note_read(step: Step, path: str, partial: bool) -> None:
    """A file that was there to read is not the agent's to make, and one that it has not read not its to overwrite."""
    state = step.session.files.get(path, UNSEEN)
    if not (state.read or state.made or (partial and state.partly_read)):
        step.record(Touched(path, wrote=False, partial=partial))


def _after_other_tool(step: Step, tool: OtherTool, event: PostExecute) -> None:
    if event.status != "denied" and runs_code(tool.name):
        record_tool_run(step, tool.name, event.output or "", event.status == "ok")
    elif event.status == "ok":
        hear_answers(step, tool, event.output or "")
        writer = Writer(step, step.world.files is not None)
        for effect in tool_effects(tool):
            (writer.delete if effect.kind == "delete" else writer.alter)(resolve(step.session.cwd, effect.path))


def _after_file_tool(step: Step, tool: Tool, opened: OpenCall | None) -> None:
    session = step.session
    if not isinstance(tool, EditTool | DeleteTool | ReadTool):
        return
    path = resolve(session.cwd, tool.path)
    writer = Writer(step, step.world.files is not None, opened.new_paths if opened else ())
    if isinstance(tool, ReadTool):
        _note_read(step, path, tool.partial)
    elif isinstance(tool, DeleteTool):
        writer.delete(path)
    elif tool.old_text is not None:
        writer.edit(path, tool.old_text, tool.new_text or "")
    elif tool.new_text is not None:
        writer.write(path, tool.new_text)
    else:
        writer.alter(path)


def _identity(tool: Tool) -> str:
    if isinstance(tool, ShellTool):
        return tool.command
    if isinstance(tool, OtherTool):
        return f"{tool.name} {digest(json.dumps(tool.input))}"
    return digest(repr(tool))
