"""Reads one simple command as its words and redirects: from the parser's node, from plain text, or roughly."""

from collections.abc import Sequence
from itertools import pairwise

from tree_sitter import Node

from jev_server.model.commands import UNKNOWN
from jev_server.model.paths import resolve
from jev_server.model.text import Pattern, word_set
from jev_server.shell.heredocs import MARK, Heredoc
from jev_server.shell.invocations import Caller, Write
from jev_server.shell.pieces import rough_words, stages
from jev_server.shell.plain import Stage
from jev_server.shell.state import SILENT, Flow, Output, Shell
from jev_server.shell.syntax import source
from jev_server.shell.windows import WINDOWS_COMMAND, windows_words
from jev_server.shell.words import Expander
from jev_server.shell.wrappers import without_assignments

REDIRECTS = word_set("file_redirect herestring_redirect")
CHANGES_SHELL = Pattern(r"(?:cd|pushd|popd|set|read|eval)\b", 0)
LIFTED = Pattern(rf"<{MARK}\d+", 0)


class SimpleReader(Caller):
    def __init__(self, root: str) -> None:
        super().__init__(root)
        self.heredocs: list[Heredoc] = []

    def command(self, node: Node, shell: Shell, flow: Flow, redirects: Sequence[Node]) -> Output:
        expander = self.expander(shell, flow, lost=True)
        argv: list[str] = []
        own: list[Node] = []
        text, end = source(node), -1
        for child in node.children:
            kind = child.type
            if kind in REDIRECTS:
                own.append(child)
                text = text.replace(source(child), "", 1).strip()
            elif kind == "variable_assignment":
                expander.run_substitutions(child)
            elif kind == "subshell":
                return self.statement(child, shell, flow, redirects)  # `time (...)`
            elif kind != "comment":
                words = expander.words(child)
                if child.start_byte == end and argv and words:  # The parser splits some words, such as `a$b$`.
                    argv[-1] += words.pop(0)
                argv += words
                end = child.end_byte
        if MARK in text:
            text = LIFTED.sub("<<…", text)
        if WINDOWS_COMMAND.match(text):
            argv = windows_words(text, shell.variables["HOME"])
        writes: list[Write] = []
        if own or redirects:
            writes, flow = self.redirects([*own, *redirects], argv, shell, flow)
        return self.call(argv or [":"], text, writes, shell, flow)

    def plain_pipeline(self, plain: Sequence[Stage], shell: Shell, flow: Flow) -> Output:
        output, last = flow.stdin, plain[-1]
        for stage in plain:
            text, words, redirects = stage
            own, own_shell = flow, shell
            if len(plain) > 1:
                own = flow.fed(output) if stage is last else flow.feeding(output, shell.pipefail)
                own_shell = stage_shell(text, shell, own)
            writes: list[Write] = []
            for descriptor, operator, target in redirects:
                own = self._redirect(descriptor or "1", operator, target, writes, own_shell, own)
            output = self.call(words, text, writes, own_shell, own)
        return output

    def rough_pipeline(self, piece: str, shell: Shell, flow: Flow) -> None:
        expander, output = self.expander(shell, flow), flow.stdin
        parts = [stage.strip() for stage in stages(piece)]
        for at, stage in enumerate(parts, 1):
            if WINDOWS_COMMAND.match(stage):
                words = windows_words(stage, shell.variables["HOME"])
            else:
                words = [expander.rough(word) for word in without_assignments(rough_words(stage))]
            writes = [Write(path, sign == ">>", True) for sign, path in pairwise(words) if sign in (">", ">>")]
            argv = words[: next((at for at, word in enumerate(words) if word in (">", ">>")), len(words))]
            inner = flow.feeding(output, pipefail=False) if at < len(parts) else flow.fed(output)
            output = self.call(argv or [":"], stage, writes, shell, inner)

    def redirects(self, nodes: Sequence[Node], argv: list[str], shell: Shell, flow: Flow) -> tuple[list[Write], Flow]:
        """Words that follow a redirect's target are the command's, and go to `argv`."""
        expander, writes = self.expander(shell, flow, lost=True), list[Write]()
        for node in nodes:
            descriptor, parts = "1", node.children  # The node keeps this list, and a loop's body is read again.
            if parts and parts[0].type == "file_descriptor":
                descriptor, parts = source(parts[0]), parts[1:]
            if len(parts) < 2:
                continue
            operator, target = parts[0].type, expander.text(parts[1])
            argv += [word for part in parts[2:] for word in expander.words(part)]
            if parts[1].type != "process_substitution":
                flow = self._redirect(descriptor, operator, target, writes, shell, flow)
            elif operator == "<":
                flow = flow.fed(Output(target))
        return writes, flow

    def _redirect(
        self, descriptor: str, operator: str, target: str, writes: list[Write], shell: Shell, flow: Flow
    ) -> Flow:
        if operator == "<<<":
            return flow.fed(Output(target + "\n"))
        if operator == "<":
            return flow.fed(self._input(target, shell, flow))
        if ">" not in operator or (operator == ">&" and target.isdigit()):
            return flow
        writes.append(Write(target, operator.endswith(">>"), descriptor == "1"))
        return flow.captured() if descriptor == "1" else flow

    def _input(self, path: str, shell: Shell, flow: Flow) -> Output:
        number = path.removeprefix(MARK)
        if number == path or not number.isdecimal() or len(number) > 6 or int(number) >= len(self.heredocs):
            file = resolve(shell.cwd, path)
            return Output(self.written.get(file) or None, file=file)
        body, literal = self.heredocs[int(number)]
        return Output(body if literal else self.expander(shell, flow, lost=True).heredoc(body))

    def expander(self, shell: Shell, flow: Flow, lost: bool = False) -> Expander:
        def substitute(code: Node | str) -> str:
            inner = (flow.lost() if lost else flow)._replace(redirected=True, piped=False, stdin=SILENT)
            child = shell.child(inner)
            output = self.script(code, child, inner) if isinstance(code, str) else self.statement(code, child, inner)
            return " ".join(output.paths) if output.paths else (output.text or UNKNOWN).rstrip("\n")

        return Expander(shell.variables, substitute)


def stage_shell(text: str | None, shell: Shell, flow: Flow) -> Shell:
    """Each stage of a pipeline is a subshell. The copy is only made for one that may change the shell.

    `text` is that of a simple command, and None for any other stage.
    """
    return shell.child(flow) if text is None or shell.functions or CHANGES_SHELL.match(text) else shell
