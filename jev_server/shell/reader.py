"""Reads a command line as the commands that it runs, in order.

The walk follows bash: it keeps the folder, the variables and the options that the line itself sets, and hands each
node a `Flow` that says what its place means for its exit status and its output.
"""

from collections.abc import Sequence
from functools import lru_cache

from tree_sitter import Node

from jev_server.model.commands import UNKNOWN, Command
from jev_server.model.text import Pattern, word_set
from jev_server.shell.heredocs import MARK, lift_heredocs
from jev_server.shell.invocations import MOST_COMMANDS
from jev_server.shell.pieces import pieces, rough_words
from jev_server.shell.plain import plain_stages
from jev_server.shell.simple import SimpleReader, stage_shell
from jev_server.shell.state import SILENT, Flow, Output, Shell
from jev_server.shell.syntax import parse, source

DEEPEST = 40
MOST_TURNS = 12

PIPELINES = word_set("command pipeline redirected_statement")
BLOCKS = word_set("program compound_statement do_group else_clause subshell command_substitution process_substitution")
STATEMENTS = BLOCKS | word_set(
    "c_style_for_statement case_item case_statement command declaration_command elif_clause for_statement "
    "function_definition if_statement list negated_command pipeline redirected_statement test_command unset_command "
    "variable_assignment variable_assignments while_statement"
)
FAILS = Pattern(r"(?:^|[;{(\n])\s*+(exit(?: [1-9]\d*| \$\?)?|false)[;\s]*+[})]?$", 0)
PASSES_ON = Pattern(r"exit(?: \"?\$\?\"?)?", 0)


KEEPS_STATUS = Pattern(r"(\w+)=\$\?", 0)


@lru_cache(maxsize=64)
def read_line(line: str, cwd: str, home: str) -> tuple[Command, ...]:
    reader = Reader(cwd)
    variables = {"HOME": home, "PWD": cwd, "TMPDIR": "/tmp", "USER": home.rpartition("/")[2]}
    reader.script(line.replace("\r\n", "\n").replace(MARK, UNKNOWN), Shell(cwd, variables), Flow())
    return tuple(reader.commands)


class Reader(SimpleReader):
    def __init__(self, root: str) -> None:
        super().__init__(root)
        self.turns = 0

    def script(self, text: str, shell: Shell, flow: Flow) -> Output:
        if not self.depth and (plain := plain_stages(text)):
            return self.plain_pipeline(plain, shell, flow)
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
            output = self.plain_pipeline(plain, shell, flow)
        elif kind == "command":
            output = self.command(node, shell, flow, redirects)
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
            self.expander(shell, flow, lost=True).run_substitutions(node)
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

    def _for(self, node: Node, shell: Shell, flow: Flow) -> None:
        expander = self.expander(shell, flow.lost())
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
                self.expander(shell, flow.lost()).run_substitutions(child)
        maybe = flow._replace(runs_if="maybe", masked=flow.masked or children[start].type == "do_group")
        arms = [child for child in children[start:] if child.type in ("elif_clause", "else_clause", "case_item")]
        self._block([child for child in children[start:] if child not in arms], shell, maybe)
        for arm in arms:
            self.statement(arm, shell, maybe)

    def _assign(self, node: Node, shell: Shell, flow: Flow) -> None:
        name, operator, *value = node.children
        text = self.expander(shell, flow).text(value[0]) if value else ""
        before = shell.variables.get(source(name), UNKNOWN) if operator.type == "+=" else ""
        shell.variables[source(name)] = before + (" " if before and value and value[0].type == "array" else "") + text

    def _redirected_group(self, node: Node, shell: Shell, flow: Flow, redirects: Sequence[Node]) -> Output:
        bare = node.type in ("redirected_statement", "file_redirect")
        own = node.named_children if node.type == "redirected_statement" else [node] if bare else []
        writes, inner = self.redirects([*own, *redirects], [], shell, flow)
        before = shell.child(flow)
        output = Output("") if bare else self._compound(node, shell, inner)
        self.record_writes(writes, output.text, before, flow)
        return SILENT if inner.redirected else output

    def _salvage(self, text: str, shell: Shell, flow: Flow, small: bool = False) -> Output:
        """Bash runs the lines before a syntax error, and the parser rejects some valid lines. So read every piece."""
        found = pieces(text, small)
        if len(found) > 1:
            flow = flow.lost()._replace(runs_if="maybe")
        self.depth += 1
        for piece in found:
            if self.depth < DEEPEST and (plain := plain_stages(piece)):
                self.plain_pipeline(plain, shell, flow)
            elif self.depth < DEEPEST and (root := parse(piece)):
                self._block(root.children, shell, flow)
            elif not small and ("(" in piece or "`" in piece):
                self._salvage(piece, shell, flow, small=True)
            elif self.depth < 2 * DEEPEST:
                self.rough_pipeline(piece, shell, flow)
        self.depth -= 1
        return SILENT


def _stage_shell(stage: Node, shell: Shell, flow: Flow) -> Shell:
    return stage_shell(source(stage) if stage.type == "command" else None, shell, flow)


def _exits_with_status(following: Node, last: Node) -> bool:
    """`cmd; exit $?`, or `cmd; status=$?; ...; exit $status`."""
    if not (last.text or b"").startswith(b"exit"):
        return False
    kept = KEEPS_STATUS.fullmatch(source(following))
    return source(last)[5:].strip('"${}') == kept[1] if kept else bool(PASSES_ON.fullmatch(source(following)))
