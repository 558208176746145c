"""From a command to the check that it is."""

import posixpath
from collections.abc import Sequence

from attrs import evolve, frozen

from jev_server.model.checks import Check
from jev_server.model.commands import LOOPBACK, Command
from jev_server.model.paths import resolve
from jev_server.model.text import Pattern, digest
from jev_server.programs.runners.arguments import read_check
from jev_server.programs.runners.folders import OWN_OPTIONS, without_own_options
from jev_server.programs.runners.table import NO_CHECKS, NODE_TEST, RUNNERS
from jev_server.programs.runners.tasks import TASK_RUNNERS, read_task

MOST_LAUNCHERS = 4
LOCAL_ADDRESS = Pattern(rf"(?:\w+://)?(?:[^/@]*@)?{LOOPBACK}(?:[:/?].*)?")
CLIENTS = ("curl", "wget", "nc", "ncat", "netcat", "http", "https", "xh", "grpcurl", "telnet")
OWN_PROGRAMS = ("cargo run", "cargo bench", "go run", "dotnet run", "mix run", "swift run")


@frozen
class Interpreter:
    inline: tuple[str, ...]
    """Options whose value is the code to run."""
    syntax: tuple[str, ...] = ()
    """Options that make it only parse."""
    values: tuple[str, ...] = ()
    """Other options that take a value."""


PYTHON = Interpreter(("-c",), values=("-W", "-X", "--source", "--rcfile", "--include", "--omit"))
NODE = Interpreter(
    ("-e", "--eval", "-p", "--print"), ("-c", "--check"), ("-r", "--require", "--import", "--loader", "--env-file")
)
INTERPRETERS = {
    **dict.fromkeys(("python", "py", "pypy", "ipython"), PYTHON),
    **dict.fromkeys(("node", "nodejs", "tsx", "ts-node", "deno", "bun"), NODE),
    **dict.fromkeys(("bash", "sh", "zsh", "dash", "ksh", "fish"), Interpreter(("-c",), ("-n",), ("-o",))),
    **dict.fromkeys(("ruby", "perl"), Interpreter(("-e", "-E"), ("-c",), ("-I", "-r"))),
    **dict.fromkeys(("lua", "luajit", "rscript", "julia", "elixir"), Interpreter(("-e",))),
    **dict.fromkeys(("pwsh", "powershell"), Interpreter(("-c", "-Command"), values=("-ExecutionPolicy",))),
    "php": Interpreter(("-r",), ("-l",), ("-d",)),
    "java": Interpreter((), values=("-cp", "-classpath", "--class-path")),
}


def classify(command: Command) -> Check | None:
    """None: the command tells nothing about whether the code works."""
    if not command.argv:
        return None
    written = command.argv[0]
    if _project_runner(written):
        return _known(written, command.argv[1:], command.cwd)
    if command.inert:
        return None
    return _classify(command.program, written, command.argv[1:], command, MOST_LAUNCHERS)


def _classify(program: str, written: str, arguments: Sequence[str], command: Command, depth: int) -> Check | None:
    if depth == 0:
        return None
    if program in OWN_OPTIONS:
        folder, arguments = without_own_options(OWN_OPTIONS[program], arguments)
        command = command._replace(cwd=resolve(command.cwd, folder))
    cwd, first = command.cwd, arguments[0] if arguments else ""
    if program == "coverage" and first == "run":
        return _interpreted("python", arguments[1:], command, depth)
    if program in ("yarn", "pnpm", "bun") and first != "test" and _row(first, arguments[1:]):
        return _known(first, arguments[1:], cwd)
    if _row(program, arguments):
        return _known(written if program.endswith(".py") else program, arguments, cwd)
    if f"{program} {first}" in TASK_RUNNERS:
        return read_task(TASK_RUNNERS[f"{program} {first}"], arguments[1:], cwd)
    if program in TASK_RUNNERS and not (program == "bun" and any("." in word for word in arguments[:2])):
        return read_task(TASK_RUNNERS[program], arguments, cwd)
    if program in INTERPRETERS:
        return _interpreted(program, arguments, command, depth)
    return _script(program, written, arguments, cwd)


