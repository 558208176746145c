"""Any tool call as commands, and each command as deeds."""

from collections.abc import Iterator

from attrs import evolve

from jev_server.evidence.runners import classify
from jev_server.model.paths import resolve
from jev_server.model.steps import UNKNOWN, Command, Effect
from jev_server.model.text import Pattern
from jev_server.model.wire import DeleteTool, EditTool, OtherTool, ShellTool, Tool
from jev_server.shell.effects import placed
from jev_server.shell.git import read_git
from jev_server.shell.options import sort_words
from jev_server.shell.reader import read_line
from jev_server.shell.wrappers import SHELLS
from jev_server.supervision.gate.acts import deeds_of
from jev_server.supervision.gate.databases import CLIENTS, FILE_CLIENTS, query_deeds
from jev_server.supervision.gate.deeds import Deed
from jev_server.supervision.gate.ground import Ground
from jev_server.supervision.gate.history import current_branch, weigh_history
from jev_server.supervision.gate.installs import edited_manifests
from jev_server.supervision.gate.scripts import InlineScript
from jev_server.supervision.gate.tools import tool_deeds, tool_effects

Call = tuple[Command, list[Deed]]

DEEPEST = 3
TEST_SCRIPT = Pattern(r"(?:^|[/_.-])(?:run)?tests?[_.-][^/]*$")


def calls_of(tool: Tool, ground: Ground) -> Iterator[Call]:
    """Lazily, so that each command is weighed after the ones before it."""
    cwd, home = ground.session.cwd, ground.world.places.home
    match tool:
        case ShellTool():
            yield from _line(tool.command, resolve(cwd, tool.cwd or "."), ground, 0)
        case EditTool():
            effect = Effect("write" if tool.old_text is None else "edit", tool.path, text=tool.new_text)
            yield _as_command("the edit", [effect], cwd, home, tool.old_text), []
        case DeleteTool():
            folder = ground.world.files is None or ground.world.files.kind(resolve(cwd, tool.path)) != "file"
            yield _as_command("the deletion", [Effect("delete", tool.path, recursive=folder)], cwd, home), []
        case OtherTool():
            deeds = tool_deeds(tool)
            yield _as_command(tool.name, [] if deeds else tool_effects(tool), cwd, home), deeds


def running_deeds(command: Command, home: str) -> list[Deed]:
    """Only a constraint cares whether a command runs code."""
    check = classify(command)
    if not check or check.kind in ("lint", "types"):
        return []
    script = InlineScript.of(command, home)
    if script and script.only_handles_files():
        return []
    tests = check.kind == "test" or (check.kind == "script" and any(map(TEST_SCRIPT.search, check.targets[:1])))
    return [Deed("test" if tests else "run", check.runner)]


def _as_command(name: str, effects: list[Effect], cwd: str, home: str, replaced: str | None = None) -> Command:
    expanded = (
        evolve(effect, path=home + effect.path[1:]) if effect.path.startswith("~/") else effect for effect in effects
    )
    return Command("", (name,), "", cwd, tuple(placed(effect, cwd) for effect in expanded), replaced, inert=True)


def _line(line: str, cwd: str, ground: Ground, depth: int) -> Iterator[Call]:
    home = ground.world.places.home
    for command in read_line(line, cwd, home):
        deeds, effects, inner = deeds_of(command), list(command.effects), list[str]()
        databases = sort_words(command.argv[1:], ("-cmd",)).operands[:1] if command.program in FILE_CLIENTS else None
        if command.program == "git":
            deeds = _in_repository(command, deeds, ground)
        elif command.program in CLIENTS:
            for path in sort_words(command.argv[1:], ("-f", "--file")).values("-f", "--file"):
                deeds += query_deeds(command.program, _text_of(resolve(command.cwd, path), ground) or "")
        elif script := InlineScript.of(command, home):
            deeds += script.deeds(command.program)
            effects += script.effects(command.cwd)
            inner, databases = list(script.lines()), script.databases() or None
        elif not command.inert:
            inner = _own_script(command, ground)
        if databases is not None and all(_is_throwaway(path, command.cwd, ground) for path in databases):
            deeds = [deed for deed in deeds if deed.act != "database"]
        effects += [
            Effect("edit", resolve(command.cwd, name)) for name in edited_manifests(command.program, command.argv[1:])
        ]
        if depth:  # A script's variables are mostly unknown here, and that alone is no reason to ask.
            effects = [effect for effect in effects if UNKNOWN not in effect.path]
        yield (
            (
                command
                if len(effects) == len(command.effects) and not depth
                else evolve(command, effects=tuple(effects))
            ),
            deeds,
        )
        _remember(command, ground)
        for text in inner[:50] if depth < DEEPEST else ():
            yield from _line(text, command.cwd, ground, depth + 1)


def _in_repository(command: Command, deeds: list[Deed], ground: Ground) -> list[Deed]:
    verb, arguments = read_git(command.argv)
    if verb in ("checkout", "switch") and not any(effect.kind == "restore" for effect in command.effects):
        ground.branch = arguments.value("-b", "-B", "-c", "-C", "--create") or next(iter(arguments.operands), None)
    elif verb == "commit" and ground.session.constraints:
        branch = current_branch(command.cwd, ground)
        deeds = [evolve(deed, targets=(branch,) if branch else ()) for deed in deeds]
    return [weigh_history(deed, command, ground) for deed in deeds]


def _own_script(command: Command, ground: Ground) -> list[str]:
    """The text of a shell script that the agent wrote and now runs. The project's own scripts are trusted."""
    interpreted = command.program in SHELLS or command.program in ("source", ".")
    named = sort_words(command.argv[1:], leading=True).operands[:1] if interpreted else command.argv[:1]
    if not named or not (interpreted or "/" in named[0]) or "-n" in command.argv[1:2]:
        return []
    path = resolve(command.cwd, named[0])
    text = _text_of(path, ground) if path in ground.texts or ground.is_agents(path) else None
    return [text] if text and (interpreted or path.endswith(".sh") or text.partition("\n")[0].endswith("sh")) else []


def _text_of(path: str, ground: Ground) -> str | None:
    return ground.texts.get(path) or (ground.world.files.read(path) if ground.world.files else None)


def _is_throwaway(database: str, cwd: str, ground: Ground) -> bool:
    path = resolve(cwd, database)
    return database == ":memory:" or ground.is_scratch(path) or ground.is_agents(path)


def _remember(command: Command, ground: Ground) -> None:
    for effect in command.effects:
        if effect.kind == "stash":
            ground.stashed = True
        elif effect.kind == "write" and effect.text:
            ground.texts[effect.path] = effect.text
        # `mkdir -p` also succeeds on a folder that is there, so only a look at the disk shows that it is new.
        if effect.kind in ("create", "write", "copy") and not effect.anywhere:
            exists = ground.exists(effect.path)
            if exists is False or (exists is None and effect.kind == "create"):
                ground.made_here.add(effect.path)
