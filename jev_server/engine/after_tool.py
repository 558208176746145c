"""Takes a finished call into the record, through the same reading that the gate had before it.

A tool with a command line is recorded command by command. Any other has only its effects on files, or is a run if its
name says so. A call that only reads costs one small fact, and no scan.
"""

import json
from collections.abc import Collection, Sequence

from attrs import evolve

from jev_server.contract.declared import declared_commands
from jev_server.contract.work import is_strict
from jev_server.engine.loops import find_loop, signature
from jev_server.engine.turn import hear_answers
from jev_server.model.calls import Action, Obstacle, OpenCall
from jev_server.model.commands import Command
from jev_server.model.facts.runs import Obstructed
from jev_server.model.facts.task import Reviewed
from jev_server.model.facts.work import Acted, Called, CallOpened, EditFailed, Touched
from jev_server.model.paths import inside, relative, resolve
from jev_server.model.replies import CallReply
from jev_server.model.secrets import clip
from jev_server.model.session import Review
from jev_server.model.step import Step
from jev_server.model.text import Pattern, any_of, digest, listed, word_set
from jev_server.model.wire import DeleteTool, EditTool, OtherTool, PatchTool, PostExecute, ReadTool, ShellTool, Tool
from jev_server.record.consents import note_call
from jev_server.record.finished_call import FinishedCall
from jev_server.record.indirect_runs import record_tool_run, runs_code
from jev_server.record.outcomes import went_through
from jev_server.record.ownership import UNSEEN, is_temporary, kind_of
from jev_server.record.reading import Part, read_call
from jev_server.record.scans import look
from jev_server.record.trees import tree_of, trees_entered
from jev_server.record.writes import Writer

RECORDED_ACTS = word_set(
    "commit deploy force-push merge publish pull-request push release remote-write rewrite-history"
)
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
    opened = session.open_calls.get(call)
    failed = event.status == "error" or bool(event.exit_code)
    mark = signature(_identity(tool), f"{event.status}{event.exit_code}", event.output or "", failed)
    if session.ended.get(call) == mark:
        return CallReply()
    declared = declared_commands(session, step.world.places.home) if isinstance(tool, ShellTool | OtherTool) else ()
    parts = read_call(tool, session, step.world, declared)
    if event.status == "running":
        _send_to_background(step, event, parts, opened)
        note_call(step, parts, event, opened)
        step.record(Called(call, f"started {describe(step, tool)}"))
        return CallReply()
    result = "denied" if event.status == "denied" else "failed" if failed else ""
    acts = opaque = False
    if _is_a_command_line(tool, parts):
        ran = _after_command_line(step, event, parts, opened, declared)
        result, acts = ran or result, not ran and any(part.command.program not in READERS for part in parts)
    else:
        _after_other_tool(step, event, parts, opened)
        acts = opaque = isinstance(tool, OtherTool) and event.status == "ok" and not HARMLESS_TOOLS.search(tool.name)
    note_call(step, parts, event, opened)
    what = describe(step, tool) if acts or step.world.stores_facts else ""
    name, reminder = (not event.by_user and find_loop(session, mark, what)) or (None, None)
    granted = opened.asked if opened and event.status != "denied" else ()
    step.record(Called(call, f"{what}: {result}" if result else what, mark, granted, name, opaque, acts))
    return CallReply(None if step.world.only_observes else reminder)


def describe(step: Step, tool: Tool) -> str:
    if isinstance(tool, ShellTool):
        first = tool.command.lstrip().partition("\n")  # Further lines are mostly a file's content.
        return f"`{clip(first[0], 100)}{' …' * bool(first[2].strip())}`"
    if isinstance(tool, EditTool | DeleteTool | ReadTool):
        return f"{tool.kind} {clip(relative(resolve(step.session.cwd, tool.path), step.session.root), 200)}"
    return clip(tool.name, 100) if isinstance(tool, OtherTool) else tool.kind


def _is_a_command_line(tool: Tool, parts: Sequence[Part]) -> bool:
    return isinstance(tool, ShellTool) or any(part.command.program for part in parts)