def _script(program: str, written: str, arguments: Sequence[str], cwd: str) -> Check | None:
    """A program that no table of runners has."""
    first = arguments[0] if arguments else ""
    if program in CLIENTS:
        local = [word for word in arguments if LOCAL_ADDRESS.fullmatch(word)]
        return Check("script", program, cwd, tuple(map(digest, local)), variant=_opaque(arguments)) if local else None
    if f"{program} {first}" in OWN_PROGRAMS:
        prebuilt = "--no-build" in arguments
        return Check("script", f"{program} {first}", cwd, variant=_opaque(arguments[1:]), prebuilt=prebuilt)
    if program == "tmux" and first not in ("send-keys", "send", "capture-pane", "new-session", "new", "new-window"):
        return None
    if program in NO_CHECKS and not written.startswith("./"):
        return None
    if "/" in written:
        return Check("script", program, cwd, (resolve(cwd, written),), variant=_opaque(arguments))
    if first in ("--version", "-V", "version", "--help", "-h", "help"):
        return None
    return Check("script", program, cwd, variant=_opaque(arguments))


def _interpreted(program: str, arguments: Sequence[str], command: Command, depth: int) -> Check | None:
    interpreter, cwd = INTERPRETERS[program], command.cwd
    if interpreter is NODE and "--test" in arguments:
        return read_check(NODE_TEST, arguments, cwd)
    if program in ("perl", "ruby") and any(effect.kind == "edit" for effect in command.effects):
        return None
    at, parses = 0, False
    while at < len(arguments) and _is_option(option := arguments[at]):
        rest = arguments[at + 1 :]
        if option in ("--version", "-V", "--help", "-h") or (option == "-v" and not rest):
            return None
        if option in interpreter.inline:
            return Check("script", program, cwd, (digest(*rest),))
        if option == "-m" and interpreter is PYTHON and rest:
            return _module(rest[0], rest[1:], command, depth)
        parses = parses or option in interpreter.syntax
        at += 2 if option in interpreter.values else 1
    return _file(program, arguments[at:], command, parses)


def _is_option(word: str) -> bool:
    """Deno's and Bun's `run` is passed over like one."""
    return word == "run" or (word.startswith("-") and word != "-")


def _module(name: str, arguments: Sequence[str], command: Command, depth: int) -> Check | None:
    module = "pyproject-build" if name == "build" else name
    check = _classify(module, module, arguments, command, depth - 1)
    if check and check.kind == "script" and check.runner == module:
        return evolve(check, runner=f"python -m {module}", loads=(f"{module}.__main__",))
    return check


def _file(program: str, words: Sequence[str], command: Command, only_parses: bool) -> Check | None:
    """`words` are those after the interpreter's own options."""
    cwd = command.cwd
    if not words or words[0] == "-":
        return Check("script", program, cwd, (digest(command.stdin or command.text),))
    script, rest = words[0], words[1:]
    if only_parses:
        return Check("build", f"{program} {INTERPRETERS[program].syntax[-1]}", cwd, (resolve(cwd, script),))
    if _project_runner(script) or _row(_name(script), rest):
        return _known(script, rest, cwd)
    prebuilt = program == "java" and not script.endswith(".java")
    return Check("script", program, cwd, (resolve(cwd, script),), variant=_opaque(rest), prebuilt=prebuilt)


def _opaque(arguments: Sequence[str]) -> tuple[str, ...]:
    """Checks are stored, and a password on its own, away from its flag, would not be known for one."""
    return (digest(*arguments),) if arguments else ()


def _project_runner(path: str) -> bool:
    """A project's `bin/test` shares its name with the shell's `test`."""
    return ("/" + path).endswith(("/bin/test", "/bin/doctest")) and path not in ("/bin/test", "/usr/bin/test")


def _name(path: str) -> str:
    name = posixpath.basename(path)
    if _project_runner(path):
        return f"bin/{name}"
    return name.removesuffix(".js") if "node_modules/" in path else name


def _row(program: str, arguments: Sequence[str]) -> tuple[str, Sequence[str]] | None:
    """The longest key of `RUNNERS` that the command starts with, and the arguments after it."""
    for length in (2, 1, 0):
        key = " ".join((program, *arguments[:length]))
        if key in RUNNERS:
            return key, arguments[length:]
    return None


def _known(path: str, arguments: Sequence[str], cwd: str) -> Check | None:
    row = _row(_name(path), arguments)
    check = read_check(RUNNERS[row[0]], row[1], cwd) if row else None
    if check and _name(path) == "runtests.py":
        # Its labels start from its own folder, wherever it is run from.
        return evolve(check, cwd=posixpath.dirname(resolve(cwd, path)))
    return check
