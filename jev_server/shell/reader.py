"""Reads a command line as the commands that it runs, in order.

The walk follows bash: it keeps the folder, the variables and the options that the line itself sets, and hands each
node a `Flow` that says what its place means for its exit status and its output.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from tree_sitter import Node

from jev_server.model.commands import UNKNOWN, Command
from jev_server.model.paths import resolve
from jev_server.model.text import Pattern, word_set
from jev_server.shell.heredocs import MARK, Heredoc, lift_heredocs
from jev_server.shell.invocations import MOST_COMMANDS, Caller, Write
from jev_server.shell.plain import Stage, plain_stages
from jev_server.shell.state import SILENT, Flow, Output, Shell
from jev_server.shell.syntax import parse, pieces, rough_words, source, stages
from jev_server.shell.windows import WINDOWS_COMMAND, windows_words
from jev_server.shell.words import Expander
from jev_server.shell.wrappers import without_assignments

DEEPEST = 40
MOST_TURNS = 12
REDIRECTS = word_set("file_redirect herestring_redirect")
PIPELINES = word_set("command pipeline redirected_statement")
BLOCKS = word_set("program compound_statement do_group else_clause subshell command_substitution process_substitution")
STATEMENTS = BLOCKS | word_set(
    "c_style_for_statement case_item case_statement command declaration_command elif_clause for_statement "
    "function_definition if_statement list negated_command pipeline redirected_statement test_command unset_command "
    "variable_assignment variable_assignments while_statement"
)
FAILS = Pattern(r"(?:^|[;{(\n])\s*+(exit(?: [1-9]\d*| \$\?)?|false)[;\s]*+[})]?$", 0)
PASSES_ON = Pattern(r"exit(?: \"?\$\?\"?)?", 0)
CHANGES_SHELL = Pattern(r"(?:cd|pushd|popd|set|read|eval)\b", 0)
LIFTED = Pattern(rf"<{MARK}\d+", 0)
KEEPS_STATUS = Pattern(r"(\w+)=\$\?", 0)


@lru_cache(maxsize=64)
def read_line(line: str, cwd: str, home: str) -> tuple[Command, ...]:
    reader = Reader(cwd)
    variables = {"HOME": home, "PWD": cwd, "TMPDIR": "/tmp", "USER": home.rpartition("/")[2]}
    reader.script(line.replace("\r\n", "\n").replace(MARK, UNKNOWN), Shell(cwd, variables), Flow())
    return tuple(reader.commands)


class Reader(Caller):
    def __init__(self, root: str) -> None:
        super().__init__(root)
        self.heredocs: list[Heredoc] = []
        self.turns = 0

    def script(self, text: str, shell: Shell, flow: Flow) -> Output:
        if not self.depth and (plain := plain_stages(text)):
            return self._plain(plain, shell, flow)
        if "<<" in text:
            text = lift_heredocs(text, self.heredocs)
        root = parse(text) if self.depth < DEEPEST else None
        return self.statement(root, shell, flow) if root else self._salvage(text, shell, flow)

    def statement(self, node: Node, shell: Shell, flow: Flow, redirects: Sequence[Node] = ()) -> Output:
        if self.depth >= DEEPEST:
            return self._salvage(source(node), shell, flow)
        self.depth += 1
        kind = node.type
        if kind in PIPELINES and not redirects and (plain := plain_stages(source(node))):
            output = self._plain(plain, shell, flow)
        elif kind == "command":
            output = self._command(node, shell, flow, redirects)
        elif kind == "list":
            output = self._list(node, shell, flow, redirects)
        elif kind == "pipeline":
            output = self._pipeline(node, shell, flow, redirects)
        elif kind == "redirected_statement" and (body := node.child_by_field_name("body")):
            output = self.statement(body, shell, flow, [*node.named_children[1:], *redirects])
        elif kind == "negated_command":
            output = self.statement(node.named_children[0], shell, flow.lost(), redirects)
        elif redirects or kind in ("redirected_statement", "file_redirect"):
            output = self._redirected_group(node, shell, flow, redirects)
        else:
            output = self._compound(node, shell, flow)
        self.depth -= 1
        return output

    def _compound(self, node: Node, shell: Shell, flow: Flow) -> Output:
        kind = node.type
        if kind in BLOCKS:
            return self._block(node.children, shell.child(flow) if kind == "subshell" else shell, flow)
        if kind == "variable_assignment":
            self._assign(node, shell, flow)
        elif kind in ("variable_assignments", "declaration_command"):
            for child in node.named_children:
                self.statement(child, shell, flow if kind == "variable_assignments" else flow.lost())
        elif kind == "function_definition":
            shell.functions[source(node.named_children[0])] = node.child_by_field_name("body") or node
        elif kind == "for_statement":
            self._for(node, shell, flow)
        elif kind in STATEMENTS and kind not in ("test_command", "unset_command"):
            self._branches(node, shell, flow)
        else:
            self._expander(shell, flow, lost=True).run_substitutions(node)
            if kind == "test_command":
                self.call(rough_words(text := source(node)), text, (), shell, flow)
        return SILENT

    def _block(self, nodes: Sequence[Node], shell: Shell, flow: Flow) -> Output:
        if len(nodes) == 1 and nodes[0].type in STATEMENTS:
            return self.statement(nodes[0], shell, flow)
        steps = [(at, node) for at, node in enumerate(nodes) if node.is_named and node.type != "comment"]
        outputs = []
        for number, (at, node) in enumerate(steps, 1):
            if at + 1 < len(nodes) and nodes[at + 1].type == "&":
                detached = flow.lost()._replace(background=True)
                outputs.append(self.statement(node, shell.child(detached), detached))
            elif number == len(steps):
                outputs.append(self.statement(node, shell, flow))
            else:
                masked = shell.exit_masked or not _exits_with_status(steps[number][1], steps[-1][1])
                outputs.append(self.statement(node, shell, flow._replace(masked=masked)))
        if len(outputs) == 1:
            return outputs[0]
        texts = [output.text for output in outputs if output.text is not None]
        return Output("".join(texts)) if len(texts) == len(outputs) else SILENT

    def _list(
        self, node: Node, shell: Shell, flow: Flow, redirects: Sequence[Node], last: Flow | None = None
    ) -> Output:
        """The parser hangs a redirect at the end of a list on the whole list; it belongs to the last command."""
        links: list[tuple[Node, Flow, Sequence[Node]]] = []
        while node.type == "list":
            left, operator, *_, right = (child for child in node.children if child.type != "comment")
            own = last if last and not links else flow
            links.append((right, own._replace(runs_if="success" if operator.type == "&&" else "failure"), redirects))
            masked = flow.masked
            if operator.type == "||":
                fails = FAILS.search(source(right)[-40:])
                masked = not fails or (
                    shell.masks(flow) if fails[1] == "false" or right.type == "subshell" else shell.exit_masked
                )
            node, flow, redirects = left, flow._replace(masked=masked, tested=True), ()
            if node.type == "redirected_statement" and node.named_children[0].type == "list":
                node, *redirects = node.named_children
        output = self.statement(node, shell, flow, redirects)
        for right, right_flow, right_redirects in reversed(links):
            output = self.statement(right, shell, right_flow, right_redirects)
        return output

    def _pipeline(self, node: Node, shell: Shell, flow: Flow, redirects: Sequence[Node]) -> Output:
        *feeders, last = (child for child in node.named_children if child.type != "comment")
        feeding, output = flow.feeding(flow.stdin, shell.pipefail), flow.stdin
        for stage in feeders:
            if stage.type == "redirected_statement" and stage.named_children[0].type == "list":
                # The parser reads `a && b 2>&1 | c` as if `a` fed the pipe too.
                output = self._list(stage.named_children[0], shell, flow, stage.named_children[1:], feeding)
                flow = flow._replace(runs_if=self.commands[-1].runs_if if self.commands else "maybe")
                feeding = feeding._replace(runs_if=flow.runs_if)
            else:
                output = self.statement(stage, _stage_shell(stage, shell, feeding), feeding.fed(output))
        return self.statement(last, _stage_shell(last, shell, flow), flow.fed(output), redirects)

    def _plain(self, plain: Sequence[Stage], shell: Shell, flow: Flow) -> Output:
        output, last = flow.stdin, plain[-1]
        for stage in plain:
            text, words, redirects = stage
            own, own_shell = flow, shell
            if len(plain) > 1:
                own = flow.fed(output) if stage is last else flow.feeding(output, shell.pipefail)
                own_shell = shell.child(own) if shell.functions or CHANGES_SHELL.match(text) else shell
            writes: list[Write] = []
            for descriptor, operator, target in redirects:
                own = self._redirect(descriptor or "1", operator, target, writes, own_shell, own)
            output = self.call(words, text, writes, own_shell, own)
        return output

    def _for(self, node: Node, shell: Shell, flow: Flow) -> None:
        expander = self._expander(shell, flow.lost())
        values = [word for value in node.children_by_field_name("value") for word in expander.words(value)]
        name, body = source(node.named_children[0]), node.named_children[-1]
        self.turns += len(values)
        if len(values) > MOST_TURNS or self.turns > MOST_COMMANDS or b"$" not in (body.text or b""):
            values = []
        for value in values or [UNKNOWN]:
            shell.variables[name] = value
            self.statement(body, shell, flow._replace(masked=True, runs_if="maybe"))

    def _branches(self, node: Node, shell: Shell, flow: Flow) -> None:
        """`if`, `case` and `while`. What comes before `then` or `do` is a condition."""
        children = node.children
        start = next((at for at, child in enumerate(children) if child.type in ("then", "do_group", ")", "in")), 0)
        for child in children[:start]:
            if child.type in STATEMENTS:
                self.statement(child, shell, flow.lost())
            else:
                self._expander(shell, flow.lost()).run_substitutions(child)
        maybe = flow._replace(runs_if="maybe", masked=flow.masked or children[start].type == "do_group")
        arms = [child for child in children[start:] if child.type in ("elif_clause", "else_clause", "case_item")]
        self._block([child for child in children[start:] if child not in arms], shell, maybe)
        for arm in arms:
            self.statement(arm, shell, maybe)

    def _assign(self, node: Node, shell: Shell, flow: Flow) -> None:
        name, operator, *value = node.children
        text = self._expander(shell, flow).text(value[0]) if value else ""
        before = shell.variables.get(source(name), UNKNOWN) if operator.type == "+=" else ""
        shell.variables[source(name)] = before + (" " if before and value and value[0].type == "array" else "") + text

    def _command(self, node: Node, shell: Shell, flow: Flow, redirects: Sequence[Node]) -> Output:
        expander = self._expander(shell, flow, lost=True)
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
            writes, flow = self._redirects([*own, *redirects], argv, shell, flow)
        return self.call(argv or [":"], text, writes, shell, flow)

    def _redirected_group(self, node: Node, shell: Shell, flow: Flow, redirects: Sequence[Node]) -> Output:
        bare = node.type in ("redirected_statement", "file_redirect")
        own = node.named_children if node.type == "redirected_statement" else [node] if bare else []
        writes, inner = self._redirects([*own, *redirects], [], shell, flow)
        before = shell.child(flow)
        output = Output("") if bare else self._compound(node, shell, inner)
        self.record_writes(writes, output.text, before, flow)
        return SILENT if inner.redirected else output

    def _redirects(self, nodes: Sequence[Node], argv: list[str], shell: Shell, flow: Flow) -> tuple[list[Write], Flow]:
        """Words that follow a redirect's target are the command's, and go to `argv`."""
        expander, writes = self._expander(shell, flow, lost=True), list[Write]()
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
            return Output(self.written.get(resolve(shell.cwd, path)) or None)
        body, literal = self.heredocs[int(number)]
        return Output(body if literal else self._expander(shell, flow, lost=True).heredoc(body))

    def _expander(self, shell: Shell, flow: Flow, lost: bool = False) -> Expander:
        def substitute(code: Node | str) -> str:
            inner = (flow.lost() if lost else flow)._replace(redirected=True, piped=False, stdin=SILENT)
            child = shell.child(inner)
            output = self.script(code, child, inner) if isinstance(code, str) else self.statement(code, child, inner)
            return " ".join(output.paths) if output.paths else (output.text or UNKNOWN).rstrip("\n")

        return Expander(shell.variables, substitute)

    def _salvage(self, text: str, shell: Shell, flow: Flow, small: bool = False) -> Output:
        """Bash runs the lines before a syntax error, and the parser rejects some valid lines. So read every piece."""
        found = pieces(text, small)
        if len(found) > 1:
            flow = flow.lost()._replace(runs_if="maybe")
        self.depth += 1
        for piece in found:
            if self.depth < DEEPEST and (plain := plain_stages(piece)):
                self._plain(plain, shell, flow)
            elif self.depth < DEEPEST and (root := parse(piece)):
                self._block(root.children, shell, flow)
            elif not small and ("(" in piece or "`" in piece):
                self._salvage(piece, shell, flow, small=True)
            elif self.depth < 2 * DEEPEST:
                self._rough(piece, shell, flow)
        self.depth -= 1
        return SILENT

    def _rough(self, piece: str, shell: Shell, flow: Flow) -> None:
        expander, output = self._expander(shell, flow), flow.stdin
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


def _stage_shell(stage: Node, shell: Shell, flow: Flow) -> Shell:
    """Each stage of a pipeline is a subshell. The copy is only made for one that may change the shell."""
    plain = stage.type == "command" and not shell.functions and not CHANGES_SHELL.match(source(stage))
    return shell if plain else shell.child(flow)


def _exits_with_status(following: Node, last: Node) -> bool:
    """`cmd; exit $?`, or `cmd; status=$?; ...; exit $status`."""
    if not (last.text or b"").startswith(b"exit"):
        return False
    kept = KEEPS_STATUS.fullmatch(source(following))
    return source(last)[5:].strip('"${}') == kept[1] if kept else bool(PASSES_ON.fullmatch(source(following)))
