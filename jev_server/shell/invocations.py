"""One simple command, given its words: its wrappers, and the `Command` that is left."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from jev_server.model.commands import UNKNOWN, Command, Effect
from jev_server.model.paths import resolve
from jev_server.model.text import word_set
from jev_server.shell.effects import NO_FILE, WITH_EFFECTS, effects_of, placed
from jev_server.shell.finds import read_find
from jev_server.shell.git import git_folders, read_git
from jev_server.shell.printing import PRINTERS, listed_paths
from jev_server.shell.programs import is_inert, program_name
from jev_server.shell.state import BUILTINS, SILENT, Flow, Output, Shell
from jev_server.shell.wrappers import WRAPPING, Inner, each_input, outermost_wrappers_off, unwrap

# They pass on some of the lines that they get.
SELECTORS = word_set("grep head sort tail uniq where-object")
NAME_THE_BRANCH = (
    ("branch", "--show-current"),
    ("rev-parse", "--abbrev-ref", "HEAD"),
    ("symbolic-ref", "--short", "HEAD"),
)
SPECIAL = WRAPPING | BUILTINS | {"find", "parallel", "xargs"}
"""They run other commands, or change the shell."""
MOST_COMMANDS = 500
"""Past this many, loops and functions are no longer read once for each use."""


class Write(NamedTuple):
    """A redirect into a file."""

    path: str
    appends: bool
    stdout: bool

    def effect(self, text: str | None, cwd: str) -> Effect:
        shown = text if self.stdout and text is not None and UNKNOWN not in text else None
        return placed(Effect("append" if self.appends else "write", self.path, None, shown), cwd)


class Caller(ABC):
    """Collects the commands of a line. The reader adds the grammar."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.commands: list[Command] = []
        self.written: dict[str, str] = {}
        """The files that the line has written so far, where it shows their text."""
        self.depth = 0

    @abstractmethod
    def script(self, text: str, shell: Shell, flow: Flow) -> Output: ...

    @abstractmethod
    def statement(self, node: Node, shell: Shell, flow: Flow, redirects: Sequence[Node] = ()) -> Output: ...

    def call(self, argv: Sequence[str], text: str, writes: Sequence[Write], shell: Shell, flow: Flow) -> Output:
        program = program_name(argv[0])
        if program not in SPECIAL and not shell.functions:
            return self._record(program, argv, text, writes, shell, flow)
        argv = outermost_wrappers_off(argv)
        program = program_name(argv[0])
        while program in WRAPPING and (inner := unwrap(program, argv, flow.stdin.text)):
            if program in ("sudo", "doas", "su"):
                flow = flow._replace(as_root=True)
            if inner.script is not None or inner.elsewhere:
                self.record_writes(writes, None, shell, flow)
                writes = ()
            if inner.folder or inner.elsewhere or (inner.script is not None and program != "eval"):
                shell = self._inner_shell(inner, text, shell, flow)
            if inner.script is not None:
                flow = flow.fed(SILENT) if inner.script is flow.stdin.text else flow
                return self.script(inner.script, shell, flow.lost() if program == "trap" else flow)
            argv, program = inner.argv, program_name(inner.argv[0])
        return self._run(program, argv, text, writes, shell, flow)

    def _run(
        self, program: str, argv: Sequence[str], text: str, writes: Sequence[Write], shell: Shell, flow: Flow
    ) -> Output:
        if program in ("xargs", "parallel") and self.depth < 20:
            self.record_writes(writes, None, shell, flow)
            return self._call_each(each_input(argv[1:], flow.stdin.items), text, shell, flow)
        if body := shell.functions.pop(argv[0], None):  # Taken out while it runs, which ends any recursion.
            self.record_writes(writes, None, shell, flow)
            shell.set_parameters(argv[1:])
            output = self.statement(body, shell, flow)
            if len(self.commands) < MOST_COMMANDS:
                shell.functions[argv[0]] = body
            return output
        output = self._record(program, argv, text, writes, shell, flow)
        if program in BUILTINS:
            shell.run_builtin(program, argv[1:], flow.stdin)
        elif program == "find" and self.depth < 20:
            self._call_each(read_find(argv[1:]).commands, text, shell, flow.lost())
        return output

    def record_writes(self, writes: Sequence[Write], text: str | None, shell: Shell, flow: Flow) -> None:
        """Redirects that belong to no single program become a `:` command, with no source text."""
        if any(not NO_FILE.fullmatch(write.path) for write in writes):
            self._record(":", (":",), "", writes, shell, flow.lost().fed(Output(text)))

    def _call_each(self, commands: Sequence[Sequence[str]], text: str, shell: Shell, flow: Flow) -> Output:
        self.depth += 1
        for argv in commands if len(self.commands) < MOST_COMMANDS else commands[:1]:
            if argv:
                self.call(argv, text, (), shell, flow.fed(SILENT))
        self.depth -= 1
        return SILENT

    def _inner_shell(self, inner: Inner, text: str, outer: Shell, flow: Flow) -> Shell:
        shell = outer.child(flow)
        shell.errexit = shell.pipefail = False
        shell.set_options(inner.settings)
        if inner.parameters:
            shell.variables["0"] = inner.parameters[0]
            shell.set_parameters(inner.parameters[1:])
        if inner.folder:
            shell.enter(inner.folder)
        if inner.elsewhere:
            shell.outer_text, shell.host = outer.outer_text or text, inner.host or outer.host
        return shell

    def _record(
        self, program: str, argv: Sequence[str], text: str, writes: Sequence[Write], shell: Shell, flow: Flow
    ) -> Output:
        cwd, stdin, argv = shell.cwd, flow.stdin.text, tuple(argv)
        if program == "git":
            for folder in git_folders(argv):
                cwd = resolve(cwd, folder)
        elif program in ("remove-item", "ri") and flow.stdin.paths:
            argv = (*argv, *flow.stdin.paths)
        effects = (
            effects_of(program, argv, stdin or self._named_patch(program, argv, cwd), cwd)
            if program in WITH_EFFECTS
            else []
        )
        is_read = flow.piped or flow.redirected
        shown = (
            stdin if not text else PRINTERS[program](argv[1:], stdin, cwd) if is_read and program in PRINTERS else None
        )
        for write in writes:
            is_read = is_read and not write.stdout
            if not NO_FILE.fullmatch(write.path):
                effects.append(write.effect(shown, shell.cwd))
        for effect in effects:
            self.written[effect.path] = effect.text or "" if effect.kind == "write" else ""
        self.commands.append(
            Command(
                program,
                argv,
                shell.outer_text or text,
                cwd,
                tuple(effects),
                stdin,
                is_inert(program, argv),
                flow.runs_if,
                shell.masks(flow),
                flow.piped,
                flow.redirected,
                flow.background,
                shell.outer_text is not None,
                shell.host,
                flow.as_root,
                flow.stdin.file,
            )
        )
        return self._output(program, argv, shown, cwd, flow) if is_read else SILENT

    def _output(self, program: str, argv: tuple[str, ...], shown: str | None, cwd: str, flow: Flow) -> Output:
        if program == "git" and "--show-toplevel" in argv and read_git(argv)[0] == "rev-parse":
            return Output(self.root)
        if program == "git" and argv[1:] in NAME_THE_BRANCH:
            return Output("HEAD")
        if program == "cat" and len(argv) == 2 and shown is None:
            return Output(self.written.get(resolve(cwd, argv[1])) or None)
        if program in SELECTORS and flow.stdin.paths:
            return Output(None, [path[:-1] + UNKNOWN if path.endswith("/*") else path for path in flow.stdin.paths])
        return Output(shown, listed_paths(program, argv))

    def _named_patch(self, program: str, argv: Sequence[str], cwd: str) -> str | None:
        return self.written.get(resolve(cwd, argv[-1])) if self.written and program in ("git", "patch") else None
