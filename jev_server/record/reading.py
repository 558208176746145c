"""Any tool call as commands, and each command as deeds."""

from collections.abc import Iterator

from attrs import evolve

from jev_server.model.commands import UNKNOWN, Command, Effect
from jev_server.model.paths import resolve
from jev_server.model.text import Pattern
from jev_server.model.wire import DeleteTool, EditTool, OtherTool, ShellTool, Tool
from jev_server.programs.acts.act import Act
from jev_server.programs.acts.commands import deeds_of
from jev_server.programs.acts.databases import CLIENTS, FILE_CLIENTS, query_deeds
from jev_server.programs.acts.installs import edited_manifests
from jev_server.programs.acts.tools import tool_deeds, tool_effects
from jev_server.programs.runners import classify
from jev_server.programs.scripts import INTERPRETERS, InlineScript
from jev_server.record.git_acts import follow_git
from jev_server.record.site import Site
from jev_server.shell.effects import placed
from jev_server.shell.options import sort_words
from jev_server.shell.patches import patch_effects
from jev_server.shell.reader import read_line
from jev_server.shell.wrappers import SHELLS

Call = tuple[Command, list[Act]]

DEEPEST = 3
TEST_SCRIPT = Pattern(r"(?:^|[/_.-])(?:run)?tests?[_.-][^/]*$")


def calls_of(tool: Tool, site: Site) -> Iterator[Call]:
    """Lazily, so that each command is weighed after the ones before it."""
    cwd, home = site.session.cwd, site.world.places.home
    match tool:
        case ShellTool():
            yield from _line(tool.command, resolve(cwd, tool.cwd or "."), site, 0)
        case EditTool():
            effect = Effect("write" if tool.old_text is None else "edit", tool.path, text=tool.new_text)
            yield _as_command("the edit", [effect], cwd, home, tool.old_text), []
        case DeleteTool():
            folder = site.world.files is None or site.world.files.kind(resolve(cwd, tool.path)) != "file"
            yield _as_command("the deletion", [Effect("delete", tool.path, recursive=folder)], cwd, home), []
        case OtherTool():
            deeds = tool_deeds(tool)
            yield _as_command(tool.name, [] if deeds else tool_effects(tool), cwd, home), deeds


def running_deeds(command: Command, home: str) -> list[Act]:
    """Only a constraint cares whether a command runs code."""
    check = classify(command)
    if not check or check.kind in ("lint", "types"):
        return []
    script = InlineScript.of(command, home)
    if script and script.only_handles_files():
        return []
    tests = check.kind == "test" or (check.kind == "script" and any(map(TEST_SCRIPT.search, check.targets[:1])))
    return [Act("test" if tests else "run", check.runner)]


def _as_command(name: str, effects: list[Effect], cwd: str, home: str, replaced: str | None = None) -> Command:
    expanded = (
        evolve(effect, path=home + effect.path[1:]) if effect.path.startswith("~/") else effect for effect in effects
    )
    return Command("", (name,), "", cwd, tuple(placed(effect, cwd) for effect in expanded), replaced, inert=True)


def _line(line: str, cwd: str, site: Site, depth: int) -> Iterator[Call]:
    for command in read_line(line, cwd, site.world.places.home):
        deeds, unseen, started = _looked_into(command, site)
        if unseen or depth:
            # A script's variables are mostly unknown here, and that alone is no reason to ask.
            effects = (effect for effect in (*command.effects, *unseen) if not depth or UNKNOWN not in effect.path)
            command = evolve(command, effects=tuple(effects))
        yield command, deeds
        _remember(command, site)
        for text in started if depth < DEEPEST else ():
            if text not in site.followed_scripts:
                site.followed_scripts.add(text)
                yield from _line(text, command.cwd, site, depth + 1)


