"""The one reading of a tool call: its commands, each with its effects, its acts and its check.

The gate weighs the reading before the call, and the record takes it in afterwards. An edit, a patch or another server's
tool reads as a command with no program. A command is looked into where its text is at hand: inline code, a patch file,
and a script that the agent wrote. The project's own scripts are trusted, so what they do goes unseen. What a command's
own words show is cached; what depends on the disk or the session is not. Reading never starts git.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache

from attrs import evolve, frozen

from jev_server.model.checks import Check
from jev_server.model.commands import UNKNOWN, Command, Effect, EffectKind
from jev_server.model.paths import resolve
from jev_server.model.session import Session
from jev_server.model.text import Pattern
from jev_server.model.wire import DeleteTool, EditTool, OtherTool, PatchTool, ShellTool, Tool
from jev_server.model.words import ActKind, Moment
from jev_server.model.world import World
from jev_server.programs.acts.act import Act
from jev_server.programs.acts.commands import command_acts, kinds_of
from jev_server.programs.acts.databases import CLIENTS, FILE_CLIENTS, query_acts
from jev_server.programs.acts.installs import INSTALLERS, edited_manifests
from jev_server.programs.acts.tools import tool_acts, tool_effects, tool_line
from jev_server.programs.runners import classify
from jev_server.programs.scripts import INTERPRETERS, Code, inline_code
from jev_server.record.git_effects import further_effects, lines_in_submodules
from jev_server.record.runs import check_of
from jev_server.record.site import Site
from jev_server.shell.effects import placed
from jev_server.shell.git import reverted
from jev_server.shell.options import sort_words
from jev_server.shell.patches import patch_effects
from jev_server.shell.reader import read_line
from jev_server.shell.wrappers import SHELLS

DEEPEST = 3
NO_LINES: Sequence[str] = ()
RUN_A_FILE = SHELLS | INTERPRETERS | {"source", "."}
OPENS = Pattern(r"\b(?:pr|mr) (?:create|new)|create_?(?:pull|merge)_?request|^gt ")
TEST_SCRIPT = Pattern(r"(?:^|[/_.-])(?:run)?tests?[_.-][^/]*$")


@frozen(slots=False)
class Part:
    """One command of a call."""

    command: Command
    acts: tuple[Act, ...] = ()
    implied: tuple[Effect, ...] = ()
    """The effects that the shell does not show: those of its code, of its patch file, of a package manager."""
    inner: tuple["Part", ...] = ()
    """The commands that its script starts."""
    code: Code | None = None
    """What it is given to run on its command line or its input."""
    declared: bool = False
    """The user, a plan or the project named it as a check."""

    @cached_property
    def check(self) -> Check | None:
        """Worked out when it is asked for, which before a call it seldom is."""
        return _check(self.command, self.declared)

    @property
    def effects(self) -> tuple[Effect, ...]:
        return self.command.effects + self.implied

    @property
    def kinds(self) -> tuple[ActKind, ...]:
        """Of its acts and its script's."""
        return kinds_of([act for part in flattened([self]) for act in part.acts]) if self.acts or self.inner else ()

    def masked(self) -> "Part":
        """For a call whose exit code says nothing of this command."""
        return evolve(self, command=self.command._replace(masked=True))


def read_call(tool: Tool, session: Session, world: World, declared: Collection[tuple[str, ...]] = ()) -> list[Part]:
    """For a command line, one part for each of the shell reader's commands. `declared` commands are checks."""
    site, cwd = Site(session, world), session.cwd
    match tool:
        case ShellTool():
            return _line(tool.command, resolve(cwd, tool.cwd or "."), site, declared)
        case EditTool():
            kind: EffectKind = "write" if tool.old_text is None else "edit"
            return [_tool("the edit", [Effect(kind, tool.path, text=tool.new_text, old=tool.old_text)], site)]
        case PatchTool():
            return [_tool("the patch", patch_effects(tool.patch), site)]
        case DeleteTool():
            folder = world.files is None or world.files.kind(resolve(cwd, tool.path)) != "file"
            return [_tool("the deletion", [Effect("delete", tool.path, recursive=folder)], site)]
        case OtherTool() if line := tool_line(tool):
            return _line(line[0], resolve(cwd, line[1]), site, declared)
        case OtherTool():
            acts = tool_acts(tool)
            part = _tool(tool.name, [] if acts else tool_effects(tool), site, acts)
            body = tool.input.get("body") if acts and isinstance(tool.input, dict) else None
            return [evolve(part, command=part.command._replace(stdin=body)) if isinstance(body, str) else part]
    return []