def _send_to_background(step: Step, event: PostExecute, parts: Sequence[Part], opened: OpenCall | None) -> None:
    if opened and opened.running:
        return
    look(step)
    checks = [(part.command, part.check) for part in parts if part.check]
    serves = any(SERVES.search(command.text[:300]) for command, check in checks if check.kind == "script")
    watches = any("--watch" in part.command.text for part in parts)
    # What is no command line, such as a subagent, ends by itself.
    awaited = (bool(checks) and not serves and not watches) or not _is_a_command_line(event.tool, parts)
    state = evolve(opened or OpenCall(0), clock=step.session.clock, running=True, awaited=awaited, serves=serves)
    step.record(CallOpened(digest(event.call_id), state))


def _after_command_line(
    step: Step,
    event: PostExecute,
    parts: Sequence[Part],
    opened: OpenCall | None,
    declared: Collection[tuple[str, ...]],
) -> str:
    """Gives how its runs came out, in a few words."""
    session, runs = step.session, []
    if (event.exit_hidden or isinstance(event.tool, OtherTool)) and event.exit_code is None and event.status == "ok":
        # That such a tool worked says nothing of its command, so only the output can.
        parts = [part.masked() for part in parts]
    if event.status != "denied":
        strict = is_strict(session, step.world)
        reviews = [part.command for part in parts if strict and event.output and _shows_diff(part.command)]
        runs = FinishedCall(step, parts, event, opened, declared).record(always=bool(reviews))
        for command in reviews:
            named = (resolve(command.cwd, word) for word in command.argv[2:] if "." in word.strip(".") or "/" in word)
            step.record(Reviewed(Review("diff", True, tuple(named), session.clock)))
        for part in () if event.by_user else parts:
            _note_shown_files(step, part.command)
    elif not (opened and opened.asked):  # Where the gate asked about another part, that is what the user refused.
        for part in parts:
            if part.check:
                step.record(Obstructed(Obstacle(part.check, clip(part.command.text, 200), "denied", session.clock)))
    _record_acts(step, event, parts)
    return "; ".join(f"{run.outcome}{f' ({listed(run.failing)})' if run.failing else ''}" for run in runs[-3:])


def _record_acts(step: Step, event: PostExecute, parts: Sequence[Part]) -> None:
    session, commands = step.session, [part.command for part in parts]
    for index, part in enumerate(parts):
        # Where the agent's own script cannot be read again, what was kept of it stands in.
        script = session.files.get(part.check.first_target, UNSEEN).script if part.check else None
        kinds = (*part.kinds, *(script.acts if script and not part.inner else ()))
        for act in filter(RECORDED_ACTS.__contains__, dict.fromkeys(kinds)):
            tree = session.trees.by_root.get(tree_of(session, part.command.cwd) or "")
            head = tree.head if tree and act == "commit" else None
            text = clip(part.command.text or part.command.argv[0], 200)
            step.record(Acted(Action(act, text, went_through(commands, index, event), session.clock, head or None)))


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


def _after_other_tool(step: Step, event: PostExecute, parts: Sequence[Part], opened: OpenCall | None) -> None:
    tool, output = event.tool, event.output or ""
    if isinstance(tool, OtherTool) and event.status != "denied" and runs_code(tool.name):
        record_tool_run(step, tool.name, output, event.status == "ok")
    elif isinstance(tool, ReadTool) and event.status == "ok":
        _note_read(step, resolve(step.session.cwd, tool.path), tool.partial)
    elif event.status == "ok":
        if isinstance(tool, OtherTool):
            hear_answers(step, tool, output)
        _record_effects(step, event, parts, opened)
    elif event.status == "error" and isinstance(tool, EditTool | PatchTool):
        for path in list(dict.fromkeys(effect.path for part in parts for effect in part.effects))[:20]:
            step.record(EditFailed(path))
    _record_acts(step, event, parts)


def _record_effects(step: Step, event: PostExecute, parts: Sequence[Part], opened: OpenCall | None) -> None:
    session, world = step.session, step.world
    # A plan or a note is no reason to scan the repository that it happens to lie in.
    named = {effect.path for part in parts for effect in part.effects}
    paths = (path for path in named if inside(path, session.root) or kind_of(session, path) != "docs")
    for fact in trees_entered(session, world, sorted(paths)):
        if fact.kind == "linked" or not is_temporary(session, world.places, fact.root):
            step.record(fact)
    writer = Writer(step, opened, event.by_user)
    for part in parts:
        for effect in part.effects:
            writer.apply(part, effect)


def _identity(tool: Tool) -> str:
    if isinstance(tool, ShellTool):
        return tool.command
    if isinstance(tool, OtherTool):
        return f"{tool.name} {digest(json.dumps(tool.input))}"
    return digest(repr(tool))
