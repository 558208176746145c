"""What the reader knows at one point of a line."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from attrs import Factory, define
from tree_sitter import Node

from jev_server.model.commands import UNKNOWN
from jev_server.model.paths import resolve
from jev_server.shell.options import sort_words

RunsIf = Literal["always", "success", "failure", "maybe"]


class Output(NamedTuple):
    text: str | None = None
    paths: Sequence[str] | None = None
    """Globs for the paths that it lists."""
    file: str | None = None
    """The file that it is read from."""

    @property
    def items(self) -> Sequence[str]:
        return self.paths or (self.text or UNKNOWN).split()


SILENT = Output()


class Flow(NamedTuple):
    """What a command's place in the line means for it."""

    runs_if: RunsIf = "always"
    masked: bool = False
    tested: bool = False
    """Its status is looked at, so `set -e` does not apply."""
    piped: bool = False
    redirected: bool = False
    background: bool = False
    stdin: Output = SILENT
    as_root: bool = False

    # These are used for nearly every command, and `_replace` takes three times as long.

    def lost(self) -> "Flow":
        return Flow(self.runs_if, True, True, *self[3:])

    def fed(self, stdin: Output) -> "Flow":
        return Flow(*self[:6], stdin, self.as_root)

    def feeding(self, stdin: Output, pipefail: bool) -> "Flow":
        """For a stage before the last, whose status counts only with `pipefail`."""
        runs_if, masked, tested, _, redirected, background, _, as_root = self
        return Flow(
            runs_if, masked or not pipefail, tested or not pipefail, True, redirected, background, stdin, as_root
        )

    def captured(self) -> "Flow":
        runs_if, masked, tested, piped, _, background, stdin, as_root = self
        return Flow(runs_if, masked, tested, piped, True, background, stdin, as_root)


@define
class Shell:
    """One shell process. A subshell gets a copy."""

    cwd: str
    variables: dict[str, str]
    functions: dict[str, Node] = Factory(dict)
    folders: tuple[str, ...] = ()
    """The stack of `pushd`."""
    errexit: bool = False
    pipefail: bool = False
    exit_masked: bool = False
    """The line can exit 0 although this shell exits with a failure."""
    outer_text: str | None = None
    """The command that leads to the container or host where this shell runs."""
    host: str | None = None

    def masks(self, flow: Flow) -> bool:
        return flow.masked and (flow.tested or not self.errexit or self.exit_masked)

    def child(self, flow: Flow) -> "Shell":
        return Shell(
            self.cwd,
            self.variables.copy(),
            self.functions.copy(),
            self.folders,
            self.errexit,
            self.pipefail,
            self.masks(flow),
            self.outer_text,
            self.host,
        )

    def enter(self, folder: str) -> None:
        self.variables["OLDPWD"] = self.cwd
        self.cwd = self.variables["PWD"] = resolve(self.cwd, folder)[:4096]

    def set_parameters(self, values: Sequence[str]) -> None:
        self.variables.update({str(number): value for number, value in enumerate(values[:9], 1)})
        self.variables["@"] = self.variables["*"] = " ".join(values)

    def set_options(self, words: Sequence[str]) -> None:
        on = True
        for word in words:
            if word.startswith(("-", "+")):
                on = word[0] == "-"
            if word == "errexit" or (word.startswith(("-", "+")) and word[1:2] != "-" and "e" in word):
                self.errexit = on
            elif word == "pipefail":
                self.pipefail = on

    def run_builtin(self, program: str, words: Sequence[str], stdin: Output) -> None:
        operands = sort_words(words, ("-d", "-p")).operands
        if program == "set":
            self.set_options(words)
        elif program == "read":
            self.variables.update(dict.fromkeys(operands, UNKNOWN))
            if len(operands) == 1 and len(stdin.items) == 1:
                self.variables[operands[0]] = stdin.items[0]
        elif program == "popd":
            self.enter(self.folders[-1] if self.folders else UNKNOWN)
            self.folders = self.folders[:-1]
        else:
            if program == "pushd":
                self.folders = (*self.folders[-16:], self.cwd)
            folder = operands[-1] if operands else self.variables["HOME"]
            self.enter(self.variables.get("OLDPWD", UNKNOWN) if folder == "-" else folder)


BUILTINS = frozenset(("cd", "chdir", "set-location", "pushd", "popd", "set", "read"))