def moment_of(parts: Iterable[Part]) -> Moment | None:
    """Whether the call pushes or commits. Opening a pull request counts as a push."""
    acts = [act for part in flattened(parts) for act in part.acts if not act.harmless]
    if not acts:
        return None
    opens = any(act.kind == "pull-request" and OPENS.search(act.means) for act in acts)
    return "push" if opens or "push" in kinds_of(acts) else "commit" if "commit" in kinds_of(acts) else None


def flattened(parts: Iterable[Part]) -> Iterator[Part]:
    """Each part, then those that it starts."""
    for part in parts:
        yield part
        if part.inner:
            yield from flattened(part.inner)


def running_acts(command: Command, home: str) -> list[Act]:
    """Only a constraint cares whether a command runs code."""
    check = classify(command)
    if not check or check.kind in ("lint", "types"):
        return []
    if (text := inline_code(command)) and Code(text, home).only_handles_files():
        return []
    tests = check.kind == "test" or (check.kind == "script" and any(map(TEST_SCRIPT.search, check.targets[:1])))
    return [Act("test" if tests else "run", check.runner)]


def _tool(name: str, effects: list[Effect], site: Site, acts: Iterable[Act] = ()) -> Part:
    cwd, home = site.session.cwd, site.world.places.home
    expanded = (each._replace(path=home + each.path[1:]) if each.path.startswith("~/") else each for each in effects)
    return Part(Command("", (name,), "", cwd, tuple(placed(each, cwd) for each in expanded), inert=True), tuple(acts))


def _line(line: str, cwd: str, site: Site, declared: Collection[tuple[str, ...]], depth: int = 0) -> list[Part]:
    parts = []
    for part in _own_words(line, cwd, site.world.places.home):
        command, lines = part.command, NO_LINES
        if not command.inert or command.program in ("git", "patch"):
            part, lines = _looked_into(part, site)
        if depth:  # A script's variables are mostly unknown here, and that alone is no reason to ask.
            part = evolve(part, command=command._replace(effects=_known(command.effects)), implied=_known(part.implied))
        elif declared and command.argv in declared:
            part = evolve(part, declared=True)
        if command.effects or part.implied:
            site.follow(part.effects)
        for text in lines if depth < DEEPEST else ():
            if text not in site.followed_scripts:
                site.followed_scripts.add(text)
                part = evolve(part, inner=(*part.inner, *_line(text, command.cwd, site, (), depth + 1)))
        parts.append(part)
    return parts


def _known(effects: Iterable[Effect]) -> tuple[Effect, ...]:
    return tuple(effect for effect in effects if UNKNOWN not in effect.path)


@lru_cache(maxsize=64)
def _own_words(line: str, cwd: str, home: str) -> list[Part]:
    parts = []
    for command in read_line(line, cwd, home):
        program, acts = command.program, tuple(command_acts(command))
        if program in INTERPRETERS and (text := inline_code(command)):
            code = Code(text, home)
            parts.append(Part(command, (*acts, *code.acts(program)), tuple(code.effects(command.cwd)), code=code))
        elif program in INSTALLERS:
            manifests = edited_manifests(program, command.argv[1:])
            parts.append(Part(command, acts, tuple(Effect("edit", resolve(command.cwd, name)) for name in manifests)))
        elif program in ("git", "patch") and parts and _reverses(parts[-1].command, command):
            parts.append(
                Part(command, acts, tuple(placed(each, command.cwd) for each in reverted(parts[-1].command.argv)))
            )
        else:
            parts.append(Part(command, acts))
    return parts