def _looked_into(command: Command, site: Site) -> tuple[list[Act], list[Effect], list[str]]:
    """Its deeds, the effects that the shell reader cannot see, and the command lines that it starts."""
    deeds, words, cwd = deeds_of(command), command.argv[1:], command.cwd
    if command.program == "git":
        # `git checkout src` is a restore if `src` is a folder, and a switch if it is a branch.
        named = resolve(cwd, words[1]) if len(words) == 2 and words[0] == "checkout" else None
        restores = [Effect("restore", named, recursive=True)] if named and site.exists(named) else []
        return follow_git(command, deeds, site), restores + _patched(command, site), []
    if deeds and command.program in INTERPRETERS and words and site.is_agents(resolve(cwd, words[0])):
        deeds = [deed for deed in deeds if deed.act != "database"]  # A project of the agent's own making.
    if command.program in CLIENTS:
        arguments = sort_words(words, ("-f", "--file", "-cmd"))
        for path in arguments.values("-f", "--file"):
            deeds += query_deeds(command.program, site.text_of(resolve(cwd, path)) or "")
        databases = arguments.operands[:1] or [":memory:"] if command.program in FILE_CLIENTS else []
        return _unless_throwaway(deeds, databases, cwd, site), [], []
    if script := InlineScript.of(command, site.world.places.home):
        deeds = _unless_throwaway(deeds + script.deeds(command.program), script.databases(), cwd, site)
        return deeds, script.effects(cwd), list(script.lines())
    manifests = [Effect("edit", resolve(cwd, name)) for name in edited_manifests(command.program, words)]
    if command.inert:
        return deeds, manifests + _patched(command, site), []
    text, home = _own_script(command, site), site.world.places.home
    if text and command.program in INTERPRETERS:
        # Whether a program reaches a given line is unknown, so only its writes count, and only for constraints.
        effects = InlineScript(text, home).effects(cwd)
        return deeds, [effect for effect in effects if effect.kind != "delete"], []
    return deeds, manifests, [text] if text else []


def _patched(command: Command, site: Site) -> list[Effect]:
    if not any(effect.kind == "edit" and effect.path.endswith(UNKNOWN) for effect in command.effects):
        return []
    text = site.text_of(resolve(command.cwd, command.argv[-1])) if command.program in ("git", "patch") else None
    return [placed(effect, command.cwd) for effect in patch_effects(text)] if text else []


def _own_script(command: Command, site: Site) -> str | None:
    """The text of a script that the agent wrote and now runs. The project's own scripts are trusted."""
    interpreted = command.program in SHELLS | INTERPRETERS or command.program in ("source", ".")
    named = sort_words(command.argv[1:], leading=True).operands[:1] if interpreted else command.argv[:1]
    if not named or not (interpreted or "/" in named[0]) or "-n" in command.argv[1:2]:
        return None
    if command.program in INTERPRETERS and not site.session.constraints:
        return None
    path = resolve(command.cwd, named[0])
    text = site.text_of(path) if path in site.texts or site.is_agents(path) else None
    return text if text and (interpreted or path.endswith(".sh") or text.partition("\n")[0].endswith("sh")) else None


def _unless_throwaway(deeds: list[Act], databases: list[str], cwd: str, site: Site) -> list[Act]:
    paths = [resolve(cwd, name) for name in databases if name != ":memory:"]
    if databases and all(site.is_scratch(path) or site.is_agents(path) for path in paths):
        return [deed for deed in deeds if deed.act != "database"]
    return deeds


def _remember(command: Command, site: Site) -> None:
    for effect in command.effects:
        if effect.kind == "move" and effect.source:
            site.moved[effect.path] = site.moved.get(effect.source, effect.source)
        elif effect.kind == "write" and effect.text:
            site.texts[effect.path] = effect.text
        if effect.kind in ("create", "write", "copy") and UNKNOWN not in effect.path:
            exists = site.exists(effect.path)
            if exists is False or (exists is None and effect.kind == "create"):
                site.made_here.add(effect.path)