def _reverses(feeder: Command, command: Command) -> bool:
    """As in `git diff | git apply -R`."""
    is_fed = feeder.piped and feeder.program == "git" and bool(command.effects)
    return is_fed and sort_words(command.argv[1:]).has("-R", "--reverse")


@lru_cache(maxsize=256)
def _check(command: Command, declared: bool) -> Check | None:
    return check_of(command, [command.argv] if declared else ())


def _looked_into(part: Part, site: Site) -> tuple[Part, Sequence[str]]:
    """Adds what the disk and the session show, and gives the command lines that it starts."""
    command = part.command
    words, cwd = command.argv[1:], command.cwd
    if part.code:
        return _unless_throwaway(part, part.code.databases() if part.acts else [], site), list(part.code.lines())
    if command.program in CLIENTS:
        arguments = sort_words(words, ("-f", "--file", "-cmd"))
        queries = (site.text_of(resolve(cwd, path)) or "" for path in arguments.values("-f", "--file"))
        part = evolve(part, acts=(*part.acts, *(act for text in queries for act in query_acts(command.program, text))))
        databases = arguments.operands[:1] or [":memory:"] if command.program in FILE_CLIENTS else []
        return _unless_throwaway(part, databases, site), []
    if command.program in ("git", "patch"):
        return _in_repository(part, site)
    text = _own_script(command, site)
    if command.program not in INTERPRETERS:
        return part, [text] if text else []
    if text and site.session.constraints:
        # Whether a program reaches a given line is unknown, so only its writes count, and only for constraints.
        effects = Code(text, site.world.places.home).effects(cwd)
        part = evolve(part, implied=tuple(effect for effect in effects if effect.kind != "delete"))
    return _unless_throwaway(part, list(words[:1]), site), []  # A project of the agent's own has its own database.


def _in_repository(part: Part, site: Site) -> tuple[Part, Sequence[str]]:
    command = part.command
    implied, lines = _named_by(command, site) if command.effects else [], NO_LINES
    if command.program == "git" and site.world.files:
        implied, lines = implied + further_effects(command, site), lines_in_submodules(command, site)
    return evolve(part, implied=(*part.implied, *implied)) if implied else part, lines


def _named_by(command: Command, site: Site) -> list[Effect]:
    named = resolve(command.cwd, command.argv[-1])
    if len(command.argv) == 3 and command.argv[1] == "checkout":
        # `git checkout src` is a restore if `src` is a folder, and a switch if it is a branch.
        restores = any(effect.kind == "restore" for effect in command.effects)
        return [Effect("restore", named, recursive=True)] if not restores and site.exists(named) else []
    unread = any(effect.kind == "edit" and effect.path.endswith(UNKNOWN) for effect in command.effects)
    text = site.text_of(named) if unread else None
    return [placed(effect, command.cwd) for effect in patch_effects(text)] if text else []


def _own_script(command: Command, site: Site) -> str | None:
    """The text of a script that the agent wrote and now runs."""
    interpreted = command.program in RUN_A_FILE
    named = sort_words(command.argv[1:], leading=True).operands[:1] if interpreted else command.argv[:1]
    if not named or not (interpreted or "/" in named[0]) or "-n" in command.argv[1:2]:
        return None
    path = resolve(command.cwd, named[0])
    text = site.text_of(path) if path in site.texts or site.is_agents(path) else None
    return text if text and (interpreted or path.endswith(".sh") or text.partition("\n")[0].endswith("sh")) else None


def _unless_throwaway(part: Part, databases: list[str], site: Site) -> Part:
    if not databases or all(act.kind != "database" for act in part.acts):
        return part
    paths = [resolve(part.command.cwd, name) for name in databases if name != ":memory:"]
    throwaway = all(site.is_throwaway(path) for path in paths)
    return evolve(part, acts=tuple(act for act in part.acts if act.kind != "database")) if throwaway else part
